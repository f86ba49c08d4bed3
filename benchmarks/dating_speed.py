"""The time of the dating step, cross-validation included, beside a Gaussian process.

python benchmarks/dating_speed.py [empire] [million]
"""

import resource
import sys
import tempfile
import time
import warnings
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from harness import DATA, header, row
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from synthetic import write_lattice

from chronovia.basics.progress import Tracker
from chronovia.pipeline.dating import dating
from chronovia.pipeline.gather import gather_study
from chronovia.pipeline.preparation import prepare

TIME = {"earliest": -350, "latest": 400}


def middles(lines):
    return shapely.get_coordinates(shapely.line_interpolate_point(lines, 0.5, normalized=True))


def with_dates(study, lines, count):
    """Prepare a study with synthetic building years that drift across the map."""
    rng = np.random.default_rng(0)
    lon, lat = middles(rng.choice(lines, count)).T
    year = (150 * np.sin(lon / 5) * np.cos(lat / 4) + rng.normal(0, 80, count)).clip(-340, 390)
    dates = pd.DataFrame(
        {"lon": lon, "lat": lat, "date": np.ceil(year) // 2 * 2 + 1, "kind": "built"}
    )
    settings = {"time": TIME, "steps": ["dating"], "evidence": {"kind": "kind"}}
    return prepare(*gather_study(study, None, dates, settings), None, Tracker()), dates


def seconds(job, *arguments):
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def date(prepared):
    return dating(prepared, lambda done, total: None)


def gaussian_process(dates, places, optimizer):
    kernel = ConstantKernel() * Matern(5, nu=0.5) + WhiteKernel(0.3)
    model = GaussianProcessRegressor(kernel, normalize_y=True, optimizer=optimizer)
    with warnings.catch_warnings(action="ignore"):
        model.fit(dates[["lon", "lat"]].to_numpy(), dates["date"]).predict(places, return_std=True)


def empire():
    study = DATA / "empire" / "study.toml"
    bare = prepare(*gather_study(study, None, None, {"time": TIME}), None, Tracker())
    lines = bare.network.segments.geometry.to_numpy()
    date(bare)
    header("Empire", "Dating, s", "Gaussian process, s", "Ratio", "With its kernel fixed, s")
    row("its own milestones", min(seconds(date, bare) for _ in range(3)), "", "", "")
    for count in (1000, 5000):
        prepared, dates = with_dates(study, lines, count)
        ours = min(seconds(date, prepared) for _ in range(2))
        fitted, fixed = (
            seconds(gaussian_process, dates, middles(lines), each)
            for each in ("fmin_l_bfgs_b", None)
        )
        row(f"{count:,} dates", ours, fitted, fitted / ours, fixed)


def million():
    header("Lattice", "Dating, s", "Peak of the whole process, MB")
    for side, count in ((224, 1000), (708, 10_000)):
        with tempfile.TemporaryDirectory() as folder:
            study = write_lattice(Path(folder), side, count, degrees=0.09)
            lines = gpd.read_file(Path(folder) / "roads.gpkg").geometry.to_numpy()
            prepared, lines = with_dates(study, lines, count)[0], None
        label = f"{len(prepared.network.segments):,} segments, {count:,} dates"
        row(
            label, seconds(date, prepared), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        )


if __name__ == "__main__":
    for part in (empire, million):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
