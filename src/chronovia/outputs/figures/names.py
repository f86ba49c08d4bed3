"""Which towns and roads a map names."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from chronovia.basics.arrays import Floats, Ints
from chronovia.outputs.figures.labels import Labels
from chronovia.outputs.figures.lines import points_along
from chronovia.outputs.figures.text import SMALL, shortened
from chronovia.outputs.figures.view import MapView

AREA_PER_TOWN, AREA_PER_ROAD = 7_000.0, 9_000.0
"""The square points of a map that earn it one more name."""
NAME_ROOM = 120.0
TOWN_RADII = 0.05, 0.15, 0.3
"""The circles across which roads leave a town, as shares of the usual distance to the next."""


@dataclass(frozen=True)
class Names:
    """The names that a study has, the most important first.

    Attributes
    ----------
    towns, lonlat
        Each town's name and place.
    roads
        The segments of each named road.
    """

    towns: list[str]
    lonlat: Floats
    roads: dict[str, Ints]


def chief_first(sites: pd.DataFrame, ranks: list[str], xy: Floats, ends: Floats) -> Ints:
    """Order sites by their rank, then by the number of roads that leave them, then by age.

    ``ranks`` run from the lowest to the highest. ``ends`` has the two ends of each segment.
    """
    tree = KDTree(xy)
    spacing = np.median(tree.query(xy, 2)[0][:, 1])
    distance, nearest = tree.query(ends, distance_upper_bound=max(TOWN_RADII) * spacing)
    roads = np.zeros(len(xy), dtype=int)
    for radius in TOWN_RADII:
        site = np.where(distance < radius * spacing, nearest, len(xy))
        roads += np.bincount(site[site[:, 0] != site[:, 1]].ravel(), minlength=len(xy) + 1)[:-1]
    rank = pd.Index(ranks).get_indexer(sites["rank"])
    return np.lexsort([sites["period"].to_numpy(float, na_value=np.inf), -roads, -rank])


def place_names(labels: Labels, view: MapView, names: Names, area: float) -> Floats:
    """Name the longest roads, then chief towns all over the map. Give the towns' places."""
    room = int(area / AREA_PER_ROAD)
    for name, segments in list(names.roads.items())[: 3 * room]:
        is_on_road = np.isin(view.roads.line, view.roads.of_shape[segments])
        points = points_along(view.roads.xy[is_on_road], view.low, view.high, 5 * view.cell)
        if labels.name_road(shortened(name, NAME_ROOM, SMALL), points) and not (room := room - 1):
            break
    return _name_towns(labels, view, names, round(area / AREA_PER_TOWN) + 2)


def _name_towns(labels: Labels, view: MapView, names: Names, most: int) -> Floats:
    xy = view.project(names.lonlat)
    spots, is_free = labels.on_page(xy), view.holds(xy)
    named: list[int] = []
    for _ in range(2 * most):
        if len(named) == most or not is_free.any():
            break
        town = int(is_free.argmax())
        is_free[town] = False
        text = shortened(names.towns[town], NAME_ROOM, SMALL)
        is_whole = "…" not in text
        if (
            is_whole
            and labels.is_clear(spots[town])
            and labels.name_place(text, xy[town], SMALL, 4)
        ):
            labels.keep_clear(spots[town] - 1.5, spots[town] + 1.5)
            named.append(town)
            is_free &= np.hypot(*(spots - spots[town]).T) > 0.45 * np.sqrt(AREA_PER_TOWN)
    return xy[named]
