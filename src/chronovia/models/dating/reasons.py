"""Why a stretch has its year: how far each clue, known date and bound moved it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from chronovia.basics.arrays import Floats, Ints
from chronovia.models.dating.chances import Chances, mass
from chronovia.models.dating.clues import CLUES
from chronovia.models.dating.estimate import Curves, Estimate, mean_year

STAGES = (
    *CLUES.values(),
    "The known dates of other roads",
    "Other evidence nearby, or its absence",
    "Taking the middle year, not the average",
)
"""The reasons that are not single items."""
NAMED_ITEMS = 3
"""How many items are named for a stretch. The others count under `STAGES`."""
BASES = (
    "known date",
    "known date along the road",
    "evidence on the stretch",
    "evidence along the road",
    "known dates elsewhere",
    "sites and map",
)


class Reasons(NamedTuple):
    """Per stretch: the mean year with no clue, and the moves that lead to the likely year.

    ``source`` holds the numbers of the items that moved it most, or -1. ``basis`` is a position in
    `BASES`.
    """

    start: Floats
    stage_years: Floats
    source: Ints
    source_years: Floats
    basis: Ints


def explain(estimate: Estimate, stretch: Ints) -> tuple[Curves, Reasons]:
    """Give the chances of some stretches, and follow their mean year through the model."""
    chances, prior = estimate.chances, estimate.chances.prior
    parts, kriged = prior.parts[stretch], chances.kriged(stretch)
    curves = estimate.held(stretch, chances.bounded(stretch, kriged))
    lateness = parts.sum(axis=1)
    start = mean_year(prior.years, prior.chances(stretch, -lateness))
    clued = mean_year(prior.years, prior.chances(stretch))
    silenced = mean_year(prior.years, prior.chances(stretch, chances.silence[stretch]))
    dated, final = mean_year(prior.years, kriged), curves.mean()
    likely = curves.year_at(np.array([0.5]))[:, 0]

    by_dates, date_share = _moves_by_dates(chances, stretch, silenced)
    by_bounds, bound_force = _moves_by_bounds(chances, stretch, kriged, final - dated)
    row, source, years = _Moves._make(map(np.append, by_dates, by_bounds))
    named = _largest(row, years, len(stretch))
    source, years = np.append(source, -1)[named], np.append(years, 0)[named]
    from_dates = (years * (named < len(by_dates.row))).sum(axis=1)
    stages = np.column_stack(
        [
            parts * ((clued - start) / np.where(lateness == 0, 1, lateness))[:, None],
            dated - silenced - from_dates,
            silenced - clued + final - dated - (years.sum(axis=1) - from_dates),
        ]
    )
    stages, years = _to_the_median(stages, years, likely - final)

    # A stretch that has a date of its own needs no other reason.
    own, own_source = estimate.own, np.full(len(estimate.first), -1)
    own_source[own.stretch[own.is_date]] = own.source[own.is_date]
    is_dated = own_source[stretch] >= 0
    stages[is_dated], years[is_dated], source[is_dated] = 0, 0, -1
    source[is_dated, 0], years[is_dated, 0] = (
        own_source[stretch][is_dated],
        (likely - start)[is_dated],
    )

    cases = [
        is_dated,
        date_share >= 0.5,
        (bound_force >= 0.2) & np.isin(stretch, own.stretch),
        bound_force >= 0.2,
        np.abs(dated - silenced) > np.abs(clued - start),
    ]
    basis = np.select(cases, range(len(cases)), len(cases))
    return curves, Reasons(start, stages, source, years, basis)


def _to_the_median(stages: Floats, years: Floats, rest: Floats) -> tuple[Floats, Floats]:
    """Share the way from the mean to the median among the moves in that direction.

    The median follows the stronger pull further than the mean does. No move is more than tripled,
    and what is left becomes the last stage.
    """
    moves = np.hstack([stages, years])
    with_it = np.where(moves * rest[:, None] > 0, moves, 0)
    total = with_it.sum(axis=1)
    more = (rest / np.where(total == 0, np.inf, total)).clip(max=2)
    stages, years = np.hsplit(moves + more[:, None] * with_it, [stages.shape[1]])
    return np.column_stack([stages, rest - more * total]), years


class _Moves(NamedTuple):
    """By how many years sources moved rows. The items of one source are added up."""

    row: Ints
    source: Ints
    years: Floats

    @classmethod
    def of(cls, row: Ints, source: Ints, years: Floats) -> "_Moves":
        shape = row.max(initial=0) + 1, source.max(initial=0) + 1
        total = csr_array((years, (row, source)), shape=shape).tocoo()
        return cls(total.row, total.col, total.data)


def _moves_by_dates(chances: Chances, stretch: Ints, before: Floats) -> tuple[_Moves, Floats]:
    """Let each date pull a stretch to its year, as far as they are one campaign."""
    row, date, link = _links(chances, stretch, chances.date_members)
    link = link * chances.cohesion
    share = np.bincount(row, link, len(stretch)).astype(float)
    years = link / share.clip(1)[row] * (chances.dates.middle[date] - before[row])
    return _Moves.of(row, chances.dates.source[date], years), share


def _moves_by_bounds(
    chances: Chances, stretch: Ints, before: Floats, moved: Floats
) -> tuple[_Moves, Floats]:
    """Share out what the bounds did, by how much of a stretch's chance each rules out."""
    bounds = chances.bounds
    row, bound, link = _links(chances, stretch, chances.bound_members)
    first, last = chances.prior.window(bounds.first, bounds.last)
    force = link * (1 - mass(before, first[bound], last[bound], row)).clip(0)
    total = np.bincount(row, force, len(stretch)).astype(float)
    years = force / total.clip(0.05)[row] * moved[row]
    return _Moves.of(row, bounds.source[bound], years), total


def _links(chances: Chances, stretch: Ints, members: csr_array) -> tuple[Ints, Ints, Floats]:
    links = chances.map.links(stretch, members).tocoo()
    return links.row, links.col, links.data


def _largest(row: Ints, years: Floats, size: int) -> Ints:
    """Give the positions of each row's largest moves, or -1."""
    order = np.lexsort((-np.abs(years), row))
    place = np.arange(len(order)) - np.searchsorted(row[order], row[order])
    named = np.full((size, NAMED_ITEMS), -1)
    kept = place < NAMED_ITEMS
    named[row[order][kept], place[kept]] = order[kept]
    return named
