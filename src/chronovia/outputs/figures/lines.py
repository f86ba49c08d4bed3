"""Projected lines, with no more detail than a printed map can show."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import KDTree

from chronovia.basics.arrays import Bools, Floats, Ints, Shapes

MOST_VERTICES = 300_000
"""Past this, lines that run through the same cells of the map are drawn as one."""
BATCH = 50_000
SEAM_KM = 17_000.0
"""A longer step leaves a map of the world on one side and returns on the other."""


@dataclass(frozen=True)
class Lines:
    """Strokes that stand for lines. A stroke may stand for many lines, and a line have many.

    Attributes
    ----------
    xy, stroke
        The vertices of all the strokes, each closed by a row of NaN, and the stroke of each row.
    member_line, member_stroke
        Which line each stroke stands for, as pairs.
    """

    xy: Floats
    stroke: Ints
    member_line: Ints
    member_stroke: Ints
    is_merged: bool = False

    @cached_property
    def length(self) -> float:
        """The length of all the strokes."""
        return float(np.nansum(np.hypot(*np.diff(self.xy, axis=0).T)))

    def by_class(self, classes: Ints) -> Iterator[tuple[int, Floats]]:
        """Yield the vertices of each class from 0 up. A stroke has its lines' highest class."""
        highest = np.full(self.stroke.max(initial=-1) + 1, -1)
        np.maximum.at(highest, self.member_stroke, classes[self.member_line].astype(highest.dtype))
        of_vertex = highest[self.stroke]
        for index in np.unique(highest[highest >= 0]).tolist():
            yield index, self.xy[of_vertex == index]


def simplify(shapes: Shapes, project: Callable[[Floats], Floats], cell: float) -> Lines:
    """Project lines, and leave out detail that is finer than ``cell``."""
    points, owners, parts = [np.empty((0, 2))], [np.empty(0, np.intp)], [np.empty(0, np.bool_)]
    for start in range(0, len(shapes), BATCH):
        batch, owner = shapes[start : start + BATCH], None
        if (shapely.get_type_id(batch) > shapely.GeometryType.POLYGON).any():
            batch, owner = shapely.get_parts(batch, return_index=True)
        lonlat, part = shapely.get_coordinates(batch, return_index=True)
        xy, first = project(lonlat), np.diff(part, prepend=-1) > 0
        first[1:] |= np.abs(np.diff(xy[:, 0])) > SEAM_KM
        keep = _thin(xy, first, cell)
        points.append(xy[keep])
        owners.append(start + (part if owner is None else owner[part])[keep])
        parts.append(first[keep])
    xy, line, first = np.concatenate(points), np.concatenate(owners), np.concatenate(parts)
    if len(xy) <= MOST_VERTICES:
        return _strokes(xy, first, line[first], np.arange(first.sum()))
    return _merge(xy, first, line, cell)


def dots(xy: Floats, low: Floats, high: Floats, spacing: float) -> Floats:
    """Place dots along strokes, within a frame. However dense the strokes, dots stay apart."""
    start, step = xy[:-1], np.diff(xy, axis=0)
    near = ((np.maximum(start, xy[1:]) >= low) & (np.minimum(start, xy[1:]) <= high)).all(axis=1)
    start, step = start[near], step[near]
    counts = (3 * np.hypot(*step.T) / spacing).astype(np.intp) + 1
    owner = np.repeat(np.arange(len(counts)), counts)
    along = (np.arange(len(owner)) - (counts.cumsum() - counts)[owner] + 0.5) / counts[owner]
    points = start[owner] + along[:, None] * step[owner]
    # Each cell of a grid keeps the point nearest its middle, unless that is in a corner.
    offsets, cells = np.modf((points - low) / spacing)
    away = np.hypot(*(offsets - 0.5).T)
    order = np.flatnonzero((away < 0.56) & ((points >= low) & (points <= high)).all(axis=1))
    order = order[np.argsort(away[order])]
    _, nearest = np.unique(cells[order] @ [1, 1e6], return_index=True)
    points = points[order[nearest]]
    crowded = KDTree(points).query_pairs(0.65 * spacing, output_type="ndarray")[:, 1]
    return np.asarray(np.delete(points, crowded, axis=0))


def _thin(xy: Floats, first: Bools, cell: float) -> Bools:
    """Keep each line's ends, and the vertex at which it enters a cell."""
    cells = np.floor(xy / cell)
    keep: Bools = first | np.roll(first, -1) | (cells != np.roll(cells, 1, axis=0)).any(axis=1)
    return keep


def _strokes(xy: Floats, first: Bools, member_line: Ints, member_stroke: Ints) -> Lines:
    stroke = np.cumsum(first) - 1
    ends = np.flatnonzero(np.roll(first, -1)) + 1
    xy, stroke = np.insert(xy, ends, np.nan, axis=0), np.insert(stroke, ends, stroke[ends - 1])
    return Lines(xy, stroke, member_line, member_stroke)


def _merge(xy: Floats, first: Bools, line: Ints, cell: float) -> Lines:
    """Draw each step between two cells once, in the finest grid that leaves few enough."""
    origin = xy.min(axis=0)
    cell = max(cell, float(np.ptp(xy, axis=0).max()) / 30_000)  # so that a step fits 64 bits
    while True:
        cell *= 2
        keep = _thin(xy - origin, first, cell)
        xy, first, line = xy[keep], first[keep], line[keep]
        grid = np.floor((xy - origin) / cell).astype(np.int64)
        code, joined = grid[:, 0] << 15 | grid[:, 1], ~first[1:]
        start, end = code[:-1][joined], code[1:][joined]
        steps, stroke = np.unique(
            np.minimum(start, end) << 30 | np.maximum(start, end), return_inverse=True
        )
        if 2 * len(steps) <= MOST_VERTICES:
            break
    ends = (steps[:, None] >> np.array([45, 30, 15, 0]) & 0x7FFF) + 0.5
    # A line that stays within one cell keeps a short dash, or its value would vanish.
    ends[(ends[:, :2] == ends[:, 2:]).all(axis=1)] += [-0.2, 0, 0.2, 0]
    firsts = np.tile([True, False], len(steps))
    merged = _strokes(ends.reshape(-1, 2) * cell + origin, firsts, line[1:][joined], stroke)
    return replace(merged, is_merged=True)
