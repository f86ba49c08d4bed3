"""Names for the array types that the packages pass to each other."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Shapes = NDArray[np.object_]
"""An array of shapely geometries."""


def runs(values: Ints, keys: Ints) -> list[Ints]:
    """Split values wherever their keys change."""
    return np.split(values, np.flatnonzero(np.diff(keys)) + 1) if len(values) else []


def check_stored(arrays: Mapping[str, Any], **allowed: tuple[tuple[int, ...], float]) -> None:
    """Raise ValueError unless each named array has its shape, and values from 0 to below its end.

    Kernels do not check their bounds, so arrays from a file must pass this first.
    """
    for name, (shape, end) in allowed.items():
        values = arrays[name]
        if values.shape != shape or not ((values >= 0) & (values < end)).all():
            raise ValueError(f"the model's {name} does not fit its other parts")


def evenly(rows: Ints, most: int) -> Ints:
    """Take at most that many of the rows, evenly spaced."""
    return rows.take(np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int))
