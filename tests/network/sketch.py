"""Inputs made straight from coordinates, and plain ways to look at a network."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy.sparse.csgraph import dijkstra

from chronovia.inputs.data import Inputs, RoadImage
from chronovia.network import build_network
from chronovia.study.settings import parse_study

PLANE = "+proj=eqc +R=6378137"
KM = np.radians(6378.137)
"""The length of a degree along the equator, and in any direction in PLANE."""


def features(lines, **columns):
    shapes = [x if isinstance(x, shapely.Geometry) else shapely.LineString(x) for x in lines]
    table = pd.DataFrame(
        {"road": [f"r{i}" for i in range(len(shapes))], "cost": 1.0, "built": None} | columns
    )
    table = table.astype({"built": "Int64", "cost": float})
    return gpd.GeoDataFrame(table, geometry=shapes, crs=4326)


def image(rows, west=10.0, north=36.0, size=0.01):
    mask = np.array([[c == "#" for c in row] for row in rows]) if isinstance(rows, list) else rows
    return RoadImage(mask, (size, 0, west, 0, -size, north), "EPSG:4326")


def inputs(roads, sites, waterways=(), dropped=None, reach_km=8, **settings):
    study = parse_study(
        {"roads": {"path": "roads", **settings}, "sites": {"path": "sites", "reach_km": reach_km}}
    )
    points = [None if xy is None else shapely.Point(xy) for xy in sites]
    return Inputs(
        study=study,
        roads=roads if isinstance(roads, gpd.GeoDataFrame | RoadImage) else features(roads),
        dropped=features([], note=[]) if dropped is None else dropped,
        waterways=waterways if isinstance(waterways, gpd.GeoDataFrame) else features(waterways),
        sites=gpd.GeoDataFrame(geometry=points, crs=4326),
        site_rows=pd.DataFrame(),
        ranks=np.empty((0, 0), int),
        evidence=None,
        boundaries=(0,),
        understood=(),
    )


def build(*args, **kwargs):
    return build_network(inputs(*args, **kwargs))


def repairs(network, kind):
    return network.repairs[network.repairs["kind"] == kind]


def node_places(network):
    lines = np.concatenate([network.segments.geometry, network.waterways.geometry])
    places = np.full((network.n_nodes, 2), np.nan)
    for side, vertex in enumerate((0, -1)):
        places[network.ends[:, side]] = shapely.get_coordinates(shapely.get_point(lines, vertex))
    return places


def linked(network, site=0):
    places = node_places(network)[network.link_node[network.link_site == site]]
    return sorted(map(tuple, places.round(7).tolist()))


def distance(network, a, b):
    """The least cost from site a to site b, on a small network."""
    weights = np.full((network.n_nodes,) * 2, np.inf)
    np.minimum.at(weights, tuple(network.ends.T), network.length_km * network.cost)
    a, b = network.link_site == a, network.link_site == b
    between = dijkstra(weights, directed=False, indices=network.link_node[a])
    total = network.link_km[a, None] + between[:, network.link_node[b]] + network.link_km[b]
    return total.min(initial=np.inf)


def wander(rng, count, vertices=6, span=0.2, step=0.02, origin=(10, 45)):
    """Random lines that cross, and leave gaps of every size."""
    starts = origin + rng.uniform(0, span, (count, 1, 2))
    return list(starts + rng.normal(0, step, (count, vertices, 2)).cumsum(axis=1))
