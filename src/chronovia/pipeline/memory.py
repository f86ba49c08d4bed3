"""Refusing a study that would not fit in memory, before work on it starts."""

from contextlib import suppress
from pathlib import Path

import psutil

from chronovia.basics import limits
from chronovia.basics.errors import refusal
from chronovia.basics.threads import thread_count
from chronovia.engine import LANES
from chronovia.engine.routes import STORE_BYTES

_COPIES = {"activation": 5, "dating": 6, "sensitivity": 4, "stability": 3, "ensemble": 10}
"""How many (segments, periods) arrays of floats a step holds, computing and writing."""
_SEGMENT_BYTES, _SITE_BYTES, _PAIR_BYTES = 1000, 1500, 100
"""What a row takes while the results are put together and written."""


def available_bytes() -> int:
    """Give the memory that this process can still get."""
    process, free = psutil.Process(), [psutil.virtual_memory().available]
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(cap - process.memory_info().vms)
    with suppress(OSError, ValueError):  # a container's limit
        free.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()) - process.memory_info().rss)
    return int(min(free))


def needed_bytes(
    steps: list[str], n_segments: int, n_sites: int, n_periods: int, route_size: int = 0
) -> int:
    """Estimate the memory that these steps add to that of the inputs and their network."""
    tables = 8 * n_periods * (n_segments * sum(_COPIES.get(x, 0) for x in steps) + 4 * n_sites)
    writing = _SEGMENT_BYTES * n_segments + _SITE_BYTES * n_sites
    tables += _PAIR_BYTES * min(route_size // 4, limits.PARENT_PAIRS)
    # Routes for draws reach further than the study's own. Each thread has its lanes.
    drawing = min(100 * route_size, STORE_BYTES)
    drawing += thread_count() * LANES * 8 * (2 * n_segments + 9 * n_sites)
    drawing *= any(step in steps for step in ("fit", "sensitivity", "ensemble"))
    leaving_out = min(50 * route_size, 5 * STORE_BYTES) * ("stability" in steps)
    return tables + max(writing, drawing, leaving_out)


def require_room(
    steps: list[str], n_segments: int, n_sites: int, n_periods: int, route_size: int = 0
) -> None:
    """Refuse steps whose results could not be held."""
    needed = needed_bytes(steps, n_segments, n_sites, n_periods, route_size)
    if needed <= (free := available_bytes()):
        return
    fix = (
        "Use fewer periods ([time] boundaries), a smaller [roads] area, or a larger [roads] "
        "cell_km for an image."
    )
    if needed_bytes(steps, n_segments, n_sites, n_periods) <= free:
        fix = "Use a larger [model] rho, so that each site has fewer possible parents."
    if needed_bytes(["activation", "dating"], n_segments, n_sites, n_periods, route_size) <= free:
        fix += " Or run fewer steps, such as: --steps dating,figures,report"
    raise refusal(
        f"{n_segments:,} segments and {n_sites:,} sites in {n_periods:,} periods need about "
        f"{needed / 1e9:.1f} GB of memory, and {max(free, 0) / 1e9:.1f} GB are free.",
        fix,
    )
