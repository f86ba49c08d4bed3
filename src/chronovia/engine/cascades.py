"""Who reached whom (theta, equation 3), and by which roads."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from chronovia.basics import limits
from chronovia.basics.arrays import Floats, Ints, runs
from chronovia.basics.progress import Advance
from chronovia.engine.flow import carry
from chronovia.engine.influence import TOLERANCE
from chronovia.engine.routes import WeighedRoutes, each_routes, routes_between
from chronovia.engine.routing import Routing

Pairs = tuple[Ints, Ints, Floats, Floats]
"""Parents, children, distances and thetas."""


@dataclass(frozen=True)
class Parentage:
    """The possible parents of each child, and what follows from them.

    Attributes
    ----------
    pairs
        They run child by child and likeliest first. Those under 1e-9 are left out.
    is_cut
        Whether more were left out, to stay within the limit on pairs.
    children, descendants
        The number that each site is expected to have, over all pairs.
    inactive
        The routing's (periods, stretches) 1 - alpha, which comes of the same searches.
    """

    pairs: Pairs
    is_cut: bool
    children: Floats
    descendants: Floats
    inactive: Floats

    @classmethod
    def of(cls, routing: Routing, advance: Advance | None = None) -> Self:
        """Search from every child, in bounded memory."""
        n_sites = len(routing.period)
        most = max(limits.PARENT_PAIRS // max(len(routing.children), 1), 1)
        children, descendants = np.zeros(n_sites), np.zeros(n_sites)
        factors, is_cut = np.ones((routing.n_periods, routing.n_stretches)), False
        kept: list[Pairs] = [(np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0))]

        def digest(routes: WeighedRoutes) -> tuple[Pairs, Ints, list[tuple[int, Ints, Floats]]]:
            child, theta = routes.child_of_sites(), routes.theta
            order = np.flatnonzero(theta >= TOLERANCE)
            order = order[np.argsort(2.0 * child[order] - theta[order], kind="stable")]
            return (
                (routes.trees.site, child, routes.trees.km, theta),
                order,
                routes.factors(routing),
            )

        done = 0
        # Latest first, so that a child's own descendants are known before its parents' are.
        for (parent, child, km, theta), order, found in each_routes(
            routing, digest, routing.children[::-1]
        ):
            for period, used, factor in found:
                factors[period, used] *= factor
            children += np.bincount(parent, theta, n_sites)
            for run in runs(np.arange(len(child)), routing.period[child]):
                gain = theta[run] * (1 + descendants[child[run]])
                descendants += np.bincount(parent[run], gain, n_sites)
            # Each pair's place among its child's parents, the likeliest being 0.
            rank = np.arange(len(order)) - np.searchsorted(child[order], child[order])
            is_cut |= bool((rank >= most).any())
            order = order[rank < most]
            kept.append((parent[order], child[order], km[order], theta[order]))
            if advance:
                advance(done := done + len(np.unique(child)), len(routing.children))
        parent, child, km, theta = map(np.concatenate, zip(*kept, strict=True))
        order = np.argsort(child, kind="stable")
        pairs = parent[order], child[order], km[order], theta[order]
        return cls(pairs, is_cut, children, descendants, np.cumprod(factors, axis=0, out=factors))


def choose_parents(routing: Routing, rng: np.random.Generator | None) -> Pairs:
    """Give a cascade's pairs.

    It is drawn at random, or with no generator it is the most probable one.
    """
    chance = rng.random(len(routing.period)) if rng else None

    def choose(routes: WeighedRoutes) -> list[tuple[int, int, float, float]]:
        chosen = []
        for child in routes.children:
            start, stop = routes.trees.span[child, :2]
            theta = routes.theta[start:stop]
            if theta.any():
                pick = start + (theta.argmax() if chance is None else _pick(theta, chance[child]))
                site, km = routes.trees.site[pick], routes.trees.km[pick]
                chosen.append((site, child, km, routes.theta[pick]))
        return chosen

    rows = np.array([row for rows in each_routes(routing, choose) for row in rows]).reshape(-1, 4)
    return rows[:, 0].astype(int), rows[:, 1].astype(int), rows[:, 2], rows[:, 3]


def _pick(shares: Floats, chance: float) -> int:
    total = np.cumsum(shares)
    return int(np.searchsorted(total, chance * total[-1], side="right"))


def pair_theta(routing: Routing, parent: Ints, child: Ints) -> Floats:
    """Give theta for pairs with different children, however small it is."""
    theta, n_sites = np.zeros(len(child)), len(routing.period)
    pair, parent_of = np.empty(n_sites, int), np.full(n_sites, -1)
    pair[child], parent_of[child] = np.arange(len(child)), parent

    def fill(routes: WeighedRoutes) -> None:
        owner = routes.child_of_sites()
        named = routes.trees.site == parent_of[owner]
        theta[pair[owner[named]]] = routes.theta[named]

    list(each_routes(routing, fill))
    unfound = child[(theta == 0) & (routing.period[parent] < routing.period[child])]
    list(each_routes(routing, fill, np.intersect1d(unfound, routing.children), tolerance=0))
    return theta


def route_shares(routing: Routing, parent: Ints, child: Ints) -> csr_array:
    """Give, per pair and stretch, the share of the pair's shortest paths that take the stretch."""
    rows, stretches, shares = [np.empty(0, int)], [np.empty(0, int)], [np.empty(0)]
    for pairs, trees in routes_between(routing, parent, child):
        one = int(child[pairs[0]])
        flow = np.zeros((trees.span[one, 4], len(pairs)))
        flow[: len(trees.site)] = trees.site[:, None] == parent[pairs]
        stretch, local = np.unique(trees.step[:, 2], return_inverse=True)
        trees.step[:, 2], inactive = local, np.ones((len(stretch), len(pairs)))
        carry(flow, trees, one, inactive)
        step, lane = np.nonzero((inactive < 1) & (stretch[:, None] > 0))
        rows.append(pairs[lane])
        stretches.append(stretch[step])
        shares.append(1 - inactive[step, lane])
    where = (np.concatenate(rows), np.concatenate(stretches))
    return csr_array((np.concatenate(shares), where), shape=(len(child), routing.n_stretches))


def sample_routes(
    routing: Routing, parent: Ints, child: Ints, rng: np.random.Generator
) -> list[list[int]]:
    """Give for each pair the stretches of a shortest path, each path as likely as the next."""
    routes: list[list[int]] = [[] for _ in child]
    for pairs, trees in routes_between(routing, parent, child):
        steps = list(zip(*trees.step.T.tolist(), trees.share.tolist(), strict=True))
        for slot, pair in np.argwhere(trees.site[:, None] == parent[pairs]).tolist():
            left = rng.random()
            for source, target, stretch, share in steps:
                if source == slot and (left := left - share) < TOLERANCE:
                    slot, left = target, rng.random()
                    routes[pairs[pair]] += [stretch] if stretch else []
    return routes


def contributions(routing: Routing, at_least: float, children: Ints | None = None) -> csr_array:
    """Give phi (equation 5) per site and stretch, where it is above 0 and at least that large."""

    def large(routes: WeighedRoutes) -> tuple[Floats, Ints, Ints]:
        phi = 1 - routes.not_taken
        keep = (phi >= at_least) & (phi > 0)
        return phi[keep], routes.child_of_steps()[keep], routes.trees.step[keep, 2]

    parts = [(np.empty(0), np.empty(0, int), np.empty(0, int))]
    parts += each_routes(routing, large, children)
    phi, site, stretch = map(np.concatenate, zip(*parts, strict=True))
    return csr_array((phi, (site, stretch)), shape=(len(routing.period), routing.n_stretches))


def sites_using(routing: Routing, stretch: int) -> Floats:
    """Give each site's phi on one stretch."""
    phi = np.zeros(len(routing.period))

    def fill(routes: WeighedRoutes) -> None:
        on = routes.trees.step[:, 2] == stretch
        phi[routes.child_of_steps()[on]] = 1 - routes.not_taken[on]

    list(each_routes(routing, fill))
    return phi
