import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from chronovia.analysis import calibration
from chronovia.analysis.calibration import Spread, calibrate, log_likelihood


def spread_of(km, period, weight):
    return Spread(lambda sites: km[sites], np.array(period), weight, km[np.isfinite(km)].max())


def on_a_line(x, period, n_periods=3):
    return spread_of(abs(np.subtract.outer(x, x)) * 1.0, period, np.ones((len(x), n_periods)))


def random_case(seed, n_sites=60):
    """Sites on three islands, with ranks that rise and fall, dated roughly from west to east."""
    rng = np.random.default_rng(seed)
    x, island = rng.uniform(0, 300, n_sites), rng.choice(3, n_sites, p=[0.8, 0.15, 0.05])
    km = np.where(island[:, None] == island, abs(x[:, None] - x), np.inf)
    period = (x / 60 + rng.normal(0, 1, n_sites)).clip(0, 5).astype(int)
    return km, period, rng.choice([1, 2, 2.5], (n_sites, 5))


def plain(km, period, weight, rho):
    total = 0
    for now in range(1, weight.shape[1]):
        log_s, reached = [], []
        for site in np.flatnonzero(period >= now):
            parents = (period < now) & np.isfinite(km[site])
            if parents.any():
                log_s.append(logsumexp(-rho * km[site, parents], b=weight[parents, now]))
                reached.append(period[site] == now)
        if any(reached) and not all(reached):

            def loss(log_lambda, log_s=log_s, reached=reached):
                hazard = np.exp(log_lambda + np.array(log_s))
                return -np.where(reached, np.log(-np.expm1(-hazard)), -hazard).sum()

            total -= minimize_scalar(loss, bounds=(-20, 60), options={"xatol": 1e-9}).fun
    return total


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("pairs", [100, 10**6])
def test_the_streamed_likelihood_is_the_plain_one(seed, pairs, monkeypatch):
    monkeypatch.setattr(calibration, "PAIRS_AT_ONCE", pairs)
    case, rhos = random_case(seed), np.array([0, 0.003, 0.08, 0.2])
    found, _ = log_likelihood(spread_of(*case), rhos)
    assert found == pytest.approx([plain(*case, rho) for rho in rhos], abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_estimate_is_the_peak_and_the_interval_ends_1_92_below_it(seed):
    case = random_case(seed)
    found, profile = calibrate(spread_of(*case), 0.08)
    peak = minimize_scalar(lambda rho: -plain(*case, rho), bounds=(0, 0.2), options={"xatol": 1e-7})
    assert found.rho == pytest.approx(peak.x, rel=2e-3)
    for end in ("low", "high"):
        assert plain(*case, getattr(found, end)) == pytest.approx(-peak.fun - 1.9207, abs=2e-3)
    at = profile.set_index("rho")["log_likelihood"]
    assert at.idxmax() == found.rho
    assert at[[0, 0.08]].tolist() == pytest.approx([plain(*case, 0), plain(*case, 0.08)], abs=0.01)


@pytest.mark.parametrize("scale", [1e-3, 1e4])
def test_the_estimate_does_not_depend_on_the_unit_of_distance(scale):
    km, period, weight = random_case(0)
    usual, scaled = (calibrate(spread_of(km * by, period, weight))[0] for by in (1, scale))
    assert scaled.rho * scale == pytest.approx(usual.rho)


def test_influence_too_faint_for_a_float_still_counts():
    spread = on_a_line([0, 20_000, 20_010], [0, 3, 1])
    assert log_likelihood(spread, np.array([100.0]))[0] == pytest.approx([-1001])


def test_without_never_reached_sites_the_estimate_is_probably_too_low():
    km, period, weight = random_case(0)
    assert not calibrate(spread_of(km, period, weight))[0].probably_too_low
    assert calibrate(spread_of(km, period.clip(0, 4), weight))[0].probably_too_low


def test_dates_that_run_against_nearness_give_0():
    found, _ = calibrate(on_a_line([0, 10, 20, 30, 40], [0, 3, 2, 1, 1]))
    assert found.rho == found.low == 0 < found.high


@pytest.mark.parametrize(
    ("period", "why"),
    [
        ([0, 1, 1, 1], "all or none"),
        ([0, 3, 3, 3], "all or none"),
        ([0, 0, 0, 0], "all or none"),
        ([0, 1, 2, 3], "no upper limit"),
    ],
)
def test_dates_that_cannot_give_rho_give_a_reason_and_no_number(period, why):
    found, profile = calibrate(on_a_line([0, 10, 20, 30], period))
    assert (list(dict(found)), profile) == (["reason"], None)
    assert why in found.reason
