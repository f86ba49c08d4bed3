"""How much alpha changes when one site is missing from the record (equation 12)."""

import numpy as np
from scipy.sparse import csr_array

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.errors import NotApplicableError
from chronovia.basics.progress import Advance
from chronovia.basics.threads import in_threads
from chronovia.engine.flow import Work
from chronovia.engine.influence import TOLERANCE
from chronovia.engine.leave_out import (
    FLOOR,
    Change,
    Equation,
    FullActivation,
    OtherEffects,
    leave_out,
)
from chronovia.engine.routes import STORE_BYTES, WeighedRoutes, route_size, store_routes
from chronovia.engine.routing import Routing

_STEPS_PER_TASK = 50_000_000
_LEAST_BYTES = 12
"""What a site or a step takes in stored routes."""


def _with_every_site(routing: Routing, length_km: Floats, room: int) -> FullActivation:
    """Store and weigh all routes, and list for each site the children that it may have reached."""
    n_sites, children = len(routing.period), routing.children
    if _LEAST_BYTES * route_size(routing) > room:
        room = 0  # so that the search ends at once
    trees = store_routes(routing, routing.as_given, routing.period, routing.period, room)
    if (trees.radius[children] == -np.inf).any():
        raise NotApplicableError(
            "Stability needs every site's routes in memory, and at this decay they do not fit. "
            "Use exponential decay with a larger rho, or a smaller study area."
        )
    routes = WeighedRoutes.of(routing, children, trees)
    not_taken = np.maximum(routes.not_taken, FLOOR, out=routes.not_taken)
    cell = trees.step[:, 2] * np.int64(routing.n_periods) + routing.period[routes.child_of_steps()]
    logs = np.bincount(cell, np.log(not_taken), routing.n_stretches * routing.n_periods)
    log_inactive = logs.reshape(routing.n_stretches, -1).cumsum(axis=1, dtype=float)

    found = np.flatnonzero(routes.theta >= TOLERANCE)
    child = routes.child_of_sites()[found]
    site = np.concatenate([children, trees.site[found]])  # a child's loss affects itself too
    order = np.argsort(site, kind="stable")
    affected = np.concatenate([children, child])[order]
    slot = np.concatenate([0 * children, found - trees.span[child, 0]])[order]
    theta = np.concatenate([np.ones(len(children)), routes.theta[found]])[order]
    first = np.concatenate([[0], np.bincount(site, minlength=n_sites).cumsum()])
    stretch_km = np.bincount(routing.stretch_of, length_km, routing.n_stretches).astype(float)
    stretch_km[0] = 0  # no route takes these segments, so they cannot change
    return FullActivation(
        trees,
        not_taken,
        log_inactive,
        np.exp(log_inactive),
        first,
        affected,
        slot,
        theta,
        stretch_km,
    )


def stability(
    routing: Routing,
    length_km: Floats,
    equation: Equation | None = None,
    other_effects: csr_array | None = None,
    *,
    room: int = 2 * STORE_BYTES,
    most_steps: float = np.inf,
    advance: Advance | None = None,
) -> Floats:
    """Give per site the largest squared change without it, and the sum of them times length.

    A model that is more than its routes gives its ``equation``, and the amounts of the sites'
    ``other_effects`` as a (sites, stretches) matrix.

    Raises
    ------
    NotApplicableError
        If the routes do not fit in ``room`` bytes, or would take more steps than allowed.
    """
    full, n_periods = _with_every_site(routing, length_km, room), routing.n_periods
    steps = int((full.trees.span[:, 3] - full.trees.span[:, 2])[full.affected].sum())
    if steps > most_steps:
        raise NotApplicableError(
            "At this decay nearly every site affects every other, so stability would take many "
            "minutes. It runs only if it is named among the steps."
        )
    scores = np.zeros((len(routing.period), 2))
    rows = csr_array((len(scores), routing.n_stretches)) if other_effects is None else other_effects
    effects = OtherEffects(rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32), rows.data)
    earlier = routing.period < np.arange(n_periods)[:, None]
    strength = np.ascontiguousarray(earlier * routing.law.weight.T)[:, :, None]

    def run(sites: Ints) -> int:
        given = routing.as_given
        draws = given._replace(period=given.period.copy(), possible=given.possible.copy())
        change = Change(
            log=np.zeros((routing.n_stretches, n_periods)),
            since=np.full(routing.n_stretches, n_periods, np.int32),
            touched=np.empty(routing.n_stretches + 1, np.uint32),
            not_taken=np.ones((routing.n_stretches, 1)),
            amount=np.zeros(routing.n_stretches),
        )
        work = Work.of(routing.graph, draws)
        leave_out(
            routing.graph,
            routing.law,
            draws,
            strength.copy(),
            work,
            full,
            effects,
            equation,
            change,
            sites,
            scores,
        )
        return len(sites)

    sites, done = routing.by_place(np.flatnonzero(routing.period < n_periods)), 0
    for count in in_threads(run, np.array_split(sites, max(8, steps // _STEPS_PER_TASK))):
        if advance:
            advance(done := done + count, len(sites))
    return scores
