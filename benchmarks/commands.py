"""Whole commands on large and unusual studies. Name rows to run only those."""

import sys
import tempfile
from pathlib import Path

import tomli_w
from harness import DATA, header, python, row
from synthetic import write_lattice, write_long_lines, write_raster

import chronovia


def real(name, **changes):
    def write(folder):
        study = chronovia.read_study(DATA / name / "study.toml")
        settings = study.model_dump(mode="json", exclude_unset=True) | changes
        (folder / "study.toml").write_text(tomli_w.dumps(settings), encoding="utf-8")
        return folder / "study.toml"

    return write


RUNS = {
    "Saskatchewan": real("saskatchewan"),
    "Empire, extended model": real("empire", model={"kind": "extended"}),
    "Empire, power decay": real("empire", model={"decay": "power", "rho": 2}),
    "Empire, 200 periods": real("empire", time={"boundaries": [*range(-700, 300, 5)]}),
    "20,000 segments with 10,000 sites": lambda folder: write_lattice(folder, 100, 10_000),
    "20 lines with 4 million vertices": lambda folder: write_long_lines(folder, 20, 200_000, 300),
    "An image of 36 million pixels": lambda folder: write_raster(folder, 6000, 20, 200),
}

if __name__ == "__main__":
    chronovia.check(DATA / "tunisia" / "study.toml")  # compiles the engine, if need be
    header("Study", "Seconds", "CPU seconds", "Peak MB")
    for name in sys.argv[1:] or RUNS:
        with tempfile.TemporaryDirectory() as folder:
            study = RUNS[name](Path(folder))
            row(name, *python("-m", "chronovia", "run", study, "--out", Path(folder) / "results"))
