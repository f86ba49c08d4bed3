"""Alpha's mean and spread when dates, rho, road costs and the loss of sites are drawn together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from chronovia.analysis.moments import moments
from chronovia.analysis.records import Uncertain
from chronovia.analysis.sensitivity import one_earlier
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.progress import Advance
from chronovia.engine import LANES
from chronovia.engine.executor import Executor, generators, run_draws
from chronovia.engine.influence import TOLERANCE, Draws
from chronovia.engine.routes import store_routes
from chronovia.engine.trees import Trees
from chronovia.models.protocol import Redraws

_INPUTS, _NOISE = 2, 3
"""The streams of random numbers."""
_NOISE_KM = 10
"""The length of road whose relative error is ``route_noise``."""
_NOISY_BATCH = 8


@dataclass(frozen=True)
class Dates:
    """Each site's chances of lying in each period, as a range of whole years and boundaries."""

    first: Ints
    last: Ints
    boundaries: Sequence[int]

    def bounds(self) -> tuple[Ints, Ints]:
        """Give each site's earliest and latest period."""
        return self._period(self.first), self._period(self.last)

    def periods(self, chance: Floats) -> Ints:
        """Turn (draws, sites) numbers in [0, 1) into periods."""
        return self._period(self.first + (chance * (self.last - self.first + 1)).astype(int))

    def _period(self, year: Ints) -> Ints:
        return np.searchsorted(self.boundaries, year)


@dataclass(frozen=True)
class Uncertainty:
    """A job that draws everything uncertain. With no ``dates``, sites move as in sensitivity."""

    model: Redraws
    dates: Dates | None = None
    shift_probability: float = 0.0
    rho: tuple[float, float] | None = None
    route_noise: float = 0.0
    site_loss: float = 0.0
    seed: int = 0
    stored: Trees | None = None

    def bounds(self) -> tuple[Ints, Ints]:
        """Give each site's earliest and latest period."""
        routing = self.model.routing
        return self.dates.bounds() if self.dates else (one_earlier(routing), routing.period)

    def varied(self) -> tuple[Uncertain, ...]:
        """Name the inputs that can differ from one draw to the next."""
        earliest, latest = self.bounds()
        is_random = self.dates is not None or 0 < self.shift_probability < 1
        varies: dict[Uncertain, object] = {
            "dates": is_random and (earliest != latest).any(),
            "rho": self.rho and self.rho[0] < self.rho[1],
            "route_noise": self.route_noise,
            "site_loss": self.site_loss,
        }
        return tuple(name for name in varies if varies[name])

    def inputs(self, batch: range) -> tuple[Ints, Floats]:
        """Draw a batch's (sites, draws) periods and its values of rho."""
        routing, n = self.model.routing, len(self.model.routing.period)
        size = 1 + n * (2 if self.site_loss else 1)
        chance = np.array([rng.random(size) for rng in generators(self.seed, _INPUTS, batch)])
        when = chance[:, 1 : 1 + n]
        if self.dates:
            period = self.dates.periods(when)
        else:
            period = np.where(when < self.shift_probability, *self.bounds())
        if self.site_loss:
            period[chance[:, 1 + n :] < self.site_loss] = routing.n_periods
        if not self.rho:
            return period.T, np.full(len(batch), routing.rho)
        low, high = self.rho
        return period.T, low * (high / low) ** chance[:, 0]

    def sample_draws(self) -> Draws:
        """Give draws that need routes as long as most will."""
        period, rho = self.inputs(range(LANES))
        least_rho = np.full(LANES, self.rho[0]) if self.rho else rho
        return self.model.routing.draws(period, rho=least_rho)

    def __call__(self, batch: range) -> Floats:
        """Sum the batch's differences from alpha, and their squares."""
        model, routing, (period, rho) = self.model, self.model.routing, self.inputs(batch)
        if not self.route_noise:
            answers = model.inactive_by_period(routing.draws(period, rho=rho), self.stored)
            return moments(model.inactive, answers)
        sums = np.zeros((2, *model.inactive.shape))
        sigma = self.route_noise * np.sqrt(_NOISE_KM / np.maximum(routing.stretch_km, 1e-12))
        sigma = np.minimum(sigma, 1)
        for i, rng in enumerate(generators(self.seed, _NOISE, batch)):
            factor = np.exp(sigma * (rng.standard_normal(len(sigma)) - sigma / 2))
            noisy = model.with_routing(routing.with_costs(factor))
            draw = routing.draws(period[:, i : i + 1], rho=rho[i : i + 1])
            moments(model.inactive, noisy.inactive_by_period(draw), sums)
        return sums


def ensemble(
    job: Uncertainty,
    *,
    draws: int = 1000,
    executor: Executor | None = None,
    advance: Advance | None = None,
) -> tuple[Floats, Floats]:
    """Give alpha's mean and standard deviation, each as a (segments, periods) array."""
    model, routing = job.model, job.model.routing
    sums = np.zeros((2, *model.inactive.shape))
    if not job.route_noise:
        job = replace(job, stored=store_routes(routing, job.sample_draws(), *job.bounds()))
    size = _NOISY_BATCH if job.route_noise else LANES
    for partial in run_draws(job, draws, size, executor, advance):
        sums += partial
    shift = sums[0] / draws
    deviation = np.sqrt(np.maximum(sums[1] - draws * shift**2, 0) / (draws - 1))
    deviation[deviation < TOLERANCE] = 0
    inactive = np.minimum.accumulate(np.clip(model.inactive - shift, 0, 1))
    return routing.probabilities(inactive), routing.per_segment(deviation)
