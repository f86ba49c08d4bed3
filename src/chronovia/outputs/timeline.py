"""The layers that QGIS's temporal controller animates.

Neither a GeoPackage nor the controller can hold a date BC. A study that reaches back so far has
whole thousands added to its years, and a caption on the map gives the true year.
"""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import MAXYEAR, date
from functools import cached_property

import pyarrow as pa

from chronovia.basics.years import period_columns, year_label
from chronovia.outputs import theme
from chronovia.outputs.qml import Labelling, class_rules, qml

PERIODS = "timeline_periods"
"""The layer that has a row for each period, and draws the caption."""


@dataclass(frozen=True)
class Animated:
    """What a timeline shows: the columns ``prefix_*`` of a layer, which are probabilities."""

    layer: str
    prefix: str
    title: str
    other_columns: tuple[str, ...]


@dataclass(frozen=True)
class Calendar:
    """A study's periods as dates that QGIS can hold."""

    boundaries: Sequence[int]

    @cached_property
    def years(self) -> list[int]:
        """The last years of the periods: the latest ones, if they do not all fit in 9,999 years."""
        last = self.boundaries[-1]
        return [year for year in self.boundaries if _shift(year, last) + last <= MAXYEAR]

    @property
    def shift(self) -> int:
        """What is added to a year to give the controller's."""
        return _shift(self.years[0], self.years[-1])

    def table(self) -> pa.Table:
        """List the periods. The first has no beginning, so it is shown from its last year."""
        starts = [self.years[0], *(year + 1 for year in self.years[:-1])]
        return pa.table(
            {
                "year": self.years,
                "caption": [f"By {year_label(year)}" for year in self.years],
                "begins": [date(year + self.shift, 1, 1) for year in starts],
                "ends": [date(year + self.shift, 12, 31) for year in self.years],
            }
        )


def _shift(first: int, last: int) -> int:
    if first >= 1:
        return 0 if last <= MAXYEAR else -((first - 1) // 1_000) * 1_000
    return (-first // 1_000 + 1) * 1_000


def caption_style() -> str:
    """Write the period that is shown at the top of the map."""
    is_shown = 'to_date(@map_start_time) >= "begins" AND to_date(@map_start_time) <= "ends"'
    text = f'if({is_shown}, "caption", NULL)'
    return qml([], Labelling(text, size=18, priority=10, is_caption=True), temporal=True)


def timeline_style(calendar: Calendar, animated: Animated) -> str:
    """Draw the probability in the period in which the controller's frame starts."""
    value = _in_frame(calendar.years, calendar.shift, animated.prefix)
    title = animated.title
    if calendar.shift:
        title += f" (the controller's year is the true year {calendar.shift:+})"
    return qml(class_rules(theme.probability_scale(title), value)[1:], title=title, temporal=True)


def _in_frame(years: Sequence[int], shift: int, prefix: str) -> str:
    """Pick the frame's column by halving, as QGIS does it for every feature. No frame: the last."""
    if not (half := len(years) // 2):
        return f'"{period_columns(prefix, years)[0]}"'
    early, late = (_in_frame(part, shift, prefix) for part in (years[:half], years[half:]))
    is_early = f"year(@map_start_time) <= {years[half - 1] + shift}"
    return f"CASE WHEN {is_early} THEN {early} ELSE {late} END"


def add_timeline(
    database: sqlite3.Connection, name: str, calendar: Calendar, animated: Animated
) -> None:
    """Add a view that dates each segment from the first to the last period in which it is drawn.

    A view stores no geometry again. Its dates come from a table, as only there do they have a type.
    """
    columns = period_columns(animated.prefix, calendar.years)
    least = theme.probability_scale("").thresholds[0]
    drawn = [f"WHEN s.{column} >= {least!r} THEN {row}" for row, column in enumerate(columns, 1)]
    fields = ("geom", "segment", *animated.other_columns, *columns)
    database.execute(
        f"CREATE VIEW {name} AS SELECT s.fid AS OGC_FID, a.begins AS begins, z.ends AS ends,"
        f" {', '.join(f's.{field} AS {field}' for field in fields)} FROM {animated.layer} s"
        f" CROSS JOIN {PERIODS} a ON a.fid = CASE {' '.join(drawn)} END"
        f" CROSS JOIN {PERIODS} z ON z.fid = CASE {' '.join(drawn[::-1])} END"
    )
    database.execute(
        "INSERT INTO gpkg_contents"
        " (table_name, identifier, data_type, min_x, min_y, max_x, max_y, srs_id)"
        " SELECT ?, ?, data_type, min_x, min_y, max_x, max_y, srs_id"
        " FROM gpkg_contents WHERE table_name = ?",
        (name, name, animated.layer),
    )
    database.execute(
        "INSERT INTO gpkg_geometry_columns SELECT ?, column_name, geometry_type_name, srs_id, z, m"
        " FROM gpkg_geometry_columns WHERE table_name = ?",
        (name, animated.layer),
    )
