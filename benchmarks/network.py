"""Reading, repairing and activating the empire, and building synthetic networks of many shapes."""

import sys
import time
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from harness import DATA, header, python, row, side_by_side
from synthetic import crooked_lattice, lattice_ends

import chronovia
from chronovia.inputs.data import Inputs, RoadImage
from chronovia.network import build_network
from chronovia.study.settings import parse_study

EMPIRE = DATA / "empire"
ROADS = ("darmc/roman_roads_v2008.shp", "ba_roads.zip")
CORNER = np.array([5.0, 35.0])


def activate(roads):
    study = EMPIRE / "study.toml"
    chronovia.run(study, steps=["activation"], roads={"path": EMPIRE / roads}, progress=False)


def read_and_node(roads):
    lines = gpd.read_file(EMPIRE / roads).to_crs(4326).geometry.to_numpy()
    shapely.union_all(lines, grid_size=1e-7)


def lattice(rng, count, step=0.04):
    """Give the two ends of about ``count`` edges of a jittered lattice, and its side."""
    n = round((count / 2) ** 0.5)
    a, b = (CORNER + step * crooked_lattice(rng, n))[lattice_ends(n).T]
    return a, b, n * step


def winding(rng, a, b, vertices, sway):
    """Draw a line from each a to its b that strays by about ``sway`` degrees."""
    share = np.linspace(0, 1, vertices)[:, None]
    walk = rng.normal(0, sway / vertices**0.5, (len(a), vertices, 1)).cumsum(axis=1)
    walk -= walk[:, :1]
    aside = (b - a)[:, None, ::-1] * [1, -1] / np.linalg.norm(b - a, axis=1)[:, None, None]
    return (1 - share) * a[:, None] + share * b[:, None] + (walk - share * walk[:, -1:]) * aside


def short_lines(rng, scale):
    a, b, side = lattice(rng, 1_000_000 * scale)
    return winding(rng, a, b, 3, 0.002), side, 50_000 * scale


def dense_lines(rng, scale):
    a, b, side = lattice(rng, 15_000 * scale, step=0.2)
    return winding(rng, a, b, 300, 0.005), side, 1_400 * scale


def long_lines(rng, scale):
    side = 20 * scale**0.5
    a, b = CORNER + rng.uniform(0, side, (2, 8, 2))
    return winding(rng, a, b, round(500_000 * scale), 0.01), side, 5_000 * scale


def crossing_lines(rng, scale):
    n = round((500_000 * scale) ** 0.5)
    steps, side = (np.arange(n) + 0.5) * 0.03, n * 0.03
    rows = np.stack([np.column_stack([np.full(n, x), steps]) for x in (0, side)], axis=1)
    lines = np.concatenate([rows, rows[:, :, ::-1]]) @ np.array([[1, 0.3], [-0.3, 1]])
    return CORNER + lines, side, 5_000 * scale


def loose_ends(rng, scale):
    a, b, side = lattice(rng, 100_000 * scale)
    a, b = rng.normal([a, b], 0.001)
    return winding(rng, a, b, 5, 0.002), side, 5_000 * scale


def repeated_lines(rng, scale):
    a, b, side = lattice(rng, 500 * scale, step=0.2)
    return np.tile(winding(rng, a, b, 10, 0.005), (400, 1, 1)), side, 1_000 * scale


def dense_sites(rng, scale):
    a, b, side = lattice(rng, 20_000 * scale, step=0.005)
    return winding(rng, a, b, 10, 0.0002), side, 200_000 * scale


def image(rng, scale):
    n = round(10_000 * scale**0.5)
    a, b, side = lattice(rng, 10_000 * scale, step=0.1)
    column, line = ((winding(rng, a, b, 300, 0.002) - CORNER) * n / side).astype(int).T % n
    mask = np.zeros((n, n), dtype=bool)
    mask[line, column] = True
    transform = (side / n, 0, CORNER[0], 0, side / n, CORNER[1])
    return RoadImage(mask, transform, "EPSG:4326"), side, 5_000 * scale


SHAPES = {
    shape.__name__.replace("_", " "): shape
    for shape in (
        short_lines,
        dense_lines,
        long_lines,
        crossing_lines,
        loose_ends,
        repeated_lines,
        dense_sites,
        image,
    )
}


def synthetic(shape, scale):
    rng = np.random.default_rng(0)
    roads, side, n_sites = SHAPES[shape](rng, scale)
    if not isinstance(roads, RoadImage):
        table = pd.DataFrame({"road": np.arange(len(roads)).astype(str), "cost": 1.0})
        roads = gpd.GeoDataFrame(table, geometry=shapely.linestrings(roads), crs=4326)
    sites = shapely.points(CORNER + rng.uniform(0, side, (round(n_sites), 2)))
    nothing = gpd.GeoDataFrame(geometry=[], crs=4326)
    return Inputs(
        study=parse_study({"roads": {"path": "roads"}, "sites": {"path": "sites"}}),
        roads=roads,
        dropped=nothing,
        waterways=nothing,
        sites=gpd.GeoDataFrame(geometry=sites, crs=4326),
        site_rows=pd.DataFrame(),
        ranks=np.empty((0, 0), int),
        evidence=None,
        boundaries=(0,),
        understood=(),
    )


def timed_build(shape, scale):
    inputs = synthetic(shape, scale)
    start = time.perf_counter()
    network = build_network(inputs)
    return time.perf_counter() - start, len(network.segments), len(inputs.sites)


def peak_mb(call):
    return python("-c", f"import network; network.{call}", cwd=Path(__file__).parent).megabytes


def main(shapes):
    header("Empire roads", "chronovia, s", "read_file + union_all, s", "Ratio", "Peak MB")
    for roads in ROADS:
        ours, theirs = side_by_side(lambda r=roads: activate(r), lambda r=roads: read_and_node(r))
        row(roads, ours, theirs, ours / theirs, peak_mb(f"activate({roads!r})"))

    header("Synthetic map", "Segments", "Sites", "Network, s", "Times a tenth of it", "Peak MB")
    for shape in shapes:
        tenth = min(timed_build(shape, 0.1)[0] for _ in range(2))
        seconds, segments, sites = timed_build(shape, 1)
        row(shape, segments, sites, seconds, seconds / tenth, peak_mb(f"timed_build({shape!r}, 1)"))


if __name__ == "__main__":
    main(sys.argv[1:] or SHAPES)
