"""Stretches that may share a date: campaigns along the roads, and districts across the map.

Nobody knows where a campaign ended, so we guess many times. The share of the guesses in which two
stretches fall together is their correlation.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.spatial.transform import Rotation

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.graphs import components
from chronovia.basics.progress import Advance
from chronovia.basics.threads import in_threads
from chronovia.network.stretches import Stretches

BEND_LIMIT = 1.3
"""The bend at a junction, in radians, that a campaign takes half the time."""
BEND_DOUBT = 0.25
"""The scale of the logistic noise that each guess adds to a bend."""
NAME_BEND = 2.0
"""What a change of name adds to a bend, and a shared name takes from it."""
CAMPAIGN_RADII = 1.5
"""The mean length after which a campaign stops of itself, in radii of the map."""
_MOST_NEIGHBOURS = 12


@dataclass(frozen=True)
class Groups:
    """Many ways of dividing the stretches into groups.

    ``labels`` is a (stretches, guesses) array. No two guesses use the same number.
    """

    labels: Ints
    count: int

    @classmethod
    def of(cls, guesses: list[Ints]) -> Self:
        """Take guesses that each number their groups from 0."""
        starts = np.cumsum([0, *(int(guess.max()) + 1 for guess in guesses)])
        labels = np.stack(guesses, axis=1, dtype=np.int32)
        labels += starts[:-1].astype(np.int32)
        return cls(labels, int(starts[-1]))

    @property
    def guesses(self) -> int:
        """The number of guesses."""
        return int(self.labels.shape[1])

    def members(self, labels: Ints) -> csr_array:
        """Turn rows of labels into a matrix with a 1 for each group that a row is in."""
        rows = np.arange(0, labels.size + 1, self.guesses, dtype=np.int32)
        parts = np.ones(labels.size, np.float32), labels.ravel(), rows
        return csr_array(parts, shape=(len(labels), self.count))

    @cached_property
    def matrix(self) -> csr_array:
        """The members of every stretch."""
        return self.members(self.labels)

    def totals(self, values: Floats) -> Floats:
        """Add up each group's values."""
        return np.asarray(self.matrix.T @ values)

    def mean_over(self, per_group: Floats) -> Floats:
        """Give each stretch the mean, over the guesses, of its groups' values."""
        return np.asarray(self.matrix @ per_group / self.guesses)


@dataclass(frozen=True)
class Turns:
    """The ways through each node. Side 2k is stretch k's first end, and 2k + 1 its second."""

    stretches: Stretches
    a: Ints
    b: Ints
    bend: Floats

    @classmethod
    def of(cls, stretches: Stretches, names: csr_array) -> Self:
        """Measure each bend at the junction itself and, with less weight, over the whole runs.

        ``names`` has a row for each stretch, with a 1 for each name that it bears.
        """
        node = stretches.ends.ravel()
        side = np.argsort(node, kind="stable")
        steps = range(1, min(max(stretches.degree.max(), 2), _MOST_NEIGHBOURS))
        pairs = np.hstack([np.stack([side[:-step], side[step:]]) for step in steps])
        a, b = pairs[:, node[pairs[0]] == node[pairs[1]]]
        run_ends = stretches.places[stretches.run_ends].sum(axis=1)[stretches.run]
        chord = np.repeat(run_ends, 2, axis=0) - 2 * stretches.places[node]
        bend = 0.7 * _bend(stretches.heading.reshape(-1, 3), a, b) + 0.3 * _bend(chord, a, b)
        bend[stretches.degree[node[a]] == 2] = -1
        of_a, of_b = names[a // 2], names[b // 2]
        named = (np.diff(of_a.indptr) > 0) / 2 + (np.diff(of_b.indptr) > 0) / 2
        renamed = np.where((of_a * of_b).sum(axis=1) > 0, -1, named)
        return cls(stretches, a, b, bend + NAME_BEND * renamed)

    def join(self, bend: Floats) -> Ints:
        """Pair off the stretches at each node, the straightest first, and number the roads."""
        left = np.flatnonzero(bend < BEND_LIMIT)
        taken, joined = np.zeros(2 * len(self.stretches), bool), [left[:0]]
        while len(left):
            a, b, cost = self.a[left], self.b[left], bend[left]
            least = np.full(len(taken), np.inf)
            np.minimum.at(least, a, cost)
            np.minimum.at(least, b, cost)
            wins = (least[a] == cost) & (least[b] == cost)
            taken[a[wins]] = taken[b[wins]] = True
            joined.append(left[wins])
            left = left[~(taken[a] | taken[b])]
        turn = np.concatenate(joined)
        return components(len(self.stretches), self.a[turn] // 2, self.b[turn] // 2)

    def campaigns(self, guesses: int, rng: np.random.Generator, advance: Advance) -> Groups:
        """Guess the campaigns: each mostly goes straight on, and may stop anywhere."""
        km, mean_km = self.stretches.km, CAMPAIGN_RADII * self.stretches.radius_km
        goes_on = np.exp(-(km[self.a // 2] + km[self.b // 2]) / 2 / mean_km)

        def guess(rng: np.random.Generator) -> Ints:
            bend = self.bend + rng.logistic(0, BEND_DOUBT, len(self.bend))
            return self.join(np.where(rng.random(len(bend)) < goes_on, bend, np.inf))

        guessed = []
        for labels in in_threads(guess, rng.spawn(guesses)):
            guessed.append(labels)
            advance(len(guessed), guesses)
        return Groups.of(guessed)


def districts(stretches: Stretches, sides_km: Floats, rng: np.random.Generator) -> Groups:
    """Lay a grid of each size over the map, turned and shifted at random."""
    middle = stretches.middle - stretches.middle.mean(axis=0)

    def guess(side_km: float) -> Ints:
        turned = middle @ Rotation.random(rng=rng).as_matrix()
        cell = np.floor(turned / side_km + rng.random(3)) @ [1, 2**17, 2**34]
        return np.asarray(pd.factorize(cell)[0])

    return Groups.of([guess(side_km) for side_km in sides_km])


def _bend(leaving: Floats, a: Ints, b: Ints) -> Floats:
    unit = leaving / np.linalg.norm(leaving, axis=1, keepdims=True).clip(1e-12)
    return np.asarray(np.arccos(np.clip(-np.einsum("ij,ij->i", unit[a], unit[b]), -1, 1)))
