"""The page's data as one compressed block of text, which assets/unpack.js reads."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from chronovia.basics.arrays import Ints


def pack(data: Any) -> str:
    """Encode JSON-like data that may hold integer arrays, which arrive flat, as int8 or int32.

    The result is base64, so nothing that a user wrote can end the element that holds it.
    """
    body = bytearray()

    def store(array: Ints) -> dict[str, int]:
        start = len(body)
        is_small = array.dtype == np.int8
        body.extend(array.tobytes() if is_small else _byte_planes(array))
        return {"packedAt": start, "length": array.size, "small": is_small}

    head = json.dumps(data, default=store, allow_nan=False, separators=(",", ":")).encode("ascii")
    return base64.b64encode(zlib.compress(head + b"\n" + body, level=4)).decode("ascii")


def _byte_planes(array: Ints) -> bytes:
    # Steps between neighbours are small, so with the sign in the lowest bit and the bytes
    # grouped by weight, most of what zlib sees is runs of zeros.
    steps = np.diff(array.astype(np.int32, casting="same_kind").ravel(), prepend=np.int32(0))
    folded = ((steps << 1) ^ (steps >> 31)).astype("<i4")
    return folded.view(np.uint8).reshape(-1, 4).T.tobytes()
