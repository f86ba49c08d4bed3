"""Projected lines, with no more detail than a printed map can show."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import KDTree

from chronovia.basics.arrays import Floats, Ints, Shapes
from chronovia.outputs.thinning import merge_lines

MOST_LINES = 150_000
"""Past this, lines that join the same two small cells of the map are drawn as one."""
KM_PER_DEGREE = 111.0
SEAM_KM = 17_000.0
"""A longer step leaves a map of the world on one side and returns on the other."""


@dataclass(frozen=True)
class Lines:
    """The lines of a map. A line may stand for many shapes.

    Attributes
    ----------
    xy, line
        The vertices of all the lines, with a row of NaN at each break, and the line of each row.
    of_shape
        The line that stands for each shape, or -1.
    """

    xy: Floats
    line: Ints
    of_shape: Ints
    is_merged: bool

    @cached_property
    def length(self) -> float:
        """The length of all the lines."""
        return float(np.nansum(np.hypot(*np.diff(self.xy, axis=0).T)))

    def by_class(self, classes: Ints) -> Iterator[tuple[int, Floats]]:
        """Yield the vertices of each class from 0 up. A line has its shapes' highest class."""
        highest = np.full(self.of_shape.max(initial=-1) + 2, -1)
        np.maximum.at(highest, self.of_shape, classes.astype(highest.dtype))
        of_vertex = highest[self.line]
        for index in np.flatnonzero(np.bincount(highest[:-1] + 1)[1:]).tolist():
            yield index, _joined(self.xy.compress(of_vertex == index, axis=0))


def _joined(xy: Floats) -> Floats:
    """Drop each break after which a line goes on from the same point. Ends are slow to draw."""
    x, y = xy.T
    needless = np.flatnonzero(np.isnan(x[1:-1]) & (x[:-2] == x[2:]) & (y[:-2] == y[2:])) + 1
    keep = np.ones(len(xy), dtype=bool)
    keep[needless] = keep[needless + 1] = False
    return xy.compress(keep, axis=0)


def projected(shapes: Shapes, project: Callable[[Floats], Floats], detail_km: float) -> Lines:
    """Project lines, and leave out bends that are smaller than ``detail_km``."""
    present = np.flatnonzero(shapely.get_num_coordinates(shapes))
    merged = merge_lines(shapes[present], shapely.length(shapes[present]), MOST_LINES)
    of_shape = np.full(len(shapes), -1)
    of_shape[present] = merged.of_segment
    parts, owner = merged.shapes.copy(), np.arange(len(merged.shapes))
    bent = shapely.get_num_coordinates(parts) > 2
    parts[bent] = shapely.simplify(parts[bent], detail_km / KM_PER_DEGREE, preserve_topology=False)
    if (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
        parts, owner = shapely.get_parts(parts, return_index=True)
    lonlat, part = shapely.get_coordinates(parts, return_index=True)
    xy, line = project(lonlat), owner[part]
    is_last = np.diff(part, append=-1) != 0
    is_last[:-1] |= np.abs(np.diff(xy[:, 0])) > SEAM_KM
    ends = np.flatnonzero(is_last) + 1
    xy, line = np.insert(xy, ends, np.nan, axis=0), np.insert(line, ends, line[ends - 1])
    return Lines(xy, line, of_shape, is_merged=len(present) > MOST_LINES)


def points_along(xy: Floats, low: Floats, high: Floats, spacing: float) -> Floats:
    """Give points along lines, at most ``spacing`` apart, within a frame."""
    start, end = xy[:-1].T, xy[1:].T
    meets = (np.maximum(start, end) >= low[:, None]) & (np.minimum(start, end) <= high[:, None])
    start, step = (each.compress(meets[0] & meets[1], axis=1) for each in (start, end - start))
    counts = (np.hypot(*step) / spacing).astype(np.intp) + 1
    owner = np.repeat(np.arange(len(counts)), counts)
    along = (np.arange(len(owner)) - (counts.cumsum() - counts)[owner] + 0.5) / counts[owner]
    points = start.take(owner, axis=1) + along * step.take(owner, axis=1)
    inside = (points >= low[:, None]) & (points < high[:, None])
    return np.asarray(points.compress(inside[0] & inside[1], axis=1).T)


def dots(xy: Floats, low: Floats, high: Floats, spacing: float) -> Floats:
    """Place dots along lines, within a frame. However dense the lines, dots stay apart."""
    points = points_along(xy, low, high, spacing / 3)
    # Each cell of a grid keeps the point nearest its middle, unless that is in a corner.
    offsets, cells = np.modf((points - low) / spacing)
    away = np.hypot(*(offsets - 0.5).T)
    order = np.flatnonzero(away < 0.56)
    cell = cells[order, 0] + 1e6 * cells[order, 1]
    by_cell = np.argsort(cell + away[order])
    points = points[order[by_cell[np.diff(cell[by_cell], prepend=-1) > 0]]]
    tree = KDTree(points, balanced_tree=False)
    crowded = tree.query_pairs(0.65 * spacing, output_type="ndarray")[:, 1]
    return np.asarray(np.delete(points, crowded, axis=0))
