import numpy as np
import pytest
from plain import grid_world

from chronovia.analysis.sweep import map_change, rhos_around, sweep


def test_maps_are_compared_by_length_after_period_0():
    rng = np.random.default_rng(0)
    (a, b), km = rng.random((2, 20, 4)), rng.integers(1, 9, 20)
    x, y = (np.repeat(alpha[:, 1:], km, axis=0).ravel() for alpha in (a, b))
    expected = {"correlation": np.corrcoef(x, y)[0, 1], "mean_change": abs(x - y).mean()}
    assert map_change(a, b, km) == pytest.approx(expected)
    assert np.isnan(map_change(a, np.ones_like(a), km)["correlation"])


def test_each_row_describes_a_fresh_model_with_that_rho():
    world = grid_world(8, 20)
    model = world.model()
    table = sweep(model, rhos_around(0.08, model.routing), world.km, np.mean).set_index("rho")
    assert table.loc[0.08, ["correlation", "mean_change"]].tolist() == pytest.approx([1, 0])
    for rho in (0, 0.005, 0.64):
        alpha = world.but(rho=rho).model().alpha()
        assert table.loc[rho, "auc"] == pytest.approx(alpha.mean())
        assert table.loc[rho, "active_km"] == pytest.approx(world.km[alpha[:, -1] >= 0.5].sum())
        assert table.loc[rho, "correlation"] < 1


def test_a_large_study_is_spared_the_searches_of_the_whole_network(monkeypatch):
    monkeypatch.setattr("chronovia.analysis.sweep.WIDE_SWEEP", 100)
    assert rhos_around(0.08, grid_world(8, 20).model().routing).tolist() == [
        0.04,
        0.08,
        0.16,
        0.32,
        0.64,
    ]
