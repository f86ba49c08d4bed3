"""Progress bars, and the time that each step takes."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from chronovia.basics.jit import on_compile

_COMPILING = "Compiling the engine for this computer. This takes about 15 seconds, once only."


class Watch:
    """Times the steps of a run, and shows on a terminal how far the current one is."""

    def __init__(self, progress: Progress) -> None:
        self.seconds: dict[str, float] = {}
        self._progress = progress

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Show and time one step."""
        task, start = self._progress.add_task(name.capitalize(), total=None), time.perf_counter()
        try:
            yield
        finally:
            self._progress.remove_task(task)
        self.seconds[name] = round(time.perf_counter() - start, 4)

    def advance(self, done: int, total: int) -> None:
        """Move the current step's bar."""
        self._progress.update(self._progress.task_ids[-1], completed=done, total=total)


@contextmanager
def watch(*, show: bool) -> Iterator[Watch]:
    """Follow a run."""
    console = Console(stderr=True, quiet=not show, force_jupyter=False)
    columns = TextColumn("{task.description:12}"), BarColumn(), TaskProgressColumn()
    hidden = not (show and sys.stderr.isatty())
    bars = Progress(*columns, TimeElapsedColumn(), console=console, transient=True, disable=hidden)
    with bars, on_compile(lambda: console.print(_COMPILING, highlight=False)):
        yield Watch(bars)
