"""What the figures and the GIS layers take from the dating step."""

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.years import year_label, year_span
from chronovia.outputs import theme
from chronovia.results.result import Result, by_segment

YEAR_COLUMNS = ["year_early", "year", "year_late"]


def has_years(dates: pd.DataFrame) -> bool:
    """Tell whether the study had an anchor in time. Without one there is only an order."""
    return bool(dates["year"].notna().any())


def has_closing(dates: pd.DataFrame) -> bool:
    """Tell whether it was estimated when roads fell out of use."""
    return "closing_year" in dates


def opening(dates: pd.DataFrame) -> tuple[str, theme.Scale]:
    """Give the column that says when each segment opened, and its scale."""
    if not has_years(dates):
        return "order", theme.order_scale()
    return "year", theme.year_scale(dates["year"].to_numpy(float, na_value=np.nan))


def range_widths(dates: pd.DataFrame) -> Floats:
    """Give the years between the ends of each 80% range."""
    return np.asarray((dates["year_late"] - dates["year_early"]).to_numpy(float, na_value=np.nan))


def in_words(table: pd.DataFrame) -> pd.Series:
    """Write each row's likely year with its range in brackets."""

    def text(early: int, year: int, late: int) -> str:
        return year_label(year) + (f" ({year_span(early, late)})" if early < late else "")

    years = table[YEAR_COLUMNS].dropna().astype(int)
    codes, rows = pd.MultiIndex.from_frame(years).factorize() if len(years) else ([], [])
    texts = pd.Categorical([text(*row) for row in rows]).take(codes)
    return pd.Series(texts, years.index).reindex(table.index)


def segments_by_name(result: Result) -> dict[str, Ints]:
    """List the segments of each named road, the longest road first."""
    if (names := result.road_names) is None:
        return {}
    segments, km = names["segment"].to_numpy(), by_segment(result.segments)["length_km"].to_numpy()
    roads = {name: segments[rows] for name, rows in names.groupby("name").indices.items()}
    return dict(sorted(roads.items(), key=lambda road: -km[road[1]].sum()))
