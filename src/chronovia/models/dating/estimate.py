"""The model's answer, with contradictions set aside and each stretch held to its own items."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from chronovia.basics.arrays import Bools, Floats, Ints, evenly
from chronovia.models.dating.chances import Chances, within
from chronovia.models.dating.clues import Map
from chronovia.models.dating.items import Items
from chronovia.models.dating.prior import Prior

MOST_SHARED = 20_000
"""Further items speak for their own stretch alone."""
FAR_APART = 0.15
"""Two dates disagree if this share of the time span lies between them."""
REJECTED = 0.05
"""An item that is outvoted is set aside if the rest gives it less than this chance."""


@dataclass(frozen=True)
class Curves:
    """Some stretches' chances by each of ``years``, which grow evenly in between."""

    years: Floats
    chances: Floats
    first: Floats
    last: Floats

    @classmethod
    def unheld(cls, chances: Chances, stretch: Ints) -> Self:
        """Give stretches' chances, before they are held to their own items."""
        years = chances.prior.years
        last = np.full(len(stretch), years[-1])
        return cls(years, chances.at(stretch), chances.prior.floor[stretch], last)

    def chance_of(self, items: Items) -> Floats:
        """Give the chance of a year as early as each item says or, if that is less, as late."""
        ends = np.column_stack([np.ceil(items.first) - 1, items.last]).clip(-1e9, 1e9)
        before, by_last = self.by(ends).T
        return np.asarray(np.minimum(1 - before, by_last))

    def by(self, year: Floats) -> Floats:
        """Give the chance by some years: a row of them for all the stretches, or one for each."""
        years, chances = self._from_nothing()
        year = np.broadcast_to(year, (len(chances), year.shape[-1]))
        column = np.searchsorted(years, year).clip(1, len(years) - 1)
        start = np.maximum(years[column - 1], self.first[:, None] - 1)
        end = np.minimum(years[column], self.last[:, None])
        low, high = (np.take_along_axis(chances, at, 1) for at in (column - 1, column))
        share = ((year - start) / (end - start).clip(1)).clip(0, 1)
        return np.asarray(np.where(year < self.last[:, None], low + share * (high - low), 1.0))

    def year_at(self, chance: Floats) -> Floats:
        """Give the first year by which chances are reached: a row for all, or one for each."""
        years, chances = self._from_nothing()
        row = np.arange(len(chances))[:, None]
        column = np.searchsorted((chances + 2 * row).ravel(), chance + 2 * row) - row * len(years)
        start = np.maximum(years[column - 1], self.first[:, None] - 1)
        end = np.minimum(years[column], self.last[:, None])
        low, high = chances[row, column - 1], chances[row, column]
        year = np.ceil(start + (end - start) * (chance - low) / (high - low) - 1e-9)
        return np.asarray(year.clip(self.first[:, None], self.last[:, None]))

    def mean(self) -> Floats:
        """Give each stretch's mean year."""
        return mean_year(self.years, self.chances).clip(self.first, self.last)

    def _from_nothing(self) -> tuple[Floats, Floats]:
        return np.append(self.years[0] - 1, self.years), np.pad(self.chances, ((0, 0), (1, 0)))


def mean_year(years: Floats, chances: Floats) -> Floats:
    """Give the mean year of each row of chances."""
    middle = (np.append(years[0] - 1, years[:-1]) + 1 + years) / 2
    return np.asarray(middle[-1] - chances[:, :-1] @ np.diff(middle))


@dataclass(frozen=True)
class Estimate:
    """The year in which each stretch opened, or closed.

    Attributes
    ----------
    is_set_aside
        Marks the items that the time span or the dates around them contradict.
    own, first, last
        The items that hold their own stretch, and the years that they leave each stretch.
    """

    chances: Chances
    items: Items
    is_set_aside: Bools
    own: Items
    first: Floats
    last: Floats

    @classmethod
    def of(cls, roads: Map, prior: Prior, items: Items) -> Self:
        """Vet the items, and learn from those that pass."""
        allowed = prior.allows(items)
        first, copy_of = _distinct(roads, items)
        shared = evenly(first[allowed[first]], MOST_SHARED)
        set_aside = np.zeros(len(items), bool)
        chances = Chances(roads, prior, items[shared])
        set_aside[shared] = _outvoted(chances)
        if len(doubted := np.flatnonzero(set_aside)):
            # The end of a road may well be of another time, so the rest must also find it unlikely.
            rest = Chances(roads, prior, items[shared[~set_aside[shared]]])
            curves = Curves.unheld(rest, items.stretch[doubted])
            set_aside[doubted] = curves.chance_of(items[doubted]) < REJECTED
            chances = Chances(roads, prior, items[shared[~set_aside[shared]]])
        set_aside = set_aside[first[copy_of]] | ~allowed
        own = items[allowed & items.is_placed & (items.is_drawn | ~set_aside)]
        return cls(chances, items, set_aside, own, *_limits(prior, own))

    def at(self, stretch: Ints) -> Curves:
        """Give the chances of some stretches."""
        return self.held(stretch, self.chances.at(stretch))

    def held(self, stretch: Ints, chances: Floats) -> Curves:
        """Hold stretches' chances to their own items."""
        prior, first, last = self.chances.prior, self.first[stretch], self.last[stretch]
        cut = (first > prior.years[0]) | (last < prior.years[-1])
        chances = chances.copy()
        chances[cut] = within(chances[cut], *prior.window(first[cut], last[cut]))
        return Curves(prior.years, chances, first, last)


def _distinct(roads: Map, items: Items) -> tuple[Ints, Ints]:
    """Give one item of each set that says the same of one place, and each item's set.

    A place is a stretch or, for the years on the map, a fair part of a run of road.
    """
    stretches = roads.stretches
    part = np.floor(stretches.middle[items.stretch] / (0.2 * stretches.radius_km))
    place = np.where(items.is_drawn, -1 - stretches.run[items.stretch], items.stretch)
    keys = np.column_stack([place, part, items.first, items.last])
    return np.unique(keys, axis=0, return_index=True, return_inverse=True)[1:]


def _outvoted(chances: Chances) -> Bools:
    """Mark the items that the known dates of their own campaign speak against.

    A date yields to more than twice its support, itself included. A bound yields to a date that is
    all but surely of its campaign.
    """
    roads, items, dates = chances.map, chances.items, chances.dates
    links = (items.members(roads) @ chances.date_members).tocoo()
    item, voter = links.row, links.col
    link = links.data / roads.campaigns.guesses * np.where(items.is_date, chances.cohesion, 1)[item]
    gap = np.maximum(items.first[item] - dates.last[voter], dates.first[voter] - items.last[item])
    against = gap > FAR_APART * np.ptp(chances.prior.years)
    nays, ayes = (np.bincount(item, link * side, len(items)) for side in (against, ~against))
    is_overruled = np.bincount(item, (gap > 0.5) & (link >= 0.9), len(items)) > 0
    return np.where(items.is_date, nays > 2 * ayes.clip(1), is_overruled)


def _limits(prior: Prior, own: Items) -> tuple[Floats, Floats]:
    """Give the years that all of a stretch's items allow or, if there are none, its dates' span."""
    size, dates = len(prior.floor), own[own.is_date]
    first, last = prior.floor.copy(), np.full(size, prior.years[-1])
    np.maximum.at(first, own.stretch, own.first)
    np.minimum.at(last, own.stretch, own.last)
    lowest, highest = np.full((2, size), np.nan)
    np.fmin.at(lowest, dates.stretch, dates.first)
    np.fmax.at(highest, dates.stretch, dates.last)
    clash = first > last + 0.5
    first[clash] = np.fmax(prior.floor, lowest)[clash]
    last[clash] = np.fmin(prior.years[-1], highest)[clash]
    return np.minimum(np.ceil(first), last), last
