"""Where sites and the ends of waterways meet the roads."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from chronovia.basics.arrays import Floats, Ints
from chronovia.network.crowding import check_port_links
from chronovia.network.measure import Measure
from chronovia.network.nearby import quick_tree
from chronovia.network.paths import changes, place_key, snap
from chronovia.network.ways import Ways

TIE_KM = 1e-9
"""Distances that differ by no more than this are equal."""


class Links(NamedTuple):
    """Each link's point (as a position), the place that it leads to, and its length."""

    point: Ints
    place: Floats
    km: Floats

    def take(self, rows: Ints) -> "Links":
        """Pick links."""
        return Links(self.point[rows], self.place[rows], self.km[rows])

    def plus(self, other: "Links") -> "Links":
        """Add more links."""
        return Links(
            np.concatenate([self.point, other.point]),
            np.concatenate([self.place, other.place]),
            np.concatenate([self.km, other.km]),
        )

    def without_duplicates(self) -> "Links":
        """Sort by point and place, and keep the shortest of those that repeat."""
        key = place_key(self.place)
        order = np.lexsort((self.km, key, self.point))
        return self.take(order[changes(self.point[order], key[order])])


def link_to_lines(
    points: Floats, roads: Ways, measure: Measure, reach_km: float
) -> tuple[Links, Ways]:
    """Link each point to the nearest places on the roads, and cut the roads there."""
    feet, km = measure.feet(points, roads.paths, reach_km, TIE_KM)
    places = snap(roads.paths.at(feet.piece, feet.share))
    # Distance changes so slowly near the foot of a link that a vertex beside it ties with it.
    apart = np.column_stack([measure.embed(places), feet.point])
    a, b = quick_tree(apart).query_pairs(1e-3, output_type="ndarray").T
    kept = np.delete(np.arange(len(km)), np.where(km[a] <= km[b], b, a))
    links = Links(feet.point, places, km).take(kept)
    return links, roads.cut(feet.piece[kept], feet.share[kept])


def link_to_pixels(
    points: Floats, pixels: Floats, measure: Measure, reach_km: float, count: int
) -> Links:
    """Link each point to its ``count`` nearest pixels within reach.

    Of pixels that are equally near to the millimetre, the western comes first, then the southern.
    """
    tried = min(count + 12, len(pixels))
    tree = quick_tree(measure.embed(pixels))
    _, found = tree.query(measure.embed(points), tried)
    point, places = np.arange(len(points)).repeat(tried), pixels[found.ravel()]
    km = measure.between(points[point], places)
    order = np.lexsort((*snap(places).T[::-1], np.rint(km * 1e6), point))
    nearest = order.reshape(-1, tried)[:, :count].ravel()
    return Links(point, places, km).take(nearest[km[nearest] <= reach_km])


def link_to_all(
    points: Floats, places: Floats, measure: Measure, reach_km: float, key: str
) -> Links:
    """Link each point to every place within reach, which the study sets with ``key``."""
    tree, others = KDTree(measure.embed(points)), KDTree(measure.embed(places))
    check_port_links(tree.count_neighbors(others, reach_km), key)
    pairs = tree.sparse_distance_matrix(others, reach_km + TIE_KM, output_type="ndarray")
    point, found = pairs["i"], places[pairs["j"]]
    km = measure.between(points[point], found)
    return Links(point, found, km).take(np.flatnonzero(km <= reach_km))
