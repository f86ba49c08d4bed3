"""The sites on their graph, and the chance that their routes take each stretch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from chronovia.basics.arrays import Bools, Floats, Ints, check_stored
from chronovia.basics.threads import in_threads
from chronovia.engine.flow import Work, activate_period
from chronovia.engine.graph import Graph, has_parent
from chronovia.engine.influence import EXPONENTIAL, POWER, Draws, Law, count_earlier
from chronovia.engine.trees import Trees

LANES = 32
"""How many draws go through the engine together."""


@dataclass(frozen=True)
class Routing:
    """Everything that decides by which routes the sites were reached.

    Its answers are *inactive* arrays: the chance that no route has taken a stretch by the end of a
    period. That is the paper's beta (equation 6), or 1 - alpha.

    Attributes
    ----------
    stretch_of
        Each segment's stretch.
    period
        Each site's period, or ``n_periods`` for one that takes no part.
    rank
        Each site's rank in each period, or -1, from which other weights can be made.
    """

    graph: Graph
    stretch_of: Ints
    period: Ints
    law: Law
    rho: float
    rank: Ints = field(default_factory=lambda: np.empty((0, 0), int))

    @property
    def n_periods(self) -> int:
        """The number of periods."""
        return int(self.law.weight.shape[1])

    @property
    def n_stretches(self) -> int:
        """The number of stretches."""
        return len(self.graph.stretch_km)

    @property
    def stretch_km(self) -> Floats:
        """Each stretch's length."""
        return self.graph.stretch_km

    @property
    def longest_km(self) -> float:
        """A distance that no shortest path exceeds."""
        return float(self.graph.weight.sum() / 2)

    @property
    def has_parent(self) -> Bools:
        """Whether a path joins each site to one of an earlier period."""
        return has_parent(self.graph, self.period)

    @property
    def segment_stretches(self) -> csr_array:
        """A (segments, stretches) matrix that marks each segment's stretch."""
        count = len(self.stretch_of)
        rows = np.ones(count, bool), self.stretch_of, np.arange(count + 1)
        return csr_array(rows, (count, self.n_stretches))

    @cached_property
    def as_given(self) -> Draws:
        """The inputs as they are, as a single draw."""
        return self.draws(self.period[:, None])

    @cached_property
    def inactive(self) -> Floats:
        """The (periods, stretches) answer for the inputs as they are."""
        return self.activate()

    @cached_property
    def children(self) -> Ints:
        """The sites that may have a parent, by period and then by place."""
        sites = self.by_place(np.flatnonzero(self.as_given.possible[:, 0]))
        return sites[np.argsort(self.period[sites], kind="stable")]

    @cached_property
    def _sites(self) -> Ints:
        return self.by_place(np.arange(len(self.period)))

    def by_place(self, sites: Ints) -> Ints:
        """Order sites so that one after another touch the same memory."""
        first_link = self.graph.first_arc[len(self.period) + sites]
        return sites[np.argsort(self.graph.head.take(first_link, mode="clip"), kind="stable")]

    def with_rho(self, rho: float) -> Self:
        """Give the same routing with another rho."""
        return replace(self, rho=float(rho))

    def with_weights(self, weight: Floats) -> Self:
        """Give the same routing with other (sites, periods) weights."""
        return replace(self, law=Law.of(self.law.decay, weight, self.law.table))

    def with_costs(self, factor: Floats) -> Self:
        """Give the same routing with each stretch's cost multiplied. Links keep their length."""
        on_arcs = np.append(1.0, factor[1:])[self.graph.stretch]
        return replace(self, graph=self.graph.with_weight(self.graph.weight * on_arcs))

    def without(self, site: int) -> Self:
        """Give the same routing with one site left out."""
        period = self.period.copy()
        period[site] = self.n_periods
        return replace(self, period=period)

    def probabilities(self, inactive: Floats) -> Floats:
        """Turn a (periods, stretches) 1 - alpha into a (segments, periods) alpha."""
        alpha = 1 - inactive
        alpha[abs(alpha - 0.5) < 1e-12] = 0.5  # two equal routes give just that, however rounded
        return self.per_segment(alpha)

    def per_segment(self, values: Floats) -> Floats:
        """Turn a (periods, stretches) array into a (segments, periods) one."""
        return np.take(values, self.stretch_of, axis=1).T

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

    def batches(self, sites: Ints, most: int = 1024) -> list[Ints]:
        """Split sites into tasks that share out well among threads and end soon after Ctrl-C."""
        local = self.law.decay == EXPONENTIAL and self.rho >= 0.02
        most = min(max(most, 1), 1024 if local else 20_000_000 // len(self.graph.head) + 1)
        size = min(max(len(sites) // 8 + 1, 24), most)
        return [sites[start : start + size] for start in range(0, len(sites), size)]

    def activate(self, threads: int | None = None) -> Floats:
        """Compute ``inactive`` afresh."""
        graph, law, draws = self.graph, self.law, self.as_given
        nothing = Trees.empty(len(self.period))

        def run(children: Ints) -> list[tuple[int, Floats]]:
            work, factors = Work.of(self.graph, draws), []
            for period in sorted(set(self.period[children].tolist())):
                factor = np.ones((self.n_stretches, 1))
                activate_period(graph, law, draws, work, nothing, children, period, factor)
                factors.append((period, factor[:, 0]))
            return factors

        product = np.ones((self.n_periods, self.n_stretches))
        for factors in in_threads(run, self.batches(self.children), threads):
            for period, factor in factors:
                product[period] *= factor
        return np.cumprod(product, axis=0, out=product)

    def inactive_by_period(self, draws: Draws, stored: Trees | None = None) -> Iterator[Floats]:
        """Yield the (stretches, lanes) answer for a batch of draws, for each period in turn.

        The array is reused. Children that ``stored`` does not serve are searched afresh.
        """
        work = Work.of(self.graph, draws)
        if stored is None:
            stored = Trees.empty(len(self.period))
        sites, inactive = self._sites, np.ones((self.n_stretches, len(draws.rho)))
        for period in range(self.n_periods):
            activate_period(self.graph, self.law, draws, work, stored, sites, period, inactive)
            yield inactive

    def to_arrays(self) -> dict[str, Any]:
        """Give the routing as named arrays, for storing."""
        return {
            **self.graph.parts(),
            "unit": self.stretch_of,
            "period": self.period,
            "decay": np.array(self.law.decay),
            "weight": self.law.weight,
            "table": self.law.table,
            "rho": np.array(self.rho),
            "rank": self.rank,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        """Make a routing from what ``to_arrays`` gave. Raise ValueError if the parts do not fit."""
        _check(arrays)
        parts = {name: arrays[name] for name in arrays if name.startswith(("stretch_", "link_"))}
        return cls(
            graph=Graph.of(len(arrays["period"]), **parts),
            stretch_of=arrays["unit"],
            period=arrays["period"],
            law=Law.of(int(arrays["decay"]), arrays["weight"], arrays["table"]),
            rho=float(arrays["rho"]),
            rank=arrays["rank"],
        )


def _check(arrays: Mapping[str, Any]) -> None:
    """Refuse stored arrays that do not fit together. The name ``unit`` stands for stretch_of."""
    (n_sites, n_periods), n_links = arrays["weight"].shape, len(arrays["link_km"])
    n_stretches = len(arrays["stretch_km"]) + 1
    has_table = arrays["decay"] not in (EXPONENTIAL, POWER)
    check_stored(
        arrays,
        unit=(arrays["unit"].shape, n_stretches),
        period=((n_sites,), n_periods + 1),
        table=((n_sites, n_sites) if has_table else (0, 0), 2),
        stretch_ends=((n_stretches - 1, 2), 2**31),
        stretch_weight=((n_stretches - 1,), np.inf),
        link_site=((n_links,), n_sites),
        link_junction=((n_links,), 2**31),
        link_km=((n_links,), np.inf),
    )
