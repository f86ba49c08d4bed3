"""The network that the builders hand on."""

from dataclasses import dataclass

import geopandas as gpd
import pandas as pd

from chronovia.basics.arrays import Floats, Ints


@dataclass(frozen=True)
class Network:
    """Roads, waterways and the sites' links, with geometry in longitude and latitude.

    Attributes
    ----------
    segments
        One LineString a row: ``segment`` (its position), ``road`` (missing for a join or a pixel
        pair), ``lon0``, ``lat0``, ``lon1``, ``lat1``, ``length_km``, ``cost``, ``built`` (Int64),
        and then the source feature's attributes.
    facts
        What is known of each segment: ``names`` (a sorted tuple, which may be empty), and as Int64
        ``built_from``, ``built_to``, ``closed_from`` and ``closed_to``.
    waterways
        The waterways and their joins: ``road``, ``length_km``, ``cost``. It may be empty.
    ends
        The two nodes of each edge: first the segments, then the waterways.
    length_km, cost
        Each edge's true length, and what multiplies it in a distance.
    link_site, link_node, link_km
        Each link's site (a position in the sites), node and length.
    repairs
        ``kind``, ``road``, ``length_km``, ``note`` and a line, for every join, dropped line,
        unjoined waterway end and remaining component.
    """

    segments: gpd.GeoDataFrame
    facts: pd.DataFrame
    waterways: gpd.GeoDataFrame
    n_nodes: int
    ends: Ints
    length_km: Floats
    cost: Floats
    link_site: Ints
    link_node: Ints
    link_km: Floats
    repairs: gpd.GeoDataFrame
