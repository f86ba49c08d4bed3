"""The rho under which the sites' own dates are most likely.

A site that is not yet reached is reached in period t with probability 1 - exp(-lambda_t S), where
S is the summed influence on it of the sites of earlier periods and each lambda_t is free.

Given the earlier sites, each site's date is a trial of its own. So a sample of the trials, with all
sites still as parents, gives the same rho with a wider interval.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from chronovia.analysis.records import Calibration, Unjudged
from chronovia.basics.arrays import Bools, Floats, Ints, evenly
from chronovia.basics.progress import Advance
from chronovia.basics.thresholds import LIKELIHOOD_DROP
from chronovia.engine import Routing
from chronovia.engine.routes import distances

PAIRS_AT_ONCE = 2**20
STEP = 0.25
"""Between the values of rho that are tried, in natural logarithms."""

_LEAST_EXPONENT = -100.0  # adds nothing to a sum that holds a 1, and keeps clear of slow underflow


@dataclass(frozen=True)
class Spread:
    """The sites that take part in calibration, and what lies between them.

    Attributes
    ----------
    distances
        Gives the distances from some sites to all, with inf where no path leads.
    period
        Each site's period, or the number of periods if it is never reached.
    weight
        Each site's weight as a parent, per period.
    road_km
        A distance that no shortest path exceeds.
    sample
        The sites whose dates are the trials, if not all after period 0.
    """

    distances: Callable[[Ints], Floats]
    period: Ints
    weight: Floats
    road_km: float
    sample: Ints | None = None

    @classmethod
    def of(cls, routing: Routing, never: Bools, most: int | None = None) -> Self:
        """Take the roots and children, and the sites that are ``never`` reached.

        At ``most`` that many are trials, picked evenly through the periods and across the map.
        """
        sites = np.flatnonzero((routing.period < routing.n_periods) | never)
        later = routing.by_place(sites[routing.period[sites] > 0])
        later = later[np.argsort(routing.period[later], kind="stable")]
        return cls(
            lambda some: distances(routing, sites[some])[:, sites],
            routing.period[sites],
            routing.law.weight[sites],
            routing.longest_km,
            np.searchsorted(sites, np.sort(evenly(later, most or len(later)))),
        )

    def log_influence(self, sites: Ints, rhos: Floats) -> Iterator[tuple[int, Ints, Floats]]:
        """Yield each period, those of ``sites`` that are at risk in it, and log S per rho and site.

        The sums are kept relative to each site's nearest parent, and grow by each period's new
        parents and changes of rank, so that a pair is visited once and not once per period.
        """
        km, weight = self.distances(sites), np.zeros(len(self.period))
        nearest, total = np.full(len(sites), np.inf), np.zeros((len(rhos), len(sites)))
        for period in range(1, self.weight.shape[1]):
            change = self.weight[:, period] * (self.period < period) - weight
            weight += change
            waiting, parents = np.flatnonzero(self.period[sites] >= period), np.flatnonzero(change)
            apart = km[np.ix_(waiting, parents)]
            nearer = np.minimum(nearest[waiting], apart.min(axis=1, initial=np.inf))
            reachable = np.isfinite(nearer)
            rows, nearer, apart = waiting[reachable], nearer[reachable], apart[reachable]
            gain = np.nan_to_num(nearest[rows] - nearer, posinf=0)
            total[:, rows] *= np.exp(-np.outer(rhos, gain))
            nearest[rows] = nearer
            weights = np.isfinite(apart) * change[parents]
            further = np.nan_to_num(apart - nearer[:, None], posinf=0)
            for rho, sums in zip(rhos, total, strict=True):
                decay = np.exp(np.maximum(-rho * further, _LEAST_EXPONENT))
                sums[rows] += np.einsum("ij,ij->i", decay, weights)
            yield period, sites[rows], np.log(total[:, rows]) - np.outer(rhos, nearer)


def log_likelihood(
    spread: Spread, rhos: Floats, advance: Advance | None = None
) -> tuple[Floats, int] | None:
    """Give the log-likelihood of each rho at its best lambdas, and the never-reached sites at risk.

    It is None if no period has both a site that is reached and one that is passed over. All pairs
    of sites stream through once; what is kept is one log S per reached site and one sum per period.
    """
    n_sites, n_periods = spread.weight.shape
    reached: list[list[Floats]] = [[] for _ in range(n_periods)]
    passed_over = np.full((n_periods, len(rhos)), -np.inf)
    at_risk = np.zeros(n_sites, bool)
    later = np.flatnonzero(spread.period > 0) if spread.sample is None else spread.sample
    size = PAIRS_AT_ONCE // max(n_sites, 1) + 1
    for start in range(0, len(later), size):
        for period, sites, log_s in spread.log_influence(later[start : start + size], rhos):
            now = spread.period[sites] == period
            at_risk[sites] = True
            if now.any():
                reached[period].append(log_s[:, now])
            more = np.logaddexp.reduce(log_s[:, ~now], axis=1, initial=-np.inf)
            passed_over[period] = np.logaddexp(passed_over[period], more)
        if advance:
            advance(min(start + size, len(later)), len(later))
    terms = [
        _at_best_lambda(np.hstack(log_s) - rest[:, None])
        for log_s, rest in zip(reached, passed_over, strict=True)
        if log_s and np.isfinite(rest[0])
    ]
    never = int((at_risk & (spread.period == n_periods)).sum())
    return (np.sum(terms, axis=0), never) if terms else None


def _at_best_lambda(log_ratio: Floats) -> Floats:
    """Maximise one period's log-likelihood for each rho (row), by bisection on its slope.

    ``log_ratio`` is log S of each reached site, less the log of the summed S of those passed over.
    The unknown is the log of lambda times that sum, which is at most the number reached.
    """
    low, high = np.full((len(log_ratio), 1), -50.0), np.log(log_ratio.shape[1])
    for _ in range(32):
        middle = (low + high) / 2
        log_hazard = middle + log_ratio
        hazard = np.exp(log_hazard.clip(-40, 6))
        rising = (hazard / np.expm1(hazard)).sum(axis=1, keepdims=True) > np.exp(middle)
        low, high = np.where(rising, middle, low), np.where(rising, high, middle)
    log_chance = np.where(log_hazard < -40, log_hazard, np.log(-np.expm1(-hazard)))
    return np.asarray(log_chance.sum(axis=1) - np.exp(middle[:, 0]))


def calibrate(
    spread: Spread, rho_in_use: float = 0.0, advance: Advance | None = None
) -> tuple[Calibration | Unjudged, pd.DataFrame | None]:
    """Estimate rho for exponential decay, with its 95% profile-likelihood interval.

    Returns
    -------
    summary
        The estimate, or why there is none.
    profile
        ``rho`` and ``log_likelihood``, from 0 to past the interval and ``rho_in_use``.
    """
    from scipy.interpolate import CubicSpline

    # Even steps in asinh(rho / unit) run from 0, through a rho too small to matter anywhere on the
    # network, to one at which only the nearest site counts. The likelihood is smooth in them.
    unit = 0.5 / (spread.road_km or 1.0)
    top = max(2e4 * len(spread.period), 2 * rho_in_use / unit, 1e5)
    steps = np.arange(0, np.arcsinh(top) + STEP, STEP)
    found = log_likelihood(spread, unit * np.sinh(steps), advance)
    if found is None:
        reason = "In each period, all or none of the sites that could be reached were reached."
        return Unjudged(reason=reason), None
    values, never = found
    curve = CubicSpline(steps, values)
    # Only turns beside the best step count: where the curve is steep, a spline may overshoot.
    turns = curve.derivative().roots(extrapolate=False)
    turns = np.append(turns[abs(turns - steps[values.argmax()]) < STEP], steps[values.argmax()])
    best = turns[curve(turns).argmax()]
    cut = float(curve(best)) - LIKELIHOOD_DROP
    if values[-1] >= cut:
        reason = "They set no upper limit on it: the likelihood does not fall as rho grows."
        return Unjudged(reason=reason), None
    ends = curve.solve(cut, extrapolate=False)
    low, high = 0.0 if values[0] >= cut else ends.min(), ends.max()

    rho, low, high = (float(unit * np.sinh(step)) for step in (best, low, high))
    near = np.linspace(max(2 * low - high, 0), 2 * high - low, 61)
    wide = unit * np.sinh(np.linspace(0, np.arcsinh(1.5 * max(high, rho_in_use) / unit), 120))
    shown = np.unique([*near, *wide, rho, rho_in_use])
    likelihood = CubicSpline(steps, values, extrapolate=False)(np.arcsinh(shown / unit))
    profile = pd.DataFrame({"rho": shown, "log_likelihood": likelihood}).dropna()
    return Calibration(rho=rho, low=low, high=high, probably_too_low=never == 0), profile
