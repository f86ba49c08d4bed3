"""The graph that routes are searched on."""

from typing import Any, NamedTuple, Self

import numpy as np

from chronovia.basics.arrays import Bools, Floats, Ints
from chronovia.basics.graphs import chains, components

TIE_KM = 1e-9
"""Paths that differ by no more than this are equally short."""

ARRIVAL_KM = 1e-6
"""Added to each link into a site, so that a search meets all of a site's ties before the site."""


class Graph(NamedTuple):
    """Directed arcs between junctions and sites, grouped by the node that they leave.

    A *stretch* is a chain of edges with no junction or link inside it. A route takes all of it or
    none, so the engine works on stretches. Stretch 0 stands for all that were left out because no
    route can take them.

    Site ``s`` is two nodes: ``s``, where routes arrive, and ``n_sites + s``, where they leave. No
    arc joins the two, so no path runs through a third site's links.
    """

    first_arc: Ints
    tail: Ints
    head: Ints
    weight: Floats
    stretch: Ints
    """Each arc's stretch, or 0 for a link."""
    stretch_km: Floats
    component: Ints
    """Per site; no path joins sites that differ here."""
    slack: Floats
    """Per node, a little less than its shortest stretch; 0 for a site, or if that is short."""

    @classmethod
    def of(
        cls,
        n_sites: int,
        *,
        stretch_ends: Ints,
        stretch_km: Floats,
        stretch_weight: Floats,
        link_site: Ints,
        link_junction: Ints,
        link_km: Floats,
    ) -> Self:
        """Make a graph from its stretches (those from 1 on) and links. Junctions count from 0."""
        (a, b), entry = 2 * n_sites + stretch_ends.T, 2 * n_sites + link_junction
        tail = np.concatenate([a, b, n_sites + link_site, entry])
        head = np.concatenate([b, a, entry, link_site])
        weight = np.concatenate([stretch_weight, stretch_weight, link_km, link_km + ARRIVAL_KM])
        number = np.arange(1, len(a) + 1)
        stretch = np.concatenate([number, number, np.zeros(2 * len(entry), int)])
        size, order = int(tail.max(initial=2 * n_sites - 1)) + 1, np.argsort(tail, kind="stable")
        graph = cls(
            first_arc=np.searchsorted(tail[order], np.arange(size + 1)).astype(np.uint32),
            tail=tail[order].astype(np.uint32),
            head=head[order].astype(np.uint32),
            weight=np.empty(0),
            stretch=stretch[order].astype(np.uint32),
            stretch_km=np.concatenate([[0.0], stretch_km]),
            component=np.unique(components(size, tail, head)[:n_sites], return_inverse=True)[1],
            slack=np.empty(0),
        )
        return graph.with_weight(weight[order])

    def parts(self) -> dict[str, Any]:
        """Give the arrays that ``of`` takes."""
        n_sites = len(self.component)
        stretch, forward = np.unique(self.stretch, return_index=True)
        forward = forward[stretch > 0]
        leaving = slice(self.first_arc[n_sites], self.first_arc[2 * n_sites])
        tail, head = self.tail.astype(int), self.head.astype(int)
        return {
            "stretch_ends": np.column_stack([tail[forward], head[forward]]) - 2 * n_sites,
            "stretch_km": self.stretch_km[1:],
            "stretch_weight": self.weight[forward],
            "link_site": tail[leaving] - n_sites,
            "link_junction": head[leaving] - 2 * n_sites,
            "link_km": self.weight[leaving],
        }

    def with_weight(self, weight: Floats) -> Self:
        """Give the same graph with other weights on its arcs."""
        slack = np.full(len(self.first_arc) - 1, np.inf)
        np.minimum.at(slack, self.head, np.where(self.stretch > 0, weight, np.inf))
        short = max(weight.sum() / max(len(weight), 1) / 100, ARRIVAL_KM)
        slack[(slack < short) | (slack == np.inf)] = 0
        return self._replace(weight=weight, slack=slack * 0.99)


def contract(
    *,
    n_nodes: int,
    ends: Ints,
    length_km: Floats,
    cost: Floats,
    n_sites: int,
    link_site: Ints,
    link_node: Ints,
    link_km: Floats,
    keep_dead_ends: bool = False,
) -> tuple[Graph, Ints]:
    """Build the graph from a network's edges and links, and give each edge's stretch."""
    linked = np.bincount(link_node, minlength=n_nodes) > 0
    degree = np.bincount(ends.ravel(), minlength=n_nodes)
    inner = (degree == 2) & ~linked
    dead_end = (degree == 1) & ~linked

    node, edge = ends.ravel(), np.repeat(np.arange(len(ends)), 2)
    inside = inner[node]
    chain = chains(ends, inner)
    by_chain = np.argsort(chain[edge[~inside]], kind="stable")
    a, b = node[~inside][by_chain].reshape(-1, 2).T
    kept = chain[edge[~inside]][by_chain][::2]
    useful = keep_dead_ends | ((a != b) & ~dead_end[a] & ~dead_end[b])
    a, b, kept = a[useful], b[useful], kept[useful]
    number = np.zeros(len(ends), np.uint32)
    number[kept] = np.arange(1, len(kept) + 1)
    stretch_of = number[chain]
    km, weight = (
        np.bincount(stretch_of, values, len(kept) + 1)[1:].astype(float)
        for values in (length_km, length_km * cost)
    )
    junction = np.cumsum(~inner) - 1
    graph = Graph.of(
        n_sites,
        stretch_ends=np.column_stack([junction[a], junction[b]]),
        stretch_km=km,
        stretch_weight=weight,
        link_site=link_site,
        link_junction=junction[link_node],
        link_km=link_km,
    )
    return graph, stretch_of


def has_parent(graph: Graph, period: Ints) -> Bools:
    """Say which sites a path joins to a site of an earlier period."""
    n_sites, size = len(period), len(graph.first_arc) - 1
    on_roads = graph.stretch > 0
    piece = components(size, graph.tail[on_roads], graph.head[on_roads])
    leaving = slice(graph.first_arc[n_sites], graph.first_arc[2 * n_sites])
    site, its_piece = graph.tail[leaving] - n_sites, piece[graph.head[leaving]]
    first = np.full(size, period.max())
    np.minimum.at(first, its_piece, period[site])
    return np.bincount(site[first[its_piece] < period[site]], minlength=n_sites) > 0
