import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array
from simulation import PERIODS, Province

from chronovia.analysis.permutation import Shuffles, merge_equal_rows, permutation_test
from chronovia.engine.executor import Threads


@pytest.fixture(scope="module")
def case():
    rng, province = np.random.default_rng(0), Province.random(0, side=10, n_sites=30)
    period = province.world.period.copy()
    period[:3] = PERIODS
    world = province.world.but(period=period, weight=rng.choice([1, 2, 9], (30, PERIODS)))
    province = Province(world, province.lines, province.sites)
    return world, province.background(province.cascade_evidence(rng))


def test_a_shuffle_scores_as_a_fresh_model_with_the_dates_and_ranks_dealt_out_again(case):
    world, background = case
    job = pickle.loads(pickle.dumps(Shuffles.prepare(world.model(), background)))
    batch = range(100, 110)
    for source, auc in zip(job.draws(batch).history.T, job(batch), strict=True):
        assert source[:3].tolist() == [0, 1, 2]
        assert sorted(source) == list(range(30)) != source.tolist()
        alpha = world.but(period=world.period[source], weight=world.weight[source]).model().alpha()
        assert auc == pytest.approx(background.percentiles(alpha).mean(), abs=1e-4)


def test_the_p_value_counts_the_real_dates_as_one_shuffle(case):
    world, background = case
    model = world.but(period=np.roll(world.period, 1)).model()
    p_value, aucs = permutation_test(model, background, shuffles=70)
    as_high = (aucs >= background.percentiles(model.alpha()).mean()).sum()
    assert 0 < as_high < 70
    assert p_value == (1 + as_high) / 71


def test_shuffles_that_change_nothing_are_all_as_high(case):
    world, background = case
    period = np.full(30, PERIODS)
    period[[4, 20]] = 0, 1
    p_value, _ = permutation_test(world.but(period=period).model(), background, shuffles=40)
    assert p_value == 1


def test_the_seed_alone_decides_the_shuffles(case):
    world, background = case

    def aucs(seed, threads):
        options = {"shuffles": 70, "seed": seed, "executor": Threads(threads)}
        return permutation_test(world.model(), background, **options)[1].tolist()

    assert aucs(1, 1) == aucs(1, 2) != aucs(2, 2)


def test_points_that_see_the_same_stretches_are_merged():
    merged, weight = merge_equal_rows(csr_array(np.array([[1, 1], [1, 0], [0, 1], [0, 1]], bool)))
    seen = map(tuple, merged.toarray().tolist())
    assert dict(zip(seen, weight, strict=True)) == {(1, 1): 1, (1, 0): 1, (0, 1): 2}
