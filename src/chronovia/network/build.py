"""From clean inputs to the network."""

from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Floats, Shapes
from chronovia.basics.errors import InputError, refusal
from chronovia.inputs.data import Inputs, RoadImage
from chronovia.network.data import Network
from chronovia.network.facts import no_facts, segment_facts, stretch_facts
from chronovia.network.gaps import close_gaps
from chronovia.network.links import Links, link_to_all, link_to_lines, link_to_pixels
from chronovia.network.measure import Measure
from chronovia.network.noding import node
from chronovia.network.paths import Paths, place_key
from chronovia.network.raster import trace
from chronovia.network.repairs import Repairs
from chronovia.network.waterways import join_ports, on_grid, ports_of
from chronovia.network.ways import Ways
from chronovia.study.settings import Study

LINKS_TO_PIXELS = 4


def build_network(inputs: Inputs) -> Network:
    """Repair the roads, add the waterways and link the sites.

    The result does not depend on the order or direction of the lines.

    Raises
    ------
    InputError
        If there is no road, or no site within reach of one.
    """
    study, reach_km = inputs.study, inputs.study.sites.reach_km
    measure = Measure(study.roads.measure_crs)
    repairs = Repairs(measure)
    repairs.unread(inputs.dropped)
    sites, located = shapely.get_coordinates(inputs.sites.geometry.to_numpy(), return_index=True)

    water = Ways.plain(Paths.of(np.empty(0, dtype=object)))
    if len(inputs.waterways):
        drawn = Ways.drawn(inputs.waterways)
        water, _ = repairs.without_duplicates(drawn, on_grid(drawn), inputs.waterways["road"])
    ports = ports_of(water.paths)

    if isinstance(inputs.roads, RoadImage):
        pixels, paths = trace(inputs.roads, study.roads, measure)
        roads, facts = _require_roads(Ways.plain(paths), study), no_facts(0)
        links = link_to_pixels(sites, pixels, measure, reach_km, LINKS_TO_PIXELS)
        landings = link_to_pixels(ports, pixels, measure, reach_km, 1)
    else:
        pixels = np.empty((0, 2))
        roads, facts = _repair(inputs, measure, repairs)
        links, roads = link_to_lines(np.concatenate([sites, ports]), roads, measure, reach_km)
        landings = links.take(np.flatnonzero(links.point >= len(sites)))
        landings = landings._replace(point=landings.point - len(sites))
        links = links.take(np.flatnonzero(links.point < len(sites)))
    roads = roads.canonical()

    if len(ports):
        to_ports = link_to_all(sites, ports, measure, reach_km, "[sites] reach_km")
        links = links.plus(to_ports)
        water += Ways.plain(_join_water(water, ports, landings, inputs, measure, repairs))
    links = links.without_duplicates()
    if not len(links.km):
        raise _no_site_in_reach(sites, roads.paths, measure, study)

    edges = roads + water
    n_nodes, ends, places = edges.paths.nodes(np.concatenate([links.place, pixels]))
    link_site, link_node = located[links.point], places[: len(links.km)]
    lines, km, count = edges.paths.shapes(), measure.lengths(edges.paths), len(roads.paths)
    repairs.components(lines, km, ends, n_nodes, link_site, link_node)
    lone = np.bincount(ends.ravel(), minlength=n_nodes)[places[len(links.km) :]] == 0
    repairs.points("lone pixel", pixels[lone], "This road pixel touches no other.")
    return Network(
        segments=_segments(roads, lines[:count], km[:count], inputs.roads),
        facts=segment_facts(facts, roads.original),
        waterways=_layer(_sources(inputs.waterways, water), lines[count:], km[count:], water),
        n_nodes=n_nodes,
        ends=ends,
        length_km=km,
        cost=edges.cost,
        link_site=link_site,
        link_node=link_node,
        link_km=links.km,
        repairs=repairs.layer(),
    )


def _require_roads(roads: Ways, study: Study) -> Ways:
    if not len(roads.paths):
        fix = "Check the file, and any [roads] layer, where, area or cell_km."
        raise refusal("The map holds no road of any length.", fix, study.roads.files[0])
    return roads


def _repair(inputs: Inputs, measure: Measure, repairs: Repairs) -> tuple[Ways, pd.DataFrame]:
    """Give the roads split, counted once and joined, and the facts of each stretch."""
    features: gpd.GeoDataFrame = inputs.roads
    study, known = inputs.study, inputs.road_facts
    drawn = _require_roads(Ways.drawn(features), study)
    parts = _require_roads(drawn.with_paths(*node(drawn.paths)), study)
    roads, duplicates = repairs.without_duplicates(drawn, parts, features["road"])
    facts = stretch_facts(no_facts(len(features)) if known is None else known, roads, duplicates)
    if study.roads.gap_km:
        roads, joins, road = close_gaps(roads, measure, study.roads.gap_km)
        name = features["road"].to_numpy(object)
        notes = [f"Joins a loose end of {a} to {b}." for a, b in name[road]]
        repairs.lines("join", joins, notes, name[road[:, 0]])
    return roads, facts


def _join_water(
    water: Ways, ports: Floats, landings: Links, inputs: Inputs, measure: Measure, repairs: Repairs
) -> Paths:
    gap_km, reach_km = inputs.study.roads.gap_km, inputs.study.sites.reach_km
    joins, unjoined = join_ports(water.paths, ports, landings, measure, gap_km)
    repairs.lines("waterway join", joins, "Joins a waterway's end to a road or another waterway.")
    ends = water.paths[water.paths.ends.ravel()]
    alone = np.flatnonzero(np.isin(place_key(ends), place_key(ports[unjoined])))
    note = f"No road lies within {reach_km:g} km, and no other waterway ends within {gap_km:g} km."
    name = inputs.waterways["road"].to_numpy(object)[water.source[alone // 2]]
    repairs.points("unjoined end", ends[alone], note, name)
    return joins


def _no_site_in_reach(sites: Floats, roads: Paths, measure: Measure, study: Study) -> InputError:
    cause = f"No site lies within {study.sites.reach_km:g} km of a road."
    if len(sites):
        _, km = measure.nearest(sites, roads.xy)
        nearest = measure.feet(sites, roads, km.min() + 1e-6, 0)[1].min(initial=km.min())
        cause += f" The nearest is {nearest:,.1f} km from one."
        cause += f" The sites span {_extent(sites)}, and the roads {_extent(roads.xy)}."
    fix = (
        "Check that the sites' x and y are not swapped, and the crs or bounds of both files. "
        "If all are right, raise [sites] reach_km."
    )
    return refusal(cause, fix, study.sites.files[0])


def _extent(points: Floats) -> str:
    (west, south), (east, north) = points.min(axis=0), points.max(axis=0)
    return f"longitude {west:.2f} to {east:.2f} and latitude {south:.2f} to {north:.2f}"


def _sources(features: gpd.GeoDataFrame | RoadImage, ways: Ways) -> pd.DataFrame:
    """Give each way the id and attributes of its feature, which are missing if it has none."""
    if isinstance(features, RoadImage) or not len(features):
        return pd.DataFrame({"road": pd.Series(index=range(len(ways.source)), dtype="string")})
    table = pd.DataFrame(features.drop(columns=features.geometry.name)).reset_index(drop=True)
    # Whole numbers and booleans would turn into floats and objects beside a missing value.
    exact = table.select_dtypes(["integer", "bool"]).convert_dtypes().dtypes.to_dict()
    table = table.astype(exact | {"road": "string"})
    return table.reindex(ways.source).reset_index(drop=True)


def _layer(table: pd.DataFrame, lines: Shapes, km: Floats, ways: Ways) -> gpd.GeoDataFrame:
    columns = {"road": table["road"], "length_km": km, "cost": ways.cost}
    return gpd.GeoDataFrame(columns, geometry=lines, crs=4326)


def _segments(
    roads: Ways, lines: Shapes, km: Floats, features: gpd.GeoDataFrame | RoadImage
) -> gpd.GeoDataFrame:
    sources, paths = _sources(features, roads), roads.paths
    (lon0, lat0), (lon1, lat1) = paths[paths.first].T, paths[paths.last].T
    columns: dict[str, Any] = {
        "segment": np.arange(len(lines)),
        "road": sources["road"],
        "lon0": lon0,
        "lat0": lat0,
        "lon1": lon1,
        "lat1": lat1,
        "length_km": km,
        "cost": roads.cost,
        "built": pd.array(roads.built, dtype="Int64"),
    }
    attributes = {name: values for name, values in sources.items() if name not in columns}
    return gpd.GeoDataFrame(columns | attributes, geometry=lines, crs=4326)
