"""The first guess at each stretch's year, from the clues and the time span alone."""

import json
from dataclasses import dataclass
from importlib.resources import files
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from chronovia.basics.arrays import Bools, Floats, Ints
from chronovia.models.dating.clues import CLUES, Map
from chronovia.models.dating.items import Items

_EVEN_YEARS, _KNOWN_YEARS = 64, 48


@dataclass(frozen=True)
class Weights:
    """The fitted numbers of the model, which ``scripts/fit_dating_weights.py`` writes.

    Attributes
    ----------
    opening, closing
        How much later each clue makes a road, in deviations of what the clues miss.
    middle, deviation
        The year of an average road, and that deviation, as shares of the time span.
    """

    opening: dict[str, float]
    closing: dict[str, float]
    middle: float
    deviation: float

    @classmethod
    def shipped(cls) -> Self:
        """Read the weights that come with chronovia."""
        return cls(**json.loads(files(__package__).joinpath("weights.json").read_bytes()))


@dataclass(frozen=True)
class Prior:
    """F0(x, t) = Phi(level(x, t) - lateness(x)).

    Attributes
    ----------
    years
        The years at which chances are kept. The chance by the last of them is 1.
    level
        A row for each region, and a column for each year.
    floor
        The first year that each stretch can have.
    parts
        What each clue adds to each stretch's lateness.
    last_year
        The end of the span. Any year after it stands for "not yet by then".
    """

    years: Floats
    level: Floats
    region: Ints
    floor: Floats
    parts: Floats
    last_year: float

    @classmethod
    def of_opening(
        cls, roads: Map, earliest: Floats, latest: float, known: Floats, weights: Weights
    ) -> Self:
        """Spread the years as a bell over each stretch's span. Its tails fall on the ends."""
        starts, region = np.unique(earliest, return_inverse=True)
        years = _years(starts[0], latest, known)
        passed = (years + 0.5 - starts[:, None]) / (latest - starts[:, None]).clip(1)
        level = np.where(passed < 0, -np.inf, (passed - weights.middle) / weights.deviation)
        level[:, -1] = np.inf
        return cls(years, level, region, earliest, _parts(roads, weights.opening), latest)

    @classmethod
    def of_closing(
        cls, roads: Map, span: tuple[float, float], floor: Floats, known: Floats, weights: Weights
    ) -> Self:
        """Let half the roads close, at an even rate. The year after the span is for the rest."""
        years, parts = _years(*span, known), _parts(roads, weights.closing)
        widening = np.sqrt(1 + np.average(parts.sum(axis=1) ** 2, weights=roads.stretches.km))
        level = np.append(widening * ndtri(np.interp(years, span, [0.001, 0.5])), np.inf)
        years, region = np.append(years, years[-1] + 1), np.zeros(len(floor), int)
        return cls(years, level[None], region, floor.clip(years[0], years[-1]), parts, span[1])

    def window(self, first: Floats, last: Floats) -> tuple[Ints, Ints]:
        """Give the columns that hold these years."""
        columns = np.searchsorted(self.years, [first, last]).clip(max=len(self.years) - 1)
        return columns[0], np.maximum(*columns)

    def allows(self, items: Items) -> Bools:
        """Mark the items that some year of their stretch would satisfy."""
        return np.asarray(
            (items.last >= self.floor[items.stretch]) & (items.first <= self.years[-1])
        )

    def chances(
        self, stretch: Ints, later: Floats | float = 0, sooner: Floats | float = 0
    ) -> Floats:
        """Give F0, with each stretch made ``later`` and each year's level raised by ``sooner``."""
        lateness = self.parts[stretch].sum(axis=1) + later
        return np.asarray(ndtr((self.level + sooner)[self.region[stretch]] - lateness[:, None]))


def _parts(roads: Map, weights: dict[str, float]) -> Floats:
    return np.asarray(roads.clues * [weights[name] for name in CLUES])


def _years(first: float, last: float, known: Floats) -> Floats:
    """Give every year of a short span; of a long one, even steps and the commonest known years."""
    if last - first <= _EVEN_YEARS + _KNOWN_YEARS:
        return np.arange(first, last + 1)
    years, counts = np.unique(known[(first <= known) & (known <= last)], return_counts=True)
    common = years[np.argsort(-counts, kind="stable")[:_KNOWN_YEARS]]
    even = np.linspace(first, last, _EVEN_YEARS).round()
    return np.unique(np.concatenate([even, common, (common - 1).clip(first)]))
