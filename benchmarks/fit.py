"""The fit and calibration steps, and one shuffle of the permutation test against one activation.

Run as `python benchmarks/fit.py`, with words of the cases' names to run only those.
"""

import sys
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from harness import DATA, header, row, side_by_side
from synthetic import write_lattice

import chronovia
from chronovia.analysis.calibration import Spread, calibrate
from chronovia.analysis.fit import Background
from chronovia.analysis.permutation import permutation_test
from chronovia.network.measure import Measure

STEPS = ["fit", "calibration"]
SHUFFLES = 999


def real(name, **settings):
    return partial(chronovia.run, DATA / name / "study.toml", **settings)


def synthetic(side=100, sites=1400, items=1000, periods=9, built=False):
    """Make a lattice of roads about 20 km long, with evidence and building years at random."""
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as name:
        folder = write_lattice(Path(name), side, sites).parent
        roads, towns = gpd.read_file(folder / "roads.gpkg"), pd.read_csv(folder / "sites.csv")
    roads["built"] = rng.integers(1, 450, len(roads))
    on = rng.choice(roads.geometry.to_numpy(), items)
    spots = shapely.line_interpolate_point(on, rng.random(items), normalized=True)
    finds = gpd.GeoDataFrame({"date": rng.integers(1, 401, items)}, geometry=spots, crs=4326)
    settings = {
        "time": {"boundaries": [400 * (k + 1) // periods for k in range(periods)]},
        "roads": {"built": "built" if built else None},
    }
    return partial(chronovia.run, roads, towns, finds, settings=settings)


CASES = {
    "Tunisia": lambda: real("tunisia"),
    "Saskatchewan": lambda: real("saskatchewan"),
    "Empire": lambda: real("empire"),
    "Empire, 200 periods": lambda: real("empire", time={"boundaries": list(range(-396, 401, 4))}),
    "Empire, power decay": lambda: real("empire", model={"decay": "power", "rho": 2}),
    "Empire, rho 0.0001": lambda: real("empire", model={"rho": 1e-4}),
    "Synthetic: 20,000 segments, 1,400 sites": synthetic,
    "Synthetic: 50,000 items": lambda: synthetic(items=50_000),
    "Synthetic: 200 periods, building years": lambda: synthetic(periods=200, built=True),
    "Synthetic: 70,000 segments, 4,900 sites": lambda: synthetic(side=187, sites=4900),
}


def shuffle_and_activation(result):
    """Give the ms of a shuffle, with its share of the test's preparation, and of an activation."""
    if result.evidence is None:
        return "", "", ""
    lines, radius_km = result.segments.geometry.to_numpy(), result.study.evidence.radius_km
    background = Background.prepare(result.evidence, lines, Measure(), radius_km)
    test, activation = side_by_side(
        lambda: permutation_test(result.model, background, shuffles=SHUFFLES),
        result.model.routing.activate,
        rounds=1,
    )
    activation = min(activation, *side_by_side(result.model.routing.activate, seconds=0.5))
    return 1000 * test / SHUFFLES, 1000 * activation, test / SHUFFLES / activation


def calibration_mb(result):
    """Give the most memory that calibration's arrays take at once."""
    if "calibration" not in result.summary:
        return ""
    tracemalloc.start()
    calibrate(Spread.of(result.model.routing, (result.sites["role"] == "never").to_numpy()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(words):
    synthetic(side=10, sites=30, items=30)(steps=STEPS, progress=False)  # loads the kernels
    columns = "Fit, s", "Calibration, s", "Calibration, MB", "Shuffle, ms", "Activation, ms"
    header("Case", *columns, "Shuffle / activation")
    for name, make in CASES.items():
        if not words or any(word in name for word in words):
            result = make()(steps=STEPS, progress=False)
            seconds = (
                result.summary["seconds"][step] if step in result.summary["steps"] else ""
                for step in STEPS
            )
            row(name, *seconds, calibration_mb(result), *shuffle_and_activation(result))


if __name__ == "__main__":
    main(sys.argv[1:])
