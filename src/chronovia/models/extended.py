"""The extended model: a road may lie on a town's route, or serve the places around it.

A *place* is the sites on one spot. docs/extended-model.md gives the reasons for each term.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from chronovia.basics.arrays import Floats, Ints, check_stored
from chronovia.basics.jit import part, tight_kernel
from chronovia.basics.progress import Advance
from chronovia.basics.words import listing
from chronovia.engine import Routing
from chronovia.engine.influence import Draws
from chronovia.engine.routes import spacing_km
from chronovia.engine.stability import stability
from chronovia.engine.surroundings import nearest_sites, traffic
from chronovia.engine.trees import Trees
from chronovia.models.cascade import Cascade
from chronovia.models.protocol import Words
from chronovia.study.settings import Study

NEIGHBOURS = 4
HUBS = 256
"""How many places in each component the through routes start from."""
CORE = 0.1
"""Added to a distance in units of the local scale, so that the pull is finite at a place."""
QUIET = 0.1
"""Added to traffic, whose mean is 1, so that a road with none still serves its places."""
USUAL_SPACING_KM = 12.5
"""The paper's 1 / rho, for a study in which no road joins two dated places."""


@part
def _neither_cause(off_route: float, route_weight: float, odds: float) -> float:
    """Give 1 - alpha from the paper's 1 - alpha and the odds that nearby places add."""
    return (1 - route_weight * (1 - off_route)) / (1 + odds)


class Nearness(NamedTuple):
    """The odds that each stretch is in use for the sake of its nearest places.

    The last place is none: it fills short rows, with odds 0.
    """

    site_place: Ints
    near_place: Ints
    """Per stretch, its nearest places."""
    near_odds: Floats
    """What each of those adds to the stretch's odds once it is reached."""
    route_weight: float
    first_weight: float

    @classmethod
    def measure(
        cls,
        routing: Routing,
        place: Ints,
        *,
        route_weight: float,
        trunk: float,
        local: float,
        first_weight: float,
    ) -> Self:
        """Find each stretch's nearest places and its through traffic."""
        n_sites = len(place)
        by_period = np.lexsort((routing.period, place))
        earliest = by_period[np.unique(place[by_period], return_index=True)[1]]
        earliest = earliest[place[earliest] < n_sites]  # one site stands for each place
        spacing = spacing_km(routing, earliest[routing.period[earliest] < routing.n_periods])
        spacing = spacing or USUAL_SPACING_KM

        site, km = nearest_sites(routing, earliest, NEIGHBOURS + 1)
        fifth_km = km[:, -1:]
        local_spacing = np.where(fifth_km < np.inf, fifth_km / np.sqrt(NEIGHBOURS), spacing)
        pull = 1 / (km / (spacing ** (1 - local) * local_spacing**local) + CORE)
        busy = (QUIET + traffic(routing, earliest, site[:, 0], HUBS)) ** trunk
        return cls(
            site_place=place.astype(np.int64),
            near_place=np.append(place, n_sites).astype(np.uint32)[site[:, :-1]],
            near_odds=busy[:, None] * (pull[:, :-1] - pull[:, -1:]),
            route_weight=float(route_weight),
            first_weight=float(first_weight),
        )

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


@tight_kernel
def _combine(near: Nearness, strength: Floats, off_route: Floats, inactive: Floats) -> None:
    """Write 1 - alpha from the paper's 1 - alpha. Both are (stretches, lanes) arrays."""
    place, odds, weight = near.near_place, near.near_odds, near.route_weight
    for i in range(len(inactive)):  # the four places are spelt out, so that lanes run as vectors
        a, b, c, d = place[i, 0], place[i, 1], place[i, 2], place[i, 3]
        p, q, r, s = odds[i, 0], odds[i, 1], odds[i, 2], odds[i, 3]
        for lane in range(inactive.shape[1]):
            total = p * strength[a, lane] + q * strength[b, lane]
            total += r * strength[c, lane] + s * strength[d, lane]
            inactive[i, lane] = _neither_cause(off_route[i, lane], weight, total)


class LossOfSite(NamedTuple):
    """The change in 1 - alpha when a site is left out, as an `engine.leave_out.Equation`."""

    route_weight: float
    odds: Floats
    """Per stretch and period, with every site."""
    lost: Floats
    """Per site and period, the strength that its place loses without it."""

    def __call__(
        self, stretch: int, period: int, site: int, own_odds: float, off_route: float, shift: float
    ) -> float:
        odds = self.odds[stretch, period]
        left = odds - own_odds * self.lost[site, period]
        before = _neither_cause(off_route, self.route_weight, odds)
        return _neither_cause(off_route + shift, self.route_weight, left) - before


@dataclass(frozen=True)
class Extended(Cascade):
    """The paper's model with nearness as a second cause. It explains only its route part."""

    nearness: Nearness

    needs_dead_ends: ClassVar[bool] = True
    words: ClassVar[Words] = Words(
        name="an extension of the road activation model",
        uninformed="no part of the model reaches",
        route_note="This shows only the route part of the model.",
        never_reached="counted only as neighbours of roads and as ends of through routes",
    )

    @classmethod
    def build(cls, routing: Routing, place: Ints, study: Study) -> Self:
        return cls(routing, Nearness.measure(routing, place, **study.extended.model_dump()))

    def _inactive(self, off_route: Floats) -> Floats:
        near, inactive = self.nearness, np.empty_like(off_route)
        reached = near.place_periods(self.routing.as_given.period, len(off_route))
        for period, (row, found) in enumerate(zip(off_route, inactive, strict=True)):
            _combine(near, near.strength(reached, period), row.reshape(-1, 1), found.reshape(-1, 1))
        return inactive

    def inactive_by_period(self, draws: Draws, stored: Trees | None = None) -> Iterator[Floats]:
        near, routing = self.nearness, self.routing
        reached = near.place_periods(draws.period, routing.n_periods)
        inactive = np.empty((routing.n_stretches, len(draws.rho)))
        for period, off_route in enumerate(routing.inactive_by_period(draws, stored)):
            _combine(near, near.strength(reached, period), off_route, inactive)
            yield inactive

    def leave_out(self, length_km: Floats, most_steps: float, advance: Advance | None) -> Floats:
        near, routing = self.nearness, self.routing
        n_sites, periods = len(routing.period), np.arange(routing.n_periods)
        order = np.lexsort((routing.period, near.site_place))
        place, period = near.site_place[order], routing.period[order]
        # Only the earliest site of a place is missed, and only until the next one is reached.
        is_first = np.diff(place, prepend=-1) > 0
        following = np.where(np.roll(is_first, -1), routing.n_periods, np.roll(period, -1))
        own, lost = near.strength(period[:, None], periods), np.empty((n_sites, len(periods)))
        lost[order] = is_first[:, None] * (own - near.strength(following[:, None], periods))
        where = near.near_place.ravel(), np.indices(near.near_place.shape)[0].ravel()
        by_place = csr_array((near.near_odds.ravel(), where), (n_sites + 1, routing.n_stretches))
        odds = np.ascontiguousarray(by_place[place[is_first]].T @ own[is_first])
        loss, effects = LossOfSite(near.route_weight, odds, lost), by_place[near.site_place]
        return stability(routing, length_km, loss, effects, most_steps=most_steps, advance=advance)

    def methods(self, study: Study) -> list[str]:
        used = listing(f"{key} = {value:g}" for key, value in study.extended)
        return [
            *super().methods(study),
            "In chronovia's extended model, a road could also be in use for the sake of the four "
            "nearest sites once they were reached, the more so the more shortest routes between "
            f"sites ran over it ({used}).",
        ]

    def to_arrays(self) -> dict[str, Any]:
        return super().to_arrays() | self.nearness._asdict()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        routing = Routing.from_arrays(arrays)
        n_sites, near = len(routing.period), (routing.n_stretches, NEIGHBOURS)
        check_stored(
            arrays,
            site_place=((n_sites,), n_sites + 1),
            near_place=(near, n_sites + 1),
            near_odds=(near, np.inf),
        )
        return cls(routing, Nearness._make(np.asarray(arrays[x])[()] for x in Nearness._fields))
