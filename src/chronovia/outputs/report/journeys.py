"""The drawn histories, in a form from which the page can tell when any two sites were joined."""

from typing import Any

import numpy as np

from chronovia.basics.arrays import Ints
from chronovia.outputs.joining import NEVER, line_up
from chronovia.outputs.report import simplify
from chronovia.results.history import History

FEWEST_FOR_A_WAY = 8


def histories(history: History, site_rows: Ints) -> dict[str, Any] | None:
    """Give all histories for the year of a journey, and as many as fit for choosing its way.

    ``site_rows`` are the positions of the page's sites among the model's.
    """
    n_stretches, count = history.years.shape
    site_node = history.site_node[site_rows]
    towns = np.unique(site_node[site_node >= 0]).astype(np.int64)
    for_way = min(count, simplify.DRAWN_YEARS // n_stretches)
    if for_way < min(count, FEWEST_FOR_A_WAY) or len(towns) > simplify.JOURNEY_SITES:
        return None
    ends, years = history.ends.astype(np.int64), history.years.T.astype(np.int64)
    by_year = zip(years, years.argsort(axis=1), strict=True)
    rows = [line_up(ends[order], year[order], towns) for year, order in by_year]
    lined_up, gaps = np.stack(rows, axis=1)
    return {
        "count": count,
        "never": NEVER,
        "towns": towns,
        "linedUp": lined_up,
        "gaps": gaps,
        "countForWay": for_way,
        "years": history.years[:, :for_way],
        "ends": ends,
        "metres": np.rint(history.km * 1000).astype(np.int64),
        "siteNode": site_node,
    }
