"""Compiling every kernel at once, on first use, by running it on a tiny input.

Other processes do the work and fill numba's cache. So it uses two cores, and Ctrl-C stops it.
"""

import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from chronovia.analysis.auc import wins_by_block, wins_by_lane
from chronovia.analysis.moments import moments
from chronovia.analysis.validation import best_nearby
from chronovia.basics.jit import all_compiled, can_cache
from chronovia.basics.progress import Tracker
from chronovia.engine import Routing, cascades
from chronovia.engine.graph import Graph
from chronovia.engine.growth import Roads, Rules
from chronovia.engine.influence import EXPONENTIAL, Law
from chronovia.models.cascade import Cascade
from chronovia.models.extended import Extended, Nearness
from chronovia.network.gaps import close_gaps
from chronovia.network.measure import Measure
from chronovia.network.paths import Paths
from chronovia.network.ways import Ways
from chronovia.outputs.joining import line_up

_ONCE = "Compiling the engine for this computer. This takes about 10 seconds, once only."
_ALWAYS = (
    "Compiling the engine, which takes about 15 seconds. To have this done once only, set the "
    "environment variable NUMBA_CACHE_DIR to a folder that you can write to."
)
_PAIR = np.arange(2)


def compile_once(tracker: Tracker) -> None:
    """Compile all kernels, unless that has been done."""
    if all_compiled():
        return
    with tracker.step("compiling"):
        tracker.note(_ONCE if can_cache() else _ALWAYS)
        # Inside QGIS and the like, the "interpreter" is that program itself.
        if can_cache() and Path(sys.executable or "").name.lower().startswith("python"):
            with suppress(OSError):
                _in_processes(tracker)
        if not all_compiled():
            _searches()
            _the_rest()
    del tracker.seconds["compiling"]  # which is no part of the study


def _in_processes(tracker: Tracker) -> None:
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with ExitStack() as stack:
        processes = []
        for share in (_searches, _the_rest):
            code = f"import gc; gc.disable(); import {__name__} as m; m.{share.__name__}()"
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", code],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        for process in processes:
            while process.poll() is None:
                tracker.advance(0, 0)  # which lets a callback cancel the run
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)


def _two_towns() -> Routing:
    graph = Graph.of(
        2,
        stretch_ends=_PAIR[None],
        stretch_km=np.ones(1),
        stretch_weight=np.ones(1),
        link_site=_PAIR,
        link_junction=_PAIR,
        link_km=np.ones(2),
    )
    return Routing(graph, np.ones(1, np.uint32), _PAIR, Law.of(EXPONENTIAL, np.ones((2, 2))), 1.0)


def _extended() -> Extended:
    routing = _two_towns()
    near = Nearness.measure(routing, _PAIR, route_weight=1, trunk=1, local=1, first_weight=1)
    return Extended(routing, near)


def _searches() -> None:
    """Run the kernels that hold the search, which one process then compiles only once."""
    Cascade(_two_towns()).leave_out(np.ones(1), np.inf, None)
    _extended().leave_out(np.ones(1), np.inf, None)
    _two_towns().activate()


def _the_rest() -> None:
    ones, routing = np.ones((2, 2)), _two_towns()
    close_gaps(Ways.plain(Paths.straight(np.eye(2), 2 * np.eye(2))), Measure(), 500.0)
    Roads.of(_PAIR[None]).grow(np.ones(1), _PAIR, _PAIR, _PAIR + 1, Rules(1.0, 1.0, 1.0))
    wins_by_block(np.ones(2), _PAIR > 0, _PAIR, 2)
    wins_by_lane(ones, ones, csr_array(ones), np.ones(2))
    best_nearby(csr_array(ones), ones)
    moments(ones, [ones])
    line_up(_PAIR[None], _PAIR[:1], _PAIR)
    _extended().alpha(ones)
    cascades.route_shares(routing, _PAIR[:1], _PAIR[1:])
