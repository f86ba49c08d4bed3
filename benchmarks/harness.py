"""Timing side by side, and rows of a Markdown table."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def side_by_side(*jobs, seconds=2.0, rounds=3):
    """Give each job's best time. They take turns, so that a busy moment slows all alike."""
    best, start, done = [float("inf")] * len(jobs), time.perf_counter(), 0
    while done < rounds or time.perf_counter() - start < seconds:
        for i, job in enumerate(jobs):
            before = time.perf_counter()
            job()
            best[i] = min(best[i], time.perf_counter() - before)
        done += 1
    return best


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def python(*arguments, **options):
    """Run Python afresh, and give the cost of it and its child processes."""
    start, cpu, peak = time.perf_counter(), sum(os.times()[2:4]), 0
    command = [sys.executable, *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, **options)
    looked = start
    while process.poll() is None:
        # Looking takes longer the more memory there is, so it is done ever more rarely.
        if (now := time.perf_counter()) - looked > min(0.1 + (now - start) / 20, 1):
            looked = now
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                sizes = [each.memory_full_info() for each in family]
                peak = max(peak, sum(getattr(x, "pss", x.rss) for x in sizes))  # shared pages once
        time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - start, sum(os.times()[2:4]) - cpu, peak / 1e6)


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    texts = (
        cell if isinstance(cell, str) else f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"
        for cell in cells
    )
    print(f"| {' | '.join(texts)} |", flush=True)
