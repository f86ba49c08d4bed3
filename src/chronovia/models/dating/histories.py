"""Random histories of the whole network, for questions about several stretches at once."""

import numpy as np
from scipy.special import ndtri

from chronovia.basics.arrays import Floats, Ints
from chronovia.models.dating.clues import Map

CAMPAIGN, DISTRICT, WHOLE_MAP = 0.55, 0.15, 0.3
"""The shares of a stretch's luck. Roads depend on each other, so much of it is common to all."""


class Luck:
    """How early or late each campaign, each district and the whole map comes out in each history.

    History k has the campaigns of guess k. A stretch takes its own chances at the rank that its
    luck has among the histories, so its years spread exactly as its chances say.
    """

    def __init__(self, roads: Map, seed: int) -> None:
        rng, self._roads = np.random.default_rng([seed, 13]), roads
        self._campaign = rng.standard_normal(roads.campaigns.count, np.float32)
        self._repeats = -(-roads.campaigns.guesses // roads.districts.guesses)
        self._district = rng.standard_normal((roads.districts.count, self._repeats), np.float32)

    def at(self, stretch: Ints) -> Floats:
        """Give each stretch a share from 0 to 1 in each history."""
        campaign = self._campaign[self._roads.campaigns.labels[stretch]]
        district = self._district[self._roads.districts.labels[stretch]].reshape(len(stretch), -1)
        count = campaign.shape[1]
        even, share = (np.arange(count) + 0.5) / count, np.empty(campaign.shape)
        luck = CAMPAIGN**0.5 * campaign + DISTRICT**0.5 * district[:, :count]
        np.put_along_axis(
            share, (luck + WHOLE_MAP**0.5 * ndtri(even)).argsort(axis=1), even, axis=1
        )
        return share
