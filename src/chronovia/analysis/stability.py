"""How much alpha changes when one site is missing from the record (equation 12)."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.threads import in_threads
from chronovia.engine import Model
from chronovia.engine.executor import Advance
from chronovia.engine.flow import Work
from chronovia.engine.influence import TOLERANCE
from chronovia.engine.leave_out import FLOOR, Change, Served, Whole, leave_out
from chronovia.engine.routes import STORE_BYTES, Routes, store_routes

_STEPS_PER_TASK = 50_000_000


class TooManyRoutesError(Exception):
    """The routes do not fit in the room given, or would take more steps than allowed."""


def without(model: Model, site: int) -> Model:
    """Give the model with one site left out."""
    period = model.period.copy()
    period[site] = model.n_periods
    return replace(model, period=period)


def _whole(model: Model, length_km: Floats, room: int) -> Whole:
    n_sites, children = len(model.period), model.children
    trees = store_routes(model, model.base, model.period, model.period, room)
    if (trees.radius[children] == -np.inf).any():
        raise TooManyRoutesError(
            "Stability needs every site's routes in memory, and at this decay they do not fit. "
            "Use exponential decay with a larger rho, or a smaller study area."
        )
    routes = Routes.of(model, children, trees)
    spared = np.maximum(routes.spared, FLOOR, out=routes.spared)
    cell = trees.step[:, 2] * np.int64(model.n_periods) + model.period[routes.owner(2)]
    logs = np.bincount(cell, np.log(spared), model.n_units * model.n_periods)
    log_unused = logs.reshape(model.n_units, -1).cumsum(axis=1, dtype=float)

    found = np.flatnonzero(routes.theta >= TOLERANCE)
    owner = routes.owner(0)[found]
    lost = np.concatenate([children, trees.site[found]])  # a child's loss affects itself too
    order = np.argsort(lost, kind="stable")
    affected = np.concatenate([children, owner])[order]
    slot = np.concatenate([0 * children, found - trees.span[owner, 0]])[order]
    theta = np.concatenate([np.ones(len(children)), routes.theta[found]])[order]
    first = np.concatenate([[0], np.bincount(lost, minlength=n_sites).cumsum()])
    unit_km = np.bincount(model.unit, length_km, model.n_units).astype(float)
    unit_km[0] = 0
    return Whole(
        trees, spared, log_unused, np.exp(log_unused), first, affected, slot, theta, unit_km
    )


def _served(model: Model) -> Served:
    n_sites, periods = len(model.period), np.arange(model.n_periods)
    if (near := model.nearness) is None:
        none, empty = np.zeros(n_sites + 1, np.uint32), np.empty((0, 0))
        return Served(1.0, empty, none, none[:0], np.empty(0), empty)
    order = np.lexsort((model.period, near.site_place))
    place, period = near.site_place[order], model.period[order]
    leads = np.diff(place, prepend=-1) > 0  # only the earliest site of a place is missed
    successor = np.where(np.roll(leads, -1), model.n_periods, np.roll(period, -1))
    own, lost = near.strength(period[:, None], periods), np.empty((n_sites, len(periods)))
    lost[order] = leads[:, None] * (own - near.strength(successor[:, None], periods))
    where = near.near_place.ravel(), np.indices(near.near_place.shape)[0].ravel()
    by_place = csr_array((near.near_odds.ravel(), where), shape=(n_sites + 1, model.n_units))
    odds = by_place[place[leads]].T @ own[leads]
    by_site = by_place[near.site_place]
    first, stretch = by_site.indptr.astype(np.uint32), by_site.indices.astype(np.uint32)
    return Served(near.route_weight, np.ascontiguousarray(odds), first, stretch, by_site.data, lost)


def stability(
    model: Model,
    length_km: Floats,
    *,
    room: int = 2 * STORE_BYTES,
    most_steps: float = np.inf,
    advance: Advance | None = None,
) -> Floats:
    """Give per site the largest squared change without it, and the sum of them times length."""
    whole, n_periods = _whole(model, length_km, room), model.n_periods
    steps = int((whole.trees.span[:, 3] - whole.trees.span[:, 2])[whole.affected].sum())
    if steps > most_steps:
        raise TooManyRoutesError(
            "At this decay nearly every site affects every other, so stability would take many "
            "minutes. It runs only if it is named among the steps."
        )
    served, scores = _served(model), np.zeros((len(model.period), 2))
    earlier = model.period < np.arange(n_periods)[:, None]
    strength = np.ascontiguousarray(earlier * model.law.weight.T)[:, :, None]

    def run(sites: Ints) -> int:
        base = model.base
        draws = base._replace(period=base.period.copy(), possible=base.possible.copy())
        change = Change(
            log=np.zeros((model.n_units, n_periods)),
            since=np.full(model.n_units, n_periods, np.int32),
            touched=np.empty(model.n_units + 1, np.uint32),
            spared=np.ones((model.n_units, 1)),
            odds=np.zeros(model.n_units),
        )
        work = Work.of(model.graph, draws)
        leave_out(
            model.graph,
            model.law,
            draws,
            strength.copy(),
            work,
            whole,
            served,
            change,
            sites,
            scores,
        )
        return len(sites)

    sites, done = model.by_place(np.flatnonzero(model.period < n_periods)), 0
    for count in in_threads(run, np.array_split(sites, max(8, steps // _STEPS_PER_TASK))):
        if advance:
            advance(done := done + count, len(sites))
    return scores
