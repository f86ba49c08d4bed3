"""What the figures and the GeoPackage cost."""

import tempfile
import time
from pathlib import Path

from harness import DATA, header, row
from synthetic import write_town_plan

import chronovia
from chronovia.outputs.gis import write_geopackage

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


if __name__ == "__main__":
    header("Study", "Segments", "Figures", "Drawing, CPU s", "GeoPackage, CPU s")
    for name, study in STUDIES.items():
        outputs(name, chronovia.run(study, time={"earliest": -350}, progress=False))
    for name, size in PLANS.items():
        with tempfile.TemporaryDirectory() as folder:
            files = write_town_plan(Path(folder), *size)
            outputs(name, chronovia.run(*files, time={"earliest": 1780}, progress=False))
