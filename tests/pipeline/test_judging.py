import json
import re

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from shapely import LineString
from simulation import PERIODS, Province, study_of

import chronovia

STEPS = ["validation", "fit", "calibration"]


@pytest.fixture(scope="module")
def tunisia(shared):
    return chronovia.run(shared / "data/tunisia/study.toml", steps=STEPS)


def test_tunisia_evidence(tunisia, shared):
    expected = pd.read_csv(shared / "expected/tunisia/evidence.csv", index_col="id")
    found = tunisia.evidence.set_index("id").loc[expected.index]
    assert found["period"].tolist() == expected["period"].tolist()
    values = found.filter(regex="^(probability|p_)").to_numpy()
    wrong = abs(values - expected.drop(columns="period").to_numpy()).max(axis=1) > 1e-7
    assert not wrong.any()
    assert tunisia.summary["validation"] == pytest.approx(
        {"scored": 29, "above_0_8": 14, "mean_probability": 0.60, "near_site": 18}, abs=0.005
    )


def test_tunisia_fit(tunisia):
    fit, shuffles = tunisia.summary["fit"], tunisia.tables["shuffles"]["auc"]
    assert [fit["auc"], fit["baseline_auc"]] == pytest.approx([0.741, 0.831], abs=0.005)
    assert fit["p_value"] == pytest.approx(0.11, abs=0.02)
    assert [shuffles.mean(), shuffles.std()] == pytest.approx([0.70, 0.03], abs=0.01)
    assert len(shuffles) == fit["shuffles"] == 999
    means = tunisia.evidence[["percentile", "baseline_percentile"]].mean().tolist()
    assert means == pytest.approx([fit["auc"], fit["baseline_auc"]])
    assert tunisia.tables["sweep"].set_index("rho").loc[0.08, "auc"] == fit["auc"]


def test_tunisia_calibration(tunisia):
    found, profile = tunisia.summary["calibration"], tunisia.tables["profile"].set_index("rho")
    assert [found["rho"], found["low"], found["high"]] == pytest.approx(
        [0.0015, 0, 0.008], abs=1e-4
    )
    likelihood = profile.loc[[found["rho"], 0, 0.08], "log_likelihood"].tolist()
    assert likelihood == pytest.approx([-135.36, -135.50, -185.04], abs=0.01)


@pytest.mark.parametrize(
    "phrase",
    [
        "no better than the baseline",
        "no better than with the sites' dates shuffled",
        "18 of 29",
        "not distinguishable from 0",
        "probably too low",
    ],
)
def test_tunisia_verdict(tunisia, phrase):
    assert phrase in " ".join(tunisia.summary["verdict"])


@pytest.mark.parametrize(
    ("name", "key", "expected"),
    [("saskatchewan", "truth", [0.75, 0.79]), ("empire", "fit", [0.67, 0.63])],
)
def test_the_other_data_sets(shared, name, key, expected):
    result = chronovia.run(shared / "data" / name / "study.toml", steps="fit", fit={"shuffles": 1})
    found = result.summary[key]
    assert [found["auc"], found["baseline_auc"]] == pytest.approx(expected, abs=0.01)


@pytest.fixture(scope="module")
def frames():
    return study_of(Province.random(0, side=10, n_sites=30))


def run(frames, boundaries=None, steps=STEPS, **changes):
    time = {"boundaries": boundaries or list(range(100, 100 * PERIODS + 1, 100))}
    settings = {"roads": {"built": "built"}}
    return chronovia.run(*frames, steps=steps, time=time, settings=settings, **changes)


def assert_no_number(result, steps, why):
    for step in steps:
        assert list(result.summary[step]) == ["reason"]
        assert why in result.summary[step]["reason"]
    assert why in " ".join(result.summary["verdict"])
    json.dumps(result.summary, allow_nan=False)


def test_one_period_cannot_be_judged(frames):
    result = run(frames, [1000])
    assert_no_number(result, ["fit", "truth", "calibration"], "only one period")
    assert not result.tables


def test_no_children_cannot_be_judged(frames):
    roads, sites, evidence = frames
    result = run((roads, sites.assign(date=250), evidence))
    assert_no_number(result, ["fit", "truth", "calibration"], "No site is a child")
    assert not re.search(r"\d\.\d", " ".join(result.summary["verdict"]))


def test_too_little_evidence_cannot_be_judged(frames):
    roads, sites, evidence = frames
    result = run((roads, sites, evidence.iloc[:7]))
    assert_no_number(result, ["fit"], "too thin to tell")
    assert "auc" in result.summary["truth"]


def test_evidence_in_too_few_places_cannot_be_judged_but_keeps_its_percentiles(frames):
    roads, sites, evidence = frames
    spots = evidence.geometry.iloc[np.arange(len(evidence)) % 5].to_numpy()
    result = run((roads, sites, evidence.set_geometry(spots, crs=4326)))
    assert_no_number(result, ["fit"], "of the map's square blocks")
    assert "shuffles" not in result.tables
    assert result.evidence["percentile"].notna().all()


def test_with_no_road_away_from_the_sites_that_part_is_not_judged():
    x = np.arange(40) * 0.02

    def places(x, y, date):
        return gpd.GeoDataFrame({"date": date}, geometry=gpd.points_from_xy(x, y), crs=4326)

    rows = [10, 10.4, 10.8]
    roads = gpd.GeoDataFrame(geometry=[LineString([(1, y), (1.78, y)]) for y in rows], crs=4326)
    x, y = np.tile(1 + x, 3), np.repeat(rows, 40)
    sites = places(x, y, np.resize([50, 150], len(x)))
    summary = chronovia.run(roads, sites, places(x + 0.01, y + 0.0355, [150] * len(x))).summary
    assert summary["validation"]["near_site"] == 0
    assert "auc" in summary["fit"]
    assert "away_from_sites" not in summary["fit"]


def test_with_nothing_to_score_by_it_says_so_and_still_sweeps_rho(frames):
    result = chronovia.run(*frames[:2])
    verdict = " ".join(result.summary["verdict"])
    assert "were not tested" in verdict
    assert "Halving or doubling rho" in verdict
    assert result.tables["sweep"]["auc"].isna().all()


def test_evidence_that_is_all_from_the_first_period_cannot_be_judged(frames):
    roads, sites, evidence = frames
    assert_no_number(run((roads, sites, evidence.assign(date=50))), ["fit"], "too thin to tell")


def test_evidence_that_is_all_too_late_cannot_be_judged(frames):
    roads, sites, evidence = frames
    result = run((roads, sites, evidence.assign(date=1500)))
    assert_no_number(result, ["validation", "fit"], "after the last period")


def test_roads_built_all_at_once_cannot_be_judged_by(frames):
    roads, sites, evidence = frames
    assert_no_number(run((roads.assign(built=250), sites, evidence)), ["truth"], "No period")


def test_the_order_of_rows_changes_no_figure(frames):
    roads, sites, evidence = frames
    frames = roads, sites.assign(date=np.roll(sites["date"], 1)), evidence  # so that p is not least
    turned = [frame.iloc[::-1].reset_index(drop=True) for frame in frames]
    one, other = run(frames).summary, run(turned).summary
    assert one["fit"]["p_value"] > 0.01
    for step in ("validation", "fit", "truth", "calibration"):
        flat, turned = (pd.json_normalize(each[step]).iloc[0].to_dict() for each in (one, other))
        assert flat == pytest.approx(turned)


def test_sites_that_take_no_part_change_no_figure(frames):
    roads, sites, evidence = frames
    idle = gpd.GeoDataFrame(
        {"id": ["undated", "unattached"], "date": [np.nan, 50]},
        geometry=[sites.geometry[0], *gpd.points_from_xy([9.8], [30.5])],
        crs=4326,
    )
    one, other = run(frames), run((roads, pd.concat([idle, sites], ignore_index=True), evidence))
    assert other.sites["role"].tolist()[:2] == ["undated", "unattached"]
    for step, key in [("fit", "baseline_auc"), ("fit", "p_value"), ("calibration", "rho")]:
        assert one.summary[step][key] == pytest.approx(other.summary[step][key], abs=1e-4)


def test_calibration_is_for_exponential_decay(frames):
    summary = run(frames, model={"decay": "power", "rho": 2}).summary
    assert "exponential" in summary["skipped"]["calibration"]
    assert "auc" in summary["fit"]
