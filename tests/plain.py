"""The paper's equations written plainly, on random small graphs, to test the kernels against."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from chronovia.engine import Routing
from chronovia.engine.graph import contract
from chronovia.engine.influence import EXPONENTIAL, POWER, Law
from chronovia.models.cascade import Cascade
from chronovia.models.extended import Extended, Nearness


@dataclass(frozen=True)
class World:
    n_nodes: int
    ends: np.ndarray
    km: np.ndarray
    links: list  # (site, node, km)
    period: np.ndarray
    weight: np.ndarray
    rho: float = 0.3
    power: bool = False

    def but(self, **changes):
        return replace(self, **changes)

    def model(self, keep_dead_ends=False):
        site, node, km = map(np.array, zip(*self.links, strict=True))
        graph, stretch_of = contract(
            n_nodes=self.n_nodes,
            ends=self.ends,
            length_km=self.km,
            cost=np.ones(len(self.km)),
            n_sites=len(self.period),
            link_site=site,
            link_node=node,
            link_km=km.astype(float),
            keep_dead_ends=keep_dead_ends,
        )
        law = Law.of(POWER if self.power else EXPONENTIAL, self.weight)
        return Cascade(Routing(graph, stretch_of, self.period, law, float(self.rho)))

    def places(self):
        """Take sites with the same links to be on one spot."""
        n_sites = len(self.period)
        links = [sorted((n, km) for s, n, km in self.links if s == site) for site in range(n_sites)]
        return np.array([links.index(own) if own else n_sites for own in links])

    def extended(self):
        parameters = {"route_weight": 0.6, "trunk": 0.4, "local": 0.3, "first_weight": 0.7}
        routing = self.model(keep_dead_ends=True).routing
        return Extended(routing, Nearness.measure(routing, self.places(), **parameters))

    def paths(self, a, b):
        """List every shortest path between two sites by trying all that do not cross themselves."""
        onward = defaultdict(list)
        for edge, (u, v) in enumerate(self.ends):
            onward[u].append((v, edge))
            onward[v].append((u, edge))
        found = []

        def walk(node, km, seen, edges):
            found.extend((km + last, edges) for s, n, last in self.links if (s, n) == (b, node))
            for other, edge in onward[node]:
                if other not in seen:
                    walk(other, km + self.km[edge], seen | {other}, [*edges, edge])

        for site, node, km in self.links:
            if site == a:
                walk(node, km, {node}, [])
        least = min((km for km, _ in found), default=np.inf)
        return least, [edges for km, edges in found if km <= least + 1e-9]

    def theta(self, child):
        own = self.period[child]
        if own >= self.weight.shape[1]:
            return {}
        km = {p: self.paths(child, p)[0] for p in np.flatnonzero(self.period < own)}
        km = {p: d for p, d in km.items() if d < np.inf}
        near = min(km.values(), default=0)
        if not self.power:
            g = {p: np.exp(-self.rho * (d - near)) for p, d in km.items()}
        elif near == 0 and self.rho > 0:
            g = {p: float(d == 0) for p, d in km.items()}
        else:
            g = {p: d**-self.rho for p, d in km.items()}
        influence = {p: self.weight[p, own] * g[p] for p in g}
        return {p: value / sum(influence.values()) for p, value in influence.items()}

    def phi(self, child):
        phi = np.zeros(len(self.ends))
        for parent, theta in self.theta(child).items():
            paths = self.paths(child, parent)[1]
            for path in paths:
                phi[path] += theta / len(paths)
        return phi

    def alpha(self):
        beta = np.ones((len(self.ends), self.weight.shape[1]))
        for child, period in enumerate(self.period):
            beta[:, period:] *= 1 - self.phi(child)[:, None]
        return 1 - beta


def random_world(seed, n_periods=4):
    """A graph with ties, islands, loops, parallel edges, zero-length links and idle sites."""
    rng = np.random.default_rng(seed)
    n_nodes, n_sites = rng.integers(4, 12), rng.integers(3, 8)
    ends = rng.integers(n_nodes, size=(rng.integers(3, 15), 2))
    links = [
        (site, node, rng.choice([0, 0, 1, 2]) * 0.1)
        for site in range(n_sites)
        for node in rng.choice(n_nodes, rng.integers(site == 0, 3), replace=False)
    ]
    return World(
        n_nodes=int(n_nodes),
        ends=ends,
        km=rng.integers(1, 4, len(ends)) * rng.choice([0.1, 10]),
        links=links,
        period=rng.integers(n_periods + 1, size=n_sites),
        weight=rng.choice([1, 2, 2.5], (n_sites, n_periods)),
        rho=rng.choice([0, 0.08, 1, 3, 50]),
        power=bool(rng.random() < 0.3),
    )


def grid_world(side, n_sites, seed=0, n_periods=6, jitter=0.3, km=20):
    """A lattice, large enough for searches to stop early."""
    rng = np.random.default_rng(seed)
    node = np.arange(side * side).reshape(side, side)
    ends = np.concatenate(
        [
            np.column_stack([node[:-1].ravel(), node[1:].ravel()]),
            np.column_stack([node[:, :-1].ravel(), node[:, 1:].ravel()]),
        ]
    )
    return World(
        n_nodes=side * side,
        ends=ends,
        km=km * (1 + jitter * rng.uniform(-1, 1, len(ends))),
        links=[(s, n, 0.5) for s, n in enumerate(rng.integers(side * side, size=n_sites))],
        period=rng.integers(n_periods, size=n_sites),
        weight=np.ones((n_sites, n_periods)),
        rho=0.08,
    )
