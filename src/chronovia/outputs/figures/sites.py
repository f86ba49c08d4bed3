"""Close-up maps of what single sites do to the roads."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from matplotlib.axes import Axes

from chronovia.basics.arrays import Bools, Floats, Shapes
from chronovia.basics.years import year_label
from chronovia.outputs import theme
from chronovia.outputs.figures.ground import Ground, corners
from chronovia.outputs.figures.lines import dots
from chronovia.outputs.figures.page import Target, lacking, set_title, shifted, write
from chronovia.outputs.figures.sheet import BACKING, Sheet
from chronovia.outputs.figures.subject import (
    Years,
    choose_periods,
    find_site,
    modelled_sites,
    name_of,
    per_period,
    period_of,
    places,
    route_note,
    shapes,
    spread,
    whole_ground,
    without_step,
)
from chronovia.outputs.figures.text import BODY, TITLE, label, width_of
from chronovia.outputs.theme import LineStyle, MarkerStyle, Scale
from chronovia.results.result import Result

FAINT = 0.01
"""Routes and parents that are less likely than this are not shown."""
NAMED_PARENTS = 8
NAME_ROOM = 130.0
CHILD = MarkerStyle("The site", "star", theme.TEAL, 2.8)
PARENT = MarkerStyle("Possible parent, with its probability", "circle", theme.TEAL, 1.3)
OTHER = MarkerStyle("Other site of an earlier period", "circle", "white", 0.8)
LEFT_OUT = MarkerStyle("The site that is left out", "star", theme.TEAL, 2.0)
DATED = MarkerStyle("Site dated by then", "circle", "white", 0.8)


def _close_up(result: Result, roads: Bools, lonlat: Floats, aspect: float) -> Ground:
    lines = shapes(result.segments)
    focus = np.vstack([corners(lines[roads]), lonlat])
    least_km = min(10, whole_ground(result).width / 4)
    return Ground(lines, focus, margin=0.15, least_km=least_km, aspect=aspect)


def _name_places(sheet: Sheet, lonlat: Floats, texts: Sequence[str], routes: Shapes) -> int:
    """Name the first of the places, each on the side where it covers least of what matters.

    A name with no room beside the earlier names is left out. The number written is returned.
    """
    ax, ground, size = sheet.axes[0], sheet.grounds[0], np.array(sheet.page.size)
    xy, km = ground.project(lonlat), ground.width / size[0]
    spots = (xy - ground.low) / km
    road = (dots(ground.lines(routes).xy, ground.low, ground.high, 3 * km) - ground.low) / km
    lows, highs = np.vstack([spots - 5, road - 1]), np.vstack([spots + 5, road + 1])
    first_name = len(lows)
    sides = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
    gaps = 8 * sides / np.hypot(*sides.T)[:, None]
    for point, spot, text in zip(xy, spots, texts, strict=False):
        half = np.array([width_of(text) / 2, 0.7 * BODY])
        shifts = gaps + sides * half
        low, high = spot + shifts - half, spot + shifts + half
        overlaps = np.minimum(high[:, None], highs) - np.maximum(low[:, None], lows)
        covered = overlaps.clip(0).prod(axis=2)
        is_barred = covered[:, first_name:].any(axis=1) | ((low < 0) | (high > size)).any(axis=1)
        if is_barred.all():
            continue
        best = np.argmin(np.where(is_barred, np.inf, covered.sum(axis=1)))
        lows, highs = np.vstack([lows, low[best]]), np.vstack([highs, high[best]])
        place = shifted(ax, gaps[best, 0], shifts[best, 1], ax.transData)
        look = {"ha": ("center", "left", "right")[sides[best, 0]], "va": "center"}
        write(ax, point[0], point[1], text, BODY, transform=place, bbox=BACKING, **look)
    return len(lows) - first_name


def _title(ax: Axes, room: float, size: float, before: str, name: str, after: str) -> None:
    set_title(ax, before + label(name, room - width_of(before + after, size), size) + after, size)


def _most_open(result: Result) -> str:
    """Find a child with a likely third choice of parent, and routes long enough to be seen."""
    if result.parents.empty:
        raise lacking("No site has a parent.", "Routes need linked sites of two periods.")
    pairs = result.parents
    pairs = pairs[pairs["probability"] >= min(FAINT, pairs["probability"].max())]
    pairs = pairs.sort_values("probability", ascending=False, kind="stable")
    by_child = pairs.groupby("child", observed=True)
    choice, km = by_child.cumcount(), by_child["distance_km"].transform("min")
    score = pairs["probability"] * km.clip(upper=2 * km.median())
    return str(pairs["child"][score[choice == min(choice.max(), 2)].idxmax()])


def site_routes(result: Result, site: str | int | None = None, *, ax: Target = None) -> Axes:
    """Map the routes by which a site may have been reached (the paper's Figure 5).

    ``site`` is an id or a name. By default it is a site with several likely parents.
    """
    site = _most_open(result) if site is None else find_site(result, site)
    sites = modelled_sites(result)
    child = sites.loc[site]
    if child["role"] == "root":
        raise lacking(f"{name_of(child)} is a root, so no route leads to it.", "Choose a child.")
    options = result.parents[result.parents["child"].astype(str) == site]
    options = options.sort_values("probability", ascending=False, kind="stable")
    ids = [site, *options["parent"].astype(str)]
    lonlat, phi = places(sites.loc[ids]), result.site_routes(site).to_numpy(dtype=float)
    shown = 1 + max(int((options["probability"] >= FAINT).sum()), 1)
    sheet = Sheet(_close_up(result, phi >= FAINT, lonlat[:shown], 0.75), [""], ax)
    reached = f", reached by {year_label(result.boundaries[child.period])}"
    _title(sheet.axes[0], sheet.page.size[0], TITLE, "Routes to ", name_of(child), reached)
    whole = theme.probability_scale("Probability that the site was reached along the road")
    faint = replace(theme.BACKDROP, label=f"Under {FAINT}", width=0.35)
    pens = faint, LineStyle(f"{FAINT}–0.1", "#e8b93e", 0.8), *whole.styles[1:]
    scale = Scale(whole.title, pens, (FAINT, *whole.breaks))
    sheet.weight, sheet.diameter = 1.5, 5
    sheet.list_in_key(CHILD, PARENT)
    sheet.lines(0, theme.WATERWAY, shapes(result.waterways))
    sheet.values(0, phi, scale)
    sheet.points(0, OTHER, places(sites[period_of(sites) < child.period].drop(ids[1:shown])))
    sheet.points(0, PARENT, lonlat[1:shown])
    sheet.points(0, CHILD, lonlat[:1])
    texts = [label(name_of(sites.loc[i]), NAME_ROOM) for i in ids[: min(shown, NAMED_PARENTS + 1)]]
    texts[1:] = map("{} ({:.2f})".format, texts[1:], options["probability"])
    named = _name_places(sheet, lonlat[:shown], texts, shapes(result.segments)[phi >= FAINT])
    note = f"{named - 1} of the {shown - 1} marked parents are named." if named < shown else ""
    return sheet.finish(scale, note, route_note(result))[0]


def least_stable(
    result: Result,
    sites: Sequence[str | int] | str | int | None = None,
    years: Years = None,
    *,
    ax: Target = None,
) -> list[Axes]:
    """Map what leaving a site out changes, in a row for each site (the paper's Figure 11).

    ``sites`` are ids or names, by default of the two least stable. ``years`` are by default three,
    spread over the periods in which they change anything.
    """
    if sites is None:
        if result.stability is None:
            raise without_step(result, "stability")
        sites = result.stability["id"][result.stability["max_squared_change"] > 0].head(2).tolist()
    ids = [find_site(result, site) for site in np.atleast_1d(np.array(sites, dtype=object))]
    if not ids:
        raise lacking("Leaving out a site changes nothing here.", "No site has a parent.")
    table, every = modelled_sites(result), range(len(result.boundaries))
    alpha = per_period(result.segments, "p", result, every)
    changes = [(per_period(result.without(i), "p", result, every) - alpha) ** 2 for i in ids]
    if years is None:
        peaks = np.max([change.max(axis=1) for change in changes], axis=0)
        first = int(np.argmax(peaks >= 0.01 * peaks.max()))
        periods = [first + step for step in spread(len(every) - first, 3)]
    else:
        periods, _ = choose_periods(result.boundaries, years, None)
    values = np.concatenate([change[periods] for change in changes])
    scale = theme.size_scale("Squared change in probability without the site", values)
    grounds = []
    for site, change in zip(ids, changes, strict=True):
        most = change[periods].max(axis=0)
        changed = most >= max(min(most.max() / 2, scale.breaks[0]), theme.NO_CHANGE)
        grounds += [_close_up(result, changed, places(table.loc[[site]]), 1.0)] * len(periods)
    near = grounds[0].holds(grounds[0].project(places(table))).sum()
    sheet = Sheet(grounds, [""] * len(grounds), ax, sites=int(near), columns=len(periods))
    for panel, (site, period) in enumerate(product(ids, periods)):
        year = f", {year_label(result.boundaries[period])}"
        name = name_of(table.loc[site])
        _title(sheet.axes[panel], sheet.page.size[0], BODY, "Without ", name, year)
        sheet.values(panel, values[panel], scale)
        sheet.sites(panel, DATED, places(table[period_of(table) <= period]))
        sheet.points(panel, LEFT_OUT, places(table.loc[[site]]), 5)
    return sheet.finish(scale)
