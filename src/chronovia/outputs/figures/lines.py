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
        """The length of all the strokes."""
        return float(np.nansum(np.hypot(*np.diff(self.xy, axis=0).T)))

    def by_class(self, classes: Ints) -> Iterator[tuple[int, Floats]]:
        """Yield the vertices of each class from 0 up. A stroke has its lines' highest class."""
        highest = np.full(self.of_shape.max(initial=-1) + 2, -1)
        np.maximum.at(highest, self.of_shape, classes.astype(highest.dtype))
        of_vertex = highest[self.line]
        for index in np.unique(highest[highest >= 0]).tolist():
            yield index, self.xy[of_vertex == index]


def simplify(shapes: Shapes, project: Callable[[Floats], Floats], cell: float) -> Lines:
    """Project lines, and leave out detail that is finer than ``cell``."""
    present = np.flatnonzero(shapely.get_num_coordinates(shapes))
    merged = merge_lines(shapes[present], shapely.length(shapes[present]), MOST_LINES)
    of_shape = np.full(len(shapes), -1)
    of_shape[present] = merged.of_segment
    parts = shapely.simplify(merged.shapes, cell / 2 / KM_PER_DEGREE, preserve_topology=False)
    parts, owner = shapely.get_parts(parts, return_index=True)
    lonlat, part = shapely.get_coordinates(parts, return_index=True)
    xy, line = project(lonlat), owner[part]
    is_last = np.diff(part, append=-1) != 0
    is_last[:-1] |= np.abs(np.diff(xy[:, 0])) > SEAM_KM
    ends = np.flatnonzero(is_last) + 1
    xy, line = np.insert(xy, ends, np.nan, axis=0), np.insert(line, ends, line[ends - 1])
    return Lines(xy, line, of_shape, is_merged=len(present) > MOST_LINES)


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
