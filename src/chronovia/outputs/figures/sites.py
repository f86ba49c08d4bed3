"""Close-up maps of what single sites do to the roads."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from chronovia.basics.arrays import Bools, Floats, Ints
from chronovia.basics.errors import refusal
from chronovia.basics.years import year_label
from chronovia.outputs import theme
from chronovia.outputs.figures.data import (
    modelled_sites,
    name_of,
    names_of,
    nothing_to_draw,
    per_period,
    period_of,
    places,
    shapes,
    whole_view,
    without_step,
)
from chronovia.outputs.figures.map_page import MapPage
from chronovia.outputs.figures.page import Target, set_title
from chronovia.outputs.figures.panels import Years, changes_of_class, choose_periods
from chronovia.outputs.figures.text import BODY, TITLE, shortened, width_of
from chronovia.outputs.figures.view import MapView, corners
from chronovia.outputs.theme import LineStyle, MarkerStyle, Scale
from chronovia.results.result import Result, by_segment

FAINT = 0.01
"""Routes and parents that are less likely than this are not shown."""
CLEAR_CHANGE = 0.1
"""The share of the largest change from one period to the next that earns a panel."""
NAMED_PARENTS = 8
NAME_ROOM = 130.0
CHILD = MarkerStyle("The site", "star", theme.TEAL, 2.8)
PARENT = MarkerStyle("Possible parent, with its probability", "circle", theme.TEAL, 1.3)
OTHER = MarkerStyle("Other site of an earlier period", "circle", "white", 0.8)
LEFT_OUT = MarkerStyle("The site that is left out", "star", theme.TEAL, 2.0)
DATED = MarkerStyle("Site dated by then", "circle", "white", 0.8)


def _modelled_id(result: Result, site: object) -> str:
    if (found := result.site_id(site)) not in modelled_sites(result).index:
        raise refusal(f"The site '{site}' is neither a root nor a child.", "See result.sites.")
    return found


def _close_up(result: Result, roads: Bools, lonlat: Floats, aspect: float) -> MapView:
    lines = whole_view(result).shapes
    focus = np.vstack([corners(lines[roads]), lonlat])
    least_km = min(10, whole_view(result).width / 4)
    return MapView(lines, focus, margin=0.15, least_km=least_km, aspect=aspect)


def _title(ax: Axes, room: float, size: float, before: str, name: str, after: str) -> None:
    set_title(
        ax, before + shortened(name, room - width_of(before + after, size), size) + after, size
    )


def _child_with_choices(result: Result) -> str:
    """Find a child with a likely third choice of parent, and routes long enough to be seen."""
    if result.parents.empty:
        raise nothing_to_draw("No site has a parent.", "Routes need linked sites of two periods.")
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
    site = _child_with_choices(result) if site is None else _modelled_id(result, site)
    sites = modelled_sites(result)
    child = sites.loc[site]
    if child["role"] == "root":
        raise nothing_to_draw(
            f"{name_of(child)} is a root, so no route leads to it.", "Choose a child."
        )
    options = result.parents[result.parents["child"].astype(str) == site]
    options = options.sort_values("probability", ascending=False, kind="stable")
    ids = [site, *options["parent"].astype(str)]
    lonlat, phi = places(sites.loc[ids]), result.site_routes(site).to_numpy(dtype=float)
    shown = 1 + max(int((options["probability"] >= FAINT).sum()), 1)
    view = _close_up(result, phi >= FAINT, lonlat[:shown], 0.75)
    maps = MapPage(view, [""], ax, names=names_of(result), heading=theme.SPREAD_QUESTION)
    reached = f", reached by {year_label(result.boundaries[child.period])}"
    _title(maps.axes[0], maps.page.size[0], TITLE, "Routes to ", name_of(child), reached)
    whole = theme.probability_scale("Probability that the status reached the site along the road")
    faint = replace(theme.BACKDROP, label=f"Under {FAINT}", width=0.35)
    styles = faint, LineStyle(f"{FAINT}–0.1", "#e8b93e", 0.8), *whole.styles[1:]
    scale = Scale(whole.title, styles, (FAINT, *whole.breaks))
    maps.weight, maps.diameter = 1.5, 5
    maps.lines(0, theme.WATERWAY, shapes(result.waterways))
    maps.values(0, phi, scale)
    maps.points(0, OTHER, places(sites[period_of(sites) < child.period].drop(ids[1:shown])))
    maps.points(0, PARENT, lonlat[1:shown])
    maps.points(0, CHILD, lonlat[:1])
    texts = [
        shortened(name_of(sites.loc[i]), NAME_ROOM) for i in ids[: min(shown, NAMED_PARENTS + 1)]
    ]
    texts[1:] = map("{} ({:.2f})".format, texts[1:], options["probability"])
    labels, xy = maps.labels[0], view.project(lonlat[:shown])
    labels.keep_clear(labels.on_page(xy) - 4, labels.on_page(xy) + 4)
    named = sum(labels.name_place(t, at, BODY, 8) for t, at in zip(texts, xy, strict=False))
    note = f"{named - 1} of the {shown - 1} marked parents are named." if named < shown else ""
    return maps.finish(scale, note, result.model.words.route_note)[0]


def least_stable(
    result: Result,
    sites: Sequence[str | int] | str | int | None = None,
    years: Years = None,
    *,
    ax: Target = None,
) -> list[Axes]:
    """Map what leaving a site out changes, in a row for each site (the paper's Figure 11).

    ``sites`` are ids or names, by default of the two least stable. ``years`` are by default up to
    three periods in which the maps differ.
    """
    if sites is None:
        if result.stability is None:
            raise without_step(result, "stability")
        sites = result.stability["id"][result.stability["max_squared_change"] > 0].head(2).tolist()
    ids = [_modelled_id(result, site) for site in np.atleast_1d(np.array(sites, dtype=object))]
    if not ids:
        raise nothing_to_draw("Leaving out a site changes nothing here.", "No site has a parent.")
    table, alpha = modelled_sites(result), per_period(by_segment(result.segments), "p", result)
    changes = [(per_period(result.without(i), "p", result) - alpha) ** 2 for i in ids]
    title = "Squared change in the probability of spread without the site"
    scale = theme.size_scale(title, np.max(changes, axis=(1, 2)))
    unchanged = replace(scale.styles[0], colour=theme.BACKDROP.colour)
    scale = replace(scale, styles=(unchanged, *scale.styles[1:]))
    views, panels = [], []
    for site, change in zip(ids, changes, strict=True):
        classes = scale.classify(change)
        periods = _telling_periods(result, years, classes)
        most = change[periods].max(axis=0)
        changed = most >= max(min(most.max() / 2, scale.breaks[0]), theme.NO_CHANGE)
        views.append(_close_up(result, changed, places(table.loc[[site]]), 1.0))
        panels.append([(site, period, classes[period]) for period in periods])
    columns = min(map(len, panels))
    views = [view for view in views for _ in range(columns)]
    near = int(views[0].holds(views[0].project(places(table))).sum())
    names, heading = names_of(result), theme.SPREAD_QUESTION
    maps = MapPage(
        views, [""] * len(views), ax, names=names, heading=heading, sites=near, columns=columns
    )
    shown = [panel for row in panels for panel in row[-columns:]]
    for panel, (site, period, classes) in enumerate(shown):
        year = f", by {year_label(result.boundaries[period])}"
        name = name_of(table.loc[site])
        _title(maps.axes[panel], maps.page.size[0], BODY, "Without ", name, year)
        maps.classed(panel, classes, scale.styles)
        maps.sites(panel, DATED, places(table)[period_of(table) <= period])
        maps.points(panel, LEFT_OUT, places(table.loc[[site]]), 5)
    return maps.finish(scale)


def _telling_periods(result: Result, years: Years, classes: Ints) -> list[int]:
    """Choose the periods whose maps differ clearly from the one before."""
    changes = changes_of_class(classes, 0)
    changes[changes < CLEAR_CHANGE * changes.max()] = 0
    return choose_periods(result.boundaries, years, None, changes, 3)[0]
