"""How strongly a parent influences a child (pi, equations 8 to 10), in each of several draws."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.jit import part, tight_kernel

EXPONENTIAL, POWER, TABLE = range(3)

TOLERANCE = 1e-9
"""The largest share of a child's influence that a search may leave unfound."""


class Law(NamedTuple):
    """The influence function: a parent's weight times a decay with distance."""

    decay: int
    weight: Floats
    """Per site and period."""
    heaviest: float
    table: Floats
    """For a user's own function, its value per child and parent."""

    @classmethod
    def of(cls, decay: int, weight: Floats, table: Floats | None = None) -> Self:
        """Make a law from its decay, the (sites, periods) weights and any table."""
        table = np.empty((0, 0)) if table is None else table
        weight, table = (np.array(values, float, order="C") for values in (weight, table))
        return cls(decay, weight, float(weight.max()), table)


def rank_weights(names: Sequence[str], weights: Mapping[str, float], rank: Ints) -> Floats:
    """Turn positions in ``names`` into weights (sigma, equation 10). No rank, or -1, weighs 1."""
    known = {name.casefold(): weight for name, weight in weights.items()}
    return np.array([*(known.get(name.casefold(), 1.0) for name in names), 1.0])[rank]


class Draws(NamedTuple):
    """Versions of the inputs that go through the engine together, one in each *lane*.

    All but ``rho`` are (sites, lanes) arrays.
    """

    period: Ints
    """The number of periods for a site that takes no part."""
    history: Ints
    """The row of the law's weights that the site has."""
    possible: Ints
    """No fewer than the site's possible parents."""
    rho: Floats


@tight_kernel
def count_earlier(draws: Draws, component: Ints, by_component: Ints, tally: Ints) -> None:
    """Fill ``draws.possible`` with the number of earlier sites in each site's component."""
    n_periods = len(tally) - 1
    start = 0
    while start < len(component):
        stop = start + 1
        while (
            stop < len(component)
            and component[by_component[stop]] == component[by_component[start]]
        ):
            stop += 1
        for lane in range(len(draws.rho) if stop - start > 1 else 0):
            for period in range(n_periods + 1):
                tally[period] = 0
            for i in range(start, stop):
                tally[draws.period[by_component[i], lane]] += 1
            earlier = 0
            for period in range(n_periods):
                tally[period], earlier = earlier, earlier + tally[period]
            tally[n_periods] = 0
            for i in range(start, stop):
                draws.possible[by_component[i], lane] = tally[draws.period[by_component[i], lane]]
        start = stop


@part
def decay(law: Law, rho: float, child: int, parent: int, km: float, nearest_km: float) -> float:
    """Give g at ``km`` relative to g at ``nearest_km``, which keeps it from underflowing."""
    if law.decay == EXPONENTIAL:
        return float(np.exp(rho * (nearest_km - km)))
    if law.decay == POWER:
        return 1.0 if km <= nearest_km else float((nearest_km / km) ** rho)
    return float(law.table[child, parent])


@part
def reach(law: Law, rho: float, nearest_km: float, allowance: float, unfound: int) -> float:
    """Give the distance past which ``unfound`` parents add no more influence than ``allowance``."""
    if unfound <= 0:
        return -np.inf
    if allowance == 0 or rho == 0 or law.decay == TABLE:
        return np.inf
    spread = np.log(unfound * law.heaviest / allowance) / rho
    if law.decay == EXPONENTIAL:
        return float(nearest_km + spread)
    return float(nearest_km * np.exp(spread)) if nearest_km > 0 else 0.0
