"""Names for the array types that the packages pass to each other."""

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
