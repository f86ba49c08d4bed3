"""A synthetic province, written as the files that a user would bring.

Only the coast is real: it is Sicily's. Roads follow invented hills between invented towns, town
status spreads along them at random, and milestones stand mostly on the roads that it took. Some
routes have invented names and building years.
"""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import Delaunay, KDTree

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.templates import write_templates
from chronovia.basics.years import year_label
from chronovia.study.settings import PAPER_RHO
from chronovia.study.sources import PAPER_WEIGHTS

SEED = 3
TOWNS = 70
MILESTONES = 90
NAMED_ROADS = 16
STEP = 50
BOUNDARIES = list(range(0, 301, STEP))
NEVER = len(BOUNDARIES)
KM_PER_DEGREE = np.array([88.4, 111.0])
MESH_KM = 2.5
DIGITS = 5
LAND = shapely.from_wkt(
    "POLYGON ((12.58 38, 12.98 37.99, 13.15 38.1, 13.33 38.09, 13.52 38.04, 13.72 37.94,"
    " 14.02 37.99, 14.35 37.98, 14.62 38.03, 14.8 38.11, 15.1 38.09, 15.3 38.17, 15.5 38.2,"
    " 15.33 37.98, 15.18 37.78, 15.1 37.58, 15.03 37.45, 15.05 37.3, 15.15 37.14, 15.22 37.05,"
    " 15.07 36.92, 15.05 36.76, 14.8 36.76, 14.55 36.83, 14.42 36.99, 14.24 37.11, 13.93 37.15,"
    " 13.6 37.31, 13.3 37.45, 13.08 37.55, 12.93 37.62, 12.66 37.62, 12.5 37.79, 12.58 38))"
)
PORTS = [(12.55, 37.8), (15.1, 37.55), (14.0, 37.98), (14.5, 36.9)]
COVES = [(12.68, 37.63), (13.05, 37.57), (13.6, 37.32), (14.0, 37.15), (14.6, 38.02), (15.2, 37.06)]
"""Landing places with a road and no town, so that some roads are not informed."""
SYLLABLES = (
    ["Al", "Bel", "Cas", "Dor", "Fal", "Her", "Lav", "Mer", "Nov", "Or", "Sal", "Tur", "Ver"],
    ["ac", "ed", "en", "ic", "in", "ol", "on", "ul"],
    ["a", "ae", "anum", "entia", "ia", "is", "ium", "um"],
)
STUDY = f"""\
# A synthetic province: the roads, towns and milestones are invented, and only the coast is real.
# To study your own region, copy this file and point it at your files. Only the paths are
# required, and they are relative to this file. `chronovia check study.toml` tries your changes.
title = "Synthetic province"

[roads]
path = "roads.geojson"   # or a GeoPackage, Shapefile, KML, FlatGeobuf or image
id = "id"                # the column that tells the lines apart in the results
name = "name"            # the road's name; stretches of one road were often built together
built = "built"          # the year in which it opened, where that is known
gap_km = 1.0             # loose ends this near another road are joined to it
# cost = "difficulty"    # a column that multiplies a road's length
# closed = "abandoned"   # the year in which it fell out of use, where that is known

[sites]
path = "towns.csv"       # or xlsx, xls, ods, or a GIS point layer
id = "id"                # columns need naming only where their headers are not recognised
name = "name"
x = "lon"
y = "lat"
date = "date"            # -146, "146 BC", "AD 14", "c. 50", "138-161", "2nd century AD"
rank = "rank"
ranks = ["civitas", "municipium", "colonia"]   # lowest first
reach_km = 8             # a site further than this from every road takes no part

[evidence]               # dated finds; a milestone shows that its road had opened by then
path = "milestones.csv"
radius_km = 4            # a find speaks for the roads this near it

[time]
earliest = "100 BC"      # no road is older; without it or a building year, roads get only an order
boundaries = {BOUNDARIES}   # the last year of each period; BC is negative

[model]
rho = {PAPER_RHO}               # how fast influence fades, per km
rank_weights = {{ civitas = 1, municipium = 2, colonia = 2.5 }}   # without it, ranks count equally

[ensemble]               # without this table, the step is left out
draws = 200              # each draws every date anew from its range
rho = [0.04, 0.16]
route_noise = 0.1        # the relative error in the cost of 10 km of road
"""


def write_demo(folder: str | Path) -> Path:
    """Write the synthetic province's input files, and return its study file.

    Raises
    ------
    InputError
        If ``folder`` holds a different file under one of the names. Nothing is written then.
    """
    rng = np.random.default_rng(SEED)
    points, terrain = _terrain(rng)
    towns = _place_towns(points, rng)
    roads = _lay_roads(points, terrain, towns)
    ranks = rng.choice(len(PAPER_WEIGHTS), TOWNS, p=[0.55, 0.3, 0.15])
    ranks[: len(PORTS)] = len(PAPER_WEIGHTS) - 1
    periods, first_used = _spread(roads, towns, ranks, rng)
    texts = {
        "study.toml": STUDY,
        "roads.geojson": _roads_file(points, roads, _name_roads(roads, towns, first_used)),
        "towns.csv": _towns_file(points[towns], periods, ranks, rng),
        "milestones.csv": _milestones_file(points, roads, first_used, rng),
    }
    write_templates(Path(folder), texts)
    return Path(folder) / "study.toml"


def _edges(points: Floats) -> Ints:
    triangles = Delaunay(points).simplices
    return np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)


def _graph(points: Floats, edges: Ints, factor: Floats | float = 1.0) -> csr_array:
    km = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
    return csr_array((km * factor, tuple(edges.T)), shape=(len(points), len(points)))


def _terrain(rng: np.random.Generator) -> tuple[Floats, csr_array]:
    """Cover the land with an irregular mesh, in km, whose edges cost more the steeper they are."""
    low, high = np.reshape(LAND.bounds, (2, 2)) * KM_PER_DEGREE
    grid = np.mgrid[low[0] : high[0] : MESH_KM, low[1] : high[1] : MESH_KM].reshape(2, -1).T
    points = grid + rng.uniform(-0.35, 0.35, grid.shape) * MESH_KM
    points = points[shapely.contains_xy(LAND, points / KM_PER_DEGREE)]
    height = np.sin(points @ rng.normal(0, 0.15, (2, 24)) + rng.uniform(0, 7, 24)).sum(axis=1)
    edges = _edges(points)
    km = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
    slope = np.diff(height[edges])[:, 0] / km
    short = km < 2 * MESH_KM  # longer edges cross bays
    return points, _graph(points, edges[short], 1 + 3 * slope[short] ** 2)


def _place_towns(points: Floats, rng: np.random.Generator) -> Ints:
    towns = list(KDTree(points).query(PORTS * KM_PER_DEGREE)[1])
    for node in rng.permutation(len(points)):
        if np.linalg.norm(points[towns] - points[node], axis=1).min() > 12:
            towns.append(node)
        if len(towns) == TOWNS:
            break
    return np.array(towns)


def _path(previous: Ints, node: int) -> list[int]:
    path = [node]
    while previous[path[-1]] >= 0:
        path.append(int(previous[path[-1]]))
    return path


def _lay_roads(points: Floats, terrain: csr_array, towns: Ints) -> csr_array:
    """Join neighbouring towns, and coves, by the easiest way, often along an earlier road."""
    pairs = towns[_edges(points[towns])]
    middles, halves = points[pairs].mean(axis=1), np.diff(points[pairs], axis=1)[:, 0] / 2
    clear = KDTree(points[towns]).query(middles)[0] > 0.99 * np.linalg.norm(halves, axis=1)
    coves = KDTree(points).query(COVES * KM_PER_DEGREE)[1]
    spurs = np.column_stack([towns[KDTree(points[towns]).query(points[coves])[1]], coves])
    laid: set[tuple[int, int]] = set()
    for start, end in np.vstack([pairs[clear], spurs]):
        _, previous = dijkstra(terrain, directed=False, indices=start, return_predecessors=True)
        for edge in {(min(step), max(step)) for step in pairwise(_path(previous, end))} - laid:
            terrain[edge] *= 0.45
            laid.add(edge)
    return _graph(points, np.array(sorted(laid)))


def _spread(
    roads: csr_array, towns: Ints, ranks: Ints, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Give the period in which each town is reached, and in which each node is first passed."""
    km, previous = dijkstra(roads, directed=False, indices=towns, return_predecessors=True)
    weights = np.array(list(PAPER_WEIGHTS.values()))[ranks]
    influence = weights[:, None] * np.exp(-PAPER_RHO * km[:, towns])
    periods = np.where(np.arange(TOWNS) < len(PORTS), 0, NEVER)
    first_used = np.full(km.shape[1], NEVER)
    for period in range(1, NEVER):
        pull = influence * (periods < period)[:, None]
        reached = rng.random(TOWNS) < 1 - np.exp(-1.4 * pull.sum(axis=0))
        for child in np.flatnonzero(reached & (periods == NEVER)):
            parent = rng.choice(TOWNS, p=pull[:, child] / pull[:, child].sum())
            periods[child] = period
            np.minimum.at(first_used, _path(previous[parent], towns[child]), period)
    return periods, first_used


def _smooth(line: Floats) -> Floats:
    """Round a line's corners by cutting them twice, leaving its ends in place."""
    for _ in range(2):
        cuts = np.stack([3 * line[:-1] + line[1:], line[:-1] + 3 * line[1:]], axis=1) / 4
        line = np.vstack([line[0], *cuts, line[-1]])
    return line


def _name_roads(roads: csr_array, towns: Ints, first_used: Ints) -> dict[int, dict[str, object]]:
    """Give nodes the name of a route between towns, and mostly a year before its first use."""
    rng, named = np.random.default_rng(SEED), dict[int, dict[str, object]]()
    km, previous = dijkstra(roads, directed=False, indices=towns, return_predecessors=True)
    stems = iter(rng.permutation([a + b for a in SYLLABLES[0] for b in SYLLABLES[1]]))
    count = 0
    for start, end in rng.permutation(np.argwhere(np.abs(km[:, towns] - 55) < 25)):
        path = _path(previous[start], towns[end])
        if count < NAMED_ROADS and not named.keys() & path[1:-1]:
            year = int(STEP * (first_used[path[1:-1]].min() - 1) - rng.integers(1, 2 * STEP))
            count += 1
            road: dict[str, object] = {"name": f"Via {next(stems)}ia"}
            named |= dict.fromkeys(path, road | {"built": year_label(year) if count % 4 else None})
    return named


def _roads_file(points: Floats, roads: csr_array, named: dict[int, dict[str, object]]) -> str:
    steps = shapely.multilinestrings(points[np.transpose(roads.nonzero())] / KM_PER_DEGREE)
    lines = shapely.get_parts(shapely.normalize(shapely.line_merge(steps)))
    # A line is part of a named road if the node next to its start is.
    second = shapely.get_coordinates(shapely.get_point(lines, 1)) * KM_PER_DEGREE
    facts = [named.get(node, {}) for node in KDTree(points).query(second)[1]]
    features = (
        {
            "type": "Feature",
            "properties": {"id": f"R{number:03}", **facts[number - 1], "source": "synthetic"},
            "geometry": {
                "type": "LineString",
                "coordinates": _smooth(shapely.get_coordinates(line)).round(DIGITS).tolist(),
            },
        }
        for number, line in enumerate(lines, 1)
    )
    rows = ",\n".join(map(json.dumps, features))
    return f'{{"type": "FeatureCollection", "features": [\n{rows}\n]}}\n'


def _date(period: int, rng: np.random.Generator) -> str:
    """Write a year of the period, or for a third of the dates a range around it."""
    year = int(BOUNDARIES[0] + STEP * period - rng.integers(1, STEP))
    doubt = int(rng.integers(5, 30))
    if rng.random() < 1 / 3 and abs(year) != doubt:
        return f"{year_label(year - doubt)} to {year_label(year + doubt)}"
    return year_label(year)


def _places_file(letter: str, points: Floats, **columns: list[str]) -> str:
    lon, lat = (points / KM_PER_DEGREE).round(DIGITS).T
    ids = [f"{letter}{number:02}" for number in range(1, len(points) + 1)]
    table = pd.DataFrame({"id": ids, **columns, "lon": lon, "lat": lat, "source": "synthetic"})
    return str(table.to_csv(index=False, lineterminator="\n"))


def _towns_file(points: Floats, periods: Ints, ranks: Ints, rng: np.random.Generator) -> str:
    first, middle, last = SYLLABLES
    stems = rng.choice([a + b for a in first for b in middle], TOWNS, replace=False)
    return _places_file(
        "T",
        points,
        name=[stem + rng.choice(last) for stem in stems],
        date=[_date(period, rng) for period in periods],
        rank=[list(PAPER_WEIGHTS)[rank] for rank in ranks],
    )


def _milestones_file(
    points: Floats, roads: csr_array, first_used: Ints, rng: np.random.Generator
) -> str:
    """Set most milestones on a road soon after its first use, and a few on any road at any time."""
    strays = MILESTONES // 6
    used = rng.choice(np.flatnonzero(first_used < NEVER), MILESTONES - strays, replace=False)
    nodes = np.append(used, rng.choice(np.unique(roads.nonzero()), strays, replace=False))
    periods = np.minimum(first_used[nodes] + rng.geometric(0.6, MILESTONES) - 1, NEVER - 1)
    periods[-strays:] = rng.integers(1, NEVER, strays)
    return _places_file(
        "M",
        points[nodes] + rng.normal(0, 0.3, (MILESTONES, 2)),
        name=[f"Milestone {number}" for number in range(1, MILESTONES + 1)],
        date=[_date(period, rng) for period in periods],
    )
