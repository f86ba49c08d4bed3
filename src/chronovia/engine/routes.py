"""Routes kept for reuse or for inspection."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from chronovia.basics.arrays import Floats, Ints, evenly, runs
from chronovia.basics.threads import in_threads
from chronovia.engine.flow import Work, itemise
from chronovia.engine.influence import TOLERANCE, Draws
from chronovia.engine.routing import Routing
from chronovia.engine.search import Scratch, search_all
from chronovia.engine.trees import Trees

STORE_BYTES = 768 * 2**20
"""Routes past this are not kept, but searched again when they are needed."""

_SAMPLE = 24
_SIZE_AT_ONCE = 2**19
"""How many sites and steps a thread streams before it hands them over."""

Digest = TypeVar("Digest")


def _pieces(
    routing: Routing, draws: Draws, children: Ints, earliest: Ints, latest: Ints, tolerance: float
) -> Iterator[tuple[Ints, Trees]]:
    """Yield children with their routes, as many at a time as fit into a small buffer."""
    graph, n_sites = routing.graph, len(routing.period)
    scratch = Scratch.of(graph, len(draws.rho))
    earliest, latest = earliest.astype(np.int32), latest.astype(np.int32)
    while len(children):
        trees = Trees.empty(n_sites, n_sites + 2**17, len(graph.head) + 2**19)
        done = search_all(
            graph, routing.law, draws, scratch, trees, children, earliest, latest, tolerance
        )
        _, found, _, steps, _ = trees.span[children[done - 1]]
        yield children[:done], trees.cut(found, steps)
        children = children[done:]


def route_size(routing: Routing) -> int:
    """Estimate the sites and steps on all children's routes together, from a few of them."""
    sample = evenly(routing.children, _SAMPLE)
    pieces = _pieces(routing, routing.as_given, sample, routing.period, routing.period, TOLERANCE)
    size = sum(len(trees.site) + len(trees.step) for _, trees in pieces)
    return size * len(routing.children) // max(len(sample), 1)


def _batches(routing: Routing, children: Ints) -> list[Ints]:
    """Split children into tasks whose routes take little memory."""
    if len(children) <= _SAMPLE:
        return routing.batches(children)
    each = route_size(routing) // max(len(routing.children), 1)
    return routing.batches(children, _SIZE_AT_ONCE // (each + 1))


def store_routes(
    routing: Routing, sample: Draws, earliest: Ints, latest: Ints, room: int = STORE_BYTES
) -> Trees:
    """Store routes for draws like ``sample``, in which each site's period stays within its bounds.

    The routes reach a little further than the sample needs. That only saves time: each later draw
    checks them against its own bound.
    """
    sites = routing.by_place(np.flatnonzero(sample.possible.any(axis=1)))

    def gather(children: Ints) -> list[tuple[Ints, Trees]]:
        kept, left = [], room * max(len(children) / len(sites), 1 / 8)
        for done, trees in _pieces(routing, sample, children, earliest, latest, TOLERANCE / 10):
            left -= trees.nbytes
            if left < 0:
                break
            kept.append((done, trees))
        return kept

    store, found, steps = Trees.empty(len(routing.period)), 0, 0
    buffers = [bytearray() for _ in store[2:]]  # which grow in place, so nothing is held twice
    for done, trees in chain.from_iterable(in_threads(gather, _batches(routing, sites))):
        if (room := room - trees.nbytes) < 0:
            break
        store.span[done] = trees.span[done] + [found, found, steps, steps, 0]
        store.radius[done] = trees.radius[done]
        for buffer, array in zip(buffers, trees[2:], strict=True):
            buffer.extend(array.ravel().data)
        found, steps = found + len(trees.site), steps + len(trees.step)
    arrays = (
        np.frombuffer(buffer, like.dtype).reshape(-1, *like.shape[1:])
        for buffer, like in zip(buffers, store[2:], strict=True)
    )
    return Trees(store.span, store.radius, *arrays)


@dataclass(frozen=True)
class WeighedRoutes:
    """Some children's routes, with theta per site found and 1 - phi per step."""

    children: Ints
    trees: Trees
    theta: Floats
    not_taken: Floats

    @classmethod
    def of(cls, routing: Routing, children: Ints, trees: Trees) -> "WeighedRoutes":
        """Weigh stored routes with the routing's own inputs."""
        theta, not_taken = np.zeros(len(trees.site)), np.ones(len(trees.step))
        work, inactive = Work.of(routing.graph, routing.as_given), np.ones((routing.n_stretches, 1))
        itemise(routing.law, routing.as_given, work, trees, children, theta, not_taken, inactive)
        return cls(children, trees, theta, not_taken)

    def factors(self, routing: Routing) -> list[tuple[int, Ints, Floats]]:
        """Give for each period the stretches that its children use, and the product of 1 - phi."""
        found: list[tuple[int, Ints, Floats]] = []
        period = routing.period[self.children]
        for run in runs(self.children, period):
            steps = slice(self.trees.span[run[0], 2], self.trees.span[run[-1], 3])
            factor = np.ones(routing.n_stretches)
            np.multiply.at(factor, self.trees.step[steps, 2], self.not_taken[steps])
            used = np.flatnonzero(factor < 1)
            found.append((int(routing.period[run[0]]), used, factor[used]))
        return found

    def child_of_sites(self) -> Ints:
        """Give the child whose search found each of the sites."""
        return self._child_of(0)

    def child_of_steps(self) -> Ints:
        """Give the child whose routes hold each of the steps."""
        return self._child_of(2)

    def _child_of(self, column: int) -> Ints:
        span = self.trees.span[self.children]
        order = np.argsort(span[:, column], kind="stable")
        return np.repeat(self.children[order], (span[:, column + 1] - span[:, column])[order])


def each_routes(
    routing: Routing,
    digest: Callable[[WeighedRoutes], Digest],
    children: Ints | None = None,
    tolerance: float = TOLERANCE,
) -> Iterator[Digest]:
    """Stream the children's routes through ``digest``, in bounded memory."""

    def run(batch: Ints) -> list[Digest]:
        batch = np.ascontiguousarray(batch)
        pieces = _pieces(
            routing, routing.as_given, batch, routing.period, routing.period, tolerance
        )
        return [digest(WeighedRoutes.of(routing, done, trees)) for done, trees in pieces]

    children = routing.children if children is None else children
    for digests in in_threads(run, _batches(routing, children)):
        yield from digests


def routes_between(routing: Routing, parent: Ints, child: Ints) -> Iterator[tuple[Ints, Trees]]:
    """Yield the positions of each child's pairs, and its routes to just those parents.

    The routes' memory is reused for the next child.
    """
    graph, n_sites = routing.graph, len(routing.period)
    plain = routing.with_rho(0).with_weights(np.ones((n_sites, 2)))
    draws, scratch = plain.draws(np.full((n_sites, 1), 2)), Scratch.of(graph, 1)
    period, trees = draws.period.ravel(), Trees.empty(n_sites, n_sites, len(graph.head) + 1)
    order = np.argsort(child, kind="stable")
    for pairs in runs(order, child[order]):
        one, parents = child[pairs[:1]].astype(np.int64), parent[pairs]
        period[parents], period[one], draws.possible[one] = 0, 1, len(set(parents.tolist()))
        search_all(graph, plain.law, draws, scratch, trees, one, period, period, TOLERANCE)
        yield pairs, trees.cut(trees.span[one[0], 1], trees.span[one[0], 3])
        period[parents] = period[one] = 2


def all_routes(
    routing: Routing, sources: Ints, targets: Ints, digest: Callable[[Ints, Trees], Digest]
) -> Iterator[Digest]:
    """Stream the routes from each source to every target, however far, through ``digest``."""
    n_sites = len(routing.period)
    unbounded = routing.draws(np.zeros((n_sites, 1), int))
    unbounded.possible[:] = n_sites  # some parent is always unfound, so no search stops
    earliest, latest = np.ones((2, n_sites), int)
    earliest[targets] = 0

    def run(batch: Ints) -> list[Digest]:
        return [
            digest(*found) for found in _pieces(routing, unbounded, batch, earliest, latest, 0.0)
        ]

    for digests in in_threads(run, routing.with_rho(0).batches(np.asarray(sources, np.int64))):
        yield from digests


def distances(routing: Routing, sites: Ints) -> Floats:
    """Give the distance from each of these sites to every other; inf where no path leads."""
    n_sites = len(routing.period)
    rows, row = np.full((len(sites), n_sites), np.inf), np.empty(n_sites, int)
    row[sites] = np.arange(len(sites))

    def fill(done: Ints, trees: Trees) -> None:
        count = trees.span[done, 1] - trees.span[done, 0]
        rows[np.repeat(row[done], count), trees.site] = trees.km

    list(all_routes(routing, sites, np.arange(n_sites), fill))
    return rows


def spacing_km(routing: Routing, sites: Ints) -> float:
    """Give these sites' mean distance to the nearest other, or 0 if no path joins any two."""
    km = nearest_other_km(routing, sites) if len(sites) else np.empty(0)
    km = km[np.isfinite(km)]
    return float(km.sum() / max(len(km), 1))


def nearest_other_km(routing: Routing, sites: Ints) -> Floats:
    """Give the distance from each of some sites to the nearest other; inf where there is none.

    One search from all of them at once finds each site's territory. The path to the nearest other
    site crosses that territory's edge.
    """
    graph, n_sites = routing.graph, len(routing.period)
    size = len(graph.first_arc) - 1
    arcs = (graph.weight, graph.head.astype(np.int32), graph.first_arc.astype(np.int32))
    km, _, owner = dijkstra(
        csr_array(arcs, shape=(size, size)),
        indices=n_sites + sites,
        min_only=True,
        return_predecessors=True,
    )
    tail, head = graph.tail, graph.head
    crossing = (owner[tail] != owner[head]) & (owner[tail] >= 0) & (head >= n_sites)
    nearest = np.full(n_sites, np.inf)
    across = (km[tail] + graph.weight + km[head])[crossing]
    for side in (tail, head):
        np.minimum.at(nearest, owner[side[crossing]] - n_sites, across)
    return nearest[sites]
