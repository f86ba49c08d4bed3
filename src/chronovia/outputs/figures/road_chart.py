"""The dates of the named roads on one axis of time, as in an OxCal multiple plot."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from chronovia.basics.errors import refusal
from chronovia.basics.years import year_label
from chronovia.outputs import theme
from chronovia.outputs.dated import in_words
from chronovia.outputs.figures.artists import line_artist, marker_artist
from chronovia.outputs.figures.charts import year_ticks
from chronovia.outputs.figures.data import nothing_to_draw, numbers
from chronovia.outputs.figures.dating import dates_with_years
from chronovia.outputs.figures.page import EDGE, HEIGHT, WIDTH, Page, Target, points_from, write
from chronovia.outputs.figures.text import BODY, Label, shortened, width_of
from chronovia.outputs.theme import LineStyle, MarkerStyle
from chronovia.results.result import Result

MOST_ROADS = 50
ROW, NAME_ROOM, NAME_SIZE = 15.0, 170.0, 7.5
RANGE = LineStyle("80% range of the year by which half the road was open", theme.BLUE, 4.0)
YEAR = MarkerStyle("Likely year", "circle", theme.WHITE, 1.1)
STAGES = LineStyle("Built in stages", theme.ORANGE, 0.8)
STAGE_RANGE = LineStyle("Ranges of its first and last part", "#f7c38a", 2.2)
FIRST_PART = MarkerStyle("First part", "diamond", theme.WHITE, 0.8, theme.ORANGE)
LAST_PART = MarkerStyle("Last part", "diamond", theme.ORANGE, 0.8, theme.ORANGE)
GUIDE = LineStyle("Guide", "#e3e3e3", 0.4)


def _chosen(result: Result, names: Sequence[str] | str | None) -> tuple[pd.DataFrame, str]:
    dates_with_years(result)
    if (roads := result.roads) is None or roads.empty:
        raise nothing_to_draw("The roads have no names.", "Name their column with [roads] name.")
    if names is None:
        chosen = roads.nlargest(MOST_ROADS, "length_km")
        is_partial = len(chosen) < len(roads)
        note = f"The {MOST_ROADS} longest of {len(roads):,} named roads." if is_partial else ""
    else:
        wanted = np.atleast_1d(np.asarray(names)).tolist()
        if not wanted or not set(wanted) <= set(roads["name"]):
            raise refusal(
                f"names={names!r} does not name roads of this result.", "See result.roads."
            )
        chosen, note = roads[roads["name"].isin(wanted)], ""
    return chosen.sort_index().sort_values("year", kind="stable", ignore_index=True), note


def named_roads(
    result: Result, names: Sequence[str] | str | None = None, *, ax: Target = None
) -> Axes:
    """Plot each named road's likely year and 80% range on one axis of time, the oldest at the top.

    A road that was built in stages also shows its first and its last part. ``names`` chooses the
    roads.
    """
    roads, note = _chosen(result, names)
    texts = [shortened(name, NAME_ROOM, NAME_SIZE) for name in roads["name"]]
    years = in_words(roads).tolist()
    left, right = (max(width_of(text, NAME_SIZE) for text in each) + 7 for each in (texts, years))
    across = WIDTH - 2 * EDGE - left - right
    aspect = min(ROW * (len(roads) + 0.6), HEIGHT - 4) / across
    heading = "When did each named road come into use?"
    page = Page(
        ax, 1, aspect, heading=heading, has_ticks=True, left=left, right=right, above=4, below=20
    )
    axes, staged = page.axes[0], roads[roads["in_stages"].astype(bool)]
    drawn: set[LineStyle | MarkerStyle] = set()

    def bars(table: pd.DataFrame, start: str, end: str, style: LineStyle, drop: float = 0) -> None:
        x = np.column_stack(
            [numbers(table[start]), numbers(table[end]), np.full(len(table), np.nan)]
        )
        xy = np.column_stack([x.ravel(), np.repeat(table.index + drop, 3)])
        axes.add_line(line_artist(style, xy)).set_solid_capstyle("butt")
        if (x[:, 0] < x[:, 1]).any():
            drawn.add(style)

    def marks(table: pd.DataFrame, column: str, style: MarkerStyle, drop: float = 0) -> None:
        xy = np.column_stack([numbers(table[column]), table.index + drop])
        axes.add_line(marker_artist(style, xy, 4.5))
        if len(xy):
            drawn.add(style)

    for part in ("first", "last"):
        bars(staged, f"{part}_early", f"{part}_late", STAGE_RANGE, 0.33)
    bars(staged, "first_year", "last_year", STAGES, 0.33)
    marks(staged, "first_year", FIRST_PART, 0.33)
    marks(staged, "last_year", LAST_PART, 0.33)
    bars(roads, "year_early", "year_late", RANGE)
    marks(roads, "year", YEAR)

    first, last = axes.dataLim.intervalx
    margin = max(0.04 * (last - first), 2)
    first, last = first - margin, last + margin
    axes.set_xlim(first, last)
    axes.set_ylim(len(roads) - 0.1, -0.7)
    ticks = year_ticks(first, last, 0.8 * page.size[0], BODY)
    axes.set_xticks(ticks, map(year_label, ticks))
    axes.set_yticks([])
    axes.set_facecolor("white")
    axes.tick_params(labelsize=BODY, length=3, colors=theme.INK)
    axes.spines[["top", "right", "left"]].set_visible(False)
    guides = [[(first, row), (last, row), (np.nan, np.nan)] for row in roads.index]
    guides += [[(year, -1), (year, len(roads)), (np.nan, np.nan)] for year in ticks]
    axes.add_artist(line_artist(GUIDE, np.reshape(guides, (-1, 2)))).set_zorder(0.5)
    for row, (name, year) in enumerate(zip(texts, years, strict=True)):
        label = Label((-5 - width_of(name, NAME_SIZE), -2.6), name, NAME_SIZE)
        write(axes, label, points_from(axes, first, row, axes.transData))
        label = Label((5, -2.6), year, NAME_SIZE, theme.GREY)
        write(axes, label, points_from(axes, last, row, axes.transData))
    for row_of_key in ((YEAR, RANGE), (STAGES, FIRST_PART, LAST_PART, STAGE_RANGE)):
        page.key([style for style in row_of_key if style in drawn])
    return page.finish(note)[0]
