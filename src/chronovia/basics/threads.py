"""Tasks on local threads. The kernels release the interpreter's lock, so they run side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def thread_count() -> int:
    """Give the number of threads: one per usable core, or ``NUMBA_NUM_THREADS`` if that is set."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def in_order(
    submit: Callable[[Task], Any],
    tasks: Iterable[Task],
    window: int,
    wait: Callable[[Any], Any] = lambda future: future.result(),
) -> Iterator[Any]:
    """Yield each task's outcome in order, with no more than ``window`` others under way.

    ``submit`` gives a future, of a thread pool or of Dask, and ``wait`` gives its outcome.
    """
    waiting: deque[Any] = deque()
    try:
        for task in tasks:
            waiting.append(submit(task))
            if len(waiting) > window:
                yield wait(waiting.popleft())
        while waiting:
            yield wait(waiting.popleft())
    finally:
        for future in waiting:
            future.cancel()


def in_threads(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], threads: int | None = None
) -> Iterator[Outcome]:
    """Yield each task's outcome in order, holding only a few at a time."""
    threads = threads or thread_count()
    if threads == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from in_order(lambda task: pool.submit(work, task), tasks, 2 * threads)
    finally:
        pool.shutdown(wait=False)
