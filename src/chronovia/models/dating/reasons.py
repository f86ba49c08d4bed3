"""Why a stretch has its year: how far each clue, known date and bound moved it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from chronovia.basics.arrays import Floats, Ints
from chronovia.models.dating.chances import mass
from chronovia.models.dating.clues import CLUES
from chronovia.models.dating.estimate import Curves, Estimate, mean_year
from chronovia.models.dating.items import Items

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
    chances = estimate.chances
    prior, dates, bounds, own = chances.prior, chances.dates, chances.bounds, estimate.own
    parts, kriged = prior.parts[stretch], chances.kriged(stretch)
    lateness = parts.sum(axis=1)
    curves = estimate.held(stretch, chances.bounded(stretch, kriged))
    start, clued, silenced, dated = (
        mean_year(prior.years, stage)
        for stage in (
            prior.chances(stretch, -lateness),
            prior.chances(stretch),
            prior.chances(stretch, chances.silence[stretch]),
            kriged,
        )
    )
    final, likely = curves.mean(), curves.year_at(np.array([0.5]))[:, 0]

    # A date pulls a stretch to its year as far as they are one campaign. The bounds share what they
    # did by how much of the stretch's chance each rules out.
    row, date, link = _links(estimate, stretch, dates)
    date_share = np.bincount(row, link, len(stretch))
    by_dates = (
        row,
        dates.source[date],
        link / date_share.clip(1)[row] * (dates.middle[date] - silenced[row]),
    )
    row, bound, link = _links(estimate, stretch, bounds)
    first, last = prior.window(bounds.first, bounds.last)
    force = link * (1 - mass(kriged, first[bound], last[bound], row)).clip(0)
    bound_force = np.bincount(row, force, len(stretch))
    by_bounds = (
        row,
        bounds.source[bound],
        force / bound_force.clip(0.05)[row] * (final - dated)[row],
    )

    by_dates, by_bounds = _by_source(*by_dates), _by_source(*by_bounds)
    row, source = np.append(by_dates[0], by_bounds[0]), np.append(by_dates[1], by_bounds[1])
    years = np.append(by_dates[2], by_bounds[2])
    named = _largest(row, years, len(stretch))
    source_years = np.append(years, 0)[named]
    from_dates = (source_years * (named < len(by_dates[0]))).sum(axis=1)
    from_bounds = source_years.sum(axis=1) - from_dates
    per_lateness = (clued - start) / np.where(lateness == 0, 1, lateness)
    is_dated = np.isin(stretch, own.stretch[own.is_date])
    own_date = np.where(is_dated, final - dated - from_bounds, 0)
    is_top_date = (named[:, 0] >= 0) & (named[:, 0] < len(by_dates[0]))
    source_years[:, 0] += own_date * is_top_date
    stages = [
        parts * per_lateness[:, None],
        dated - silenced - from_dates + own_date * ~is_top_date,
        silenced - clued + final - dated - from_bounds - own_date,
        likely - final,
    ]
    is_bounded = bound_force >= 0.2
    cases = [
        is_dated,
        date_share >= 0.5,
        is_bounded & np.isin(stretch, own.stretch),
        is_bounded,
        np.abs(dated - silenced) > np.abs(clued - start),
    ]
    basis = np.select(cases, range(len(cases)), len(cases))
    sources = np.append(source, -1)[named]
    return curves, Reasons(start, np.column_stack(stages), sources, source_years, basis)


def _links(estimate: Estimate, stretch: Ints, items: Items) -> tuple[Ints, Ints, Floats]:
    roads = estimate.chances.map
    links = roads.links(stretch, csr_array(items.members(roads).T)).tocoo()
    return links.row, links.col, links.data


def _by_source(row: Ints, source: Ints, years: Floats) -> tuple[Ints, Ints, Floats]:
    """Add up the items of one source, such as the stretches of one dated road."""
    shape = row.max(initial=0) + 1, source.max(initial=0) + 1
    total = csr_array((years, (row, source)), shape=shape).tocoo()
    return total.row, total.col, total.data


def _largest(row: Ints, years: Floats, size: int) -> Ints:
    """Give the positions of each row's largest moves, or -1."""
    order = np.lexsort((-np.abs(years), row))
    place = np.arange(len(order)) - np.searchsorted(row[order], row[order])
    named = np.full((size, NAMED_ITEMS), -1)
    kept = place < NAMED_ITEMS
    named[row[order][kept], place[kept]] = order[kept]
    return named
