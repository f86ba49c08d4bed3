"""The nearest points of lines, found by halving the stretches that could hold them.

The search runs in a space where straight distance stands for true distance: the plane of
measurement, or three dimensions around the Earth's centre.
"""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from chronovia.basics.arrays import Floats, Ints
from chronovia.network.paths import Paths, changes, in_batches

_PAIRS_AT_ONCE = 50_000
_SAMPLE = 1000
_ROUNDING_KM = 1e-6
_STRAIGHT_KM = 0.25
_LEAST_SLACK_KM = 1e-4
"""No piece as short as ``_STRAIGHT_KM`` bows further than this, up to latitude 89."""


class Feet(NamedTuple):
    """For pairs of a point and a line: the piece that comes nearest, and how far along it."""

    point: Ints
    piece: Ints
    share: Floats


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", a, b))


def _norm(a: Floats) -> Floats:
    return np.sqrt(_dot(a, a))


def _share(offset: Floats, direction: Floats) -> Floats:
    return _dot(offset, direction) / np.maximum(_dot(direction, direction), 1e-300)


def _least(values: Floats, *groups: Ints) -> Floats:
    """Give each value the least of its group. A group's rows are adjacent."""
    new = changes(*groups)
    return np.asarray(np.minimum.reduceat(values, np.flatnonzero(new))[np.cumsum(new) - 1])


def quick_tree(points: Floats) -> KDTree:
    """Make a k-d tree with the settings that build fastest."""
    return KDTree(points, leafsize=32, compact_nodes=False, balanced_tree=False)


class LineSearch:
    """An index of lines, for finding what passes within ``km`` of about ``n_points`` points.

    It finds the nearest point of each line; or, with ``nearest_by``, the nearest point of each
    piece that is at most that many km further than the nearest of all.
    """

    def __init__(
        self,
        paths: Paths,
        embed: Callable[[Floats], Floats],
        km: float,
        n_points: int,
        nearest_by: float | None,
    ) -> None:
        self.paths, self.embed, self.km, self.nearest_by = paths, embed, km, nearest_by
        self.xyz = xyz = embed(paths.xy)
        steps = in_batches(lambda a, b: _norm(b - a), xyz[:-1], xyz[1:])
        steps[paths.last[:-1]] = 0
        self.run = np.concatenate([[0], np.cumsum(steps)])

        # A piece is straight in degrees, so here it bows out from its chord.
        bows = np.zeros(len(steps))
        bowed = np.flatnonzero(steps > _STRAIGHT_KM)
        bows[bowed] = in_batches(lambda piece: _norm(self._bow(piece)), bowed)
        self.slack = 1.5 * np.maximum.reduceat(bows, paths.first) + _LEAST_SLACK_KM

        # Short stretches are quick to search and long ones quick to index.
        pieces = paths.pieces
        usual = self.run[-1] / max(4 * n_points, len(pieces) / 16)
        usual = max(usual, km if nearest_by is None else _LEAST_SLACK_KM)
        long = np.cumsum(steps > usual)[pieces]
        mark = np.floor(self.run[pieces] / usual)
        starts = np.flatnonzero(changes(paths.line[pieces], mark, long))
        self.low = pieces[starts]
        self.high = pieces[np.append(starts[1:], len(pieces)) - 1] + 1
        radius = (self.run[self.high] - self.run[self.low]) / 2 + self.slack[paths.line[self.low]]
        centres = (xyz.take(self.low, axis=0) + xyz.take(self.high, axis=0)) / 2

        # One tree per size of stretch, so that a few long ones do not widen every search.
        size = np.ceil(np.log2(np.maximum(radius / usual, 1 / 16)) / 2)
        self.trees = [
            (members, radius[members].max(), quick_tree(centres[members]))
            for members in (np.flatnonzero(size == value) for value in np.unique(size))
        ]

    def _bow(self, piece: Ints) -> Floats:
        """Give the way from the middle of each piece's chord to the middle of the piece."""
        middle = self.embed((self.paths[piece] + self.paths[piece + 1]) / 2)
        return middle - (self.xyz.take(piece, axis=0) + self.xyz.take(piece + 1, axis=0)) / 2

    def pairs(self, points: Floats) -> float:
        """Estimate from a sample how many pairs of a point and a stretch have to be looked at."""
        targets = self.embed(points[:: len(points) // _SAMPLE + 1])
        reach = self._reach(targets)
        return len(points) * sum(
            float(tree.query_ball_point(targets, reach + radius, return_length=True).mean())
            for _, radius, tree in self.trees
        )

    def feet(self, points: Floats) -> Feet:
        """Search, and answer in order of point and line. A few feet may be slightly too far."""
        batches, nearest_by = [], self.nearest_by
        size = int(_PAIRS_AT_ONCE / (self.pairs(points) / len(points) + 4)) + 1
        for start in range(0, len(points), size):
            targets = self.embed(points[start : start + size])
            point, piece = self._narrow(targets, *self._stretches(targets))
            share, km = self._settle(targets.take(point, axis=0), piece)
            if nearest_by is None:
                line = self.paths.line[piece]
                best = np.flatnonzero(km == _least(km, point, line))
                best = best[changes(point[best], line[best])]
            else:
                best = np.flatnonzero(km <= _least(km, point) * 1.0001 + nearest_by + _ROUNDING_KM)
            batches.append((point[best] + start, piece[best], share[best]))
        return Feet(*map(np.concatenate, zip(*batches, strict=True)))

    def _reach(self, targets: Floats) -> Floats:
        """Give how far from each target an answer can lie."""
        reach = np.full(len(targets), self.km)
        if self.nearest_by is not None:
            for members, radius, tree in self.trees:
                _, found = tree.query(targets, distance_upper_bound=self.km + radius)
                vertex = self.low[members[np.minimum(found, len(members) - 1)]]
                km = _norm(self.xyz.take(vertex, axis=0) - targets)
                reach = np.minimum(reach, km + self.nearest_by)
        return reach

    def _stretches(self, targets: Floats) -> tuple[Ints, Ints]:
        reach, pairs = self._reach(targets), []
        together = KDTree(targets, leafsize=4) if self.nearest_by is None else None
        for members, radius, tree in self.trees:
            if together is not None:  # quicker, but only for one distance from every target
                near = together.sparse_distance_matrix(
                    tree, self.km + radius, output_type="ndarray"
                )
                point, found = near["i"], near["j"]
            else:
                lists = tree.query_ball_point(targets, reach + radius, return_sorted=False)
                point = np.repeat(np.arange(len(targets)), np.fromiter(map(len, lists), np.int64))
                found = np.fromiter(chain.from_iterable(lists), np.int64, len(point))
            pairs.append(point * len(self.low) + members[found])
        return np.divmod(np.sort(np.concatenate(pairs)), len(self.low))

    def _narrow(self, targets: Floats, point: Ints, stretch: Ints) -> tuple[Ints, Ints]:
        """Halve stretches down to single pieces, dropping those that cannot be nearest."""
        low, high = self.low[stretch], self.high[stretch]
        while True:
            start, line = self.xyz.take(low, axis=0), self.paths.line[low]
            chord, offset = self.xyz.take(high, axis=0) - start, targets.take(point, axis=0) - start
            km = _norm(offset - _share(offset, chord).clip(0, 1)[:, None] * chord)
            # A stretch stays within the ellipse that a string of its length draws round its ends.
            length = self.run[high] - self.run[low]
            stray = np.sqrt(np.maximum(length**2 - _dot(chord, chord), 0)) / 2
            stray = np.where(high - low > 1, stray, 0) + self.slack[line]
            if self.nearest_by is None:
                bound = _least(km + stray, point, line)
            else:
                bound = _least(km + stray, point) + self.nearest_by
            kept = np.flatnonzero(km - stray <= np.minimum(bound, self.km))
            halved = high[kept] - low[kept] > 1
            if not halved.any():
                return point[kept], low[kept]
            rows = np.repeat(kept, 1 + halved)
            point, low, high = point[rows], low[rows], high[rows]
            twin = np.flatnonzero(~changes(rows))
            high[twin - 1] = low[twin] = (low[twin] + high[twin]) // 2

    def _settle(self, targets: Floats, piece: Ints) -> tuple[Floats, Floats]:
        """Slide along each piece until the way to its target is at right angles."""
        chord = self.xyz.take(piece + 1, axis=0) - self.xyz.take(piece, axis=0)
        share = _share(targets - self.xyz.take(piece, axis=0), chord).clip(0, 1)
        km, bow = np.empty(len(piece)), self._bow(piece)
        moving = np.arange(len(piece))
        for _ in range(30):
            was = share[moving]
            offset = targets.take(moving, axis=0) - self.embed(self.paths.at(piece[moving], was))
            km[moving] = _norm(offset)
            tangent = chord.take(moving, axis=0) + (4 - 8 * was)[:, None] * bow.take(moving, axis=0)
            share[moving] = (was + _share(offset, tangent)).clip(0, 1)
            moving = moving[np.abs(share[moving] - was) * _norm(tangent) > _ROUNDING_KM]
            if not len(moving):
                break
        return share, km
