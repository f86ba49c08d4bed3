"""Where batches of draws run: on local threads, or on a Dask cluster."""

import asyncio
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from chronovia.basics.errors import refusal
from chronovia.basics.progress import Advance
from chronovia.basics.threads import in_order, in_threads

if TYPE_CHECKING:
    from distributed import Client

Outcome = TypeVar("Outcome")

CONNECT_SECONDS = 5
WORKER_SECONDS = 30
"""How long a cluster that has lost all its workers is given to replace one."""

_OR_HERE = "or leave out the scheduler to run on this computer."


@dataclass(frozen=True)
class Threads:
    """Runs batches on this machine; by default on every core."""

    threads: int | None = None

    def map(self, job: Callable[[range], Outcome], batches: Iterable[range]) -> Iterator[Outcome]:
        """Yield the job's outcome for each batch, in order."""
        return in_threads(job, batches, self.threads)


@dataclass(frozen=True)
class Cluster:
    """Runs batches on a Dask cluster."""

    client: "Client"
    tell: Callable[[str], None] = lambda sentence: None

    def map(self, job: Callable[[range], Outcome], batches: Iterable[range]) -> Iterator[Outcome]:
        """Yield the job's outcome for each batch, in order."""
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            threads = sum(self.client.nthreads().values())
            # As a task, and not scattered, the job stays on the scheduler and outlives any worker.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                sent = self.client.submit(_unwrap, _Parcel(job), pure=False)
            # A cluster that starts with no workers may be one that gets them on demand.
            patience = WORKER_SECONDS if threads else np.inf
            yield from in_order(
                lambda batch: self.client.submit(_call, sent, batch, pure=False),
                batches,
                4 * max(threads, 1),
                lambda future: self._wait(future, patience),
            )
        except KilledWorker:
            fix = f"Give them more memory, {_OR_HERE}"
            raise refusal("The Dask workers keep dying on these draws.", fix) from None
        except (OSError, CancelledError, ClosedClientError):
            fix = f"Start it again, {_OR_HERE}"
            raise refusal("The connection to the Dask scheduler was lost.", fix) from None

    def _wait(self, future: Any, patience: float) -> Any:
        idle_since = None
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=1)
            if self.client.nthreads():
                idle_since = None
            elif idle_since is None:
                idle_since = time.monotonic()
                self.tell("The Dask cluster has no workers. Waiting for one.")
            elif time.monotonic() - idle_since > patience:
                fix = f"Start some with `dask worker`, {_OR_HERE}"
                raise refusal("The Dask cluster has lost all its workers.", fix)


Executor = Threads | Cluster
"""Runs a job, which is a picklable function of a range of draw numbers, on batches of draws."""


class _Parcel:
    """Keeps Dask from taking a job's arrays apart."""

    def __init__(self, job: Any) -> None:
        self.job = job


def _unwrap(parcel: _Parcel) -> Any:
    return parcel.job


def _call(job: Callable[[range], Outcome], batch: range) -> Outcome:
    return job(batch)


async def _greet(address: str) -> None:
    """Shake hands with a scheduler. A client would wait for ever on a port that stays silent."""
    from distributed import Security
    from distributed.comm.core import connect as shake_hands

    options = Security().get_connection_args("client")
    async with asyncio.timeout(CONNECT_SECONDS):
        await (await shake_hands(address, **options)).close()


@contextmanager
def connect(scheduler: "str | Client | None", tell: Callable[[str], None]) -> Iterator[Executor]:
    """Give the executor for a scheduler's address or a client, or local threads for neither."""
    if scheduler is None:
        yield Threads()
        return
    if not isinstance(scheduler, str):
        yield Cluster(scheduler, tell)
        return
    try:
        from distributed import Client
    except ImportError:
        fix = 'Run: pip install "dask[distributed]"'
        raise refusal("A scheduler needs Dask, which is not installed.", fix) from None
    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already has an event loop
            thread.submit(asyncio.run, _greet(scheduler)).result()
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        fix = "Start one with `dask scheduler` and give the address that it prints."
        raise refusal(f"No Dask scheduler answers at {scheduler}.", fix) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            fix = f"Start some with `dask worker {scheduler}`."
            raise refusal(f"The Dask scheduler at {scheduler} has no workers.", fix) from None
        yield Cluster(client, tell)


def run_draws(
    job: Callable[[range], Outcome],
    draws: int,
    size: int,
    executor: Executor | None = None,
    advance: Advance | None = None,
) -> Iterator[Outcome]:
    """Yield a job's outcomes for draws 0 to ``draws - 1``, in batches of ``size``."""
    batches = [range(start, min(start + size, draws)) for start in range(0, draws, size)]
    for batch, outcome in zip(batches, (executor or Threads()).map(job, batches), strict=True):
        if advance:
            advance(batch.stop, draws)
        yield outcome


def generators(seed: int, stream: int, batch: range) -> Iterator[np.random.Generator]:
    """Yield each draw's random numbers, which depend on the seed and the draw's index alone.

    It is one generator, moved on for each draw: finish with one before taking the next.
    """
    bits = np.random.Philox(key=[seed, stream])
    generator, state = np.random.Generator(bits), bits.state
    for draw in batch:
        state["state"]["counter"][-1] = draw
        bits.state = state
        yield generator
