"""Maps of who reached whom, and by which roads."""

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes

from chronovia.basics.arrays import Shapes
from chronovia.outputs import theme
from chronovia.outputs.figures.data import (
    modelled_sites,
    names_of,
    nothing_to_draw,
    period_of,
    places,
    shapes,
    whole_maps,
    whole_view,
)
from chronovia.outputs.figures.map_page import MapPage
from chronovia.outputs.figures.page import Target
from chronovia.outputs.figures.panels import Years, choose_periods, most_panels, period_titles
from chronovia.outputs.figures.periods import EARLIER_SITE, NEW_SITE
from chronovia.outputs.figures.view import MapView, corners
from chronovia.outputs.theme import LineStyle
from chronovia.results.result import Result

MOST_LINKS = 1_000
EARLIER_LINK = LineStyle("Earlier link", theme.BLUE, 0.9)
NEW_LINK = LineStyle("Link from parent to child in this period", theme.ORANGE, 2.0)


def _cascade(result: Result, cascade: pd.DataFrame | None) -> tuple[pd.DataFrame, Shapes, str]:
    """Give a cascade, a straight line for each of its links, and a note on its source."""
    note = ""
    if cascade is None:
        cascade = result.sample_cascade(seed=result.study.seed)
        note = f"One of the possible cascades, drawn at random with seed {result.study.seed}."
    if cascade.empty:
        raise nothing_to_draw(
            "No site has a parent.", "A cascade needs linked sites of two periods."
        )
    sites = modelled_sites(result)
    ends = [places(sites.loc[cascade[end].astype(str)]) for end in ("parent", "child")]
    return cascade, shapely.linestrings(np.stack(ends, axis=1)), note


def cascade_growth(
    result: Result, years: Years = None, *, cascade: pd.DataFrame | None = None, ax: Target = None
) -> list[Axes]:
    """Map one cascade as it grows (the paper's Figure 2). By default it is a random one."""
    cascade, links, source = _cascade(result, cascade)
    sites, count = modelled_sites(result), len(result.boundaries)
    lonlat, dated, root = places(sites), period_of(sites), (sites["role"] == "root").to_numpy()
    changes, most = np.bincount(dated, minlength=count), most_panels(count, len(sites))
    periods, note = choose_periods(result.boundaries, years, ax, changes, most)
    titles = period_titles(result.boundaries, periods)
    maps = whole_maps(result, titles, ax, theme.SPREAD_QUESTION, len(sites))
    maps.background(theme.BACKDROP)
    lines, made = whole_view(result).lines(links), period_of(cascade)
    for panel, period in enumerate(periods):
        classes = np.where(made > period, -1, made == period)
        maps.classed(panel, classes, (EARLIER_LINK, NEW_LINK), lines)
        maps.sites(panel, EARLIER_SITE, lonlat[~root & (dated < period)])
        maps.sites(panel, NEW_SITE, lonlat[~root & (dated == period)])
        maps.sites(panel, theme.ROLES["root"], lonlat[root & (dated <= period)])
    return maps.finish(None, source, result.model.words.route_note, note)


def cascade_on_roads(
    result: Result, *, cascade: pd.DataFrame | None = None, ax: Target = None
) -> list[Axes]:
    """Map a cascade's links, and beside them the roads that they take (the paper's Figure 4).

    Of a cascade too large to be followed on a page, the links nearest its middle are shown.
    """
    cascade, links, source = _cascade(result, cascade)
    view, sites = whole_view(result), modelled_sites(result)
    if len(cascade) > MOST_LINKS:
        xy = view.project(places(sites.loc[cascade["child"].astype(str)]))
        near = np.argsort(np.abs(xy - np.median(xy, axis=0)).max(axis=1))[:MOST_LINKS]
        source += f" The middle {MOST_LINKS:,} of {len(cascade):,} links are shown."
        cascade, links = cascade.iloc[near], links[near]
        view = MapView(view.shapes, corners(links))
        sites = sites[sites.index.isin(cascade[["parent", "child"]].astype(str).stack())]
    used = result.project(cascade, seed=result.study.seed)
    titles = ["Links from parent to child", "The roads that they take"]
    names, heading = names_of(result), theme.SPREAD_QUESTION
    maps = MapPage(view, titles, ax, names=names, heading=heading, sites=len(sites))
    maps.background(theme.BACKDROP)
    years = [np.array(result.boundaries)[period_of(table)] for table in (cascade, used)]
    scale = theme.period_scale("The status spread along it by", np.concatenate(years))
    root = sites["role"] == "root"
    for panel, lines in enumerate((links, shapes(used))):
        if panel:
            maps.lines(panel, theme.WATERWAY, shapes(result.waterways))
        maps.classed(panel, scale.classify(years[panel]), scale.styles, view.lines(lines))
        maps.sites(panel, theme.SITE, places(sites[~root]), 0.8)
        maps.sites(panel, theme.ROLES["root"], places(sites[root]))
    return maps.finish(scale, source.strip(), result.model.words.route_note)
