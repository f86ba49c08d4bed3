"""Shortest paths from a child to its possible parents, with ties shared equally."""

from typing import NamedTuple, Self

import numpy as np
from numpy import uint64 as index  # numba skips its check for negative indices on these

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.jit import part, plain_int, tight_kernel
from chronovia.engine.graph import ARRIVAL_KM, TIE_KM, Graph
from chronovia.engine.heap import drop_least, rise
from chronovia.engine.influence import Draws, Law, decay, reach
from chronovia.engine.trees import Trees

NONE = -1
ALL_PERIODS = -1
_BIG = 2.0**500  # path counts are count * _BIG ** scale, since they can pass 1e308


class Scratch(NamedTuple):
    """One thread's working memory for searches. Each search leaves it clean."""

    km: Floats
    last_arc: Ints
    """Per node, an arc that ends a shortest path to it."""
    tied_arc: Ints
    """Per such arc, the next that is as good."""
    settled: Ints
    waiting: Ints
    """The nodes with slack that are reached and not settled."""
    candidates: Ints
    """The arcs that may end a shortest path."""
    slot: Ints
    paths: Floats
    scale: Ints
    heap_km: Floats
    heap_node: Ints
    lane: Floats
    """Per lane: its nearest parent's distance, the influence found, and the parents found."""

    @classmethod
    def of(cls, graph: Graph, lanes: int) -> Self:
        """Make working memory that fits a graph."""
        nodes, arcs = len(graph.first_arc), len(graph.head) + 3
        return cls(
            km=np.full(nodes, np.inf),
            last_arc=np.empty(nodes, np.int32),
            tied_arc=np.empty(arcs, np.int32),
            settled=np.empty(nodes, np.uint32),
            waiting=np.empty(nodes, np.uint32),
            candidates=np.empty(arcs, np.uint32),
            slot=np.full(nodes, NONE, np.int32),
            paths=np.empty(nodes),
            scale=np.empty(nodes, np.int32),
            heap_km=np.empty(arcs),
            heap_node=np.empty(arcs, np.uint32),
            lane=np.empty((3, lanes)),
        )


@part
def _meet(
    law: Law,
    draws: Draws,
    lanes: Floats,
    child: int,
    period: int,
    site: int,
    km: float,
    tolerance: float,
) -> float:
    """Add a site's influence to each lane, and give the distance that the search must now reach."""
    limit = -np.inf
    for lane in range(len(draws.rho)):
        own, rho = draws.period[child, lane], draws.rho[lane]
        if period != ALL_PERIODS and own != period:
            continue
        if draws.period[site, lane] < own < law.weight.shape[1]:
            lanes[0, lane] = min(lanes[0, lane], km)
            weight = law.weight[draws.history[site, lane], own]
            lanes[1, lane] += weight * decay(law, rho, child, site, km, lanes[0, lane])
            lanes[2, lane] += 1
        unfound = draws.possible[child, lane] - int(lanes[2, lane])
        allowance = 0.99 * tolerance * lanes[1, lane]  # so that it passes a later check too
        limit = max(limit, reach(law, rho, lanes[0, lane], allowance, unfound))
    return limit


@part
def _count_paths(graph: Graph, scratch: Scratch, n_settled: int) -> None:
    """Count the shortest paths to each settled node."""
    paths, scale = scratch.paths, scratch.scale
    paths[scratch.settled[0]], scale[scratch.settled[0]] = 1.0, 0
    for i in range(1, n_settled):
        node = scratch.settled[index(i)]
        arc = scratch.last_arc[node]
        count, power = 0.0, scale[graph.tail[index(arc)]]
        while arc != NONE:
            tail = graph.tail[index(arc)]
            if scale[tail] > power:
                count, power = _rescale(count, power - scale[tail]), scale[tail]
            count += _rescale(paths[tail], scale[tail] - power)
            arc = scratch.tied_arc[index(arc)]
        paths[node], scale[node] = (count / _BIG, power + 1) if count > _BIG else (count, power)


@part
def _rescale(count: float, power: int) -> float:
    """Multiply by _BIG to a power of at most 0."""
    return count if power == 0 else count / _BIG if power == -1 else 0.0


@part
def _put_step(trees: Trees, i: int, source: int, target: int, stretch: int, share: float) -> None:
    at = index(i)
    trees.step[at, 0], trees.step[at, 1], trees.step[at, 2] = source, target, stretch
    trees.share[at] = share


@part
def _trace(graph: Graph, scratch: Scratch, n_settled: int, trees: Trees, child: int) -> None:
    """Write the steps from the sites found back to the child (Brandes' accumulation)."""
    slot, span = scratch.slot, trees.span
    n_slots, n_steps = span[child, 1] - span[child, 0], span[child, 2]
    for i in range(n_settled - 1, 0, -1):
        node = scratch.settled[index(i)]
        scratch.km[node] = np.inf
        source, arc = slot[node], scratch.last_arc[node]
        slot[node] = NONE
        tied = scratch.tied_arc[index(arc)] != NONE
        if not tied:  # the flow goes on as it is, and keeps its slot if none is there yet
            tail, stretch = graph.tail[index(arc)], graph.stretch[index(arc)]
            slot[tail] = target = slot[tail] + (slot[tail] == NONE) * (source - NONE)
            _put_step(trees, n_steps, source, target, stretch, 1.0)
            n_steps += (source != NONE) & ((stretch != 0) | (target != source))
        while tied and source != NONE and arc != NONE:
            tail, is_new = graph.tail[index(arc)], slot[graph.tail[index(arc)]] == NONE
            power = scratch.scale[tail] - scratch.scale[node]
            share = _rescale(scratch.paths[tail] / scratch.paths[node], power)
            slot[tail] += is_new * (n_slots - NONE)
            _put_step(trees, n_steps, source, slot[tail], graph.stretch[index(arc)], share)
            n_slots, n_steps, arc = n_slots + is_new, n_steps + 1, scratch.tied_arc[index(arc)]
    scratch.km[scratch.settled[0]], slot[scratch.settled[0]] = np.inf, NONE
    span[child, 3], span[child, 4] = n_steps, n_slots


@part
def _list_candidates(graph: Graph, scratch: Scratch, nodes: Ints) -> int:
    """List the arcs from these nodes that may end a shortest path, and give their number."""
    km, count = scratch.km, 0
    for node in nodes:
        here = km[node] - TIE_KM
        for arc in range(graph.first_arc[node], graph.first_arc[node + np.uint32(1)]):
            scratch.candidates[index(count)] = arc
            count += here + graph.weight[arc] <= km[graph.head[arc]]
    return count


@part
def _settle_waiting(
    slack: Floats, scratch: Scratch, n_waiting: int, n_settled: int, front: float
) -> tuple[int, float]:
    """Settle the waiting nodes that nothing from ``front`` on can bring nearer.

    Give the number left, and the least distance among them.
    """
    km, left, least = scratch.km, 0, np.inf
    for node in scratch.waiting[: index(n_waiting)]:
        is_final = km[node] - slack[node] <= front
        scratch.waiting[index(left)] = scratch.settled[index(n_settled)] = node
        left, n_settled = left + (not is_final), n_settled + is_final
        least = min(least, km[node] + is_final * 1e300)
    return left, least if left else np.inf


@part
def search(
    graph: Graph,
    law: Law,
    draws: Draws,
    scratch: Scratch,
    trees: Trees,
    child: int,
    period: int,
    earliest: Ints,
    before: int,
    tolerance: float,
) -> None:
    """Search outward from a child until the influence left is within ``tolerance``.

    That must hold in each lane in which the child has ``period``. The routes to the sites whose
    ``earliest`` period is ``before`` the given one go into ``trees``, from the child's span on.

    This is Dijkstra's search with few nodes in its heap. A node with slack waits in an unsorted
    list, and is final once the nearest unsettled node is within that slack of it. So nodes settle
    many at a time, in loops that use arithmetic where a branch would be a guess.
    """
    km, keys, nodes, settled = scratch.km, scratch.heap_km, scratch.heap_node, scratch.settled
    n_sites = len(earliest)
    for lane in range(len(draws.rho)):
        scratch.lane[0, lane], scratch.lane[1, lane], scratch.lane[2, lane] = np.inf, 0.0, 0.0
    keys[0], settled[0], km[n_sites + child] = -np.inf, n_sites + child, 0.0
    in_heap, n_waiting, n_scanned, n_settled = 0, 0, 0, 1
    any_tie, limit, nearest_waiting = False, np.inf, np.inf
    first = n_found = trees.span[child, 0]
    while n_scanned < n_settled:
        n_candidates = _list_candidates(
            graph, scratch, settled[index(n_scanned) : index(n_settled)]
        )
        for arc in scratch.candidates[: index(n_candidates)]:
            head, here = graph.head[arc], km[graph.tail[arc]]
            there, known, last = here + graph.weight[arc], km[head], scratch.last_arc[head]
            is_shorter = there < known - TIE_KM
            is_tied = (abs(there - known) <= TIE_KM) & (known > here)
            if graph.slack[head] > 0:
                scratch.waiting[index(n_waiting)] = head
                n_waiting += known == np.inf
                nearest_waiting = min(nearest_waiting, there)
            elif head < n_sites and (earliest[head] >= before or head == child):
                continue
            elif is_shorter:
                in_heap += 1
                rise(keys, nodes, in_heap, there, head)
            km[head] = min(known, there + is_tied)
            scratch.tied_arc[arc] = last | -np.int32(is_shorter)  # NONE, if it is shorter
            scratch.last_arc[head] = last + (is_shorter | is_tied) * (plain_int(arc) - last)
            any_tie |= is_tied
        n_scanned = n_settled
        while in_heap > 0 and keys[1] <= min(nearest_waiting, limit) and n_scanned == n_settled:
            here, node = keys[1], nodes[1]
            drop_least(keys, nodes, in_heap)
            in_heap -= 1
            if here > km[node]:
                continue
            settled[index(n_settled)] = node
            n_settled += 1
            if node < n_sites:
                apart = here - ARRIVAL_KM if here > ARRIVAL_KM + TIE_KM else 0.0
                trees.site[n_found], trees.km[n_found] = node, apart
                scratch.slot[node] = n_found - first
                n_found, n_scanned = n_found + 1, n_settled
                limit = _meet(law, draws, scratch.lane, child, period, int(node), apart, tolerance)
                limit += 2 * ARRIVAL_KM
        if n_scanned == n_settled and nearest_waiting <= limit:
            left, nearest_waiting = _settle_waiting(
                graph.slack, scratch, n_waiting, n_settled, nearest_waiting
            )
            n_waiting, n_settled = left, n_settled + n_waiting - left
    trees.radius[child] = min(nearest_waiting, keys[1] if in_heap else np.inf) - ARRIVAL_KM
    trees.span[child, 1] = n_found
    for node in nodes[1 : in_heap + 1]:
        km[node] = np.inf
    for node in scratch.waiting[:n_waiting]:
        km[node] = np.inf
    if any_tie:
        _count_paths(graph, scratch, n_settled)
    _trace(graph, scratch, n_settled, trees, child)


@tight_kernel
def search_all(
    graph: Graph,
    law: Law,
    draws: Draws,
    scratch: Scratch,
    trees: Trees,
    children: Ints,
    earliest: Ints,
    latest: Ints,
    tolerance: float,
) -> int:
    """Store the routes of one child after another, and say how many there was room for."""
    n_found, n_steps = plain_int(0), plain_int(0)
    for i, child in enumerate(children):
        if len(trees.site) - n_found < len(earliest) or len(trees.step) - n_steps <= len(
            graph.head
        ):
            return i
        trees.span[child, 0], trees.span[child, 2] = n_found, n_steps
        before, period = plain_int(latest[child]), plain_int(ALL_PERIODS)
        search(graph, law, draws, scratch, trees, child, period, earliest, before, tolerance)
        n_found, n_steps = trees.span[child, 1], trees.span[child, 3]
    return len(children)
