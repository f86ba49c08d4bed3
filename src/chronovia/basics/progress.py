"""Telling a caller how far a run is, and timing its steps."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """How far a run is. To cancel the run, raise any exception in the function that gets this.

    Attributes
    ----------
    step
        The step that is under way.
    done, total
        Its pieces of work. A step starts with 0 and None, and may not count them at all.
        A total of 0 only says that the step is still under way.
    note
        A sentence for the user, if there is one.
    """

    step: str
    done: int = 0
    total: int | None = None
    note: str = ""


Callback = Callable[[Progress], object]
Advance = Callable[[int, int], None]
"""Is told how many pieces of a step's work are done, and how many there are."""


def part_of(advance: Advance, part: int, parts: int) -> Advance:
    """Let a piece of work move one of several equal parts of a step's bar."""
    return lambda done, total: advance(100 * part + 100 * done // total, 100 * parts)


class Tracker:
    """Times the steps of a run, and reports on them to a callback."""

    def __init__(self, callback: Callback = lambda progress: None) -> None:
        self.seconds: dict[str, float] = {}
        self._callback, self._step = callback, ""

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Announce and time one step."""
        self._step = name
        self._callback(Progress(name))
        start = time.perf_counter()
        yield
        self.seconds[name] = round(time.perf_counter() - start, 4)

    def advance(self, done: int, total: int) -> None:
        """Say how far the current step is."""
        self._callback(Progress(self._step, done, total))

    def note(self, sentence: str) -> None:
        """Tell the user something about the current step."""
        self._callback(Progress(self._step, note=sentence))
