"""The extended model's second cause: a road may serve the places around it."""

from typing import NamedTuple

import numpy as np

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.jit import tight_kernel


class Nearness(NamedTuple):
    """The odds that each stretch is in use for the sake of its nearest places.

    A *place* is the sites on one spot. The last place is none: it fills short rows, with odds 0.
    """

    site_place: Ints
    near_place: Ints
    """Per stretch, its nearest places."""
    near_odds: Floats
    """What each of those adds to the stretch's odds once it is reached."""
    route_weight: float
    first_weight: float

    def place_periods(self, period: Ints, n_periods: int) -> Ints:
        """Give each place the earliest of its sites' (sites, lanes) periods."""
        lanes = period.shape[1]
        earliest = np.full((len(period) + 1, lanes), n_periods, period.dtype)
        cell = self.site_place[:, None] * lanes + np.arange(lanes)
        np.minimum.at(earliest.ravel(), cell.ravel(), period.ravel())
        return earliest

    def strength(self, place_period: Ints, period: int | Ints) -> Floats:
        """Give the share of their odds that places add in a period."""
        return np.where(place_period == 0, self.first_weight, place_period <= period)

    def apply(self, off_route: Floats, strength: Floats, unused: Floats) -> Floats:
        """Write 1 - alpha into ``unused`` from the paper's 1 - alpha. Both are (units, lanes)."""
        _combine(self.near_place, self.near_odds, strength, self.route_weight, off_route, unused)
        return unused


@tight_kernel
def _combine(
    place: Ints, odds: Floats, strength: Floats, weight: float, off_route: Floats, unused: Floats
) -> None:
    for unit in range(len(unused)):
        a, b, c, d = place[unit, 0], place[unit, 1], place[unit, 2], place[unit, 3]
        p, q, r, s = odds[unit, 0], odds[unit, 1], odds[unit, 2], odds[unit, 3]
        for lane in range(unused.shape[1]):
            total = p * strength[a, lane] + q * strength[b, lane]
            total += r * strength[c, lane] + s * strength[d, lane]
            unused[unit, lane] = (1 - weight * (1 - off_route[unit, lane])) / (1 + total)
