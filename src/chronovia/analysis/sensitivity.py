"""How much alpha changes when sites were reached earlier than the record shows (equation 11)."""

from dataclasses import dataclass, replace

import numpy as np

from chronovia.analysis.moments import moments
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.progress import Advance
from chronovia.engine import LANES, Routing
from chronovia.engine.executor import Executor, generators, run_draws
from chronovia.engine.influence import Draws
from chronovia.engine.routes import store_routes
from chronovia.engine.trees import Trees
from chronovia.models.protocol import Redraws

_STREAM = 1


def one_earlier(routing: Routing) -> Ints:
    """Give each site's period after a shift: never below 0, and none for a site with no part."""
    return routing.period - ((routing.period > 0) & (routing.period < routing.n_periods))


@dataclass(frozen=True)
class Shifts:
    """A job that moves each site one period earlier with some probability."""

    model: Redraws
    probability: float
    seed: int
    stored: Trees | None = None

    def draws(self, batch: range) -> Draws:
        """Draw the periods of a batch."""
        routing = self.model.routing
        chance = [rng.random(len(routing.period)) for rng in generators(self.seed, _STREAM, batch)]
        shifted = np.array(chance) < self.probability
        return routing.draws(np.where(shifted, one_earlier(routing), routing.period).T)

    def __call__(self, batch: range) -> Floats:
        """Sum the batch's squared differences from alpha."""
        answers = self.model.inactive_by_period(self.draws(batch), self.stored)
        return np.asarray(moments(self.model.inactive, answers)[1])


def sensitivity(
    model: Redraws,
    *,
    draws: int = 1000,
    probability: float = 0.2,
    seed: int = 0,
    executor: Executor | None = None,
    advance: Advance | None = None,
) -> Floats:
    """Give the mean squared difference from alpha, as a (segments, periods) array."""
    routing, total = model.routing, np.zeros_like(model.inactive)
    job = Shifts(model, probability, seed)
    # A route is longest when its child moves and the period before does not. These two draws move
    # the even and the odd periods, so their routes serve nearly every other draw.
    moves = routing.period[:, None] % 2 == [0, 1]
    worst = routing.draws(np.where(moves, one_earlier(routing)[:, None], routing.period[:, None]))
    stored = store_routes(routing, worst, one_earlier(routing), routing.period)
    for squares in run_draws(replace(job, stored=stored), draws, LANES, executor, advance):
        total += squares
    return routing.per_segment(total / draws)
