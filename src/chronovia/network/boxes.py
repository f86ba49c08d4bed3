"""Which of many rectangles overlap, found by descending two trees of them together."""

from collections.abc import Iterator

import numpy as np

from chronovia.basics.arrays import Floats, Ints
from chronovia.network.paths import GRID, in_batches, place_key

_BATCH = 1 << 15
_NOWHERE = np.full((1, 4), np.iinfo(np.int32).max, dtype=np.int32)
_STEP = 4
"""Sides are counted in steps of this many cells, to fit 32 bits."""
_FOUR_TRUE = 0x01010101


def rectangles(a: Floats, b: Floats) -> Ints:
    """Give the rectangle round each pair of points in grid units, in the form that a tree holds.

    Each is widened to the grid, so it holds the centre of every cell that it touches. With the
    upper corner negated, a parent is the minimum of its two children.
    """
    corners = np.hstack([np.minimum(a, b), -np.maximum(a, b)])
    return np.asarray(np.floor(corners / _STEP).astype(np.int32))


class Boxes:
    """One or more ``rectangles``, each standing for an item, in a binary tree."""

    def __init__(self, sides: Ints, item: Ints) -> None:
        scale = _STEP / (2 * GRID)
        key = in_batches(lambda some: place_key(some[:, :2] * scale - some[:, 2:] * scale), sides)
        order = np.argsort(key)
        self.item, level = item[order], sides.take(order, axis=0)
        self.levels = []
        while len(level) > 1:
            self.levels.append(np.concatenate([level, _NOWHERE]) if len(level) % 2 else level)
            level = np.minimum(self.levels[-1][::2], self.levels[-1][1::2])
        self.levels.append(level)

    def overlaps(self, other: "Boxes") -> Iterator[tuple[Ints, Ints]]:
        """Yield batches of the items whose boxes overlap, or nearly.

        Against itself, a tree gives each pair of different boxes once.
        """
        opposite = [-level.take([2, 3, 0, 1], axis=1) for level in other.levels]
        root: Ints = np.zeros(1, dtype=np.intp)
        stack = [(len(self.levels) - 1, len(other.levels) - 1, root, root)]
        while stack:
            mine, theirs, i, j = stack.pop()
            sides = self.levels[mine].take(i, axis=0) <= opposite[theirs].take(j, axis=0)
            meet = sides.view(np.uint32).ravel() == _FOUR_TRUE
            if other is self and mine == theirs:
                meet &= i <= j if mine else i < j
            i, j = i.compress(meet), j.compress(meet)
            if mine == theirs == 0:
                yield self.item[i], other.item[j]
                continue
            if mine >= theirs:
                mine, i, j = mine - 1, np.concatenate([2 * i, 2 * i + 1]), np.concatenate([j, j])
            else:
                theirs, j, i = (
                    theirs - 1,
                    np.concatenate([2 * j, 2 * j + 1]),
                    np.concatenate([i, i]),
                )
            stack.extend(
                (mine, theirs, i[k : k + _BATCH], j[k : k + _BATCH])
                for k in range(0, len(i), _BATCH)
            )
