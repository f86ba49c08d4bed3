"""The drawn histories, in a form from which the page can tell when any two sites were joined."""

from typing import Any

import numpy as np

from chronovia.basics.arrays import Ints
from chronovia.basics.jit import kernel
from chronovia.outputs.report import simplify
from chronovia.results.history import History

NEVER = 1_000_000
"""The year that joins sites which no road does."""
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
    rows = [_line_up(ends[order], year[order], towns) for year, order in by_year]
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


@kernel
def _line_up(ends: Ints, years: Ints, towns: Ints) -> Ints:
    """Put the nodes ``towns`` in a row, with a year in the gap after each.

    Two towns were first joined in the latest year of the gaps between them. The stretches come in
    order of their ``years``, and each that joins two groups of towns puts their rows end to end.
    """
    group = np.arange(ends.max() + 1)
    head, tail = np.full(len(group), -1), np.full(len(group), -1)
    following, gap = np.full(len(towns), -1), np.full(len(towns), NEVER)
    for town in range(len(towns)):
        head[towns[town]] = tail[towns[town]] = town
    for stretch in range(len(ends)):
        a, b = _group_of(group, ends[stretch, 0]), _group_of(group, ends[stretch, 1])
        if a == b:
            continue
        if head[a] < 0:
            a, b = b, a
        group[b] = a
        if head[b] >= 0:
            following[tail[a]], gap[tail[a]] = head[b], years[stretch]
            tail[a], head[b] = tail[b], -1
    row, place = np.full((2, len(towns)), 0), 0
    for town in head:
        while town >= 0:
            row[0, place], row[1, place] = town, gap[town]
            town, place = following[town], place + 1
    return row


@kernel
def _group_of(group: Ints, node: int) -> int:
    while group[node] != node:
        group[node] = group[group[node]]
        node = group[node]
    return node
