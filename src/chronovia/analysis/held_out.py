"""Testing the dates on the user's own items, with whole roads held out."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from chronovia.basics.arrays import Bools, Floats, Ints, evenly
from chronovia.basics.progress import Advance
from chronovia.basics.threads import in_threads
from chronovia.models.dating.chances import Chances
from chronovia.models.dating.estimate import MOST_SHARED, Curves, Estimate
from chronovia.models.dating.items import Items

FOLDS = 10
FEWEST_ROADS = 8
"""Fewer roads than this tell too little about the error."""
RANGE = np.array([0.1, 0.5, 0.9])


class HeldOut(NamedTuple):
    """What the other roads say of each item; NaN for any that was not tried.

    Attributes
    ----------
    years
        The early, likely and late year of its stretch.
    chance
        The chance of a year at least as far out as the item's.
    nearest
        The year of the nearest known date.
    """

    years: Floats
    chance: Floats
    nearest: Floats


def hold_out(estimate: Estimate, road: Ints, seed: int, advance: Advance) -> HeldOut:
    """Estimate again without each tenth of the roads, or fifth if they are many.

    ``road`` numbers each stretch's road.
    """
    items, whole = estimate.items, estimate.chances
    found = HeldOut(np.full((len(items), 3), np.nan), *np.full((2, len(items)), np.nan))
    roads, folds = np.unique(road[items.stretch]), FOLDS if len(whole.items) < 500 else FOLDS // 2
    fold = np.zeros(road.max() + 1, int)
    fold[np.random.default_rng([seed, 14]).permutation(roads)] = np.arange(len(roads)) % folds
    tried, middle = evenly(np.arange(len(items)), MOST_SHARED), whole.map.stretches.middle

    def test(each: int) -> None:
        rows = tried[fold[road[items.stretch[tried]]] == each]
        rest = whole.items[fold[road[whole.items.stretch]] != each]
        curves = Curves.unheld(Chances(whole.map, whole.prior, rest), items.stretch[rows])
        found.years[rows] = curves.year_at(RANGE)
        found.chance[rows] = curves.chance_of(items[rows])
        dates = items[items.is_date & (fold[road[items.stretch]] != each)]
        if len(dates):
            nearest = KDTree(middle[dates.stretch]).query(middle[items.stretch[rows]])[1]
            found.nearest[rows] = dates.middle[nearest]

    for done, _ in enumerate(in_threads(test, range(min(folds, len(roads)))), 1):
        advance(done, folds)
    return found


class Errors(NamedTuple):
    """The mean error in years, that of the nearest dated road, and how often the range held."""

    years_off: float
    nearest_years_off: float
    coverage: float


def errors(found: HeldOut, items: Items, tested: Bools, weight: Floats) -> Errors:
    """Score the ``tested`` dates, each at the middle of its range."""
    truth, (early, likely, late) = items.middle[tested], found.years[tested].T
    scores = (
        abs(likely - truth),
        abs(found.nearest[tested] - truth),
        (early <= truth + 0.5) & (truth - 0.5 <= late),
    )
    return Errors(*(float(np.average(score, weights=weight[tested])) for score in scores))
