"""The model of one study: a graph, the sites' periods and an influence function."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.threads import in_threads
from chronovia.engine.flow import Work, activate_period
from chronovia.engine.graph import Graph
from chronovia.engine.influence import EXPONENTIAL, POWER, Draws, Law, count_earlier
from chronovia.engine.nearness import Nearness
from chronovia.engine.trees import Trees

LANES = 32
"""How many draws go through the engine together."""


@dataclass(frozen=True)
class Model:
    """Everything that decides alpha.

    Attributes
    ----------
    unit
        Each segment's stretch: its row in the engine's arrays.
    period
        Each site's period, or ``n_periods`` for one that takes no part.
    rank
        Each site's rank in each period, or -1, from which other weights can be made.
    nearness
        What the extended model adds to the paper's.
    """

    graph: Graph
    unit: Ints
    period: Ints
    law: Law
    rho: float
    rank: Ints = field(default_factory=lambda: np.empty((0, 0), int))
    nearness: Nearness | None = None

    @property
    def n_periods(self) -> int:
        """The number of periods."""
        return int(self.law.weight.shape[1])

    @property
    def n_units(self) -> int:
        """The number of rows in the engine's arrays."""
        return len(self.graph.stretch_km)

    @cached_property
    def base(self) -> Draws:
        """The inputs as they are, as a single draw."""
        return self.draws(self.period[:, None])

    @cached_property
    def unused(self) -> Floats:
        """Beta (equation 6), or 1 - alpha, as a (periods, units) array."""
        return self.activate()

    @cached_property
    def children(self) -> Ints:
        """The sites that may have a parent, by period and then by place."""
        sites = self.by_place(np.flatnonzero(self.base.possible[:, 0]))
        return sites[np.argsort(self.period[sites], kind="stable")]

    @cached_property
    def _sites(self) -> Ints:
        return self.by_place(np.arange(len(self.period)))

    def by_place(self, sites: Ints) -> Ints:
        """Order sites so that one after another touch the same memory."""
        first_link = self.graph.first_arc[len(self.period) + sites]
        return sites[np.argsort(self.graph.head.take(first_link, mode="clip"), kind="stable")]

    def with_rho(self, rho: float) -> Self:
        """Give the same model with another rho."""
        return replace(self, rho=float(rho))

    def with_weights(self, weight: Floats) -> Self:
        """Give the same model with other (sites, periods) weights."""
        return replace(self, law=Law.of(self.law.decay, weight, self.law.table))

    def alpha(self) -> Floats:
        """Give alpha (equation 7) as a (segments, periods) array."""
        return self.probabilities(self.unused)

    def probabilities(self, unused: Floats) -> Floats:
        """Turn a (periods, units) 1 - alpha into a (segments, periods) alpha."""
        alpha = 1 - unused
        alpha[abs(alpha - 0.5) < 1e-12] = 0.5  # two equal routes give just that, however rounded
        return self.per_segment(alpha)

    def per_segment(self, values: Floats) -> Floats:
        """Turn a (periods, units) array into a (segments, periods) one."""
        return np.take(values, self.unit, axis=1).T

    def draws(self, period: Ints, history: Ints | None = None, rho: Floats | None = None) -> Draws:
        """Make a batch from (sites, lanes) periods, whose rank history each site has, and rho."""
        n_sites, lanes = period.shape
        if history is None:
            history = np.broadcast_to(np.arange(n_sites)[:, None], period.shape)
        draws = Draws(
            period=np.array(period, np.int32, order="C"),
            history=np.array(history, np.uint32, order="C"),
            possible=np.zeros(period.shape, np.int32),
            rho=np.full(lanes, self.rho if rho is None else rho, float),
        )
        component = self.graph.component
        count_earlier(draws, component, np.argsort(component), np.empty(self.n_periods + 1, int))
        return draws

    def batches(self, sites: Ints) -> list[Ints]:
        """Split sites into tasks that share out well among threads and end soon after Ctrl-C."""
        local = self.law.decay == EXPONENTIAL and self.rho >= 0.02
        most = 1024 if local else 20_000_000 // len(self.graph.head) + 1
        size = min(max(len(sites) // 8 + 1, 24), most)
        return [sites[start : start + size] for start in range(0, len(sites), size)]

    def activate(self, threads: int | None = None) -> Floats:
        """Compute ``unused`` afresh."""
        base, nothing = self.base, Trees.empty(len(self.period))

        def run(children: Ints) -> list[tuple[int, Floats]]:
            work, factors = Work.of(self.graph, base), []
            for period in sorted(set(self.period[children].tolist())):
                factor = np.ones((self.n_units, 1))
                activate_period(self.graph, self.law, base, work, nothing, children, period, factor)
                factors.append((period, factor[:, 0]))
            return factors

        product = np.ones((self.n_periods, self.n_units))
        for factors in in_threads(run, self.batches(self.children), threads):
            for period, factor in factors:
                product[period] *= factor
        return self.combine(product)

    def combine(self, factors: Floats) -> Floats:
        """Turn each period's product of 1 - phi into 1 - alpha, in place."""
        for period in range(1, self.n_periods):
            factors[period] *= factors[period - 1]
        if near := self.nearness:
            reached = near.place_periods(self.base.period, self.n_periods)
            for period, row in enumerate(factors.reshape(self.n_periods, -1, 1)):
                near.apply(row, near.strength(reached, period), row)
        return factors

    def survivals(self, draws: Draws, stored: Trees | None = None) -> Iterator[Floats]:
        """Yield 1 - alpha for a batch of draws, as a (units, lanes) array, for each period in turn.

        The array is reused. Children that ``stored`` does not serve are searched afresh.
        """
        work = Work.of(self.graph, draws)
        if stored is None:
            stored = Trees.empty(len(self.period))
        sites, unused = self._sites, np.ones((self.n_units, len(draws.rho)))
        if near := self.nearness:
            reached, both = near.place_periods(draws.period, self.n_periods), np.empty_like(unused)
        for period in range(self.n_periods):
            activate_period(self.graph, self.law, draws, work, stored, sites, period, unused)
            yield near.apply(unused, near.strength(reached, period), both) if near else unused

    def to_arrays(self) -> dict[str, Any]:
        """Give the model as named arrays, for storing."""
        return {
            **self.graph.parts(),
            "unit": self.unit,
            "period": self.period,
            "decay": np.array(self.law.decay),
            "weight": self.law.weight,
            "table": self.law.table,
            "rho": np.array(self.rho),
            "rank": self.rank,
            **(self.nearness._asdict() if self.nearness else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """Make a model from what ``to_arrays`` gave. Raise ValueError if the parts do not fit."""
        _check(arrays)
        parts = {name: arrays[name] for name in arrays if name.startswith(("stretch_", "link_"))}
        nearness = None
        if "near_odds" in arrays:
            nearness = Nearness._make(np.asarray(arrays[name])[()] for name in Nearness._fields)
        return cls(
            graph=Graph.of(len(arrays["period"]), **parts),
            unit=arrays["unit"],
            period=arrays["period"],
            law=Law.of(int(arrays["decay"]), arrays["weight"], arrays["table"]),
            rho=float(arrays["rho"]),
            rank=arrays["rank"],
            nearness=nearness,
        )


def _check(arrays: Mapping[str, Any]) -> None:
    """Refuse stored arrays that would lead a kernel out of bounds."""
    (n_sites, n_periods), n_links = arrays["weight"].shape, len(arrays["link_km"])
    n_units = len(arrays["stretch_km"]) + 1
    shapes_and_ends = {
        "unit": (arrays["unit"].shape, n_units),
        "period": ((n_sites,), n_periods + 1),
        "table": ((n_sites,) * 2 if arrays["decay"] not in (EXPONENTIAL, POWER) else (0, 0), 2),
        "stretch_ends": ((n_units - 1, 2), 2**31),
        "stretch_weight": ((n_units - 1,), np.inf),
        "link_site": ((n_links,), n_sites),
        "link_junction": ((n_links,), 2**31),
        "link_km": ((n_links,), np.inf),
        "site_place": ((n_sites,), n_sites + 1),
        "near_place": ((n_units, 4), n_sites + 1),
        "near_odds": ((n_units, 4), np.inf),
    }
    for name in shapes_and_ends.keys() & arrays.keys():
        values, (shape, end) = arrays[name], shapes_and_ends[name]
        if values.shape != shape or not ((values >= 0) & (values < end)).all():
            raise ValueError(f"the model's {name} does not fit its other parts")
