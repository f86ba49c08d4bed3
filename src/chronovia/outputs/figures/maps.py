"""Single maps of the inputs, the network and the dates that the model gives."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes

from chronovia.basics.arrays import Bools, Floats
from chronovia.basics.words import counted
from chronovia.outputs import theme
from chronovia.outputs.figures.ground import Ground
from chronovia.outputs.figures.page import Target, set_title
from chronovia.outputs.figures.sheet import Sheet
from chronovia.outputs.figures.subject import (
    all_sites,
    ensemble_of,
    informed,
    modelled_sites,
    places,
    shapes,
    whole_ground,
)
from chronovia.outputs.figures.text import TITLE, label
from chronovia.outputs.theme import MarkerStyle
from chronovia.results.result import Result

LEVELS = (10, 50, 90)
TOWN = MarkerStyle("Site", "circle", theme.BLUE, edge="white")
JOIN = MarkerStyle("Gap closed", "plus", theme.ORANGE, 1.2)


def _outside(ground: Ground, **tables: Floats) -> str:
    counts = {noun: int((~ground.holds(ground.project(p))).sum()) for noun, p in tables.items()}
    missed = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    return f"Outside the map: {missed}." if missed else ""


def input_map(result: Result, *, ax: Target = None) -> Axes:
    """Map the roads, waterways, sites and evidence (the paper's Figure 1)."""
    ground, sites = whole_ground(result), places(all_sites(result))
    finds = np.empty((0, 2)) if result.evidence is None else places(result.evidence)
    sheet = Sheet(ground, [""], ax, sites=len(sites) + len(finds), locator=True)
    title = label(result.study.title or "The study's inputs", sheet.page.size[0], TITLE)
    set_title(sheet.axes[0], title)
    sheet.lines(0, theme.WATERWAY, shapes(result.waterways))
    sheet.lines(0, theme.ROAD)
    sheet.points(0, TOWN, sites)
    sheet.points(0, theme.EVIDENCE, finds)
    return sheet.finish(None, _outside(ground, site=sites, find=finds))[0]


def network(result: Result, *, ax: Target = None) -> Axes:
    """Map the network as it was built, with each site's role (the paper's Figure 3)."""
    ground, sites = whole_ground(result), all_sites(result)
    title = f"{counted(len(result.segments), 'segment')} and {counted(len(sites), 'site')}"
    sheet = Sheet(ground, [title], ax, sites=len(sites))
    sheet.lines(0, theme.WATERWAY, shapes(result.waterways))
    sheet.lines(0, theme.ROAD)
    joins = shapes(result.repairs[result.repairs["kind"] == "join"])
    sheet.points(0, JOIN, shapely.get_coordinates(shapely.centroid(joins)))
    for role, mark in theme.ROLES.items():
        sheet.points(0, mark, places(sites[sites["role"] == role]))
    return sheet.finish(None, _outside(ground, site=places(sites)))[0]


def _dates(
    result: Result,
    titles: Sequence[str],
    years: pd.DataFrame,
    is_informed: Bools,
    ax: Target,
    *notes: str,
) -> list[Axes]:
    """Map each column of years, in which a missing one means never."""
    sites, values = modelled_sites(result), years.to_numpy(float, na_value=np.nan).T
    scale = theme.period_scale("Reached by", values)
    classes = np.where(np.isnan(values), is_informed, scale.classify(values) + 2)
    sheet = Sheet(whole_ground(result), titles, ax, sites=len(sites))
    sheet.list_in_key(theme.UNDER_HALF, theme.NOT_INFORMED)
    for panel, row in enumerate(classes):
        sheet.classed(panel, row, (theme.NOT_INFORMED, theme.UNDER_HALF, *scale.styles))
        sheet.sites(panel, theme.SITE, places(sites), 0.75)
    return sheet.finish(scale, *notes)


def active_by(result: Result, *, ax: Target = None) -> Axes:
    """Map the year by which each road's probability of being active reaches 0.5."""
    title = "When the probability of being active reaches 0.5"
    return _dates(result, [title], result.segments[["active_by"]], informed(result), ax)[0]


def ensemble_dates(result: Result, *, ax: Target = None) -> list[Axes]:
    """Map the years by which the ensemble's mean probability reaches 0.1, 0.5 and 0.9."""
    table, is_informed, note = ensemble_of(result)
    titles = [f"Mean reaches {level / 100}" for level in LEVELS]
    years = table[[f"reaches_{level}" for level in LEVELS]]
    return _dates(result, titles, years, is_informed, ax, note)
