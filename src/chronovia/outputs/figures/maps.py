"""Single maps of the inputs, the network and the years in which the towns' status spread."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes

from chronovia.basics.arrays import Bools, Floats
from chronovia.basics.words import counted
from chronovia.outputs import theme
from chronovia.outputs.figures.data import (
    all_sites,
    ensemble_of,
    informed,
    modelled_sites,
    names_of,
    places,
    shapes,
    whole_maps,
    whole_view,
)
from chronovia.outputs.figures.map_page import MapPage
from chronovia.outputs.figures.page import Target, set_title
from chronovia.outputs.figures.text import TITLE, shortened
from chronovia.outputs.figures.view import MapView
from chronovia.outputs.theme import MarkerStyle
from chronovia.results.result import Result, by_segment

LEVELS = (10, 50, 90)
TOWN = MarkerStyle("Site", "circle", theme.BLUE, edge=theme.WHITE)
UNDER_HALF = replace(theme.UNDER_HALF, colour=theme.BACKDROP.colour)
JOIN = MarkerStyle("Gap closed", "plus", theme.ORANGE, 1.2)


def _outside(view: MapView, **tables: Floats) -> str:
    counts = {noun: int((~view.holds(view.project(p))).sum()) for noun, p in tables.items()}
    missed = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    return f"Outside the map: {missed}." if missed else ""


def input_map(result: Result, *, ax: Target = None) -> Axes:
    """Map the roads, waterways, sites and evidence (the paper's Figure 1)."""
    view, sites = whole_view(result), places(all_sites(result))
    finds = np.empty((0, 2)) if result.evidence is None else places(result.evidence)
    marked = len(sites) + len(finds)
    maps = MapPage(view, [""], ax, names=names_of(result), sites=marked, locator=True)
    title = shortened(result.study.title or "The study's inputs", maps.page.size[0], TITLE)
    set_title(maps.axes[0], title)
    maps.background(theme.ROAD)
    maps.lines(0, theme.WATERWAY, shapes(result.waterways))
    maps.points(0, TOWN, sites)
    maps.points(0, theme.EVIDENCE, finds)
    return maps.finish(None, _outside(view, site=sites, find=finds))[0]


def network(result: Result, *, ax: Target = None) -> Axes:
    """Map the network as it was built, with each site's role (the paper's Figure 3)."""
    sites = all_sites(result)
    title = f"{counted(len(result.segments), 'segment')} and {counted(len(sites), 'site')}"
    maps = whole_maps(result, [title], ax, sites=len(sites))
    maps.background(theme.ROAD)
    maps.lines(0, theme.WATERWAY, shapes(result.waterways))
    joins = shapes(result.repairs)[result.repairs["kind"] == "join"]
    maps.points(0, JOIN, shapely.get_coordinates(shapely.centroid(joins)))
    lonlat = places(sites)
    for role, marker in theme.ROLES.items():
        maps.points(0, marker, shapely.get_coordinates(shapes(sites)[sites["role"] == role]))
    return maps.finish(None, _outside(whole_view(result), site=lonlat))[0]


def _year_maps(
    result: Result,
    titles: Sequence[str],
    years: pd.DataFrame,
    is_informed: Bools,
    short_of_level: theme.LineStyle,
    ax: Target,
    *notes: str,
) -> list[Axes]:
    """Map each column of years, in which a missing one means that a level is never reached."""
    sites, values = modelled_sites(result), years.to_numpy(float, na_value=np.nan).T
    scale = theme.period_scale("Reached by", values)
    maps = whole_maps(result, titles, ax, theme.SPREAD_QUESTION, len(sites))
    maps.background(theme.NOT_INFORMED, ~is_informed)
    for panel, row in enumerate(values):
        classes = np.where(np.isnan(row), np.where(is_informed, 0, -1), scale.classify(row) + 1)
        maps.classed(panel, classes, (short_of_level, *scale.styles))
        maps.sites(panel, theme.SITE, places(sites), 0.75)
    return maps.finish(scale, *notes)


def active_by(result: Result, *, ax: Target = None) -> Axes:
    """Map the year by which the towns' status had more likely than not spread along each road."""
    titles = ["When the probability of spread along each road reaches 0.5"]
    years = by_segment(result.segments)[["active_by"]]
    return _year_maps(result, titles, years, informed(result), UNDER_HALF, ax)[0]


def ensemble_dates(result: Result, *, ax: Target = None) -> list[Axes]:
    """Map the years by which the ensemble's mean probability reaches 0.1, 0.5 and 0.9."""
    table, is_informed, note = ensemble_of(result)
    titles = [f"Mean probability reaches {level / 100}" for level in LEVELS]
    years = table[[f"reaches_{level}" for level in LEVELS]]
    short = replace(UNDER_HALF, label="Never reaches that probability")
    return _year_maps(result, titles, years, is_informed, short, ax, note)
