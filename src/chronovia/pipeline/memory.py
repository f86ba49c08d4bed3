"""Refusing a study that would not fit in memory, before work on it starts."""

from contextlib import suppress
from pathlib import Path

import psutil

from chronovia.basics.errors import refusal

_COPIES = {"activation": 5, "dating": 6, "sensitivity": 4, "stability": 3, "ensemble": 10}
"""How many (segments, periods) arrays of floats a step holds, computing and writing."""


def available_bytes() -> int:
    """Give the memory that this process can still get."""
    process, free = psutil.Process(), [psutil.virtual_memory().available]
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(cap - process.memory_info().vms)
    with suppress(OSError, ValueError):  # a container's limit
        free.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()) - process.memory_info().rss)
    return int(min(free))


def require_room(n_segments: int, n_periods: int, steps: list[str]) -> None:
    """Refuse steps whose results could not be held."""
    needed = 8 * n_segments * n_periods * sum(_COPIES.get(step, 0) for step in steps)
    if needed > (free := available_bytes()):
        raise refusal(
            f"{n_segments:,} segments in {n_periods:,} periods need about {needed / 1e9:.1f} GB of "
            f"memory, and {max(free, 0) / 1e9:.1f} GB are free.",
            "Use fewer periods ([time] boundaries), a smaller [roads] area, a larger [roads] "
            "cell_km for an image, or fewer steps.",
        )
