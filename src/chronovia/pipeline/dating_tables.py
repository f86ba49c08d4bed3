"""The dating model's chances as the tables of a result."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.analysis.held_out import RANGE
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.progress import Advance
from chronovia.basics.threads import in_threads
from chronovia.models.dating.estimate import Curves, Estimate
from chronovia.models.dating.histories import Luck
from chronovia.models.dating.reasons import BASES, Reasons, explain
from chronovia.network.stretches import Stretches
from chronovia.pipeline.contradictions import described
from chronovia.pipeline.known import Names
from chronovia.pipeline.span import Span
from chronovia.pipeline.tables import by_period
from chronovia.results.history import YEARS, History, whole_years

_BATCH = 1024


class Years(NamedTuple):
    """All that is read off the chances, with a row for each stretch.

    The closing columns are empty if closing was not estimated.
    """

    range: Floats
    mean: Floats
    opened: Floats
    histories: Ints
    closing_range: Floats
    in_use: Floats
    reasons: Reasons


def read_off(
    opening: Estimate,
    closing: Estimate | None,
    boundaries: Sequence[int],
    seed: int,
    advance: Advance,
) -> Years:
    """Work through the stretches a few at a time, since all their chances would fill the memory."""
    size, ends = len(opening.first), np.array(boundaries, float)
    luck = Luck(opening.chances.map, seed)

    def read(stretch: Ints) -> tuple[Any, ...]:
        curves, reasons = explain(opening, stretch)
        opened, nothing = curves.by(ends), np.empty((len(stretch), 0))
        closed = _closed(curves, closing.at(stretch), ends) if closing else (nothing, nothing)
        histories = curves.year_at(luck.at(stretch)).astype(np.int32)
        return curves.year_at(RANGE), curves.mean(), opened, histories, *closed, *reasons

    # The first stretch solves the equations, which the threads then share.
    first, *batches = np.split(np.arange(size), range(1, size, _BATCH))
    parts = [read(first)]
    for part in in_threads(read, batches):
        parts.append(part)
        advance(len(parts) - 1, len(batches))
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    return Years._make([*columns[:6], Reasons(*columns[6:])])


def _closed(opening: Curves, closing: Curves, ends: Floats) -> tuple[Floats, Floats]:
    """Give the closing years and the chance of being in use. Only a road that has opened closes."""
    end = closing.years[-2]
    years = np.union1d(closing.years[:-1], opening.years)
    years = np.append(years, years[-1] + 1)
    gone = opening.by(years) * closing.by(years.clip(max=end))
    gone[:, -1] = 1
    first = np.maximum(opening.first, closing.first)
    last = np.where(closing.last <= end, np.maximum(opening.last, closing.last), years[-1])
    year = Curves(years, gone, first.clip(max=last), last).year_at(RANGE)
    in_use = opening.by(ends) * (1 - closing.by(ends.clip(max=end)))
    return np.where(year < years[-1], year, np.nan), in_use


def dates_table(
    years: Years, stretches: Stretches, name: pd.Series, boundaries: Sequence[int], span: Span
) -> pd.DataFrame:
    """Give a row for each segment. Without an anchor, only the order means anything."""
    blank = 0 if span.is_anchored else np.nan
    _, level = np.unique(years.range[:, 1] + 1j * years.mean.round(3), return_inverse=True)
    km = np.bincount(level, stretches.km)
    middle = np.cumsum(km) - km / 2
    order = (middle - middle[0]) / np.ptp(middle) if len(km) > 1 else np.array([0.5])
    columns = [
        pd.DataFrame({"name": name, "order": order[level]}),
        whole_years(years.range + blank, YEARS),
        pd.Series(np.array(BASES)[years.reasons.basis], dtype="string", name="basis"),
        by_period("opened", boundaries, years.opened + blank),
    ]
    if years.in_use.size:
        closing = whole_years(
            years.closing_range, ("closing_early", "closing_year", "closing_late")
        )
        columns += [by_period("in_use", boundaries, years.in_use), closing]
    table = pd.concat(columns, axis=1).iloc[stretches.of_segment].reset_index(drop=True)
    table.insert(0, "segment", np.arange(len(table)))
    return table


def history(
    years: Years,
    stretches: Stretches,
    names: Names,
    sources: pd.DataFrame,
    span: Span,
    town_km: float,
) -> History:
    """Keep what later questions need."""
    reasons = years.reasons
    named, position = np.unique(np.append(reasons.source, -1), return_inverse=True)
    name, stretch = names.borne.T.tocsr().nonzero()
    return History(
        is_anchored=span.is_anchored,
        years=years.histories,
        of_segment=stretches.of_segment,
        ends=stretches.ends_in_towns(town_km),
        km=stretches.km,
        site_node=stretches.site_node,
        names=np.array(names.names, str),
        named=np.column_stack([name, stretch]),
        start=reasons.start.astype(np.float32),
        moves=np.column_stack([reasons.stage_years, reasons.source_years]).astype(np.float32),
        mover=position[:-1].reshape(reasons.source.shape).astype(np.int32),
        movers=np.array(["", *described(sources.iloc[named[1:]])], str),
    )


def spots(segments: gpd.GeoDataFrame, stretches: Stretches) -> Callable[[Ints], pd.DataFrame]:
    """Give a function that places stretches at the middle of their longest segment."""
    by_length = np.argsort(segments["length_km"].to_numpy(), kind="stable")
    longest = np.zeros(len(stretches), int)
    longest[stretches.of_segment[by_length]] = by_length

    def place(stretch: Ints) -> pd.DataFrame:
        lines = segments.geometry.to_numpy()[longest[stretch]]
        lon, lat = shapely.get_coordinates(
            shapely.line_interpolate_point(lines, 0.5, normalized=True)
        ).T
        return pd.DataFrame({"segment": longest[stretch], "lon": lon, "lat": lat})

    return place
