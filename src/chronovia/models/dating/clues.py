"""What the map and the sites say about each stretch, before any road has a date."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.threads import in_threads
from chronovia.engine.growth import Roads, Rules
from chronovia.models.dating.groups import Groups, Turns, districts
from chronovia.network.stretches import Stretches

CLUES = {
    "growth": "When it is first needed, as the sites appear",
    "traffic": "The traffic between all the sites",
    "old_sites": "The oldest sites along it",
    "site_age": "The mean age of the sites along it",
    "old_district": "The oldest sites in its district",
    "winding": "How much it winds",
    "length": "How far it runs straight on",
}
"""Each clue's name and words. A high value is meant to say that a road is late."""

_STEPS = 64
_COST_PER_CLUE = 0.17
_OLDEST = 12.0


@dataclass(frozen=True)
class Sites:
    """The sites that a road reaches. ``year`` is NaN for an undated one."""

    node: Ints
    place: Floats
    year: Floats

    @classmethod
    def in_order(cls, node: Ints, place: Floats, year: Floats) -> Self:
        """Sort the sites, so that the order of their rows does not reach the random draws."""
        order = np.lexsort((*place.T, year, node))
        return cls(node[order], place[order], year[order])


@dataclass(frozen=True)
class Map:
    """The stretches with their clues, campaigns and districts.

    Attributes
    ----------
    clues
        A column for each of `CLUES`, with mean 0 and deviation 1 along the roads.
    road
        Each stretch's likeliest campaign, which cross-validation holds out whole.
    """

    stretches: Stretches
    clues: Floats
    campaigns: Groups
    districts: Groups
    road: Ints

    @classmethod
    def of(cls, stretches: Stretches, sites: Sites, names: csr_array, seed: int) -> Self:
        """Read the clues. Large maps get fewer guesses and simulations, to bound the work."""
        rng, km, size = np.random.default_rng([seed, 12]), stretches.km, len(stretches)
        turns, guesses = Turns.of(stretches, names), int(np.clip(1.6e7 / size, 16, 128))
        roads = turns.campaigns(guesses, rng)
        around = districts(stretches, np.full(guesses // 2, 0.3 * stretches.radius_km), rng)
        road_km = roads.totals(km)

        age, spacing_km = _ranks(sites.year), _spacing_km(sites.place, stretches.typical_km)
        away_km = np.linalg.norm(sites.place - stretches.places[sites.node], axis=1)
        old, beside = np.exp(-_OLDEST * age), np.exp(-5 * away_km / spacing_km)

        def per_km(values: Floats) -> Floats:
            return roads.mean_over(roads.totals(at_sites(stretches, sites.node, values)) / road_km)

        def floor(values: Floats) -> float:
            return float(0.1 * values.sum() / km.sum()) + 1e-12

        old_nearby = around.mean_over(around.totals(at_sites(stretches, sites.node, old))) + 0.04
        chord = np.linalg.norm(np.diff(stretches.places[stretches.run_ends], axis=1)[:, 0], axis=1)
        along = {
            "old_sites": -np.log(per_km(old) + floor(old)),
            "site_age": (per_km(beside * age) + floor(beside) / 2)
            / (per_km(beside) + floor(beside)),
            "winding": np.log(np.clip(stretches.run_km / chord.clip(1e-9), 1, 1.6))[stretches.run],
            "length": -roads.mean_over(np.log(road_km)),
        }
        dislike = sum(standardised(values, km) for values in along.values())
        cost_km = stretches.cost_km * np.exp(_COST_PER_CLUE * dislike)
        waiting, traffic = _simulate(stretches, cost_km, sites, age, rng)
        clues = along | {
            "growth": roads.mean_over(roads.totals(waiting * km) / road_km),
            "traffic": -np.log(traffic + 0.1),
            "old_district": np.log(around.mean_over(around.totals(km)) / old_nearby),
        }
        sides_km = np.geomspace(3 * stretches.typical_km, 2 * stretches.radius_km, guesses // 4)
        return cls(
            stretches,
            np.column_stack([standardised(clues[name], km) for name in CLUES]),
            roads,
            districts(stretches, sides_km, rng),
            turns.join(turns.bend),
        )

    def links(self, stretch: Ints, members: csr_array) -> csr_array:
        """Give the chance that stretches share a campaign with each column of ``members``."""
        return self.campaigns.matrix[stretch] @ members / self.campaigns.guesses


def standardised(values: Floats, km: Floats) -> Floats:
    """Give values a mean of 0 and a deviation of 1 along the roads, and cap them at 3."""
    values = values - np.average(values, weights=km)
    deviation = np.sqrt(np.average(values**2, weights=km))
    return np.asarray(np.clip(values / max(deviation, 1e-3), -3, 3))


def at_sites(stretches: Stretches, node: Ints, values: Floats) -> Floats:
    """Share each site's value among the stretches that meet at its node."""
    per_node = np.bincount(node, values, len(stretches.places)) / stretches.degree
    return np.asarray(per_node[stretches.ends].sum(axis=1))


def _ranks(years: Floats) -> Floats:
    """Rank the sites from 0, the oldest, to 1. An undated one lies halfway."""
    ranks = (pd.Series(years).rank() - 0.5) / max(np.count_nonzero(~np.isnan(years)), 1)
    return np.asarray(ranks.fillna(0.5))


def _spacing_km(places: Floats, otherwise: float) -> float:
    distinct = np.unique(places, axis=0)
    if len(distinct) < 2:
        return otherwise
    return float(np.median(KDTree(distinct).query(distinct, 2)[0][:, 1]))


def _simulate(
    stretches: Stretches, cost_km: Floats, sites: Sites, age: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Give how long each stretch waits as the sites appear, and its traffic when all are there."""
    if not len(age):
        return np.zeros(len(stretches)), np.zeros(len(stretches))
    # A site at which many roads meet was an important one, and enters a little sooner.
    junction = np.flatnonzero(stretches.degree > 2)
    km, site = KDTree(sites.place).query(stretches.places[junction])
    branches = (stretches.degree[junction] - 2) * (km < 0.1 * stretches.typical_km)
    turn = age - 0.1 * np.log1p(np.bincount(site, branches, len(age)))

    searches = int(np.clip(2e7 / len(stretches), 32, 1536))
    steps = min(searches // 4, _STEPS)
    share = 0.005 + 0.995 * np.linspace(0, 1, steps) ** 1.5
    growing = np.clip(share * len(age), min(3, len(age)), None).astype(int)
    roads, rules = Roads.of(stretches.ends), Rules(0.25, 0.2, stretches.radius_km)

    def run(task: tuple[Ints, np.random.Generator]) -> tuple[Floats, Floats]:
        admitted, rng = task
        order = sites.node[np.argsort(turn + rng.normal(0, 0.03, len(turn)))]
        starts = order[
            ((rng.permutation(steps) + rng.random(steps)) / steps * admitted).astype(int)
        ]
        noise = rng.lognormal(0, 0.1, len(stretches.run_km))[stretches.run]
        return roads.grow(cost_km * noise, order, starts, admitted, rules)

    def mean_of(admitted: Ints, runs: int) -> Floats:
        outcomes = in_threads(run, [(admitted, each) for each in rng.spawn(runs)])
        return np.asarray(sum(map(np.array, outcomes)) / runs)

    runs = searches // steps
    everyone = np.full(steps, len(age))
    return mean_of(growing, runs - runs // 3)[0], mean_of(everyone, runs // 3)[1] * _STEPS / steps
