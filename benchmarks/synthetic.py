"""Synthetic road maps and sites of any size."""

import runpy
from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from harness import DATA
from PIL import Image, ImageDraw
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from chronovia.engine import Routing
from chronovia.engine.graph import contract
from chronovia.engine.influence import EXPONENTIAL, Law
from chronovia.models.cascade import Cascade


def lattice_ends(side):
    node = np.arange(side * side).reshape(side, side)
    pairs = (node[:-1], node[1:]), (node[:, :-1], node[:, 1:])
    return np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in pairs])


def crooked_lattice(rng, side):
    """Give the nodes of a lattice of unit squares, each moved by up to 0.3."""
    return np.indices((side, side)).reshape(2, -1).T + rng.uniform(-0.3, 0.3, (side**2, 2))


def lattice_model(side, n_sites, spread=0.3):
    """Give a model of 20 km segments, give or take ``spread``, with sites in nine periods."""
    rng, ends = np.random.default_rng(0), lattice_ends(side)
    graph, stretch_of = contract(
        n_nodes=side * side,
        ends=ends,
        length_km=20 * (1 + spread * rng.uniform(-1, 1, len(ends))),
        cost=np.ones(len(ends)),
        n_sites=n_sites,
        link_site=np.arange(n_sites),
        link_node=rng.integers(side * side, size=n_sites),
        link_km=np.full(n_sites, 0.5),
    )
    law = Law.of(EXPONENTIAL, np.ones((n_sites, 9)))
    return Cascade(Routing(graph, stretch_of, rng.integers(9, size=n_sites), law, 0.08))


def fresh(model):
    """Copy a model without what it has cached."""
    return model.with_routing(replace(model.routing))


def write_lattice(folder, side, n_sites, degrees=0.18, vertices=2):
    """Write a crooked lattice of lines, about ``degrees`` apart, with sites at its nodes."""
    rng = np.random.default_rng(0)
    xy = (crooked_lattice(rng, side) - side / 2) * degrees
    a, b = xy[lattice_ends(side).T]
    along = np.linspace(0, 1, vertices)[:, None]
    bend = np.sin(np.pi * along).round(12) * rng.normal(0, degrees / 40, (len(a), 1, 2))
    lines = shapely.linestrings(a[:, None] * (1 - along) + b[:, None] * along + bend)
    gpd.GeoDataFrame(geometry=lines, crs=4326).to_file(folder / "roads.gpkg", SPATIAL_INDEX="NO")
    return _write_study(folder, 'path = "roads.gpkg"', rng.choice(xy, n_sites), rng)


def write_map(folder, shape, segments, trend=False):
    """Write a map with a site to 14 segments and a find to 100. Dates are random, or run east."""
    rng = np.random.default_rng(0)
    ends = shape(rng, segments)
    lines = shapely.linestrings(ends - ends.mean(axis=(0, 1)))
    gpd.GeoDataFrame(geometry=lines, crs=4326).to_file(folder / "roads.gpkg")
    west, _, east, _ = shapely.total_bounds(lines)
    for name, count in (("sites", segments // 14), ("finds", segments // 100)):
        spots = shapely.line_interpolate_point(rng.choice(lines, count), 0.3, normalized=True)
        lon, lat = shapely.get_coordinates(spots).T
        share = (lon - west) / (east - west) if trend else rng.random(count)
        date = (1 + 449 * share + rng.normal(0, 10, count)).clip(1, 450).astype(int)
        table = pd.DataFrame({"lon": lon, "lat": lat, "date": date})
        table.to_csv(folder / f"{name}.csv", index=False)
    return [folder / name for name in ("roads.gpkg", "sites.csv", "finds.csv")]


def lattice(rng, segments):
    """Give the two ends of each segment of a crooked lattice, about 20 km apart."""
    side = round((segments / 2) ** 0.5)
    return 0.18 * crooked_lattice(rng, side)[lattice_ends(side)]


def tree(rng, segments):
    side = round(segments**0.5)
    pairs = coo_array((rng.uniform(1, 2, len(ends := lattice_ends(side))), ends.T), (side**2,) * 2)
    return (
        0.18 * crooked_lattice(rng, side)[np.column_stack(minimum_spanning_tree(pairs).nonzero())]
    )


def long_line(rng, segments):
    """Give one road that runs back and forth."""
    side = round(segments**0.5)
    node = np.arange(side * side).reshape(side, side)
    node[1::2] = node[1::2, ::-1]
    xy = 0.1 * crooked_lattice(rng, side)[node.ravel()]
    return np.stack([xy[:-1], xy[1:]], axis=1)


def islands(rng, segments):
    """Give a lattice that is cut into pieces of 7 by 7 junctions."""
    side = round((segments / 12 * 7) ** 0.5)
    ends = lattice_ends(side)
    piece = np.array(np.divmod(ends, side)) // 7
    return 0.18 * crooked_lattice(rng, side)[ends[(piece[..., 0] == piece[..., 1]).all(axis=0)]]


def write_town_plan(folder, side, sites, finds):
    script = DATA.parent / "tools" / "town_plan.py"
    runpy.run_path(script)["write"](folder, side, sites, finds)
    return [folder / name for name in ("roads.gpkg", "sites.csv", "finds.csv")]


def write_long_lines(folder, n_lines, vertices, n_sites):
    """Write a few winding lines that cross each other."""
    rng, along = np.random.default_rng(0), np.linspace(0, 10, vertices)
    xy = np.array(
        [
            np.column_stack([along, at + 0.2 * np.sin(3 * along + at)])[:, :: (-1) ** i]
            for i, at in enumerate(np.linspace(0.5, 9.5, n_lines))
        ]
    )
    gpd.GeoDataFrame(geometry=shapely.linestrings(xy), crs=4326).to_file(folder / "roads.gpkg")
    sites = rng.choice(xy.reshape(-1, 2), n_sites)
    return _write_study(folder, 'path = "roads.gpkg"', sites, rng)


def write_raster(folder, pixels, side, n_sites):
    """Write an image of a crooked lattice over 10 by 10 degrees."""
    rng, image = np.random.default_rng(0), Image.new("L", (pixels, pixels), 255)
    xy = (crooked_lattice(rng, side) + 0.5) / side
    pen = ImageDraw.Draw(image)
    for ends in xy[lattice_ends(side)]:
        pen.line((ends * pixels).ravel().tolist(), 0)
    image.save(folder / "roads.png")
    sites = rng.choice(xy, n_sites) * [10, -10] + [0, 10]
    return _write_study(folder, 'path = "roads.png"\nbounds = [0, 0, 10, 10]', sites, rng)


def _write_study(folder, roads, xy, rng):
    xy = xy + rng.normal(0, 0.003, xy.shape)
    sites = {"lon": xy[:, 0], "lat": xy[:, 1], "date": rng.integers(1, 450, len(xy))}
    pd.DataFrame(sites).to_csv(folder / "sites.csv", index=False)
    study = folder / "study.toml"
    study.write_text(f'[roads]\n{roads}\n[sites]\npath = "sites.csv"\n', encoding="utf-8")
    return study
