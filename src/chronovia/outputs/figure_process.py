"""Drawing the figures in a second process, while the first dates the roads and writes tables.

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
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from chronovia.basics.threads import thread_count
from chronovia.results.result import Result

_FROM_DATING = ("record", "dates", "roads", "survey")
"""The parts of a result that the figures take from the dating step."""
_HANDOVER = "dating.pickle"


def _can_fork() -> bool:
    is_allowed = sys.platform == "linux" and not multiprocessing.current_process().daemon
    return is_allowed and thread_count() > 1


class FigureProcess(ExitStack):
    """Draws one result's figures. On leaving its context, the process ends and its files go."""

    _pipe: Connection | None = None

    def start(self, result: Result) -> None:
        """Begin with the figures of the paper's model, which need no dates."""
        if self._pipe or not _can_fork():
            return
        with suppress(OSError), warnings.catch_warnings():
            # Python warns of forks beside threads. Ours only print, and the child does not.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._scratch = Path(self.enter_context(TemporaryDirectory(prefix="chronovia-")))
            ours, theirs = map(self.enter_context, multiprocessing.Pipe())
            arguments = result, self._scratch, theirs, ours
            process = multiprocessing.get_context("fork").Process(target=_draw, args=arguments)
            process.start()
            self.callback(process.join)
            self.callback(process.kill)
            theirs.close()
            self._pipe = ours

    def add_dates(self, result: Result) -> None:
        """Have the figures of the dating step drawn next, from the finished result."""
        self.start(result)
        if self._pipe:
            try:
                parts = {name: getattr(result, name) for name in _FROM_DATING}
                # The pipe holds too little to take the tables while the process is busy.
                (self._scratch / _HANDOVER).write_bytes(pickle.dumps(parts))
                self._pipe.send(None)
            except OSError:
                self._pipe = None

    def collect(self, result: Result, folder: Path, advance: Callable[[int, int], None]) -> None:
        """Wait for all the figures, and put them in a folder."""
        if self._pipe:
            with suppress(EOFError, ConnectionError):
                while progress := self._pipe.recv():
                    advance(*progress)
                shutil.copytree(self._scratch / "figures", folder, copy_function=shutil.move)
                return
        from chronovia.outputs.figures.files import plan_figures, write_planned

        write_planned(plan_figures(result), folder, result.study.figures.formats, advance)


def _draw(result: Result, scratch: Path, pipe: Connection, parents_end: Connection) -> None:
    """Be the second process. It says nothing: after a failure the first draws, and reports."""
    try:
        parents_end.close()  # so that the pipe breaks if the first process dies
        warnings.simplefilter("ignore")
        sys.stdout = sys.stderr = None
        from chronovia.outputs.figures.files import DATING_FIGURES, plan_figures, write_planned

        def wait_for_dates(done: int, total: int) -> None:
            pipe.send((done, total))
            if done == total - len(DATING_FIGURES):
                pipe.recv()
                # This copy of the result is changed in place, to keep all that was prepared for it.
                vars(result).update(pickle.loads((scratch / _HANDOVER).read_bytes()))

        formats = result.study.figures.formats
        write_planned(plan_figures(result), scratch / "figures", formats, wait_for_dates)
        pipe.send(None)
    finally:
        os._exit(0)
