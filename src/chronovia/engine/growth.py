"""A network that grows: journeys between ever more sites, on roads that get cheaper with use."""

from typing import NamedTuple, Self

import numpy as np

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.jit import plain_int, tight_kernel
from chronovia.engine.heap import drop_least, rise


class Rules(NamedTuple):
    """How the network grows.

    Attributes
    ----------
    built_cost
        What a road that is fully built costs, as a share of a new one.
    journeys_to_build
        The traffic at which a road is half built.
    near_km
        A site at distance d draws journeys in proportion to 1 / (d + near_km).
    """

    built_cost: float
    journeys_to_build: float
    near_km: float


class Roads(NamedTuple):
    """Each node's neighbours, and the stretches that lead to them."""

    first_arc: Ints
    head: Ints
    stretch: Ints

    @classmethod
    def of(cls, ends: Ints) -> Self:
        """Take the two nodes of each stretch."""
        order = np.argsort(ends.ravel(), kind="stable")
        first_arc = np.searchsorted(ends.ravel()[order], np.arange(ends.max() + 2))
        arrays = first_arc, ends.ravel()[order ^ 1], order // 2
        return cls(*(array.astype(np.uint32) for array in arrays))

    def grow(
        self, cost_km: Floats, sites: Ints, starts: Ints, admitted: Ints, rules: Rules
    ) -> tuple[Floats, Floats]:
        """Send one journey from each of ``starts``, shared among the first ``admitted`` sites.

        Sites and starts are nodes. Gives, per stretch, the share of the steps for which it
        stayed unbuilt, and its traffic.
        """
        waiting, traffic, cost = np.zeros(len(cost_km)), np.zeros(len(cost_km)), cost_km.copy()
        tree = _Tree.of(len(self.first_arc) - 1, len(self.head))
        for start, count in zip(starts, admitted, strict=True):
            _travel(self, cost, start, sites[:count], rules.near_km, tree, traffic)
            unbuilt = rules.journeys_to_build / (rules.journeys_to_build + traffic)
            waiting += unbuilt
            cost = cost_km * (rules.built_cost + (1 - rules.built_cost) * unbuilt)
        return waiting / len(starts), traffic


class _Tree(NamedTuple):
    """Room for the cheapest routes from one node, and for the heap that finds them."""

    distance: Floats
    load: Floats
    via: Ints
    parent: Ints
    order: Ints
    keys: Floats
    nodes: Ints

    @classmethod
    def of(cls, n_nodes: int, n_arcs: int) -> Self:
        distance, load = np.empty((2, n_nodes))
        via, parent, order = np.empty((3, n_nodes), np.uint32)
        heap = np.full(n_arcs + 3, -np.inf), np.zeros(n_arcs + 3, np.uint32)
        return cls(distance, load, via, parent, order, *heap)


@tight_kernel
def _travel(
    roads: Roads,
    cost: Floats,
    start: int,
    sites: Ints,
    near_km: float,
    tree: _Tree,
    traffic: Floats,
) -> None:
    """Add one journey to ``traffic``, shared among the cheapest routes from a start to sites."""
    first_arc, head, stretch = roads
    distance, load, via, parent, order, keys, nodes = tree
    for node in range(len(distance)):
        distance[node], load[node] = np.inf, 0
    distance[start], keys[1], nodes[1] = 0, 0, start
    size, reached = plain_int(1), 0
    while size:
        km, here = keys[1], nodes[1]
        drop_least(keys, nodes, size)
        size -= 1
        if km > distance[here]:
            continue
        order[reached] = here
        reached += 1
        for arc in range(first_arc[here], first_arc[here + 1]):
            there, further = head[arc], km + cost[stretch[arc]]
            if further < distance[there]:
                distance[there], via[there], parent[there] = further, stretch[arc], here
                size += 1
                rise(keys, nodes, size, further, there)
    total = 1e-300
    for site in sites:
        if site != start:
            load[site] += 1 / (distance[site] + near_km)
            total += 1 / (distance[site] + near_km)
    for position in range(reached - 1, 0, -1):
        here = order[position]
        traffic[via[here]] += load[here] / total
        load[parent[here]] += load[here]
