from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plain import grid_world, random_world

from chronovia.analysis.ensemble import Dates, Uncertainty, ensemble
from chronovia.analysis.sensitivity import Shifts, sensitivity


def plain_alpha(world):
    """The equations of docs/extended-model.md, for a world that is all one component."""
    place, n_periods = world.places(), world.weight.shape[1]
    sites = [site for site in range(len(place)) if place[site] == site]
    period = np.array([world.period[place == site].min() for site in sites])
    paths = {pair: world.paths(*pair) for pair in permutations(sites, 2)}
    dated = [site for site, t in zip(sites, period, strict=True) if t < n_periods]
    nearest = [min(paths[a, b][0] for b in dated if b != a) for a in dated if len(dated) > 1]
    spacing = np.mean(nearest) if nearest else 12.5

    routes = np.zeros(len(world.km))
    for _, tied in paths.values():
        for path in tied:
            routes[path] += 1 / len(tied)
    traffic = routes / np.average(routes, weights=world.km * (routes > 0))

    stretch, alpha = world.model(keep_dead_ends=True).routing.stretch_of, world.alpha()
    for edge in range(len(world.km)):
        whole = stretch == stretch[edge]
        ends = world.but(links=[*world.links, *((-1, n, 0) for n in set(world.ends[whole].flat))])
        km = np.array([ends.paths(site, -1)[0] for site in sites]) + world.km[whole].sum() / 2
        order = np.argsort(km)[:4]
        fifth = np.sort(km)[4] if len(km) > 4 else np.inf
        scale = spacing**0.7 * (fifth / 2 if fifth < np.inf else spacing) ** 0.3
        pull = 1 / (km[order] / scale + 0.1) - 1 / (fifth / scale + 0.1)
        odds = (0.1 + traffic[edge]) ** 0.4 * pull * np.where(period[order] == 0, 0.7, 1)
        for t in range(n_periods):
            alpha[edge, t] = 1 - (1 - 0.6 * alpha[edge, t]) / (1 + odds[period[order] <= t].sum())
    return alpha


@pytest.mark.parametrize("seed", range(24))
def test_alpha_equals_the_plain_equations(seed):
    world = grid_world(3, 4 + seed % 7, seed, n_periods=4, jitter=0.3 * (seed % 2))
    world = world.but(  # with a dead end, a loop, and a site that is never reached
        n_nodes=11,
        ends=np.vstack([world.ends, [[0, 9], [9, 10], [4, 4]]]),
        km=np.append(world.km, [5, 7, 30]),
        period=np.append(4, world.period[1:]),
    )
    assert_allclose(world.extended().alpha(), plain_alpha(world), atol=1e-5)


@pytest.mark.parametrize("seed", range(100))
def test_alpha_is_a_probability_that_never_falls(seed):
    alpha = random_world(seed).extended().alpha()
    assert 0 <= alpha.min() <= alpha.max() < 1
    assert (np.diff(alpha) >= 0).all()


@pytest.mark.parametrize("seed", range(60))
def test_stability_and_sensitivity_equal_fresh_runs(seed):
    world = random_world(seed) if seed > 3 else grid_world(8, 50, seed)
    model = world.extended()
    sites = range(len(world.period))
    change = np.array(
        [
            (model.with_routing(model.routing.without(site)).alpha() - model.alpha()) ** 2
            for site in sites
        ]
    )
    wanted = np.column_stack([change.max(axis=(1, 2)), change.sum(axis=2) @ world.km])
    assert_allclose(model.leave_out(world.km, np.inf, None), wanted, atol=1e-7)

    periods = Shifts(model, 0.4, 0).draws(range(5)).period.T
    fresh = [
        (model.with_routing(replace(model.routing, period=period)).alpha() - model.alpha()) ** 2
        for period in periods
    ]
    assert_allclose(sensitivity(model, draws=5, probability=0.4), np.mean(fresh, 0), atol=1e-7)


def test_with_nothing_uncertain_the_ensemble_is_alpha():
    model = grid_world(20, 60).extended()
    job = Uncertainty(model, Dates(model.routing.period, model.routing.period, range(6)))
    mean, deviation = ensemble(job, draws=40)
    assert_allclose(mean, model.alpha(), atol=1e-9)
    assert not deviation.any()


def test_listing_a_site_twice_adds_no_nearness():
    world = grid_world(10, 20)
    twice = world.but(
        links=[*world.links, (20, *world.links[0][1:])],
        period=np.append(world.period, world.period[0]),
        weight=np.ones((21, 6)),
    )
    assert_allclose(twice.extended().alpha()[:, 0], world.extended().alpha()[:, 0], atol=1e-12)
