"""Which pixels of a picture are road."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from chronovia.basics.arrays import Bools, Ints

Bytes = NDArray[np.uint8]
T = TypeVar("T", bound=np.generic)

_FAINTEST = 0.15
"""A mark weaker than this share of the strongest is noise."""
_CLOCKWISE = np.array([[-1, -1, 0, 1, 1, 1, 0, -1], [0, 1, 1, 1, 0, -1, -1, -1]])
_BATCH = 2**18
"""Pixels that are worked on at once."""


def to_bytes(values: NDArray[np.generic], visible: Bools) -> Bytes:
    """Stretch the visible values of any number type over 0 to 255."""
    if values.dtype == np.uint8:
        return values.astype(np.uint8, copy=False)
    shown = values[visible]
    low, high = (float(shown.min()), float(shown.max())) if shown.size else (0, 0)
    scaled = np.where(visible, values, shown.flat[0] if shown.size else 0).astype(np.float32)
    scaled -= low
    scaled *= 255 / (high - low or 1)
    return np.rint(scaled, out=scaled).astype(np.uint8)


def _is_solid(alpha: Image.Image) -> bool:
    """Tell whether what is opaque is a sheet with roads on it, and not the roads themselves."""
    side = max(2, min(16, min(alpha.size) // 4))
    return 2 * alpha.reduce(side).histogram()[255] * side**2 > alpha.histogram()[255]


def _strength(grey: Image.Image, alpha: Image.Image | None) -> Bytes:
    """Give each pixel's distance from the background, toward the tone that covers less."""
    if alpha is not None and alpha.histogram()[255] == alpha.width * alpha.height:
        alpha = None
    counts = np.array(grey.histogram(alpha))
    tones = np.flatnonzero(counts)
    if alpha is not None and (len(tones) < 2 or not _is_solid(alpha)):
        return _strength(alpha, None) if alpha.getextrema()[0] else np.asarray(alpha)
    background = int(np.searchsorted(counts.cumsum(), counts.sum() / 2))
    sign = -1 if 2 * background > tones[0] + tones[-1] else 1
    if alpha is not None:
        grey = Image.composite(grey, Image.new("L", grey.size, background), alpha)
    return np.asarray(grey.point([max(0, sign * (tone - background)) for tone in range(256)]))


def _ring(values: NDArray[T], pixels: Ints, radius: int = 1) -> NDArray[T]:
    """Give the (8, n) values around some pixels, clockwise from the one above."""
    height, width = values.shape
    rows, cols = np.array(np.divmod(pixels, width))[:, None] + radius * _CLOCKWISE[..., None]
    return np.asarray(values[rows.clip(0, height - 1), cols.clip(0, width - 1)])


def _on_line(strength: Bytes, pixels: Ints, full: int) -> Bools:
    """Tell which faint pixels are the middle of a line, and not its fringe or a tinted area."""
    own, noise = strength.flat[pixels].astype(np.int16), _FAINTEST * full / 2
    # By distance, by side, and by the line through the pixel: a column, a diagonal, a row, ...
    around = np.array([_ring(strength, pixels, r) for r in (1, 3, 5)]).reshape(3, 2, 4, -1)
    beside, further = around[0], around[1:]
    crest = (own >= beside.max(axis=0)) & (own - beside.min(axis=0) > noise)
    middle = crest[::2].any(axis=0) | (2 * own >= beside.max(axis=(0, 1)))
    thin = (own - around.max(axis=1) > noise).any(axis=(0, 1))
    tinted = ((further > _FAINTEST * full) & (further <= full // 2)).mean(axis=(0, 1, 2)) > 1 / 3
    return np.asarray(middle & (thin | ~tinted))


def _is_bridge(mask: Bools, pixels: Ints) -> Bools:
    """Tell which pixels touch two bits of road that do not touch (Yokoi's connectivity number)."""
    free = ~_ring(mask, pixels)
    sides, corners = free[::2], free[1::2]
    return np.asarray((sides & ~(corners & np.roll(sides, -1, axis=0))).sum(axis=0) > 1)


def road_mask(grey: Image.Image, alpha: Image.Image | None) -> Bools:
    """Mark the road pixels.

    A pixel is road if it has over half the full strength. A fainter one is road if it is the middle
    of a thin line or all that parts two roads, which keeps an anti-aliased hairline whole.
    """
    strength = _strength(grey, alpha)
    full = int(strength.max())
    mask = strength > full // 2
    faint = (strength > int(_FAINTEST * full)) ^ mask

    def batches() -> Iterator[Ints]:
        for start in range(0, mask.size, _BATCH):
            if len(pixels := np.flatnonzero(faint.ravel()[start : start + _BATCH])):
                yield pixels + start

    for pixels in batches():
        mask.flat[pixels] = _on_line(strength, pixels, full)
    for pixels in [pixels[_is_bridge(mask, pixels)] for pixels in batches()]:
        mask.flat[pixels] = True
    return mask
