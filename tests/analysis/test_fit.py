from itertools import pairwise

import numpy as np
import pytest
import shapely
from simulation import MEASURE, evidence_at

from chronovia.analysis import fit
from chronovia.analysis.blocks import Blocks
from chronovia.analysis.fit import Background, Items


def scored(points, period):
    return evidence_at(points, period).assign(probability=0.5)


def along_equator(*stops):
    return shapely.linestrings([[[a, 0], [b, 0]] for a, b in pairwise(stops)])


def lattice(side, degrees=0.1):
    return np.indices((side, side)).reshape(2, -1).T * degrees


def test_a_percentile_is_the_share_of_road_that_scores_lower_with_ties_at_half():
    evidence = scored([[0.05, 0], [0.25, 0], [0.45, 0], [0.45, 0]], [1, 1, 1, 2])
    background = Background.prepare(evidence, along_equator(0, 0.1, 0.4, 0.5), MEASURE, 0.001)
    alpha = np.array([[0, 0.1, 1], [0, 0.5, 1 - 1e-8], [0, 0.9, 1]])
    found = background.items.per_row(background.percentiles(alpha))
    assert found == pytest.approx([0.1, 0.5, 0.9, 0.5], abs=1e-3)


def test_the_background_is_scored_by_the_validation_rule():
    evidence = scored([[0.05, 0]], [1])
    background = Background.prepare(evidence, along_equator(0, 0.1, 0.5), MEASURE, 11.132)
    assert background.percentiles(np.array([[0, 1], [0, 0]])) == pytest.approx([0.8], abs=1e-3)


def test_only_road_within_100_km_counts_and_it_is_finely_sampled():
    evidence = scored([[0, 0]], [1])
    background = Background.prepare(evidence, along_equator(0, 0.449, 30), MEASURE, 0.001)
    assert background.percentiles(np.array([[0, 1], [0, 0]])) == pytest.approx([0.75], abs=1e-3)
    assert len(background.points) > 10_000


def test_points_that_each_see_very_many_segments_are_thinned_evenly(monkeypatch):
    monkeypatch.setattr(fit, "PAIRS", 50_000)
    lines = along_equator(*np.linspace(0, 0.5, 101))
    background = Background.prepare(scored([[0.05, 0]], [1]), lines, MEASURE, 5.566)
    assert 40_000 < background.nearby.nnz <= 50_000
    alpha = np.column_stack([np.zeros(100), np.arange(100) < 20])
    assert background.percentiles(alpha) == pytest.approx([0.85], abs=1e-3)


def test_the_baseline_knows_only_the_sites_dated_by_then():
    evidence = scored([[0.4, 0]] * 3, [1, 2, 3])
    background = Background.prepare(evidence, along_equator(0, 0.5), MEASURE, 4)
    found = background.baseline(np.array([[0, 0], [0.5, 0]]), np.array([2, 3]))
    assert found == pytest.approx([0.5, 0.2, 0.6], abs=1e-3)


def test_items_count_once_per_spot_and_period_and_not_in_period_0():
    evidence = scored([[1, 1], [1, 1], [1, 1], [1, 1], [2, 1], [3, 1]], [0, 1, 1, 2, 1, 1])
    evidence.loc[5, "probability"] = np.nan
    items = Items.of(evidence)
    assert items.of_row.tolist() == [-1, 0, 0, 2, 1, -1]
    assert "has 3" in items.too_few()


@pytest.mark.parametrize("east", [0, 179.6])
def test_a_block_is_a_fifth_of_the_longer_extent(east):
    points = lattice(10)
    points[:, 0] = (points[:, 0] + east + 180) % 360 - 180
    assert np.bincount(Blocks.around(points).block).tolist() == [4] * 25


def test_a_block_is_at_most_200_km_wide():
    points = np.column_stack([np.linspace(0, 26, 500), np.zeros(500)])  # 2,894 km
    assert len(Blocks.around(points)) == 15


@pytest.mark.parametrize("points", [lattice(2), np.ones((9, 2))])
def test_too_few_blocks_give_no_interval(points):
    items = Items.of(scored(points, range(1, len(points) + 1)))
    summary = summarise(items, np.full(len(items), 0.7), np.full(len(items), 0.6))
    assert set(summary) == {"auc", "baseline_auc", "difference", "blocks", "items"}


def test_an_interval_is_as_wide_as_the_blocks_make_it_however_many_items_they_hold():
    values = np.random.default_rng(0).random(25)
    low, high = Blocks.around(np.repeat(lattice(5), 40, 0)).mean(np.repeat(values, 40)).interval
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 5, rel=0.08)


def test_a_difference_is_paired():
    items = Items.of(scored(lattice(10), [1] * 100))
    values = np.random.default_rng(0).random(100)
    summary = summarise(items, values, values - 0.01)
    assert (summary["items"], summary["auc"]) == (100, pytest.approx(values.mean()))
    assert summary["auc_high"] - summary["auc_low"] > 0.05
    assert [summary["difference_low"], summary["difference_high"]] == pytest.approx([0.01, 0.01])


def test_away_from_sites_evidence_that_is_spread_evenly_scores_as_chance():
    x = np.arange(0.005, 0.5, 0.01)
    evidence = scored(np.column_stack([x, 0 * x]), [1] * 50)
    sites, period = np.zeros((1, 2)), np.zeros(1)
    background = Background.prepare(evidence, along_equator(0, 0.5), MEASURE, 4)
    away = background.away_from(sites, 11.132)
    assert away.items.of_row.tolist() == [-1] * 10 + list(range(40))
    assert away.baseline(sites, period).mean() == pytest.approx(0.5, abs=1e-3)


def summarise(items, percentiles, baseline):
    background = Background(items, items.points, None, None)
    return background.summarise(percentiles, baseline).model_dump(exclude_defaults=True)
