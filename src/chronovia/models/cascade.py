"""The paper's model: the routes by which the towns' status spread.

Each child was reached from one earlier site, by the shortest route. With d the distance by road
and w a parent's rank weight (Djurdjevac Conrad et al. 2024, equations 3 to 10):

    influence(p, c) = w(p) exp(-rho d(p, c))
    theta(p, c)     = influence(p, c) / the sum over all of c's possible parents
    phi_c(e)        = the sum of theta over the routes that take segment e
    alpha_e(t)      = 1 - the product of (1 - phi_c(e)) over the children up to period t

These are what the engine computes, so this model is its routing and nothing more.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from scipy.sparse import csr_array

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.progress import Advance
from chronovia.engine import Routing, cascades
from chronovia.engine.influence import EXPONENTIAL, POWER, TABLE, Draws
from chronovia.engine.stability import stability
from chronovia.engine.trees import Trees
from chronovia.models.protocol import Words
from chronovia.study.settings import Study


@dataclass(frozen=True)
class Cascade:
    """The paper's model. It has every ability in `chronovia.models.protocol`."""

    routing: Routing

    needs_dead_ends: ClassVar[bool] = False
    words: ClassVar[Words] = Words(
        name="the road activation model", uninformed="no route between the sites runs over"
    )

    @classmethod
    def build(cls, routing: Routing, place: Ints, study: Study) -> Self:
        return cls(routing)

    def with_routing(self, routing: Routing) -> Self:
        return replace(self, routing=routing)

    @cached_property
    def inactive(self) -> Floats:
        return self._inactive(self.routing.inactive)

    def _inactive(self, off_route: Floats) -> Floats:
        return off_route

    def alpha(self, off_route: Floats | None = None) -> Floats:
        inactive = self.inactive if off_route is None else self._inactive(off_route)
        return self.routing.probabilities(inactive)

    def inactive_by_period(self, draws: Draws, stored: Trees | None = None) -> Iterator[Floats]:
        return self.routing.inactive_by_period(draws, stored)

    def leave_out(self, length_km: Floats, most_steps: float, advance: Advance | None) -> Floats:
        return stability(self.routing, length_km, most_steps=most_steps, advance=advance)

    def sites_using(self, stretch: int) -> Floats:
        return cascades.sites_using(self.routing, stretch)

    def contributions(self, at_least: float, children: Ints | None = None) -> csr_array:
        return cascades.contributions(self.routing, at_least, children)

    def methods(self, study: Study) -> list[str]:
        rho, decay = self.routing.rho, self.routing.law.decay
        law = {
            EXPONENTIAL: f"fell with network distance d as exp(−ρd), with ρ = {rho:.4g} per km",
            POWER: f"fell with network distance d as d^−ρ, with ρ = {rho:.4g}",
            TABLE: "was given by a function of our own",
        }[decay]
        if study.model.rho == "spacing" and decay != TABLE:
            law += ", one over the mean distance between neighbouring sites"
        ranks = ", ".join(f"{rank} {w:g}" for rank, w in (study.model.rank_weights or {}).items())
        weighted = f"weighted by its rank ({ranks})" if ranks else "not weighted by rank"
        return [
            f"The influence of an earlier site {law}, and was {weighted}.",
            "Equally short routes shared it equally.",
        ]

    def to_arrays(self) -> dict[str, Any]:
        return self.routing.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        return cls(Routing.from_arrays(arrays))
