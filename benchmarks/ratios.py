"""Whole commands against Python's own imports, and against each other. Run it on a quiet machine.

It takes about three minutes. With the argument "quick", it leaves out the town plans.
"""

import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import DATA, header, python, row
from synthetic import write_town_plan

IMPORTS = "-c", "import geopandas, numba, matplotlib.pyplot"
ROUNDS = 2
AIMS = [
    ("Tunisia", "Imports alone", 4),
    ("Empire", "Imports alone", 7),
    ("A question on the empire", "Imports alone", 1.5),
    ("Large town plan", "Small town plan", 12),
    ("Large town plan", "Empire", 8),
]


def commands(folder, with_plans):
    """Give each command, in an order in which it can be run."""
    chronovia = partial(python, "-m", "chronovia")

    def run(name, *arguments):
        return partial(chronovia, "run", *arguments, "--out", folder / name)

    def first_run():
        with TemporaryDirectory() as cache:
            return run("tunisia", *tunisia)(env=os.environ | {"NUMBA_CACHE_DIR": cache})

    tunisia, empire = (
        (DATA / name / "study.toml", "--earliest", "350 BC") for name in ("tunisia", "empire")
    )
    yield "Imports alone", partial(python, *IMPORTS)
    yield "Tunisia", run("tunisia", *tunisia)
    yield "Tunisia, first run", first_run
    yield "Empire", run("empire", *empire)
    yield "A question on the empire", partial(chronovia, "when", folder / "empire", "Roma", "Capua")
    if with_plans:
        for size, shape in (("Small", (110, 400, 200)), ("Large", (350, 4000, 2000))):
            yield f"{size} town plan", run("plan", *write_town_plan(folder / size, *shape))


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        jobs = dict(commands(Path(name), "quick" not in sys.argv))
        jobs["Tunisia"]()  # compiles the engine, if need be
        rounds = [{name: job() for name, job in jobs.items()} for _ in range(ROUNDS)]
    best = {name: min(each[name] for each in rounds) for name in jobs}
    header("Command", "Seconds", "CPU seconds", "Peak MB")
    for name, cost in best.items():
        row(name, *cost)
    header("This", "Against", "Times as long", "Aim: at most")
    for name, other, aim in AIMS:
        if name in best:
            row(name, other, best[name].seconds / best[other].seconds, aim)
