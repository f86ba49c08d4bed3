"""The span in which the roads were built: ``earliest`` and ``latest`` under [time]."""

from collections.abc import Sequence
from itertools import pairwise

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.basics import limits
from chronovia.basics.errors import refusal
from chronovia.basics.years import year_label
from chronovia.inputs.cells import CellError
from chronovia.inputs.crs import LONLAT
from chronovia.inputs.date_columns import read_dates
from chronovia.inputs.dates import LATEST_YEAR, Span, parse_span
from chronovia.inputs.lines import read_polygons
from chronovia.inputs.table import Table
from chronovia.study.sources import Regions


def stated_span(date: int | str, key: str) -> Span:
    """Read the date that the study gives under ``key``."""
    try:
        span = parse_span(date)
    except CellError as error:
        raise refusal(f"'{date}' {error.cause}.", error.fix, place=f"[time] {key}") from None
    if span[1] > LATEST_YEAR or span[0] < -limits.YEAR:
        cause = f"'{date}' is not between {limits.YEAR:,} BC and {LATEST_YEAR}."
        raise refusal(cause, "Write a year BC or AD.", place=f"[time] {key}")
    return span


def stated_boundaries(dates: Sequence[int | str] | None) -> tuple[int, ...]:
    """Read the boundaries that the study gives. A range stands for its last year."""
    years = tuple(d if isinstance(d, int) else stated_span(d, "boundaries")[1] for d in dates or ())
    if any(a >= b for a, b in pairwise(years)):
        fix = 'Put the earliest first, and give each year BC its era: ["100 BC", "50 BC", 50].'
        raise refusal("The boundaries must rise.", fix, place="[time] boundaries")
    return years


def read_regions(table: Table, source: Regions) -> gpd.GeoDataFrame:
    """Give each dated polygon the first year that its date could be."""
    shapes, column = read_polygons(table, source.crs), table.column(source.date, "date")
    years, refused = read_dates(table, column, source.missing)
    usable = ~np.isnan(years[:, 0]) & ~shapely.is_empty(shapes)
    if not (usable.any() or refused.any()):
        raise refusal(f"No polygon has a date in '{column}'.", "Name another column.", table.file)
    table.note(f"earliest is '{column}', known for {usable.sum():,} of {len(usable):,} regions.")
    year = pd.array(years[usable, 0], dtype="Int64")
    return gpd.GeoDataFrame({"year": year}, geometry=shapes[usable], crs=LONLAT)


def check_order(earliest: int | gpd.GeoDataFrame | None, latest: int | None) -> None:
    """Refuse a span that leaves no time to build in."""
    first = earliest["year"].min() if isinstance(earliest, gpd.GeoDataFrame) else earliest
    if pd.notna(first) and first is not None and latest is not None and first >= latest:
        cause = f"earliest ({year_label(first)}) is not before latest ({year_label(latest)})."
        raise refusal(cause, 'Write years BC as -350 or "350 BC".', place="[time]")
