"""The pieces that several versions of one road map have in common.

Site links cut the same roads at different places from run to run, so segment numbers do not carry
over. Every version is matched to the first, cut wherever any of them is cut.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely

from chronovia.basics.arrays import Floats, Ints, Shapes
from chronovia.network.measure import Measure
from chronovia.network.paths import Paths

TOLERANCE = 5e-7
"""In degrees: a few steps of the grid that cuts are rounded to, or about 5 cm."""

_TOLERANCE_KM = TOLERANCE * 111
_PROBES = (0.382, 0.707)  # not the middle, where two diagonals of a raster cross


def _probe(lines: Shapes, share: float) -> Shapes:
    return np.asarray(shapely.line_interpolate_point(lines, share, normalized=True))


def _nearest(points: Shapes, lines: Shapes, within: float | None = None) -> Ints:
    """Give each point's nearest line, or -1 if none is ``within`` so many degrees."""
    point, line = shapely.STRtree(lines).query_nearest(points, within, all_matches=False)
    found = np.full(len(points), -1)
    found[point] = line
    return found


def _ends(paths: Paths) -> Floats:
    """Give the lines' end points as complex numbers, each once."""
    xy = paths[paths.ends.ravel()]
    return np.unique(xy[:, 0] + 1j * xy[:, 1])


def _cut(lines: Shapes, others: Shapes) -> Shapes:
    """Cut lines where one of the others ends, keeping their order."""
    paths, measure = Paths.of(lines), Measure()
    ends = np.setdiff1d(_ends(Paths.of(others)), _ends(paths), assume_unique=True)
    if not len(ends):
        return lines
    points = np.column_stack([ends.real, ends.imag])
    feet, _ = measure.feet(points, paths, _TOLERANCE_KM)
    points, line = points[feet.point], paths.line[feet.piece]
    to_ends = [measure.between(points, paths[end]) for end in paths.ends[line].T]
    inside = np.minimum(*to_ends) > _TOLERANCE_KM
    paths, marked = paths.insert(feet.piece[inside], feet.share[inside], points[inside])
    return paths.split(marked)[0].shapes()


def missing_from(lines: Shapes, others: Shapes) -> Ints:
    """List the lines that leave the course of the others at some vertex or between vertices."""
    fresh = np.flatnonzero(_twins(lines, others) < 0)
    vertices, owner = shapely.get_coordinates(lines[fresh], return_index=True)
    inside = owner[1:] == owner[:-1]
    start, step = vertices[:-1][inside], np.diff(vertices, axis=0)[inside]
    points = np.vstack([vertices, *(start + share * step for share in _PROBES)])
    owner = np.concatenate([owner, *[owner[1:][inside]] * len(_PROBES)])
    astray = _nearest(shapely.points(points), others, TOLERANCE) < 0
    return np.unique(fresh[owner[astray]])


def _twins(lines: Shapes, others: Shapes) -> Ints:
    """Give the other line that has exactly each line's vertices, or -1."""
    known = {shape: i for i, shape in enumerate(shapely.to_wkb(others))}
    return np.array([known.get(shape, -1) for shape in shapely.to_wkb(lines)], int)


@dataclass(frozen=True)
class Pieces:
    """Lines that lie within one segment of every version, and per version which that is."""

    lines: Shapes
    segment: list[Ints]

    @classmethod
    def of(cls, versions: Sequence[Shapes]) -> Self:
        """Find the pieces of versions none of which is ``missing_from`` another."""
        lines = _cut(versions[0], np.concatenate(versions[1:]))
        segments = []
        for version in versions:
            segment = _twins(lines, version)
            rest = segment < 0
            segment[rest] = _nearest(_probe(lines[rest], _PROBES[0]), version)
            segments.append(segment)
        return cls(lines, segments)
