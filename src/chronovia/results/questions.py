"""A historian's questions: when a named road opened, and when a road first joined two sites."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.errors import refusal
from chronovia.basics.graphs import components
from chronovia.basics.words import listing
from chronovia.basics.years import range_words
from chronovia.results.history import YEARS, History, whole_years, year_range

_MOST_NAMED = 6


@dataclass(frozen=True, repr=False)
class When:
    """An answer, which prints as sentences.

    Attributes
    ----------
    year_early, year, year_late
        The likely year and its 80% range.
    segments, length_km
        The named road, or the likeliest way between the sites.
    """

    year_early: int
    year: int
    year_late: int
    segments: tuple[int, ...]
    length_km: float
    sentences: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join(self.sentences)


def named_road(history: History, name: int) -> When:
    """Say when half of a named road was open, and its first and last part."""
    stretch = history.stretches_of(name)
    road = history.named_roads(name).iloc[0]
    years, km = [int(road[key]) for key in YEARS], float(road["length_km"])
    sentences = [f"{road['name']} ({_km(km)}): half of it was open in {range_words(*years)}."]
    first, last = (
        [int(road[f"{end}_{key}"]) for key in ("early", "year", "late")]
        for end in ("first", "last")
    )
    if first != last:
        stages = "It was built in stages. " if road["in_stages"] else ""
        sentences.append(
            f"{stages}Its first part opened in {range_words(*first)}, "
            f"and its last in {range_words(*last)}."
        )
    return When(years[0], years[1], years[2], _segments(history, stretch), km, tuple(sentences))


def journey(history: History, start: int, end: int, site_names: pd.Series) -> When:
    """Say when a road first joined two sites: in a history, the earliest way's latest stretch."""
    nodes, names = history.site_node[[start, end]], site_names.iloc[[start, end]].tolist()
    for node, name in zip(nodes, names, strict=True):
        if node < 0:
            raise refusal(
                f"{name} lies too far from every road.", "Raise [sites] reach_km, and run again."
            )
    a, b = nodes
    if a == b:
        raise refusal(
            f"{listing(names)} lie at the same point of the roads.",
            "Choose two sites further apart.",
        )
    size = int(history.ends.max()) + 1
    component = components(size, *history.ends.T)
    if component[a] != component[b]:
        fix = "If one should, look for the gap in the repairs layer."
        raise refusal(f"No road on the map joins {listing(names)}.", fix)
    part = component[history.ends[:, 0]] == component[a]
    joined = np.array(
        [joining_year(history.ends[part], year, a, b) for year in history.years[part].T]
    )
    early, year, late = whole_years(year_range(joined)[None], YEARS).iloc[0].tolist()

    # Of the ways that were most surely open by then, take the shortest.
    was_open = (history.years <= joined).mean(axis=1)
    way, passed = _way(history.ends, history.km * (0.1 - np.log(was_open.clip(1e-3))), a, b)
    km = float(history.km[way].sum())
    sentences = (
        f"A road first joined {listing(names)} in {range_words(early, year, late)}.",
        f"The likeliest way is {_km(km)} long{_landmarks(history, way, passed, site_names)}.",
    )
    return When(early, year, late, _segments(history, way), km, sentences)


def _km(km: float) -> str:
    return f"{km:,.0f} km" if km >= 10 else f"{km:.2g} km"


def _segments(history: History, stretch: Ints) -> tuple[int, ...]:
    return tuple(np.flatnonzero(np.isin(history.of_segment, stretch)).tolist())


def joining_year(ends: Ints, year: Ints, a: int, b: int) -> int:
    """Find the year that first joins two nodes, by halving the edges (Camerini's method)."""
    size = int(ends.max()) + 1
    while (latest := year.max()) > year.min():
        early = year <= min(np.partition(year, len(year) // 2)[len(year) // 2], latest - 1)
        group = components(size, *ends[early].T)
        if group[a] == group[b]:
            kept = early & (group[ends[:, 0]] == group[a])
            ends, year = ends[kept], year[kept]
        else:
            ends, year, a, b, size = (
                group[ends[~early]],
                year[~early],
                group[a],
                group[b],
                group.max() + 1,
            )
    return int(latest)


def _way(ends: Ints, cost: Floats, a: int, b: int) -> tuple[Ints, Ints]:
    """Give the stretches of the cheapest way, and the nodes between them."""
    size = int(ends.max()) + 1
    middle = size + np.repeat(np.arange(len(ends)), 2)  # keeps parallel stretches apart
    graph = coo_array((np.repeat(cost, 2), (ends.ravel(), middle)), shape=(size + len(ends),) * 2)
    before, steps = dijkstra(graph.tocsr(), False, b, True)[1], [a]
    while steps[-1] != b:
        steps.append(before[steps[-1]])
    return np.array(steps[1::2]) - size, np.array(steps[2:-1:2], int)


def _landmarks(history: History, way: Ints, passed: Ints, site_names: pd.Series) -> str:
    """Name the roads that carry a tenth of a way or more, and a few sites along it."""
    step = pd.Index(way).get_indexer(history.named[:, 1])
    on_way = history.named[step >= 0][np.argsort(step[step >= 0], kind="stable")]
    km = pd.Series(history.km[on_way[:, 1]]).groupby(history.names[on_way[:, 0]], sort=False).sum()
    roads = km.index[km >= history.km[way].sum() / 10][:_MOST_NAMED]
    at_node = pd.Series(site_names.to_numpy(), history.site_node)
    sites = at_node[~at_node.index.duplicated()].reindex(passed).dropna()
    sites = sites.iloc[len(sites) // _MOST_NAMED // 2 :: len(sites) // _MOST_NAMED + 1]
    return (f", along {listing(roads)}" if len(roads) else "") + (
        f", past {listing(sites)}" if len(sites) else ""
    )
