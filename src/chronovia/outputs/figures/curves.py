"""The probability of the roads near each place where evidence was found."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from chronovia.basics.arrays import Ints
from chronovia.basics.errors import refusal
from chronovia.basics.years import year_label
from chronovia.outputs import theme
from chronovia.outputs.figures.artists import line_artist, marker_artist
from chronovia.outputs.figures.charts import year_ticks
from chronovia.outputs.figures.data import (
    nothing_to_draw,
    per_period,
    period_of,
    without_step,
)
from chronovia.outputs.figures.page import (
    HEIGHT,
    WIDTH,
    Page,
    Target,
    given_axes,
    points_from,
    set_title,
    write,
)
from chronovia.outputs.figures.text import SMALL, Label, shortened, width_of, wrap
from chronovia.outputs.spots import find_spots
from chronovia.outputs.theme import LineStyle, MarkerStyle
from chronovia.results.result import Result

MOST_PLACES, MOST_COLUMNS = 28, 4
NAME_SIZE, NAME_LINES = 7.0, 3
CURVE = LineStyle("Highest probability of spread among the roads nearby", theme.BLUE, 1.3)
FIND = MarkerStyle("At the end of a find's period", "triangle", theme.ORANGE)
PERIOD = MarkerStyle("Period of a find", "square", theme.PALE, 1.6, theme.PALE)
GUIDE = LineStyle("Guide", "#bbbbbb", 0.4)


def _places(result: Result, ids: Sequence[object] | None, most: int) -> tuple[list[Ints], str]:
    """Give the rows of the finds at each spot, or at those with most finds if they are many."""
    if result.evidence is None or "probability" not in result.evidence:
        raise without_step(result, "validation")
    finds = result.evidence[result.evidence["probability"].notna()]
    if finds.empty:
        raise nothing_to_draw(
            "No evidence could be scored.", "See the column 'reason' of the evidence."
        )
    spots = find_spots(result)
    spot = spots[spots >= 0]
    counts = np.bincount(spot)
    if ids is None:
        chosen = np.argsort(-counts, kind="stable")[:most]
        mean = np.bincount(spot, finds["probability"].to_numpy(dtype=float)) / counts
        chosen = chosen[np.argsort(-mean[chosen], kind="stable")]
        note = f"The {most} places with most finds, of {len(counts):,}." * (most < len(counts))
    else:
        wanted, known = (
            [str(item) for item in np.atleast_1d(np.asarray(ids))],
            finds["id"].astype(str),
        )
        if not wanted or not set(wanted) <= set(known):
            raise refusal(f"ids={ids!r} does not name scored evidence.", "See result.evidence.")
        chosen, note = pd.unique(spot[known.isin(wanted).to_numpy()]), ""
    return [np.flatnonzero(spots == index) for index in chosen], note


def _title(names: list[str], room: float) -> list[str]:
    """Write the names of a panel's finds in full, on as many lines as they need, up to a limit."""
    distinct = list(dict.fromkeys(names))
    text = ", ".join(distinct[:4])
    if len(distinct) < len(names) or len(names) > 4 or width_of(text, NAME_SIZE) > room:
        text = names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "")
    lines = wrap(text[:400], room, NAME_SIZE)
    lines[NAME_LINES - 1 :] = [" ".join(lines[NAME_LINES - 1 :])][: len(lines) >= NAME_LINES]
    return [shortened(line, room, NAME_SIZE) for line in lines]


def evidence_curves(
    result: Result, ids: Sequence[str | int] | None = None, *, ax: Target = None
) -> list[Axes]:
    """Plot the probability over time at each place with evidence (the paper's Figure 9).

    Neighbours with the same curve share a panel, and the best fits come first. ``ids`` chooses the
    finds whose places are shown.
    """
    groups, note = _places(result, ids, len(given_axes(ax) or ()) or MOST_PLACES)
    assert result.evidence is not None
    finds = result.evidence
    curves, periods = per_period(finds, "p", result).T, period_of(finds)
    names = finds["name"].astype("string").replace("", None).fillna(finds["id"].astype("string"))
    columns = min(MOST_COLUMNS, int(np.ceil(np.sqrt(len(groups)))))
    width, gap = min(WIDTH, 300 * columns), 12
    room = (width - 20) / columns - gap
    titles = [_title(names.iloc[rows].tolist(), room) for rows in groups]
    above = 8 + 1.2 * NAME_SIZE * max(map(len, titles))
    # The panels keep their width, which the names need, and lose height where they are many.
    aspect = min(0.6, (HEIGHT / -(-len(groups) // columns) - above) / room)
    page = Page(
        ax,
        len(groups),
        aspect,
        heading=theme.SPREAD_QUESTION,
        columns=columns,
        width=width,
        left=16,
        above=above,
        below=12,
        gap=gap,
    )
    years = np.array(result.boundaries, dtype=float)
    starts = np.insert(years[:-1], 0, years[0] - (years[1] - years[0] if len(years) > 1 else 1))
    margin = 0.04 if len(years) > 1 else 0.5  # a lone period's one label needs room to its right
    left, right = starts[0], years[-1] + margin * (years[-1] - starts[0])
    ticks = year_ticks(left, right, page.size[0], SMALL)
    per_year = page.size[0] / (right - left)
    # A label that hung over the left edge would meet the last one of the panel before.
    ticks = [t for t in ticks if (t - left) * per_year > width_of(year_label(t), SMALL) / 2 - 2]
    guides = [[(left, y), (right, y), (np.nan, np.nan)] for y in (0, 0.5, 1)]
    guides += [[(year, 1), (year, -0.07), (np.nan, np.nan)] for year in ticks]
    edge = theme.WHITE if len(years) <= 25 else theme.PALE  # or it would hide a narrow band
    for panel, (axes, rows) in enumerate(zip(page.axes, groups, strict=True)):
        axes.set_axis_off()  # real ticks would cost more than all the rest
        axes.set_xlim(left, right)
        axes.set_ylim(-0.07, 1.07)
        set_title(axes, "\n".join(titles[panel]), NAME_SIZE)
        curve, found = np.column_stack([years, curves[rows[0]]]), np.unique(periods[rows])
        spans = zip(starts[found], years[found], strict=True)
        bands = [[(a, 0), (b, 0), (b, 1), (a, 1)] for a, b in spans]
        axes.add_artist(PolyCollection(bands, fc=PERIOD.fill, ec=edge, lw=0.4, label=PERIOD.label))
        axes.add_artist(line_artist(GUIDE, np.reshape(guides, (-1, 2))))
        axes.add_artist(line_artist(CURVE, curve))
        axes.add_artist(marker_artist(FIND, curve[found], 5)).set_clip_on(False)
        if panel % page.columns == 0:
            for level in (0, 0.5, 1):
                label = Label((-3 - width_of(f"{level}", SMALL), -2.3), f"{level}", SMALL)
                write(axes, label, points_from(axes, left, level, axes.transData))
        if panel + page.columns >= len(groups):
            for year in ticks:
                text = year_label(year)
                label = Label((-width_of(text, SMALL) / 2, -7), text, SMALL)
                write(axes, label, points_from(axes, year, -0.07, axes.transData))
    page.key([CURVE, PERIOD, FIND])
    evidence = result.study.evidence
    radius = f"Nearby is within {evidence.radius_km:g} km." if evidence else ""
    shared = "Finds at one place share a panel." if max(map(len, groups)) > 1 else ""
    return page.finish(radius, shared, note)
