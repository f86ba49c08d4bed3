"""Whether the sites' dates matter to the fit: the AUC with their periods shuffled."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from chronovia.analysis.fit import DECIMALS, Background
from chronovia.analysis.validation import Nearby
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.jit import tight_kernel
from chronovia.engine import LANES, Model
from chronovia.engine.executor import Advance, Executor, generators, run_draws
from chronovia.engine.influence import Draws
from chronovia.engine.routes import store_routes
from chronovia.engine.trees import Trees

_STREAM = 4
_SCALE = 10.0**DECIMALS


@tight_kernel
def _count_wins(
    unused: Floats,
    first: Ints,
    rows: Ints,
    weight: Floats,
    marks: Floats,
    score: Floats,
    below: Ints,
    wins: Floats,
) -> None:
    """Add to each lane the pairs in which an item outscores a background point; ties count half.

    ``marks`` lie half a step below and above each item's rounded score, in rising order, with one
    column per lane. So an item that wins has two marks above the point, and one that ties has one.
    """
    n_marks, lanes = marks.shape
    for point in range(len(weight)):
        for lane in range(lanes):
            score[lane], below[lane] = 1.0, 0
        for i in range(first[point], first[point + 1]):
            row = rows[i]
            for lane in range(lanes):
                score[lane] = min(score[lane], unused[row, lane])
        for lane in range(lanes):
            score[lane] = np.rint((1 - score[lane]) * _SCALE)
        size = n_marks
        while size > 1:  # a binary search in all lanes at once, with no branch to guess
            half = size >> 1
            for lane in range(lanes):
                below[lane] += half * (marks[np.uint64(below[lane] + half), lane] < score[lane])
            size -= half
        for lane in range(lanes):
            beaten = below[lane] + (marks[np.uint64(below[lane]), lane] < score[lane])
            wins[lane] += weight[point] * (n_marks - beaten) / 2


@dataclass(frozen=True)
class Shuffles:
    """A job that deals the periods out again among ``sites``, each with its rank history.

    ``items`` has the stretches near the items of each period. Background points that see the same
    stretches are merged into one point of ``road``, with their number as its ``weight``.
    """

    model: Model
    sites: Ints
    items: dict[int, Nearby]
    road: Nearby
    weight: Floats
    seed: int
    stored: Trees | None = None

    @classmethod
    def prepare(cls, model: Model, background: Background, seed: int = 0) -> Self:
        """Reduce the background to stretches, and store routes that serve most shuffles."""
        nearby, period = background.nearby.through(model.unit), background.items.period
        items = {int(t): nearby.take(np.flatnonzero(period == t)) for t in background.periods}
        road, weight = nearby.take(np.arange(len(period), len(background.points))).merged()
        taking_part = model.period < model.n_periods
        sites: Ints = np.flatnonzero(taking_part)
        # By place and period, so that sorting the user's table does not change the shuffles.
        sites = model.by_place(sites[np.argsort(model.period[sites], kind="stable")])
        job = cls(model, sites, items, road, weight.astype(float), seed)
        earliest = np.where(taking_part, 0, model.n_periods)
        latest = np.full_like(earliest, model.period[taking_part].max())
        return replace(job, stored=store_routes(model, job.draws(range(LANES)), earliest, latest))

    def draws(self, batch: range) -> Draws:
        """Draw the periods of a batch."""
        source = np.tile(np.arange(len(self.model.period))[:, None], len(batch))
        for lane, rng in enumerate(generators(self.seed, _STREAM, batch)):
            source[self.sites, lane] = rng.permutation(self.sites)
        return self.model.draws(self.model.period[source], source)

    def aucs(self, draws: Draws) -> Floats:
        """Give the AUC in each lane."""
        wins, score = np.zeros((2, len(draws.rho)))
        road, below = self.road, np.empty(len(wins), np.int64)
        survivals = self.model.survivals(draws, self.stored)
        for period, unused in zip(range(max(self.items) + 1), survivals, strict=False):
            if period in self.items:
                alpha = 1 - self.items[period].reduce(unused, np.minimum)
                items = np.rint(alpha * _SCALE)
                marks = np.sort(np.vstack([items - 0.5, items + 0.5]), axis=0)
                _count_wins(unused, road.first, road.rows, self.weight, marks, score, below, wins)
        n_items = sum(len(nearby.counts) for nearby in self.items.values())
        return np.asarray(wins / (n_items * self.weight.sum()))

    def __call__(self, batch: range) -> Floats:
        """Give the AUC of each shuffle in a batch."""
        return self.aucs(self.draws(batch))


def permutation_test(
    model: Model,
    background: Background,
    *,
    shuffles: int = 999,
    seed: int = 0,
    executor: Executor | None = None,
    advance: Advance | None = None,
) -> tuple[dict[str, Any], Floats]:
    """Compare the AUC with that under shuffled dates.

    Returns
    -------
    summary
        ``p_value``, which is (1 + shuffles with an AUC at least as high) / (1 + ``shuffles``).
    aucs
        The AUC of each shuffle.
    """
    job = Shuffles.prepare(model, background, seed)
    aucs = np.concatenate(list(run_draws(job, shuffles, LANES, executor, advance)))
    as_high = int((aucs >= job.aucs(model.base)[0]).sum())
    return {"p_value": (1 + as_high) / (1 + shuffles), "shuffles": shuffles}, aucs
