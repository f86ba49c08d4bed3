import numpy as np
import pytest
from numpy.testing import assert_allclose
from plain import grid_world, random_world
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from chronovia.engine.cascades import Parentage
from chronovia.engine.routes import distances, nearest_other_km, store_routes
from chronovia.models.extended import Extended


@pytest.mark.parametrize("seed", range(300))
def test_alpha_equals_the_plain_equations(seed):
    world = random_world(seed)
    alpha = world.model().alpha()
    assert_allclose(alpha, world.alpha(), atol=1e-8)
    assert alpha.min() >= 0
    assert alpha.max() <= 1
    assert (np.diff(alpha) >= 0).all()
    assert not alpha[:, 0].any()


@pytest.mark.parametrize("seed", range(60))
def test_distances_equal_the_plain_ones(seed):
    world = random_world(seed)
    sites = np.arange(len(world.period))
    plain = np.array([[world.paths(a, b)[0] if a != b else np.inf for b in sites] for a in sites])
    assert_allclose(distances(world.model().routing, sites), plain, atol=1e-9)
    among = sites % 4 != 1
    nearest = plain[among][:, among].min(axis=1)
    assert_allclose(nearest_other_km(world.model().routing, sites[among]), nearest, atol=1e-9)


def assert_stored_routes_equal_fresh_runs(world, rng, room=2**20):
    """The pilot is the undisturbed world, so roots become children and near parents vanish."""
    model, lanes = world.model(), 5
    n_sites, n_periods = world.weight.shape
    period = rng.integers(n_periods + 1, size=(n_sites, lanes))
    period[rng.random(period.shape) < np.linspace(0, 0.9, lanes)] = n_periods
    history = rng.integers(n_sites, size=period.shape)
    rho = world.rho * rng.choice([1, 1, 0.2, 3], lanes)
    stored = store_routes(
        model.routing, model.routing.as_given, np.zeros(n_sites), np.full(n_sites, n_periods), room
    )
    draws = model.routing.draws(period, history, rho)
    inactive = np.array([each.copy() for each in model.inactive_by_period(draws, stored)])
    for lane in range(lanes):
        fresh = world.but(
            period=period[:, lane], weight=world.weight[history[:, lane]], rho=rho[lane]
        )
        assert_allclose(inactive[:, :, lane], fresh.model().inactive, atol=1e-7)


@pytest.mark.parametrize("seed", range(100))
def test_draws_on_stored_routes_equal_fresh_runs(seed):
    assert_stored_routes_equal_fresh_runs(random_world(seed), np.random.default_rng(seed))


@pytest.mark.parametrize("room", [0, 200_000, 2**28])
@pytest.mark.parametrize("jitter", [0, 0.3])
def test_stored_routes_that_fall_short_are_searched_again(room, jitter):
    world = grid_world(40, 150, jitter=jitter).but(rho=0.2)
    assert_stored_routes_equal_fresh_runs(world, np.random.default_rng(1), room)


def test_stopping_early_changes_nothing_that_matters():
    model = grid_world(40, 150).but(rho=0.2).model()
    exhaustive = model.routing.draws(model.routing.period[:, None])
    exhaustive.possible[exhaustive.possible > 0] = 2**30
    inactive = np.array([each[:, 0].copy() for each in model.inactive_by_period(exhaustive)])
    assert 0 < abs(inactive - model.inactive).max() < 1e-8


def test_path_counts_past_the_largest_float():
    side = 600  # C(1198, 599) is about 1e359
    world = grid_world(side, 2, jitter=0, km=1).but(
        links=[(0, 0, 0), (1, side * side - 1, 0)], period=np.array([0, 1])
    )
    alpha = world.model().alpha()[:, -1]
    assert alpha.sum() == pytest.approx(2 * (side - 1))
    assert alpha[0] == pytest.approx(0.5)


def test_threads_do_not_change_the_result():
    model = grid_world(30, 200).model()
    assert (model.routing.activate(threads=1) == model.routing.activate(threads=3)).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_model_survives_storing(seed):
    world = random_world(seed)
    for model in (world.model(), world.extended()):
        assert_allclose(model.from_arrays(model.to_arrays()).alpha(), model.alpha(), atol=1e-12)


@pytest.mark.parametrize("name", ["unit", "period", "link_site", "site_place", "near_place"])
def test_stored_arrays_that_point_out_of_bounds_are_refused(name):
    arrays = grid_world(5, 6).extended().to_arrays()
    with pytest.raises(ValueError, match=name):
        Extended.from_arrays(arrays | {name: arrays[name] + 1000})


@pytest.mark.parametrize("seed", range(20))
def test_the_parents_come_with_the_same_alpha(seed):
    world = random_world(seed) if seed else grid_world(40, 300)
    for model in (world.model(), world.extended()):
        assert_allclose(
            model.alpha(Parentage.of(model.routing).inactive), model.alpha(), atol=1e-14
        )


@pytest.mark.parametrize("seed", range(5))
def test_distances_where_lengths_span_many_orders_of_magnitude(seed):
    """Nodes with short stretches go through the heap, and the others do not."""
    world = grid_world(30, 40, seed)
    world = world.but(km=10 ** np.random.default_rng(seed).uniform(-4, 2, len(world.km)))
    node = np.array([node for _, node, _ in world.links])
    roads = coo_array((world.km, tuple(world.ends.T)), shape=(900, 900)).tocsr()
    plain = dijkstra(roads, directed=False, indices=node)[:, node] + 1
    np.fill_diagonal(plain, np.inf)
    assert_allclose(distances(world.model().routing, np.arange(40)), plain, atol=1e-9, rtol=0)
