"""Maps of who reached whom, and by which roads."""

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes

from chronovia.basics.arrays import Shapes
from chronovia.outputs import theme
from chronovia.outputs.figures.ground import Ground, corners
from chronovia.outputs.figures.page import Target, lacking
from chronovia.outputs.figures.periods import EARLIER_SITE, NEW_SITE
from chronovia.outputs.figures.sheet import Sheet
from chronovia.outputs.figures.subject import (
    Years,
    modelled_sites,
    period_of,
    period_titles,
    periods_of,
    places,
    route_note,
    shapes,
    whole_ground,
)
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
        raise lacking("No site has a parent.", "A cascade needs linked sites of two periods.")
    sites = modelled_sites(result)
    ends = [places(sites.loc[cascade[end].astype(str)]) for end in ("parent", "child")]
    return cascade, shapely.linestrings(np.stack(ends, axis=1)), note


def cascade_growth(
    result: Result, years: Years = None, *, cascade: pd.DataFrame | None = None, ax: Target = None
) -> list[Axes]:
    """Map one cascade as it grows (the paper's Figure 2). By default it is a random one."""
    cascade, links, source = _cascade(result, cascade)
    periods, note = periods_of(result, years, ax)
    ground, sites = whole_ground(result), modelled_sites(result)
    sheet = Sheet(ground, period_titles(result.boundaries, periods), ax, sites=len(sites))
    sheet.list_in_key(theme.ROLES["root"], NEW_SITE, EARLIER_SITE, NEW_LINK, EARLIER_LINK)
    lines, made = ground.lines(links), period_of(cascade)
    lonlat, dated, root = places(sites), period_of(sites), (sites["role"] == "root").to_numpy()
    for panel, period in enumerate(periods):
        sheet.lines(panel, theme.BACKDROP)
        classes = np.where(made > period, -1, made == period)
        sheet.classed(panel, classes, (EARLIER_LINK, NEW_LINK), lines)
        sheet.sites(panel, EARLIER_SITE, lonlat[~root & (dated < period)])
        sheet.sites(panel, NEW_SITE, lonlat[~root & (dated == period)])
        sheet.sites(panel, theme.ROLES["root"], lonlat[root & (dated <= period)])
    return sheet.finish(None, source, route_note(result), note)


def cascade_on_roads(
    result: Result, *, cascade: pd.DataFrame | None = None, ax: Target = None
) -> list[Axes]:
    """Map a cascade's links, and beside them the roads that they take (the paper's Figure 4).

    Of a cascade too large to be followed on a page, the links nearest its middle are shown.
    """
    cascade, links, source = _cascade(result, cascade)
    ground, sites = whole_ground(result), modelled_sites(result)
    if len(cascade) > MOST_LINKS:
        xy = ground.project(places(sites.loc[cascade["child"].astype(str)]))
        near = np.argsort(np.abs(xy - np.median(xy, axis=0)).max(axis=1))[:MOST_LINKS]
        source += f" The middle {MOST_LINKS:,} of {len(cascade):,} links are shown."
        cascade, links = cascade.iloc[near], links[near]
        ground = Ground(shapes(result.segments), corners(links))
        sites = sites[sites.index.isin(cascade[["parent", "child"]].astype(str).stack())]
    used = result.project(cascade, seed=result.study.seed)
    titles = ["Links from parent to child", "The roads that they take"]
    sheet = Sheet(ground, titles, ax, sites=len(sites))
    years = [np.array(result.boundaries)[period_of(table)] for table in (cascade, used)]
    scale = theme.period_scale("First used by", np.concatenate(years))
    root = sites["role"] == "root"
    for panel, lines in enumerate((links, shapes(used))):
        sheet.lines(panel, theme.BACKDROP)
        if panel:
            sheet.lines(panel, theme.WATERWAY, shapes(result.waterways))
        sheet.classed(panel, scale.classify(years[panel]), scale.styles, ground.lines(lines))
        sheet.sites(panel, theme.SITE, places(sites[~root]), 0.8)
        sheet.sites(panel, theme.ROLES["root"], places(sites[root]))
    return sheet.finish(scale, source.strip(), route_note(result))
