import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.stats import mannwhitneyu
from simulation import MEASURE, Province

from chronovia.analysis.truth import Truth, summarise_truth

BOUNDARIES = (1880, 1890, 1900, 1910)


def prepare(lines, built):
    columns = {"built": pd.array(built, "Int64"), "length_km": MEASURE.lengths(lines)}
    return Truth.prepare(gpd.GeoDataFrame(columns, geometry=lines, crs=4326), BOUNDARIES, MEASURE)


LINES = shapely.linestrings([[[a, 0], [b, 0]] for a, b in [(0, 1), (1, 2), (2, 4), (4, 9)]])


def test_scores_are_by_length_on_the_dated_roads_in_the_periods_that_have_both_kinds():
    truth = prepare(LINES, [1875, 1900, 1901, None])
    alpha = np.array([[0, 0.5, 1, 1], [0, 0.5, 0.5, 1], [0, 0, 0.75, 1], [0, 1, 1, 1]])
    summary, tables = summarise_truth(truth, alpha, truth.baseline(np.zeros((1, 2)), np.zeros(1)))
    expected = {
        "year": [1890, 1900],
        "auc": [5 / 6, 0.5],
        "baseline_auc": [1, 1],
        "brier": [0.125, 0.34375],
        "share_brier": [0.1875, 0.25],
        "built_share": [0.25, 0.5],
    }
    assert list(tables["truth"]) == list(expected)
    for name, values in expected.items():
        assert tables["truth"][name].to_numpy() == pytest.approx(values, abs=1e-3)
    for name in ("auc", "baseline_auc", "brier", "share_brier"):
        assert getattr(summary, name) == pytest.approx(np.mean(expected[name]), abs=1e-3)
    assert tables["reliability"][["predicted", "observed"]].to_numpy() == pytest.approx(
        np.array([[0, 0], [0.5, 2 / 3], [0.75, 0], [1, 1]]), abs=1e-3
    )
    assert summary.auc_low is None


@pytest.mark.parametrize("built", [[None] * 4, [1895] * 4, [1870, 1885, 1890, None], [1950] * 4])
def test_roads_that_no_period_tells_apart_cannot_judge(built):
    assert prepare(LINES, built) is None


def test_a_resample_is_the_auc_of_the_points_in_the_blocks_drawn():
    rng, lines = np.random.default_rng(0), Province.random(0).lines
    truth = prepare(lines, rng.integers(1880, 1910, len(lines)))
    scores = truth.scores(rng.integers(5, size=(len(lines), 4)) / 4)
    estimate = truth.estimate(scores)
    assert estimate.value == pytest.approx(truth.by_period(scores).mean())
    for resample in range(3):
        times = truth.blocks.drawn[1 + resample, truth.blocks.block].astype(int)
        aucs = []
        for period, score in zip(truth.periods, scores, strict=True):
            score, built = np.repeat(score, times), np.repeat(truth.is_built(period), times)
            wins = mannwhitneyu(score[built], score[~built]).statistic
            aucs.append(wins / built.sum() / (~built).sum())
        assert estimate.resampled[resample] == pytest.approx(np.mean(aucs))


def test_part_of_the_points_can_be_scored():
    truth = prepare(LINES, [1875, 1900, 1901, None])
    west = truth.only(truth.points[:, 0] < 2)
    assert (west.periods.tolist(), set(west.segment)) == ([1], {0, 1})
    assert truth.only(truth.points[:, 0] < 1) is None
    assert truth.only(truth.points[:, 0] < -1) is None
