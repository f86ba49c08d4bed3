import numpy as np
import pytest
from numpy.testing import assert_allclose
from plain import grid_world, random_world

from chronovia.basics import limits
from chronovia.engine import cascades
from chronovia.engine.graph import has_parent


def plain_theta(world):
    theta = np.zeros((len(world.period),) * 2)
    for child in range(len(world.period)):
        for parent, value in world.theta(child).items():
            theta[parent, child] = value
    return theta


@pytest.mark.parametrize("seed", range(80))
def test_the_parentage_equals_the_plain_one(seed):
    world = random_world(seed)
    model, theta = world.model(), plain_theta(world)
    parentage, found = cascades.Parentage.of(model.routing), np.zeros_like(theta)
    parent, child, _, listed = parentage.pairs
    found[parent, child] = listed
    assert_allclose(found, theta, atol=1e-8)
    assert_allclose(parentage.children, theta.sum(axis=1), atol=1e-8)
    generations = sum(np.linalg.matrix_power(theta, n) for n in range(1, len(theta)))
    assert_allclose(parentage.descendants, generations.sum(axis=1), atol=1e-8)
    is_child = has_parent(model.routing.graph, model.routing.period) & (
        model.routing.period < model.routing.n_periods
    )
    assert (is_child == theta.any(axis=0)).all()

    parent, child, _, best = cascades.choose_parents(model.routing, None)
    assert_allclose(best, theta.max(axis=0)[child])
    assert_allclose(cascades.pair_theta(model.routing, parent, child), best)


@pytest.mark.parametrize("seed", range(80))
def test_phi_and_route_shares_equal_the_plain_ones(seed):
    world = random_world(seed)
    model, theta = world.model(), plain_theta(world)
    phi = np.array([world.phi(child) for child in range(len(world.period))])
    assert_allclose(
        cascades.contributions(model.routing, 0).toarray()[:, model.routing.stretch_of],
        phi,
        atol=1e-8,
    )
    assert_allclose(model.sites_using(model.routing.stretch_of[0]), phi[:, 0], atol=1e-8)
    parent, child = np.nonzero(theta)
    shares = cascades.route_shares(model.routing, parent, child).toarray()[
        :, model.routing.stretch_of
    ]
    for row, p, c in zip(shares, parent, child, strict=True):
        paths = world.paths(c, p)[1]
        taken = np.bincount(np.concatenate(paths).astype(int), minlength=len(row))
        assert_allclose(row, taken / len(paths), atol=1e-12)


def test_alpha_is_the_share_of_sampled_cascades_that_use_a_segment():
    model = grid_world(5, 6, seed=2, n_periods=3, jitter=0).but(rho=0.03).model()
    rng, draws, used = np.random.default_rng(0), 1500, np.zeros_like(model.inactive)
    for _ in range(draws):
        now = np.zeros(used.shape, bool)
        parent, child, *_ = cascades.choose_parents(model.routing, rng)
        for site, route in zip(
            child, cascades.sample_routes(model.routing, parent, child, rng), strict=True
        ):
            now[model.routing.period[site] :, route] = True
        used += now
    alpha = model.alpha()
    assert ((alpha > 0.1) & (alpha < 0.9)).sum() > 10
    error = np.sqrt(alpha * (1 - alpha) / draws)
    assert (abs(model.routing.per_segment(used / draws) - alpha) <= 4 * error + 1e-9).all()


def test_theta_of_a_parent_beyond_the_search():
    model = grid_world(40, 100).model()
    child = model.routing.children[-1:]
    parents, children, *_ = cascades.Parentage.of(model.routing).pairs
    far = np.setdiff1d(np.flatnonzero(model.routing.period == 0), parents[children == child])
    assert 0 < min(cascades.pair_theta(model.routing, np.array([p]), child)[0] for p in far) < 1e-15


def test_past_the_limit_on_pairs_the_likeliest_stay(monkeypatch):
    model = grid_world(10, 40).model()
    whole = cascades.Parentage.of(model.routing)
    monkeypatch.setattr(limits, "PARENT_PAIRS", len(model.routing.children))
    cut = cascades.Parentage.of(model.routing)
    assert (cut.is_cut, whole.is_cut) == (True, False)
    _, child, _, theta = whole.pairs
    assert_allclose(cut.pairs[3], [theta[child == c].max() for c in cut.pairs[1]])
    assert_allclose(cut.descendants, whole.descendants)
