"""What the map and the sites say about each stretch, before any road has a date."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.progress import Advance, part_of
from chronovia.models.dating.groups import Groups, Turns, districts
from chronovia.models.dating.simulation import Sites, simulate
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

_COST_PER_CLUE = 0.17
"""How much dearer the simulation finds a road for each clue that calls it late."""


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
    def of(
        cls, stretches: Stretches, sites: Sites, names: csr_array, seed: int, advance: Advance
    ) -> Self:
        """Read the clues. Large maps get fewer guesses, to bound the work."""
        rng, km = np.random.default_rng([seed, 12]), stretches.km
        turns, guesses = Turns.of(stretches, names), int(np.clip(4e6 / len(km), 16, 128))
        roads = turns.campaigns(guesses, rng, part_of(advance, 0, 2))
        around = districts(stretches, np.full(guesses // 2, 0.3 * stretches.radius_km), rng)
        clues = _clues_along(stretches, sites, roads)
        dislike = sum(standardised(values, km) for values in clues.values())
        cost_km = stretches.cost_km * np.exp(_COST_PER_CLUE * dislike)
        waiting, traffic = simulate(stretches, cost_km, sites, rng, part_of(advance, 1, 2))
        old = around.mean_over(around.totals(at_sites(stretches, sites.node, _oldness(sites))))
        clues |= {
            "growth": roads.mean_over(roads.totals(waiting * km) / roads.totals(km)),
            "traffic": -np.log(traffic + 0.1),
            "old_district": np.log(around.mean_over(around.totals(km)) / (old + 0.04)),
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


def _clues_along(stretches: Stretches, sites: Sites, roads: Groups) -> dict[str, Floats]:
    """Give the clues that need no simulation."""
    road_km = roads.totals(stretches.km)

    def per_km(values: Floats) -> Floats:
        return roads.mean_over(roads.totals(at_sites(stretches, sites.node, values)) / road_km)

    def a_little(values: Floats) -> float:
        """Give a tenth of the map's density, which keeps roads without sites near the mean."""
        return float(0.1 * values.sum() / stretches.km.sum()) + 1e-12

    away_km = np.linalg.norm(sites.place - stretches.places[sites.node], axis=1)
    beside = np.exp(-5 * away_km / _spacing_km(sites.place, stretches.typical_km))
    old, ages = _oldness(sites), per_km(beside * sites.age) + a_little(beside) / 2
    chord = np.linalg.norm(np.diff(stretches.places[stretches.run_ends], axis=1)[:, 0], axis=1)
    return {
        "old_sites": -np.log(per_km(old) + a_little(old)),
        "site_age": ages / (per_km(beside) + a_little(beside)),
        "winding": np.log(np.clip(stretches.run_km / chord.clip(1e-9), 1, 1.6))[stretches.run],
        "length": -roads.mean_over(np.log(road_km)),
    }


def _oldness(sites: Sites) -> Floats:
    """Weigh the sites so that about the oldest twelfth of them counts."""
    return np.exp(-12 * sites.age)


def standardised(values: Floats, km: Floats) -> Floats:
    """Give values a mean of 0 and a deviation of 1 along the roads, and cap them at 3."""
    values = values - np.average(values, weights=km)
    deviation = np.sqrt(np.average(values**2, weights=km))
    return np.asarray(np.clip(values / max(deviation, 1e-3), -3, 3))


def at_sites(stretches: Stretches, node: Ints, values: Floats) -> Floats:
    """Share each site's value among the stretches that meet at its node."""
    per_node = np.bincount(node, values, len(stretches.places)) / stretches.degree
    return np.asarray(per_node[stretches.ends].sum(axis=1))


def _spacing_km(places: Floats, otherwise: float) -> float:
    distinct = np.unique(places, axis=0)
    if len(distinct) < 2:
        return otherwise
    return float(np.median(KDTree(distinct).query(distinct, 2)[0][:, 1]))
