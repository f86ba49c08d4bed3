"""Showing progress: to the caller's own function, in a notebook, or on a terminal."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import rich.progress
from rich.console import Console

from chronovia.basics.progress import Callback, Progress, Tracker

_REDRAW_SECONDS = 0.1


@contextmanager
def tracking(progress: bool | Callback) -> Iterator[Tracker]:
    """Follow a run with a callback, with a bar (True), or in silence (False)."""
    with ExitStack() as stack:
        if callable(progress):
            tracker = Tracker(progress)
        elif progress:
            console = Console(stderr=True)
            bar = _in_notebook() if console.is_jupyter else _on_terminal(console)
            tracker = Tracker(stack.enter_context(bar))
        else:
            tracker = Tracker()
        yield tracker


@contextmanager
def _on_terminal(console: Console) -> Iterator[Callback]:
    bars = rich.progress.Progress(
        "{task.description:12}",
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.file.isatty(),
    )

    def show(progress: Progress) -> None:
        if progress.note:
            console.print(progress.note, highlight=False)
        elif progress.total is None:
            for task in bars.task_ids:
                bars.remove_task(task)
            bars.add_task(progress.step.capitalize(), total=None)
        elif progress.total:
            bars.update(bars.task_ids[-1], completed=progress.done, total=progress.total)

    with bars:
        yield show


@contextmanager
def _in_notebook() -> Iterator[Callback]:
    """Draw one line of plain HTML, which needs no widget to be installed."""
    from IPython.display import DisplayHandle

    line, last_drawn = DisplayHandle(), 0.0

    def show(progress: Progress) -> None:
        nonlocal last_drawn
        if progress.total is None or time.monotonic() - last_drawn > _REDRAW_SECONDS:
            amount = f' value="{progress.done}" max="{progress.total}"' if progress.total else ""
            words = progress.note or progress.step.capitalize()
            line.update({"text/html": f"<progress{amount}></progress> {words}"}, raw=True)
            last_drawn = time.monotonic()

    line.display({"text/html": ""}, raw=True)
    try:
        yield show
    finally:
        line.update({"text/html": ""}, raw=True)
