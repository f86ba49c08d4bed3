"""The paper's data against right answers that were computed separately."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import chronovia
from chronovia.engine.routes import distances

PLANE = "+proj=eqc +lat_ts=36.2557854974 +R=6371290.681855"
WEIGHTS = {"civitas": 1, "municipium": 2, "colonia": 2.5}


@pytest.fixture(scope="module")
def run(shared):
    study = shared / "data" / "tunisia" / "study.toml"
    return lambda *steps, **changes: chronovia.run(study, steps=steps, **changes)


@pytest.fixture(scope="module")
def expected(shared):
    return lambda name: pd.read_csv(shared / "expected" / "tunisia" / f"{name}.csv")


@pytest.fixture(scope="module")
def result(run):
    return run("validation", "sensitivity", "stability")


def by_ends(segments, values):
    ends = segments[["lon0", "lat0", "lon1", "lat1"]].to_numpy().round(5).reshape(-1, 2, 2)
    return values.set_axis([str(sorted(pair)) for pair in ends.tolist()])


def assert_segments_match(result, wanted):
    found, wanted = (
        by_ends(table, table.filter(regex="^p_|^length_km$")) for table in (result.segments, wanted)
    )
    assert_allclose(found.loc[wanted.index], wanted, atol=1e-7, rtol=0)


def test_counts(result):
    counts = result.summary["counts"]
    assert [counts[name] for name in ("segments", "links", "sites")] == [2796, 336, 88]
    assert np.bincount(result.sites["period"]).tolist() == [16, 5, 4, 11, 20, 15, 6, 9, 2]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("model1_segments", {}),
        ("model2_segments", {"model": {"rank_weights": WEIGHTS}}),
        ("plane_model1_segments", {"roads": {"measure_crs": PLANE}}),
        ("authors_model1_untied_segments", {"roads": {"measure_crs": PLANE}}),
    ],
)
def test_alpha(run, expected, name, changes):
    assert_segments_match(run(**changes), expected(name))


def test_the_rank_shift_is_model_2_minus_model_1(result, expected):
    one, two = (
        by_ends(t, t.filter(like="p_"))
        for t in map(expected, ("model1_segments", "model2_segments"))
    )
    shift = by_ends(result.segments, result.rank_shift())
    assert_allclose(shift, (two - one).loc[shift.index], atol=1e-7)


@pytest.mark.parametrize(
    ("column", "ours", "changes"),
    [
        ("model1", "probability", {}),
        ("model2", "probability", {"model": {"rank_weights": WEIGHTS}}),
        ("distance_km", "distance_km", {}),
        ("authors_plane_km", "distance_km", {"roads": {"measure_crs": PLANE}}),
    ],
)
def test_parents(run, expected, column, ours, changes):
    found = run(**changes).parents.astype({"parent": str, "child": str})
    pairs = expected("parents").merge(found, "outer", ["parent", "child"], suffixes=("", "_ours"))
    values = pairs[f"{ours}_ours" if ours == "distance_km" else ours]
    listed = values.notna()
    assert_allclose(values[listed], pairs.loc[listed, column], atol=1e-7, rtol=0)
    assert pairs.loc[~listed, "model1"].max() < 1e-8


def test_evidence(result, expected):
    found = result.evidence.set_index("id").filter(regex="^p")
    wanted = expected("evidence").set_index("id").loc[found.index]
    assert_allclose(found.to_numpy(float), wanted, atol=1e-7, rtol=0)
    assert (found["probability"] > 0.8).sum() == 14


def test_stability(result, expected):
    columns = ["max_squared_change", "squared_change_km"]
    found, wanted = result.stability.set_index("id"), expected("stability").set_index("id")
    assert_allclose(found.loc[wanted.index, columns], wanted[columns], atol=1e-5, rtol=0)
    assert found["name"][:2].tolist() == ["Mactaris", "Cillium"]


def test_sensitivity(result, expected):
    wanted = expected("sensitivity_20000_draws")
    wanted = by_ends(wanted, wanted.filter(like="mse_"))
    found = by_ends(result.segments, result.sensitivity.filter(like="mse_")).loc[wanted.index]
    assert_allclose(found, wanted, atol=0.05)
    assert found.to_numpy().sum() == pytest.approx(wanted.to_numpy().sum(), rel=0.06)


def test_the_spacing_rule_is_one_over_the_mean_distance_by_road_to_the_nearest_town(run):
    """That is 14.26 km, which gives 0.0701 where the paper has 0.08."""
    result = run(model={"rho": "spacing"})
    routing = result.model.routing
    nearest_km = distances(routing, np.arange(88)).min(axis=1)
    assert nearest_km.mean() == pytest.approx(14.2605, abs=1e-4)
    assert result.summary["model"]["rho"] == pytest.approx(1 / nearest_km.mean())
