"""What the figures and the GeoPackage cost, and whole commands against Python's own imports."""

import sys
import tempfile
import time
from pathlib import Path

from harness import DATA, header, python, row, side_by_side

import chronovia
from chronovia.outputs.gis import write_geopackage

IMPORTS = "import geopandas, numba, matplotlib.pyplot"
PLANS = {"Town plan": (110, 400, 200), "Ten times that plan": (350, 4000, 2000)}
STUDIES = {"Tunisia": DATA / "tunisia" / "study.toml", "Empire": DATA / "empire" / "study.toml"}


def cpu_seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def outputs(name, result):
    with tempfile.TemporaryDirectory() as folder:
        drawing = cpu_seconds(chronovia.figures.write_figures, result, folder)
        count = len(list(Path(folder).iterdir()))
        writing = cpu_seconds(write_geopackage, result, Path(folder) / "results.gpkg")
    row(name, len(result.segments), str(count), drawing, writing)


def town_plan(folder, size):
    python(DATA.parent / "tools" / "town_plan.py", folder, *size)
    files = (Path(folder) / name for name in ("roads.gpkg", "sites.csv", "finds.csv"))
    return chronovia.run(*files, time={"earliest": 1780}, progress=False)


def whole_command(name, study):
    with tempfile.TemporaryDirectory() as folder:
        imports, command = side_by_side(
            lambda: python("-c", IMPORTS),
            lambda: python("-m", "chronovia", "run", study, "--out", folder),
            rounds=5,
        )
    row(name, command, imports, command / imports)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["commands", "outputs"]
    if "commands" in parts:
        header("Study", "Whole command, s", "Imports alone, s", "Ratio")
        for name, study in STUDIES.items():
            whole_command(name, study)
    if "outputs" in parts:
        header("Study", "Segments", "Figures", "Drawing, CPU s", "GeoPackage, CPU s")
        for name, study in STUDIES.items():
            outputs(name, chronovia.run(study, time={"earliest": -350}, progress=False))
        for name, size in PLANS.items():
            with tempfile.TemporaryDirectory() as folder:
                outputs(name, town_plan(folder, size))
