"""Tasks on local threads. The kernels release the interpreter's lock, so they run side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numba

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def thread_count() -> int:
    """Give the number of threads: one per usable core, or ``NUMBA_NUM_THREADS`` if that is set."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def in_threads(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], threads: int | None = None
) -> Iterator[Outcome]:
    """Yield each task's outcome in order, holding only a few at a time."""
    threads = threads or thread_count()
    if threads == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            waiting.append(pool.submit(work, task))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
