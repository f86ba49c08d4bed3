"""Alpha's mean and spread when dates, rho, road costs and the loss of sites are drawn together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from chronovia.analysis.moments import moments
from chronovia.analysis.sensitivity import one_earlier
from chronovia.basics.arrays import Floats, Ints
from chronovia.engine import LANES, Model
from chronovia.engine.executor import Advance, Executor, generators, run_draws
from chronovia.engine.influence import TOLERANCE, Draws
from chronovia.engine.routes import store_routes
from chronovia.engine.trees import Trees

_INPUTS, _NOISE = 2, 3
_NOISE_KM = 10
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

    model: Model
    dates: Dates | None = None
    shift_probability: float = 0.0
    rho: tuple[float, float] | None = None
    route_noise: float = 0.0
    site_loss: float = 0.0
    seed: int = 0
    stored: Trees | None = None

    def bounds(self) -> tuple[Ints, Ints]:
        """Give each site's earliest and latest period."""
        return self.dates.bounds() if self.dates else (one_earlier(self.model), self.model.period)

    def inputs(self, batch: range) -> tuple[Ints, Floats]:
        """Draw a batch's (sites, draws) periods and its values of rho."""
        model, n = self.model, len(self.model.period)
        size = 1 + n * (2 if self.site_loss else 1)
        chance = np.array([rng.random(size) for rng in generators(self.seed, _INPUTS, batch)])
        when = chance[:, 1 : 1 + n]
        if self.dates:
            period = self.dates.periods(when)
        else:
            period = np.where(when < self.shift_probability, *self.bounds())
        if self.site_loss:
            period[chance[:, 1 + n :] < self.site_loss] = model.n_periods
        if not self.rho:
            return period.T, np.full(len(batch), model.rho)
        low, high = self.rho
        return period.T, low * (high / low) ** chance[:, 0]

    def pilot(self) -> Draws:
        """Give draws that need routes as long as most will."""
        period, rho = self.inputs(range(LANES))
        return self.model.draws(period, rho=np.full(LANES, self.rho[0]) if self.rho else rho)

    def __call__(self, batch: range) -> Floats:
        """Sum the batch's differences from alpha, and their squares."""
        model, (period, rho) = self.model, self.inputs(batch)
        if not self.route_noise:
            return moments(model.unused, model.survivals(model.draws(period, rho=rho), self.stored))
        graph, sums = model.graph, np.zeros((2, *model.unused.shape))
        sigma = self.route_noise * np.sqrt(_NOISE_KM / np.maximum(graph.stretch_km, 1e-12))
        sigma = np.minimum(sigma, 1)
        sigma[0] = 0  # links are not roads
        for i, rng in enumerate(generators(self.seed, _NOISE, batch)):
            factor = np.exp(sigma * (rng.standard_normal(len(sigma)) - sigma / 2))
            noisy = replace(model, graph=graph.with_weight(graph.weight * factor[graph.stretch]))
            draw = noisy.draws(period[:, i : i + 1], rho=rho[i : i + 1])
            moments(model.unused, noisy.survivals(draw), sums)
        return sums


def ensemble(
    job: Uncertainty,
    *,
    draws: int = 1000,
    executor: Executor | None = None,
    advance: Advance | None = None,
) -> tuple[Floats, Floats]:
    """Give alpha's mean and standard deviation, each as a (segments, periods) array."""
    model = job.model
    sums = np.zeros((2, *model.unused.shape))
    if not job.route_noise:
        job = replace(job, stored=store_routes(model, job.pilot(), *job.bounds()))
    size = _NOISY_BATCH if job.route_noise else LANES
    for partial in run_draws(job, draws, size, executor, advance):
        sums += partial
    shift = sums[0] / draws
    deviation = np.sqrt(np.maximum(sums[1] - draws * shift**2, 0) / (draws - 1))
    deviation[deviation < TOLERANCE] = 0
    unused = np.minimum.accumulate(np.clip(model.unused - shift, 0, 1))
    return model.probabilities(unused), model.per_segment(deviation)
