"""Longitude and latitude as whole numbers on the page's Mercator plane."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely

from chronovia.basics.arrays import Floats, Ints, Shapes
from chronovia.outputs import coast

UNITS = 100_000
"""Steps of the plane in a degree of longitude: about a metre each."""

_POLE = 85.0  # Mercator has no room for the poles
_LEAST_EXTENT = 0.02 * UNITS
_BACKDROP = np.array([1.1, 0.8])  # half the backdrop's width and height, in map extents


@dataclass(frozen=True)
class Plane:
    """A plane that is cut opposite its middle meridian, so that no study is split in two."""

    meridian: float

    @classmethod
    def around(cls, longitudes: Floats) -> Self:
        """Make the plane that has these longitudes in its middle."""
        return cls(float(np.angle(np.exp(1j * np.radians(longitudes)).sum(), deg=True)))

    def project(self, points: Floats, *, wrap: bool = True) -> Ints:
        """Turn (n, 2) degrees into (n, 2) steps east and north."""
        lon, lat = points.T
        if wrap:
            lon = lon - 360 * np.round((lon - self.meridian) / 360)
        north = np.degrees(np.arcsinh(np.tan(np.radians(lat.clip(-_POLE, _POLE)))))
        steps: Ints = np.rint(np.column_stack([lon, north]) * UNITS).astype(np.int32)
        return steps

    def points(self, shapes: Shapes) -> dict[str, Ints]:
        """Give each point's ``x`` and ``y``, and whether it has any."""
        points, index = shapely.get_coordinates(shapes, return_index=True)
        table = np.zeros((3, len(shapes)), dtype=np.int32)
        table[:2, index], table[2, index] = self.project(points).T, 1
        return dict(zip(("x", "y", "placed"), table, strict=True))

    def paths(self, shapes: Shapes, *, wrap: bool = True) -> dict[str, Ints]:
        """Give the ``x`` and ``y`` of all vertices, and where each line's vertices ``start``."""
        x, y = self.project(shapely.get_coordinates(shapes), wrap=wrap).T
        return {"x": x, "y": y, "start": np.r_[0, shapely.get_num_coordinates(shapes).cumsum()]}

    def backdrop(self, x: Ints, y: Ints) -> dict[str, Any]:
        """Give the ``home`` box that holds these points, and the ``land`` in a wider ``box``."""
        low, high = np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
        middle, size = (low + high) / 2, np.maximum(high - low, _LEAST_EXTENT)
        box = np.array([middle - _BACKDROP * size.max(), middle + _BACKDROP * size.max()])
        lon = (box[:, 0] / UNITS).clip(self.meridian - 180, self.meridian + 180)
        lat = np.degrees(np.arctan(np.sinh(np.radians(box[:, 1] / UNITS)))).clip(-_POLE, _POLE)
        land = coast.land((lon[0], lat[0], lon[1], lat[1]))
        land = shapely.simplify(land, size.max() / UNITS / 5000, preserve_topology=False)
        return {
            "units": UNITS,
            "home": np.r_[middle - size / 2, middle + size / 2].tolist(),
            "box": self.project(np.column_stack([lon, lat]), wrap=False).ravel().tolist(),
            "land": self.paths(shapely.get_rings(shapely.get_parts(land)), wrap=False),
        }
