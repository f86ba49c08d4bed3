"""Whether the sites' dates matter to the fit: the AUC with their periods shuffled."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from chronovia.analysis.auc import wins_by_lane
from chronovia.analysis.fit import Background
from chronovia.analysis.validation import best_nearby
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.progress import Advance
from chronovia.engine import LANES
from chronovia.engine.executor import Executor, generators, run_draws
from chronovia.engine.influence import Draws
from chronovia.engine.routes import store_routes
from chronovia.engine.trees import Trees
from chronovia.models.protocol import Redraws

_STREAM = 4


def merge_equal_rows(matrix: csr_array) -> tuple[csr_array, Ints]:
    """Keep one of the rows that mark the same columns, and count how many it stands for."""
    matrix = matrix.sorted_indices()
    raw, ends = matrix.indices.tobytes(), (matrix.indptr * matrix.indices.itemsize).tolist()
    keys = np.array([raw[start:stop] for start, stop in pairwise(ends)], object)
    _, kept, count = np.unique(pd.factorize(keys)[0], return_index=True, return_counts=True)
    return matrix[kept], count


@dataclass(frozen=True)
class Shuffles:
    """A job that deals the periods out again among ``sites``, each with its rank history.

    ``items`` has the stretches near the items of each period. Background points that see the same
    stretches are merged into one point of ``road``, with their number as its ``weight``.
    """

    model: Redraws
    sites: Ints
    items: dict[int, csr_array]
    road: csr_array
    weight: Floats
    seed: int
    stored: Trees | None = None

    @classmethod
    def prepare(cls, model: Redraws, background: Background, seed: int = 0) -> Self:
        """Reduce the background to stretches, and store routes that serve most shuffles."""
        routing, period = model.routing, background.items.period
        nearby = background.nearby @ routing.segment_stretches
        items = {int(t): nearby[np.flatnonzero(period == t)] for t in background.periods}
        road, weight = merge_equal_rows(nearby[len(period) :])
        taking_part = routing.period < routing.n_periods
        sites: Ints = np.flatnonzero(taking_part)
        # By place and period, so that sorting the user's table does not change the shuffles.
        sites = routing.by_place(sites[np.argsort(routing.period[sites], kind="stable")])
        job = cls(model, sites, items, road, weight.astype(float), seed)
        earliest = np.where(taking_part, 0, routing.n_periods)
        latest = np.full_like(earliest, routing.period[taking_part].max())
        stored = store_routes(routing, job.draws(range(LANES)), earliest, latest)
        return replace(job, stored=stored)

    def draws(self, batch: range) -> Draws:
        """Draw the periods of a batch."""
        routing = self.model.routing
        source = np.tile(np.arange(len(routing.period))[:, None], len(batch))
        for lane, rng in enumerate(generators(self.seed, _STREAM, batch)):
            source[self.sites, lane] = rng.permutation(self.sites)
        return routing.draws(routing.period[source], source)

    def aucs(self, draws: Draws) -> Floats:
        """Give the AUC in each lane."""
        wins = np.zeros(len(draws.rho))
        answers = self.model.inactive_by_period(draws, self.stored)
        for period, inactive in zip(range(max(self.items) + 1), answers, strict=False):
            if period in self.items:
                alpha = 1 - best_nearby(self.items[period], inactive, sign=-1.0)
                wins += wins_by_lane(alpha, inactive, self.road, self.weight)
        n_items = sum(nearby.shape[0] for nearby in self.items.values())
        return np.asarray(wins / (n_items * self.weight.sum()))

    def __call__(self, batch: range) -> Floats:
        """Give the AUC of each shuffle in a batch."""
        return self.aucs(self.draws(batch))


def permutation_test(
    model: Redraws,
    background: Background,
    *,
    shuffles: int = 999,
    seed: int = 0,
    executor: Executor | None = None,
    advance: Advance | None = None,
) -> tuple[float, Floats]:
    """Compare the AUC with that under shuffled dates.

    Returns
    -------
    p_value
        (1 + shuffles with an AUC at least as high) / (1 + ``shuffles``).
    aucs
        The AUC of each shuffle.
    """
    job = Shuffles.prepare(model, background, seed)
    aucs = np.concatenate(list(run_draws(job, shuffles, LANES, executor, advance)))
    as_high = int((aucs >= job.aucs(model.routing.as_given)[0]).sum())
    return (1 + as_high) / (1 + shuffles), aucs
