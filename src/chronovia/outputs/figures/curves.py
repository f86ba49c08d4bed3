"""The probability of the roads near each place where evidence was found."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from chronovia.basics.errors import refusal
from chronovia.basics.years import year_label
from chronovia.outputs import theme
from chronovia.outputs.figures.artists import line_artist, marker_artist
from chronovia.outputs.figures.page import (
    NOWHERE,
    WIDTH,
    Page,
    Target,
    given_axes,
    lacking,
    set_title,
    shifted,
    write,
)
from chronovia.outputs.figures.subject import (
    name_of,
    per_period,
    period_of,
    spread,
    without_step,
)
from chronovia.outputs.figures.text import BODY, SMALL, label, width_of
from chronovia.outputs.spots import find_spots
from chronovia.outputs.theme import LineStyle, MarkerStyle
from chronovia.results.result import Result

MOST_PLACES = 30
CURVE = LineStyle("Highest probability among the roads nearby", theme.BLUE, 1.3)
FIND = MarkerStyle("At the end of a find's period", "triangle", theme.ORANGE)
PERIOD = LineStyle("Period of a find", theme.PALE, 6)
GUIDE = LineStyle("Guide", "#bbbbbb", 0.4)


def _places(
    result: Result, ids: Sequence[object] | None, most: int
) -> tuple[list[pd.DataFrame], str]:
    """Group the scored finds by spot, keeping those with most finds where there are too many."""
    if result.evidence is None or "probability" not in result.evidence:
        raise without_step(result, "validation")
    finds = result.evidence[result.evidence["probability"].notna()]
    if finds.empty:
        raise lacking("No evidence could be scored.", "See the column 'reason' of the evidence.")
    spot = find_spots(result)[result.evidence["probability"].notna()]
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
    finds = pd.DataFrame(finds.drop(columns="geometry"))
    return [finds[spot == index] for index in chosen], note


def _title(finds: pd.DataFrame, room: float) -> str:
    names = [name_of(row) for _, row in finds.head(4).iterrows()]
    if len(set(names)) == len(finds) and width_of(", ".join(names)) <= room:
        return ", ".join(label(name, room) for name in names)
    more = f" +{len(finds) - 1}" if len(finds) > 1 else ""
    return label(names[0], room - width_of(more)) + more


def evidence_curves(
    result: Result, ids: Sequence[str | int] | None = None, *, ax: Target = None
) -> list[Axes]:
    """Plot the probability over time at each place with evidence (the paper's Figure 9).

    Neighbours with the same curve share a panel, and the best fits come first. ``ids`` chooses the
    finds whose places are shown.
    """
    groups, note = _places(result, ids, len(given_axes(ax) or ()) or MOST_PLACES)
    columns = min(5, int(np.ceil(np.sqrt(len(groups)))))
    width = min(WIDTH, 240 * columns)
    page = Page(ax, len(groups), 0.62, columns=columns, width=width, left=14, below=12, gap=12)
    years = np.array(result.boundaries, dtype=float)
    starts = np.insert(years[:-1], 0, years[0] - (years[1] - years[0] if len(years) > 1 else 1))
    left, right = starts[0], years[-1] + 0.04 * (years[-1] - starts[0])
    ticks = spread(len(years), 3 if np.ptp(np.diff(years, prepend=starts[0])) == 0 else 2)
    edge = "white" if len(years) <= 25 else theme.PALE  # or it would hide a narrow band
    guides = np.array([[(left, y), (right, y), (np.nan, np.nan)] for y in (0, 0.5, 1)])
    marks = np.array([[(years[t], 0), (years[t], -0.06), (np.nan, np.nan)] for t in ticks])
    for panel, (axes, finds) in enumerate(zip(page.axes, groups, strict=True)):
        axes.set_axis_off()  # real ticks would cost more than all the rest
        axes.set_xlim(left, right)
        axes.set_ylim(-0.07, 1.07)
        set_title(axes, _title(finds, page.size[0]), BODY)
        curve = np.column_stack([years, per_period(finds[:1], "p", result, range(len(years)))])
        periods = np.unique(period_of(finds))
        for start, end in zip(starts[periods], years[periods], strict=True):
            band = Rectangle(
                (start, 0), end - start, 1, fc=theme.PALE, ec=edge, lw=0.4, label=PERIOD.label
            )
            axes.add_artist(band)
        axes.add_artist(line_artist(GUIDE, np.vstack([guides, marks]).reshape(-1, 2), 1))
        axes.add_artist(line_artist(CURVE, curve, 1))
        axes.add_artist(marker_artist(FIND, curve[periods], 5)).set_clip_on(False)
        if panel % page.columns == 0:
            place = shifted(axes, -3, 0, axes.transData)
            for y in (0, 0.5, 1):
                write(axes, left, y, f"{y}", SMALL, transform=place, ha="right", va="center")
        if panel + page.columns >= len(groups):
            for tick in ticks:
                year = year_label(result.boundaries[tick])
                side = "right" if tick == ticks[-1] else "center" if tick else "left"
                place = shifted(
                    axes, {"left": -6, "center": 0, "right": 5}[side], -2, axes.transData
                )
                write(axes, years[tick], -0.07, year, SMALL, transform=place, ha=side, va="top")
    swatch: Line2D = line_artist(PERIOD, NOWHERE, 1)
    swatch.set_solid_capstyle("butt")
    page.key([line_artist(CURVE, NOWHERE, 1), swatch, marker_artist(FIND, NOWHERE, 5)])
    radius = (
        f"Nearby is within {result.study.evidence.radius_km:g} km." if result.study.evidence else ""
    )
    shared = "Finds at one place share a panel; +2 means two more." * (max(map(len, groups)) > 1)
    page.note(" ".join(filter(None, (radius, shared, note))))
    return page.finish()
