import pandas as pd
import pytest

import chronovia
from chronovia.analysis import validation
from chronovia.basics import limits
from chronovia.engine.routes import each_routes, route_size
from chronovia.pipeline import effort, memory

STEPS = ["fit", "calibration", "sensitivity"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return chronovia.write_demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="module")
def whole(study):
    return chronovia.run(study, steps=STEPS)


@pytest.fixture
def large(monkeypatch):
    """Make every study count as a large one."""
    for name, value in {"DRAW_WORK": 1, "CALIBRATION_WORK": 1, "FEWEST_SITES": 40}.items():
        monkeypatch.setattr(effort, name, value)


def test_a_small_study_is_not_sampled(whole):
    assert (whole.record.fit.shuffles, whole.record.sensitivity.draws) == (999, 1000)
    assert not any("is large" in note for note in whole.record.notes)


def test_a_large_study_is_sampled_says_so_and_can_be_repeated(
    study, whole, large, tmp_path, monkeypatch
):
    record = chronovia.run(study, steps=STEPS, out=tmp_path).record
    assert (record.fit.shuffles, record.sensitivity.draws) == (99, 100)
    assert sum("is large" in note for note in record.notes) == 3
    sampled, full = record.calibration, whole.record.calibration
    assert sampled.low < full.rho < sampled.high
    assert sampled.high - sampled.low > full.high - full.low
    monkeypatch.undo()
    again = chronovia.run(tmp_path / "study.toml").record
    for step in STEPS:
        assert getattr(again, step) == getattr(record, step)


def test_numbers_that_the_study_gives_are_kept(study, whole, large):
    given = {"fit": {"shuffles": 999}, "sensitivity": {"draws": 1000}}
    record = chronovia.run(study, steps=STEPS, calibration={"sites": 9999}, **given).record
    for step in STEPS:
        assert getattr(record, step) == getattr(whole.record, step)


def test_the_size_of_the_routes_is_estimated_well(whole):
    routing = whole.model.routing
    sizes = each_routes(routing, lambda routes: len(routes.theta) + len(routes.not_taken))
    assert route_size(routing) == pytest.approx(sum(sizes), rel=0.2)


def test_evidence_scored_in_parts_scores_the_same(study, whole, monkeypatch):
    monkeypatch.setattr(validation, "_PAIRS_AT_ONCE", 20)
    scored = chronovia.run(study, steps=["validation"]).evidence
    pd.testing.assert_frame_equal(scored, whole.evidence[scored.columns])


@pytest.mark.parametrize(
    ("limit", "key"), [("ROUTE_STEPS", "rho"), ("EVIDENCE_PAIRS", "radius_km")]
)
def test_too_much_work_is_refused_with_the_setting_to_change(study, monkeypatch, limit, key):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(chronovia.InputError, match=key):
        chronovia.run(study)


@pytest.mark.parametrize(
    ("shape", "fix"),
    [
        ((10_000, 500_000, 9, 10**9), r"larger \[model\] rho.*--steps dating"),
        ((1_000_000, 100, 200, 1000), r"fewer periods \(\[time\] boundaries\)"),
    ],
)
def test_what_cannot_fit_in_memory_names_the_setting_that_would_help(monkeypatch, shape, fix):
    monkeypatch.setattr(memory, "available_bytes", lambda: 3e9)
    with pytest.raises(chronovia.InputError, match=fix):
        memory.require_room(["activation", "sensitivity", "stability"], *shape)
