"""Drawing the figures in a second process, while the first goes on with the run.

Matplotlib holds the interpreter's lock, so a thread would gain nothing. The process is forked,
which hands it the result without a copy. That is safe only on Linux. Elsewhere, or if the process
fails, the figures are drawn in the first process when they are collected.
"""

import multiprocessing
import os
import pickle
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from enum import IntEnum
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from chronovia.basics.progress import Advance
from chronovia.basics.threads import thread_count
from chronovia.results.result import Result

_LATER_PARTS = (
    "record",
    "evidence",
    "sensitivity",
    "stability",
    "ensemble",
    "tables",
    "dates",
    "roads",
    "survey",
)
"""What the figures take from the steps that follow the activation."""
_LAST_CHART = "rho_sweep"


class Stage(IntEnum):
    """How far a run is. Each figure can be drawn from some stage on."""

    ACTIVATED = 0
    JUDGED = 1
    DATED = 2


def _can_fork() -> bool:
    is_allowed = sys.platform == "linux" and not multiprocessing.current_process().daemon
    return is_allowed and thread_count() > 1


class FigureProcess(ExitStack):
    """Draws one result's figures. On leaving its context, the process ends and its files go."""

    _pipe: Connection | None = None

    def offer(self, result: Result, stage: Stage) -> None:
        """Have the figures drawn that a result supports at this stage."""
        if self._pipe:
            parts = {name: getattr(result, name) for name in _LATER_PARTS}
            changed = {n: part for n, part in parts.items() if part is not getattr(self._last, n)}
            try:
                # The pipe holds too little to take the tables while the process is busy.
                (self._scratch / stage.name).write_bytes(pickle.dumps(changed))
                self._pipe.send(stage)
            except OSError:
                self._pipe = None
                self.close()
        elif _can_fork():
            self._fork(result, stage)
        self._last: Result = result

    def _fork(self, result: Result, stage: Stage) -> None:
        with suppress(OSError), warnings.catch_warnings():
            # Python warns of forks beside threads. Ours only print, and the child does not.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._scratch = Path(self.enter_context(TemporaryDirectory(prefix="chronovia-")))
            ours, theirs = map(self.enter_context, multiprocessing.Pipe())
            arguments = result, stage, self._scratch, theirs, ours
            process = multiprocessing.get_context("fork").Process(target=_draw, args=arguments)
            process.start()
            self.callback(process.join)
            self.callback(process.kill)
            theirs.close()
            self._pipe = ours

    def wait_for_charts(self) -> Path | None:
        """Give a folder that holds the report's charts, if the second process draws them."""
        is_drawn = any(name == _LAST_CHART for name, _, _ in self._reports())
        return self._scratch / "figures" if is_drawn else None

    def collect(self, result: Result, folder: Path, advance: Advance) -> None:
        """Wait for all the figures, and put them in a folder."""
        for _, done, total in self._reports():
            advance(done, total)
            if done == total:
                shutil.copytree(self._scratch / "figures", folder, copy_function=shutil.move)
                return
        from chronovia.outputs.figures.files import plan_figures, write_planned

        write_planned(plan_figures(result), folder, result.study.figures.formats, advance)

    def _reports(self) -> Iterator[tuple[str, int, int]]:
        """Yield each finished figure's name, its number and that of all, until the process ends."""
        with suppress(EOFError, ConnectionError):
            while self._pipe:
                yield self._pipe.recv()


def _draw(
    result: Result, stage: Stage, scratch: Path, pipe: Connection, parents_end: Connection
) -> None:
    """Be the second process. It says nothing: after a failure the first draws, and reports."""
    try:
        parents_end.close()  # so that the pipe breaks if the first process dies
        warnings.simplefilter("ignore")
        sys.stdout = sys.stderr = None
        from chronovia.outputs.figures.files import plan_figures, write_planned

        plans = plan_figures(result)
        needs = [plan.needs for plan in plans.values()]

        def wait_for_next(done: int, total: int) -> None:
            nonlocal stage
            pipe.send((list(plans)[done - 1], done, total))
            while done < total and stage < needs[done]:
                stage = pipe.recv()
                # This copy of the result is changed in place, to keep all that was prepared for it.
                vars(result).update(pickle.loads((scratch / stage.name).read_bytes()))

        write_planned(plans, scratch / "figures", result.study.figures.formats, wait_for_next)
    finally:
        os._exit(0)
