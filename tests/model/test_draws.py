from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plain import World, grid_world, random_world

from chronovia.analysis.ensemble import Dates, Uncertainty, ensemble
from chronovia.analysis.sensitivity import Shifts, sensitivity
from chronovia.basics.errors import NotApplicableError
from chronovia.engine.executor import Threads
from chronovia.engine.stability import stability


def fork():
    """Two early sites and a late one at the ends of a Y, and a fourth on a loop."""
    return World(
        n_nodes=5,
        ends=np.array([[0, 3], [1, 3], [3, 2], [3, 4], [4, 2]]),
        km=np.array([10.0, 14, 20, 9, 11.1]),
        links=[(0, 0, 0), (1, 1, 0), (2, 2, 0), (3, 4, 1)],
        period=np.array([0, 1, 2, 2]),
        weight=np.ones((4, 3)),
        rho=0.08,
    )


def assert_stability_equals_fresh_runs(world):
    model = world.model()
    change = np.array(
        [
            (model.with_routing(model.routing.without(site)).alpha() - model.alpha()) ** 2
            for site in range(len(world.period))
        ]
    )
    scores = model.leave_out(world.km, np.inf, None)
    assert_allclose(scores[:, 0], change.max(axis=(1, 2)), atol=1e-7)
    assert_allclose(scores[:, 1], change.sum(axis=2) @ world.km, atol=1e-7, rtol=1e-7)


@pytest.mark.parametrize("seed", range(150))
def test_stability_equals_fresh_runs(seed):
    assert_stability_equals_fresh_runs(random_world(seed))


@pytest.mark.parametrize("rho", [0.08, 0.3, 50])
@pytest.mark.parametrize("jitter", [0, 0.3])
def test_stability_where_a_site_was_the_only_near_parent(rho, jitter):
    assert_stability_equals_fresh_runs(grid_world(30, 60, jitter=jitter).but(rho=rho))


def test_stability_where_many_children_have_phi_one_through_the_lost_site():
    n = 60
    world = World(
        n_nodes=n + 2,
        ends=np.array([[0, 1], *([1, i] for i in range(2, n + 2))]),
        km=np.full(n + 1, 5.0),
        links=[(0, 0, 0), *((i - 1, i, 0) for i in range(2, n + 2))],
        period=np.array([0] + [1] * n),
        weight=np.ones((n + 1, 2)),
    )
    assert world.model().leave_out(world.km, np.inf, None)[0] == pytest.approx([1, 5 * (n + 1)])
    assert_stability_equals_fresh_runs(world)


@pytest.mark.parametrize("limit", [{"room": 100}, {"most_steps": 10}])
def test_stability_refuses_past_its_limits(limit):
    world = grid_world(10, 20)
    with pytest.raises(NotApplicableError):
        stability(world.model().routing, world.km, **limit)


@pytest.mark.parametrize("seed", range(20))
def test_sensitivity_is_the_mean_over_its_draws(seed):
    world = random_world(seed)
    model = world.model()
    periods = Shifts(model, 0.4, seed).draws(range(40)).period.T
    fresh = [(world.but(period=period).model().alpha() - model.alpha()) ** 2 for period in periods]
    found = sensitivity(model, draws=40, probability=0.4, seed=seed)
    assert_allclose(found, np.mean(fresh, axis=0), atol=1e-7)


def test_a_shift_is_one_period_earlier_and_never_below_zero():
    model = fork().but(period=np.array([0, 1, 2, 3])).model()
    period = Shifts(model, 0.2, 0).draws(range(4000)).period
    assert [set(row) for row in period] == [{0}, {0, 1}, {1, 2}, {3}]
    assert (period[1] == 0).mean() == pytest.approx(0.2, abs=0.02)


def test_with_nothing_uncertain_the_ensemble_is_alpha():
    model = grid_world(30, 80).model()
    mean, deviation = ensemble(
        Uncertainty(model, Dates(model.routing.period, model.routing.period, range(6)))
    )
    assert_allclose(mean, model.alpha(), atol=1e-9)
    assert not deviation.any()


def test_the_ensemble_converges_on_the_exact_expectation():
    world, boundaries, loss = fork(), [0, 50, 100], 0.1
    first, last = np.array([-10, -19, 41, 91]), np.array([-10, 60, 70, 110])
    chances = [
        (1 - loss)
        * np.bincount(np.searchsorted(boundaries, range(a, b + 1)), minlength=4)
        / (b - a + 1)
        + [0, 0, 0, loss]
        for a, b in zip(first, last, strict=True)
    ]
    rhos = 0.02 * 10 ** ((np.arange(8) + 0.5) / 8)
    exact = np.zeros((2, len(world.km), 3))
    for period in product(range(4), repeat=4):
        if chance := np.prod([chances[site][t] for site, t in enumerate(period)]):
            for rho in rhos:
                alpha = world.but(period=np.array(period), rho=rho).alpha()
                exact += chance / len(rhos) * np.array([alpha, alpha**2])
    job = Uncertainty(
        world.model(), Dates(first, last, boundaries), rho=(0.02, 0.2), site_loss=loss
    )
    mean, deviation = ensemble(job, draws=160_000)
    assert (abs(mean - exact[0]) <= 4 * deviation / 400 + 1e-4).all()
    assert_allclose(deviation, np.sqrt(exact[1] - exact[0] ** 2), atol=0.01)


def test_route_noise_follows_its_law_however_the_road_is_digitised():
    """Of two roads, 40 and 42 km long, the longer wins as often as the log-normal factors say."""
    from scipy.stats import norm

    sigma = 0.2 * np.sqrt(10 / np.array([40, 42]))
    lead = np.log(42 / 40) - (sigma[1] ** 2 - sigma[0] ** 2) / 2
    expected = norm.cdf(-lead / np.hypot(*sigma))
    whole = World(
        2,
        np.array([[0, 1], [0, 1]]),
        np.array([42.0, 40]),
        [(0, 0, 1), (1, 1, 1)],
        np.array([0, 1]),
        np.ones((2, 2)),
    )
    cut = whole.but(n_nodes=3, ends=np.array([[0, 2], [2, 1], [0, 1]]), km=np.array([2.0, 40, 40]))
    means = [ensemble(Uncertainty(w.model(), route_noise=0.2), draws=3000)[0] for w in (whole, cut)]
    assert means[0][0, 1] == means[1][0, 1] == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_seed_gives_the_same_numbers_on_any_number_of_threads(noise):
    def run(threads, seed):
        job = Uncertainty(grid_world(20, 50).model(), None, 0.2, (0.04, 0.16), noise, 0.1, seed)
        return np.array(ensemble(job, draws=100, executor=Threads(threads)))

    assert_allclose(run(1, 5), run(2, 5), atol=1e-9, rtol=0)
    assert abs(run(1, 5) - run(1, 6)).max() > 0.01
