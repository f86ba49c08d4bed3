"""The simulated growth of the network, which gives the two strongest clues."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.progress import Advance
from chronovia.basics.threads import in_threads
from chronovia.engine.growth import Roads, Rules
from chronovia.network.stretches import Stretches

BUILT_COST, JOURNEYS_TO_BUILD = 0.25, 0.2
STEPS = 64
"""The journeys of one simulation. Large maps get fewer, and fewer simulations."""


@dataclass(frozen=True)
class Sites:
    """The sites that a road reaches. ``age`` ranks them from 0, the oldest, to 1."""

    node: Ints
    place: Floats
    age: Floats

    @classmethod
    def of(cls, node: Ints, place: Floats, year: Floats) -> Self:
        """Put an undated site halfway. Sort them, so that no random draw depends on their rows."""
        age = (pd.Series(year).rank() - 0.5) / max(np.count_nonzero(~np.isnan(year)), 1)
        order = np.lexsort((*place.T, year, node))
        return cls(node[order], place[order], age.fillna(0.5).to_numpy()[order])


def simulate(
    stretches: Stretches, cost_km: Floats, sites: Sites, rng: np.random.Generator, advance: Advance
) -> tuple[Floats, Floats]:
    """Give how long each stretch waits as the sites appear, and its traffic when all are there."""
    if not (count := len(sites.age)):
        return np.zeros(len(stretches)), np.zeros(len(stretches))
    # A site at which many roads meet was an important one, and enters a little sooner.
    junction = np.flatnonzero(stretches.degree > 2)
    km, site = KDTree(sites.place).query(stretches.places[junction])
    branches = (stretches.degree[junction] - 2) * (km < 0.1 * stretches.typical_km)
    turn = sites.age - 0.1 * np.log1p(np.bincount(site, branches, count))

    searches = int(np.clip(1e7 / len(stretches), 32, 24 * STEPS))
    steps = min(searches // 4, STEPS)
    share = 0.005 + 0.995 * np.linspace(0, 1, steps) ** 1.5
    growing = np.clip(share * count, min(3, count), None).astype(int)
    roads = Roads.of(stretches.ends)
    rules = Rules(BUILT_COST, JOURNEYS_TO_BUILD, stretches.radius_km)

    def run(task: tuple[Ints, np.random.Generator]) -> tuple[Floats, Floats]:
        admitted, rng = task
        order = sites.node[np.argsort(turn + rng.normal(0, 0.03, count))]
        spread_evenly = (rng.permutation(steps) + rng.random(steps)) / steps
        starts = order[(spread_evenly * admitted).astype(int)]
        noise = rng.lognormal(0, 0.1, len(stretches.run_km))[stretches.run]
        return roads.grow(cost_km * noise, order, starts, admitted, rules)

    runs = searches // steps
    grown = runs - runs // 3
    admitted = [growing] * grown + [np.full(steps, count)] * (runs - grown)
    outcomes = []
    for outcome in in_threads(run, zip(admitted, rng.spawn(runs), strict=True)):
        outcomes.append(outcome)
        advance(len(outcomes), runs)
    waiting, traffic = np.swapaxes(outcomes, 0, 1)
    return waiting[:grown].mean(axis=0), traffic[grown:].mean(axis=0) * STEPS / steps
