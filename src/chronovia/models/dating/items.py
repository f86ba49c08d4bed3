"""What is known of single stretches: dates and bounds."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from chronovia.basics.arrays import Bools, Floats, Ints
from chronovia.models.dating.clues import Map


@dataclass(frozen=True)
class Items:
    """Statements that a stretch's year lies from ``first`` to ``last``, which may be infinite.

    Attributes
    ----------
    stretch
        The nearest stretch.
    guessed
        The stretch that it speaks for in each guess of the campaigns, which varies near a junction.
    is_date
        Whether it tells which year it was, and is not merely a bound.
    is_drawn
        Whether the road map itself says it, so that it holds for its own stretch come what may.
    source
        The caller's number for it.
    """

    stretch: Ints
    guessed: Ints
    first: Floats
    last: Floats
    is_date: Bools
    is_drawn: Bools
    source: Ints

    def __len__(self) -> int:
        return len(self.stretch)

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def middle(self) -> Floats:
        """The middle of each range, or its only end."""
        first, last = self.first, self.last
        return np.where(np.isinf(first), last, np.where(np.isinf(last), first, (first + last) / 2))

    @property
    def is_placed(self) -> Bools:
        """Whether it clearly belongs to its nearest stretch."""
        return np.asarray((self.guessed == self.stretch[:, None]).mean(axis=1) >= 0.75)

    def until(self, year: float) -> Self:
        """Let the items that lie past a year ask for no more than that year."""
        return replace(self, first=self.first.clip(max=year))

    def members(self, roads: Map) -> csr_array:
        """Give the campaigns that each item is in."""
        guess = np.arange(roads.campaigns.guesses)
        return roads.campaigns.members(roads.campaigns.labels[self.guessed, guess])
