"""Many lines in two flat arrays, which is far cheaper than a geometry object each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from chronovia.basics.arrays import Bools, Floats, Ints, Shapes

GRID = 1e7
"""Grid points per degree."""

_BATCH = 1 << 14
Array = TypeVar("Array", bound=NDArray[Any])


def in_batches(work: Callable[..., Array], *columns: NDArray[Any]) -> Array:
    """Work on a few rows of the columns at a time, so that what is passing stays in the cache."""
    whole = work(*(column[:_BATCH] for column in columns))
    if len(columns[0]) > _BATCH:
        first, whole = whole, np.empty_like(whole, shape=(len(columns[0]), *whole.shape[1:]))
        whole[:_BATCH] = first
        for start in range(_BATCH, len(whole), _BATCH):
            rows = slice(start, start + _BATCH)
            whole[rows] = work(*(column[rows] for column in columns))
    return whole


def hashed(bits: Ints) -> Ints:
    """Hash 64-bit numbers, so that sums of them tell sets apart."""
    return np.asarray(pd.util.hash_array(bits).view(np.int64))


def offsets_of(counts: Ints) -> Ints:
    """Give where each of several runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts)])


def spread(counts: Ints) -> tuple[Ints, Ints]:
    """Give each item of several runs its run and its place in that run."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - offsets_of(counts)[run]


def changes(*columns: Ints | Floats | Bools) -> Bools:
    """Mark the rows that differ from the row before, and the first."""
    new = np.zeros(len(columns[0]), dtype=bool)
    new[:1] = True
    for column in columns:
        new[1:] |= column[1:] != column[:-1]
    return new


def order_by(first: Ints, *others: Ints) -> Ints:
    """Give the order that sorts rows by the first column, and its ties by the others in turn."""
    order = np.argsort(first)
    in_order = first[order]
    # Sorting a few thousand rows at a time keeps them in the cache.
    for rows in np.split(order, np.searchsorted(in_order, in_order[_BATCH::_BATCH])):
        rows[:] = rows[np.lexsort([column[rows] for column in (*others[::-1], first)])]
    return order


def snap(points: Floats) -> Floats:
    """Move points to the nearest grid point."""
    return np.rint(points * GRID) / GRID + 0.0  # adding 0 turns -0.0 into 0.0


def place_key(points: Floats) -> Ints:
    """Give each grid point its place on a Z-order curve, which keeps near points near.

    Longitudes that are 360 degrees apart are the same place.
    """
    return in_batches(_place_key, points)


def _place_key(points: Floats) -> Ints:
    bits = np.rint(points.T * GRID, order="C").astype(np.int64)
    bits[0] += 1_800_000_000
    bits[0] -= bits[0] // 3_600_000_000 * 3_600_000_000
    bits[1] += 900_000_000
    for shift, mask in (
        (16, 0x0000FFFF0000FFFF),
        (8, 0x00FF00FF00FF00FF),
        (4, 0x0F0F0F0F0F0F0F0F),
        (2, 0x3333333333333333),
        (1, 0x5555555555555555),
    ):
        bits |= bits << shift
        bits &= mask
    return np.asarray(bits[0] | bits[1] << 1)


@dataclass(frozen=True)
class Paths:
    """Lines in longitude and latitude: line i runs through ``xy[offsets[i]:offsets[i + 1]]``.

    A *piece* is the straight part from one vertex to the next, and has the first one's number.
    """

    xy: Floats
    offsets: Ints

    @classmethod
    def of(cls, lines: Shapes) -> Self:
        """Take the vertices of LineStrings that are not empty."""
        return cls(shapely.get_coordinates(lines), offsets_of(shapely.get_num_coordinates(lines)))

    @classmethod
    def straight(cls, a: Floats, b: Floats) -> Self:
        """Make a line from each point of ``a`` to its point of ``b``, the short way round."""
        xy = np.hstack([a, b])
        xy[:, 2] -= 360 * np.rint((xy[:, 2] - xy[:, 0]) / 360)
        return cls(xy.reshape(-1, 2), 2 * np.arange(len(a) + 1))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __add__(self, other: "Paths") -> "Paths":
        offsets = np.concatenate([self.offsets, other.offsets[1:] + len(self.xy)])
        return Paths(np.concatenate([self.xy, other.xy]), offsets)

    @property
    def first(self) -> Ints:
        """Each line's first vertex."""
        return self.offsets[:-1]

    @property
    def last(self) -> Ints:
        """Each line's last vertex."""
        return self.offsets[1:] - 1

    @property
    def ends(self) -> Ints:
        """Each line's first and last vertex."""
        return np.column_stack([self.first, self.last])

    @cached_property
    def line(self) -> Ints:
        """Each vertex's line."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @property
    def pieces(self) -> Ints:
        """The vertices at which a piece starts."""
        return np.delete(np.arange(len(self.xy)), self.last)

    def __getitem__(self, vertices: Ints) -> Floats:
        return self.xy.take(vertices, axis=0)  # many times quicker than indexing rows

    def at(self, piece: Ints, share: Floats) -> Floats:
        """Find the points that lie a share of the way along pieces."""
        a, b = self[piece], self[piece + 1]
        return np.where(share[:, None] == 1, b, a + share[:, None] * (b - a))

    def take(self, lines: Ints, reverse: Bools | None = None) -> "Paths":
        """Pick lines, and turn round those of them that ``reverse`` marks."""
        counts = np.diff(self.offsets)[lines]
        return self._runs(self.first[lines], counts, reverse)

    def _runs(self, starts: Ints, counts: Ints, reverse: Bools | None = None) -> "Paths":
        offsets = offsets_of(counts)
        vertex = np.arange(offsets[-1])
        origin = starts - offsets[:-1]
        if reverse is not None:
            np.negative(vertex, out=vertex, where=np.repeat(reverse, counts))
            origin = np.where(reverse, starts + offsets[1:] - 1, origin)
        vertex += np.repeat(origin, counts)
        return Paths(self[vertex], offsets)

    def insert(self, piece: Ints, rank: Floats, points: Floats) -> tuple["Paths", Bools]:
        """Add points to pieces, in order of ``rank``, and mark the vertices that they became.

        No vertex of the result repeats the one before it, so a line may be left with only one.
        """
        order = np.lexsort((rank, piece))
        after = piece[order] + 1
        vertex = np.insert(np.arange(len(self.xy)), after, len(self.xy) + order)
        xy = np.concatenate([self.xy, points]).take(vertex, axis=0)
        line = np.concatenate([self.line, self.line[piece]])[vertex]
        new = changes(line, xy[:, 0], xy[:, 1])
        marked = np.zeros(np.count_nonzero(new), dtype=bool)
        marked[np.cumsum(new)[vertex >= len(self.xy)] - 1] = True
        counts = np.bincount(line[new], minlength=len(self))
        return Paths(xy.compress(new, axis=0), offsets_of(counts)), marked

    def split(self, marked: Bools) -> tuple["Paths", Ints]:
        """Split the lines at the marked vertices. Also give the line that each part came from."""
        marked = marked.copy()
        marked[self.first] = True
        marked[self.last] = False
        starts = np.flatnonzero(marked)
        line = self.line[starts]
        counts = np.minimum(np.append(starts[1:], len(self.xy)), self.last[line]) - starts + 1
        return self._runs(starts, counts), line

    def cut(self, piece: Ints, share: Floats) -> tuple["Paths", Ints]:
        """Split the lines at the grid points nearest to places along their pieces."""
        paths, marked = self.insert(piece, share, snap(self.at(piece, share)))
        return paths.split(marked)

    @cached_property
    def fingerprint(self) -> Ints:
        """A number for each line that its copies share, whichever way they run."""
        return np.add.reduceat(hashed(place_key(self.xy)), self.first)

    def canonical(self) -> tuple["Paths", Ints]:
        """Sort and turn the lines by where they lie. Also give each one's former position."""
        start, end = place_key(self[self.first]), place_key(self[self.last])
        reverse, closed = start > end, np.flatnonzero(start == end)
        second, before = self[self.first[closed] + 1], self[self.last[closed] - 1]
        reverse[closed] = place_key(second) > place_key(before)
        order = order_by(np.minimum(start, end), np.maximum(start, end), self.fingerprint)
        return self.take(order, reverse[order]), order

    def nodes(self, points: Floats) -> tuple[int, Ints, Ints]:
        """Give numbers to the places of line ends and of ``points``, near ones to near places.

        Returns the number of places, each line's two, and each point's.
        """
        keys = place_key(np.concatenate([self[self.ends.ravel()], points]))
        places, node = np.unique(keys, return_inverse=True)
        return len(places), node[: 2 * len(self)].reshape(-1, 2), node[2 * len(self) :]

    def shapes(self) -> Shapes:
        """Make a LineString of each line."""
        kind = shapely.GeometryType.LINESTRING
        return np.asarray(shapely.from_ragged_array(kind, self.xy, (self.offsets,)))
