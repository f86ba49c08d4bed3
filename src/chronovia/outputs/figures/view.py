"""What a map covers: its projection, frame, land, graticule and roads."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyproj
import shapely
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from chronovia.basics.arrays import Bools, Floats, Shapes
from chronovia.outputs.coast import land
from chronovia.outputs.figures.lines import KM_PER_DEGREE, Lines, points_along, projected

Kept = TypeVar("Kept")

CELLS = 1_500
"""Detail is kept down to this part of the frame's longer side."""
GRID = 96
"""The cells along each side of the grid that tells where the roads are."""
SMALLEST_KM = 0.1
COASTLESS_KM = 15.0
"""On a smaller map, the coastline is too coarse to tell which side of it a road is on."""
WIDEST_KM = 12_000.0
"""Ground that is wider than this is shown on a map of the world."""


def corners(shapes: Shapes) -> Floats:
    """Give the south-west and north-east corner of every shape."""
    points: Floats = shapely.bounds(shapes).reshape(-1, 2)
    return points[~np.isnan(points[:, 0])]


class MapView:
    """An equal-area view in km, centred on ``focus`` (longitudes and latitudes).

    ``margin`` is a share of the longer side, and ``aspect`` is height over width.
    """

    def __init__(
        self,
        roads: Shapes,
        focus: Floats,
        *,
        margin: float = 0.04,
        least_km: float = SMALLEST_KM,
        aspect: float | None = None,
        cells: int = CELLS,
    ) -> None:
        self.shapes = roads
        mean = np.angle(np.exp(1j * np.radians(focus[:, 0])).sum(), deg=True)
        east = (focus[:, 0] - mean + 180) % 360 - 180
        lon = (mean + (east.min() + east.max()) / 2 + 180) % 360 - 180
        lat = (focus[:, 1].min() + focus[:, 1].max()) / 2
        self._use(f"laea +lon_0={lon:.4f} +lat_0={lat:.4f}")
        xy = self.project(focus)
        self.is_world = not np.abs(xy).max() < WIDEST_KM / 2
        if self.is_world:
            self._use("eqearth")
            xy = self.project(focus)
        self._focus = xy[:: len(xy) // 10_000 + 1].copy()
        size = np.ptp(xy, axis=0)
        size = np.maximum(size + 2 * margin * size.max(), least_km)
        aspect = aspect or float(np.clip(size[1] / size[0], 0.4, 1.6))
        self.aspect = aspect
        self.width = float(max(size[0], size[1] / aspect))
        self.centre = (xy.min(axis=0) + xy.max(axis=0)) / 2
        half = np.array([self.width, self.width * aspect]) / 2
        self.low, self.high = self.centre - half, self.centre + half
        self.cell = 2 * float(half.max()) / cells
        self._kept: dict[Hashable, Any] = {}

    def _use(self, projection: str) -> None:
        self.crs = f"+proj={projection} +ellps=WGS84 +units=km"
        self._transformer = pyproj.Transformer.from_pipeline(self.crs)

    def kept(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """Make something once, for all the maps that have this view."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]  # type: ignore[no-any-return]

    def project(self, lonlat: Floats) -> Floats:
        """Turn longitudes and latitudes into the map's coordinates."""
        return np.column_stack(self._transformer.transform(*np.array(lonlat.T)))

    def holds(self, xy: Floats) -> Bools:
        """Tell which projected points are in the frame."""
        return np.asarray(((xy >= self.low) & (xy <= self.high)).all(axis=1))

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east and north of a little more than the frame. East may pass 180."""
        if self.is_world:
            return -180, -90, 180, 90
        steps = np.linspace(self.low - 30 * self.cell, self.high + 30 * self.cell, 41)
        x, y = np.meshgrid(*steps.T)
        lon, lat = self._transformer.transform(x.ravel(), y.ravel(), direction="INVERSE")
        poles = self.holds(self.project(np.array([[0.0, -90], [0, 90]])))
        if poles.any():
            return -180, -90 if poles[0] else lat.min(), 180, 90 if poles[1] else lat.max()
        middle = lon[len(lon) // 2]
        lon = middle + (lon - middle + 180) % 360 - 180
        return lon.min(), lat.min(), lon.max(), lat.max()

    def lines(self, shapes: Shapes) -> Lines:
        """Prepare lines for this map."""
        return projected(shapes, self.project, self.cell / 2)

    @cached_property
    def roads(self) -> Lines:
        """The roads, of which those far outside the frame are left out."""
        west, south, east, north = self.bounds
        box = shapely.bounds(self.shapes)
        near = (box[:, 3] >= south) & (box[:, 1] <= north)
        near &= ((box[:, 0] - west) % 360 <= east - west) | (
            (west - box[:, 0]) % 360 <= box[:, 2] - box[:, 0]
        )
        return self.lines(np.where(near, self.shapes, np.array(None)))

    @cached_property
    def occupied(self) -> Bools:
        """Which cells of a grid, across and up, hold a road or a part of the focus."""
        roads = points_along(self.roads.xy, self.low, self.high, self.width / GRID)
        xy = np.vstack([roads, self._focus[self.holds(self._focus)]])
        cells = ((xy - self.low) / (self.high - self.low) * GRID).astype(int).clip(0, GRID - 1)
        grid = np.zeros((GRID, GRID), dtype=bool)
        grid[cells[:, 0], cells[:, 1]] = True
        return grid

    @property
    def filled(self) -> float:
        """The share of the frame that the roads spread over."""
        return float(self.occupied.reshape(GRID // 8, 8, -1, 8).any(axis=(1, 3)).mean())

    def crowding(self, corner: tuple[int, int], across: float, up: float) -> int:
        """Tell how much lies in a corner (0 or 1 across, 0 or 1 up) of this share of the frame."""
        turned = self.occupied[:: 1 - 2 * corner[0], :: 1 - 2 * corner[1]]
        return int(turned[: int(across * GRID) + 1, : int(up * GRID) + 1].sum())

    @cached_property
    def graticule(self) -> tuple[dict[float, Floats], dict[float, Floats]]:
        """The projected meridians and parallels at round degrees."""
        west, south, east, north = self.bounds
        lons, lats = np.linspace(west, east, 60), np.linspace(south, north, 60)
        rounds = MaxNLocator(6, steps=(1, 2, 5, 10)).tick_values
        meridians = {x: np.column_stack([np.full(60, x), lats]) for x in rounds(west, east)}
        parallels = {y: np.column_stack([lons, np.full(60, y)]) for y in rounds(south, north)}
        return (
            {x: self.project(line) for x, line in meridians.items() if west < x <= east},
            {y: self.project(line) for y, line in parallels.items() if south < y < north},
        )

    @cached_property
    def land(self) -> Path | None:
        """The land, or None where there is no coast to show."""
        if self.width * max(self.aspect, 1) < COASTLESS_KM:
            return None
        degrees = self.cell / KM_PER_DEGREE
        polygons = land(self.bounds)
        box = shapely.box(*self.bounds)
        if not len(polygons) or shapely.area(polygons).sum() > box.area * (1 - 1e-9):
            return None
        polygons = shapely.simplify(polygons, degrees, preserve_topology=False)
        polygons = shapely.get_parts(polygons[shapely.area(polygons) > 8 * degrees**2])
        rings = shapely.get_rings(shapely.orient_polygons(polygons))
        lonlat, ring = shapely.get_coordinates(
            shapely.segmentize(rings, 40 * degrees), return_index=True
        )
        codes = np.where(np.diff(ring, prepend=-1), Path.MOVETO, Path.LINETO)
        return Path(self.project(lonlat), codes)
