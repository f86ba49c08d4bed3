"""Joins across the gaps that digitising leaves between roads."""

from heapq import heappop, heappush

import numpy as np

from chronovia.basics.arrays import Bools, Floats, Ints
from chronovia.basics.jit import kernel
from chronovia.network.crowding import check_gaps, too_wide_a_gap
from chronovia.network.measure import Measure
from chronovia.network.paths import GRID, Paths, offsets_of, order_by, place_key, snap
from chronovia.network.ways import Ways

DETOUR = 3
"""Two points need no join if the roads connect them within this many times ``gap_km``."""
_STEPS, _STEPS_EACH = 50_000_000, 20_000
"""The searches for detours may take this many steps, and this many more for each search."""


def close_gaps(roads: Ways, measure: Measure, gap_km: float) -> tuple[Ways, Paths, Ints]:
    """Join loose ends to the segments near them.

    Returns the roads with the joins, the joins alone, and the two sources that each join connects.
    """
    paths = roads.paths
    _, ends, _ = paths.nodes(np.empty((0, 2)))
    loose = paths.ends[np.bincount(ends.ravel())[ends] == 1]
    feet, km = measure.feet(
        paths[loose], paths, gap_km, check_pairs=lambda n: check_gaps(n, len(loose))
    )
    other = np.flatnonzero(paths.line[feet.piece] != paths.line[loose[feet.point]])
    point, piece, share, km = feet.point[other], feet.piece[other], feet.share[other], km[other]
    foot = snap(paths.at(piece, share))
    mm = np.rint(km * 1e6).astype(np.int64)
    order = order_by(mm, _west_first(paths[loose])[point], _west_first(foot))

    joined = np.zeros(len(order), dtype=bool)
    if len(order):
        trial, _ = paths.cut(piece, share)
        n_nodes, ends, places = trial.nodes(np.concatenate([paths[loose], foot]))
        source, target = places[point[order]], places[len(loose) + order]
        needed, finished = _choose(
            np.concatenate([ends, np.column_stack([source, target])]).ravel(),
            np.concatenate([measure.lengths(trial), km[order]]),
            np.argsort(source, kind="stable"),
            offsets_of(np.bincount(source, minlength=n_nodes)),
            DETOUR * gap_km,
            _STEPS,
        )
        if not finished:
            raise too_wide_a_gap()
        joined[order] = needed
    # An end that is on a segment to within the grid needs that segment cut, and no join.
    cut = joined | (place_key(paths[loose])[point] == place_key(foot))
    made = order[joined[order]]
    joins = Paths.straight(paths[loose[point[made]]], foot[made])
    sources = roads.source[paths.line[np.column_stack([loose[point[made]], piece[made]])]]
    return roads.cut(piece[cut], share[cut]) + Ways.plain(joins), joins, sources


def _west_first(points: Floats) -> Ints:
    """Give numbers that sort grid points by longitude, and then by latitude."""
    lon, lat = np.rint(points * GRID).astype(np.int64).T
    return np.asarray(((lon + 1_800_000_000) % 3_600_000_000 << 31) + lat)


@kernel
def _choose(
    node: Ints, km: Floats, by_source: Ints, starts: Ints, limit: float, steps: int
) -> tuple[Bools, bool]:
    """Take the candidates in turn, and accept each whose ends are further apart than ``limit``.

    Edge e has the arcs 2e and 2e + 1, which leave ``node[arc]``. The last edges are the candidates,
    and those that leave node v are ``by_source[starts[v]:starts[v + 1]]``. Also says whether
    the searches kept within their allowance of ``steps``.
    """
    n_roads = len(km) - len(by_source)
    first_arc = np.full(len(starts), -1)
    next_arc = np.full(len(node), -1)
    distance = np.full(len(starts), np.inf)
    touched = np.full(len(starts), -1)
    wanted_by = np.full(len(starts), -1)
    needed = np.full(len(km), True)
    for edge in range(len(km)):
        if edge >= n_roads and needed[edge]:
            source = node[2 * edge]
            distance[source], touched[0], count = 0.0, source, 1
            unfound = 0
            for k in range(starts[source], starts[source + 1]):
                later = n_roads + by_source[k]
                there = node[2 * later + 1]
                if later >= edge and needed[later] and there != source and wanted_by[there] != edge:
                    wanted_by[there] = edge
                    unfound += 1
            heap = [(0.0, source)]
            while heap and unfound:
                so_far, here = heappop(heap)
                arc = first_arc[here] if so_far == distance[here] else -1
                while arc >= 0:
                    there, further = node[arc ^ 1], so_far + km[arc >> 1]
                    if further <= limit and further < distance[there]:
                        if distance[there] > limit:
                            touched[count] = there
                            count += 1
                            unfound -= wanted_by[there] == edge
                        distance[there] = further
                        heappush(heap, (further, there))
                    arc = next_arc[arc]
                    steps -= 1
            steps += _STEPS_EACH
            if steps < 0:
                break
            # Joins only bring points closer, so this search also rules out later candidates.
            for k in range(starts[source], starts[source + 1]):
                later = n_roads + by_source[k]
                if later >= edge and distance[node[2 * later + 1]] <= limit:
                    needed[later] = False
            for k in range(count):
                distance[touched[k]] = np.inf
        if needed[edge]:
            for arc in range(2 * edge, 2 * edge + 2):
                next_arc[arc] = first_arc[node[arc]]
                first_arc[node[arc]] = arc
    return needed[n_roads:], steps >= 0
