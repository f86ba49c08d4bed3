"""Fewer lines and vertices, for a network that has more than a map can show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Floats, Ints, Shapes


@dataclass(frozen=True)
class Lines:
    """The lines on the map.

    Attributes
    ----------
    segment
        Per line, the position of the segment whose values it shows.
    of_segment
        Per segment, the line that stands for it, or -1 if it is too short to see.
    """

    shapes: Shapes
    segment: Ints
    of_segment: Ints


def merge_lines(shapes: Shapes, priority: Floats, most: int) -> Lines:
    """Draw at most ``most`` lines, by merging the nodes within each cell of a grid.

    Of the segments that then join the same two cells, the one of highest priority stands for
    all, so roads that meet still meet.
    """
    everything = np.arange(len(shapes))
    if len(shapes) <= most:
        return Lines(shapes, everything, everything)
    count = shapely.get_num_coordinates(shapes)
    last = count.cumsum() - 1
    ends = shapely.get_coordinates(shapes)[np.column_stack([last - count + 1, last])]
    nodes = ends.reshape(-1, 2)
    size = max(float(np.median(np.abs(ends[:, 0] - ends[:, 1]).max(axis=1))), 1e-5)
    while True:
        column, row = ((nodes - nodes.min(axis=0)) // size).astype(np.int64).T
        cell = pd.factorize(column << 32 | row)[0]
        first, second = np.sort(cell.reshape(-1, 2), axis=1).T
        joined = np.zeros(cell.max() + 1, dtype=bool)
        joined[first[first != second]] = joined[second[first != second]] = True
        seen = np.flatnonzero((first != second) | ~joined[first])
        line, pairs = pd.factorize(first[seen] << 32 | second[seen])
        if len(pairs) <= most:
            break
        size *= max(1.15, (len(pairs) / most) ** 0.4)
    of_segment = np.full(len(shapes), -1)
    of_segment[seen] = line
    segment = pd.Series(priority[seen], index=seen).groupby(line).idxmax().to_numpy()

    centres = pd.DataFrame(nodes).groupby(cell).mean().to_numpy()
    points, index = shapely.get_coordinates(shapes[segment], return_index=True)
    moved = np.flatnonzero(first[segment] != second[segment])
    points[np.searchsorted(index, moved)] = centres[cell[2 * segment[moved]]]
    points[np.searchsorted(index, moved, "right") - 1] = centres[cell[2 * segment[moved] + 1]]
    return Lines(shapely.linestrings(points, indices=index), segment, of_segment)


def smooth(shapes: Shapes, most: int) -> tuple[Shapes, float]:
    """Drop vertices until ``most`` remain, and give the furthest that a line moved, in km."""
    limit = max(most, 5 * len(shapes))  # a closed line cannot do with fewer
    degrees = moved = 0.0
    while shapely.get_num_coordinates(shapes).sum() > limit:
        degrees = 3 * degrees or 1e-4
        moved += degrees
        shapes = shapely.simplify(shapes, degrees, preserve_topology=False)
    return shapes, moved * 111.7
