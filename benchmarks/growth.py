"""How each default step grows for ten times the map, sites and finds. Name maps to run only those.

Times are CPU seconds, summed over threads. Nothing is written.
"""

import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import header, row
from synthetic import islands, lattice, long_line, tree, write_map, write_town_plan

import chronovia
from chronovia.study.settings import STEPS as ALL_STEPS

STEPS = ["read", "network", *ALL_STEPS[: ALL_STEPS.index("ensemble")]]
SEGMENTS = 20_000


def town_plan(folder, scale):
    return write_town_plan(folder, *{1: (110, 400, 200), 10: (350, 4000, 2000)}[scale])


def regional(shape, **options):
    return lambda folder, scale: write_map(folder, shape, scale * SEGMENTS, **options)


MAPS = {
    "Town plan": town_plan,
    "Lattice": regional(lattice),
    "Trending dates": regional(lattice, trend=True),
    "Tree": regional(tree),
    "One long line": regional(long_line),
    "Many components": regional(islands),
}


def cpu_seconds(write, scale):
    seconds, step, since = Counter(), None, 0.0

    def follow(progress):
        nonlocal step, since
        seconds[step] += time.process_time() - since
        step, since = progress.step, time.process_time()

    with TemporaryDirectory() as folder:
        chronovia.run(*write(Path(folder), scale), progress=follow)
        follow(chronovia.Progress("end"))
    return [seconds[step] for step in STEPS]


if __name__ == "__main__":
    cpu_seconds(lambda folder, _: write_map(folder, lattice, 2000), 1)  # loads the kernels
    names = sys.argv[1:] or list(MAPS)
    # The two sizes of a map run one after the other, so that a busy spell slows both alike.
    seconds = [[cpu_seconds(MAPS[name], scale) for scale in (1, 10)] for name in names]
    small, large = np.swapaxes(seconds, 0, 1)
    for title, table in (("CPU seconds, larger map", large), ("Times as long", large / small)):
        header(title, *names)
        for step, cells in zip(STEPS, table.T, strict=True):
            row(step.capitalize(), *(f"{cell:.1f}" for cell in cells))
