"""The roads as stretches, which do not depend on where the map's lines were cut."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.graphs import chain_sides, chains, edges_at
from chronovia.network.data import Network
from chronovia.network.measure import Measure
from chronovia.network.paths import Paths
from chronovia.network.skeleton import skeleton


@dataclass(frozen=True)
class Stretches:
    """Pieces of road that end at a junction, a site, or a change of name or known date.

    Attributes
    ----------
    places
        Each node's position in three dimensions, in km.
    ends
        The two nodes of each stretch.
    heading
        The direction in which a stretch leaves each of its two nodes.
    cost_km
        Its length, multiplied by its cost.
    of_segment
        Each segment's stretch.
    site_node
        The node of each site's shortest link to a road, or -1.
    """

    places: Floats
    ends: Ints
    heading: Floats
    km: Floats
    cost_km: Floats
    of_segment: Ints
    site_node: Ints

    @classmethod
    def of(cls, network: Network, measure: Measure, n_sites: int, *, is_image: bool) -> Self:
        """Merge a network's road segments. Waterways take no part."""
        count = len(network.segments)
        paths = Paths.of(network.segments.geometry.to_numpy())
        ends, km, cost = network.ends[:count], network.length_km[:count], network.cost[:count]
        places = np.zeros((network.n_nodes, 3))
        places[ends] = measure.in_space(paths[paths.ends.ravel()]).reshape(-1, 2, 3)
        site_node = _site_nodes(network, ends, n_sites)
        if is_image:
            places, ends, of_pixel, edge = skeleton(places, ends, km)
            site_node = np.where(site_node < 0, -1, of_pixel[site_node])
            km = np.linalg.norm(np.diff(places[ends], axis=1)[:, 0], axis=1).clip(km.min())
            cost, fact, ahead = np.ones(len(ends)), np.zeros(len(ends), int), places[ends[:, ::-1]]
        else:
            edge, fact = np.arange(count), _fact_codes(network.facts)
            second = paths.ends + np.array([1, -1])
            ahead = measure.in_space(paths[second.ravel()]).reshape(-1, 2, 3)

        inner = np.bincount(ends.ravel(), minlength=len(places)) == 2
        inner[inner] = np.equal(*fact[edges_at(ends, inner)].T)
        inner[site_node[site_node >= 0]] = False
        chain = chains(ends, inner)
        sides, chain_km = chain_sides(ends, inner, chain), np.bincount(chain, km)
        nodes, outer = np.unique(ends.ravel()[sides], return_inverse=True)
        order = np.lexsort((chain_km, outer[:, 1], outer[:, 0]))
        return cls(
            places=places[nodes],
            ends=outer[order],
            heading=(ahead - places[ends]).reshape(-1, 3)[sides[order]],
            km=chain_km[order].astype(float),
            cost_km=np.bincount(chain, km * cost)[order].astype(float),
            of_segment=np.argsort(order)[chain[edge]],
            site_node=np.where(site_node < 0, -1, np.searchsorted(nodes, site_node)),
        )

    def __len__(self) -> int:
        return len(self.km)

    def ends_in_towns(self, town_km: float) -> Ints:
        """Give ``ends``, with the nodes within that distance of a site, by road, as its own.

        A town is not a point, so roads that come this near it have reached it and each other.
        """
        size, towns = len(self.places), np.unique(self.site_node[self.site_node >= 0])
        short = np.flatnonzero(self.km <= town_km)
        short = short[np.unique(self.ends[short], axis=0, return_index=True)[1]]
        graph = csr_array((self.km[short], self.ends[short].T), shape=(size, size))
        town = dijkstra(graph, False, towns, True, limit=town_km, min_only=True)[2]
        return np.where(town < 0, np.arange(size), town)[self.ends]

    @cached_property
    def middle(self) -> Floats:
        """The point halfway between each stretch's ends."""
        return np.asarray(self.places[self.ends].mean(axis=1))

    @cached_property
    def degree(self) -> Ints:
        """The number of stretches that meet at each node."""
        return np.bincount(self.ends.ravel())

    @cached_property
    def run(self) -> Ints:
        """Each stretch's run: the road from one junction to the next."""
        return chains(self.ends, self.degree == 2)

    @cached_property
    def run_ends(self) -> Ints:
        """The two nodes of each run."""
        return self.ends.ravel()[chain_sides(self.ends, self.degree == 2, self.run)]

    @cached_property
    def run_km(self) -> Floats:
        """The length of each run."""
        return np.bincount(self.run, self.km).astype(float)

    @cached_property
    def typical_km(self) -> float:
        """The mean length of the run in which a point of road lies: the map's own unit."""
        return float(np.average(self.run_km, weights=self.run_km))

    @cached_property
    def radius_km(self) -> float:
        """How far the roads lie from their centre, as a root mean square."""
        away = self.places[self.ends] - np.average(self.middle, axis=0, weights=self.km)
        radius = np.sqrt(np.average((away**2).sum(axis=2).mean(axis=1), weights=self.km))
        return max(float(radius), 1e-6)


def _site_nodes(network: Network, road_ends: Ints, n_sites: int) -> Ints:
    to_roads = np.flatnonzero(np.isin(network.link_node, road_ends))
    by_length = np.lexsort((network.link_node[to_roads], network.link_km[to_roads].round(4)))
    longest_first = to_roads[by_length[::-1]]
    node = np.full(n_sites, -1)
    node[network.link_site[longest_first]] = network.link_node[longest_first]
    return node


def _fact_codes(facts: pd.DataFrame) -> Ints:
    """Give equal numbers to the segments of which the same is known."""
    return np.asarray(facts.groupby(list(facts), dropna=False, sort=False).ngroup())
