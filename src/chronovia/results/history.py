"""Histories of the whole network, drawn from the dating model, and the reasons for each date."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chronovia.basics.arrays import Floats, Ints, runs
from chronovia.models.dating.reasons import STAGES

YEARS = ("year_early", "year", "year_late")
"""The columns of a range: the years by which the chance is 10%, 50% and 90%."""


def whole_years(years: Floats, names: Sequence[str]) -> pd.DataFrame:
    """Name columns of years. The calendar has no year 0, so that becomes 1 BC."""
    return pd.DataFrame(np.where(years == 0, -1, years), columns=list(names)).astype("Int64")


def year_range(years: Ints) -> Floats:
    """Give the range of the years that something has in each history."""
    return np.asarray(np.quantile(years, [0.1, 0.5, 0.9], axis=-1, method="inverted_cdf").T, float)


@dataclass(frozen=True)
class History:
    """What questions about the dates need, by stretch: a run of segments that share one date.

    Attributes
    ----------
    is_anchored
        Whether the years mean anything beyond their order.
    years
        Each stretch's opening year in each history.
    of_segment, ends, km, site_node
        Each segment's stretch; each stretch's two nodes and length; each site's node, or -1.
        The nodes within a town count as one.
    names, named
        The roads' names, and sorted rows of a position in those and a stretch that bears it.
    start, moves
        Each stretch's year before any clue, and what moved it: `STAGES`, then a few items.
    mover, movers
        Those items, as positions in their descriptions.
    """

    is_anchored: bool
    years: Ints
    of_segment: Ints
    ends: Ints
    km: Floats
    site_node: Ints
    names: NDArray[np.str_]
    named: Ints
    start: Floats
    moves: Floats
    mover: Ints
    movers: NDArray[np.str_]

    def stretches_of(self, name: int) -> Ints:
        """Give the stretches of a named road."""
        return np.compress(self.named[:, 0] == name, self.named[:, 1])

    def half_open(self, stretch: Ints) -> Ints:
        """Give the year in each history by which half the length of some stretches was open."""
        years, km = self.years[stretch], self.km[stretch]
        order = years.argsort(axis=0)
        half = (np.cumsum(km[order], axis=0) >= km.sum() / 2).argmax(axis=0)
        history = np.arange(years.shape[1])
        return np.asarray(years[order[half, history], history])

    def named_roads(self, only: int | None = None) -> pd.DataFrame:
        """Give each named road's years, the oldest first; or ``only`` those of one.

        A road was built in stages if the ranges of two of its stretches do not overlap.
        """
        name, member = (self.named if only is None else self.named[self.named[:, 0] == only]).T
        roads = runs(member, name)
        years = np.empty((len(roads), 3, self.years.shape[1]), np.int32)
        for road, stretch in enumerate(roads):
            own = self.years[stretch]
            years[road] = self.half_open(stretch), own.min(axis=0), own.max(axis=0)
        early, _, late = year_range(self.years[member]).reshape(-1, 3).T
        parts = pd.DataFrame({"km": self.km[member], "early": early, "late": late})
        parts = parts.groupby(name).agg({"km": "sum", "early": "max", "late": "min"})
        ranges = np.hstack([year_range(years[:, part]).reshape(-1, 3) for part in range(3)])
        columns = [
            *YEARS,
            *(f"{end}_{key}" for end in ("first", "last") for key in ("early", "year", "late")),
        ]
        table = whole_years(ranges + (0 if self.is_anchored else np.nan), columns)
        table.insert(0, "name", pd.array(self.names[parts.index], "string"))
        table.insert(1, "length_km", parts["km"].to_numpy())
        table["in_stages"] = (parts["early"] > parts["late"]).to_numpy()
        return table.iloc[np.lexsort((years[:, 0].mean(axis=1), ranges[:, 1]))].reset_index(
            drop=True
        )

    def reasons(self, stretch: Ints) -> pd.DataFrame:
        """List the ``reason`` and ``years`` of each ``stretch``'s moves, the largest first."""
        stages = np.broadcast_to(np.arange(len(STAGES)), (len(stretch), len(STAGES)))
        reason = np.hstack([stages, len(STAGES) + self.mover[stretch]])
        moves = self.moves[stretch].astype(float)
        order = np.argsort(-np.abs(moves), axis=1, kind="stable")
        reason, moves = (np.take_along_axis(part, order, 1).ravel() for part in (reason, moves))
        words = np.array([*STAGES, *self.movers], object)
        table = {
            "stretch": np.repeat(stretch, order.shape[1]),
            "reason": words[reason],
            "years": moves,
        }
        return pd.DataFrame(table)[np.abs(moves) >= 0.05].reset_index(drop=True)
