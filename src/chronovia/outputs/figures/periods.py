"""A map for each period, of the paper's model and of how it changes."""

from collections.abc import Sequence

import geopandas as gpd
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from chronovia.basics.arrays import Bools, Floats
from chronovia.basics.errors import refusal
from chronovia.outputs import theme
from chronovia.outputs.figures.data import (
    ensemble_of,
    informed,
    modelled_sites,
    nothing_to_draw,
    per_period,
    period_of,
    places,
    shapes,
    whole_maps,
    without_step,
)
from chronovia.outputs.figures.map_page import MapPage
from chronovia.outputs.figures.page import Target
from chronovia.outputs.figures.panels import (
    Years,
    changes_of_class,
    choose_periods,
    most_panels,
    period_titles,
)
from chronovia.outputs.figures.view import MapView, corners
from chronovia.outputs.theme import MarkerStyle, Scale
from chronovia.results.result import Result, by_segment

SPREAD = theme.probability_scale(theme.SPREAD)
NEW_SITE = MarkerStyle("Site of this period", "circle", theme.TEAL, 1.15)
EARLIER_SITE = MarkerStyle("Site of an earlier period", "circle", theme.WHITE, 0.8)
NEW_EVIDENCE = MarkerStyle("Evidence of this period", "triangle", theme.TEAL, 1.6)
EARLIER_EVIDENCE = MarkerStyle("Evidence of an earlier period", "triangle", theme.WHITE, 1.1)


def _period_maps(
    result: Result,
    values: Floats,
    scale: Scale,
    years: Years,
    ax: Target,
    *notes: str,
    is_informed: Bools | None = None,
    points: gpd.GeoDataFrame | None = None,
    markers: tuple[MarkerStyle, MarkerStyle] = (EARLIER_SITE, NEW_SITE),
) -> list[Axes]:
    """Map values, which have a row for each period, with the sites or other points of the time."""
    sites, count = modelled_sites(result), len(result.boundaries)
    points = sites if points is None else points
    lonlat, dated = places(points), period_of(points)
    classes = scale.classify(values)
    is_dotted = np.zeros(values.shape[1], dtype=bool)
    if is_informed is not None:
        is_dotted = ~is_informed & (classes <= 0).all(axis=0)
        classes[:, is_dotted] = -1
    changes = changes_of_class(classes, int(scale.classify(0)))
    changes += np.bincount(dated[dated >= 0], minlength=count)[:count]
    most = most_panels(count, len(sites))
    periods, note = choose_periods(result.boundaries, years, ax, changes, most)
    titles = period_titles(result.boundaries, periods)
    maps = whole_maps(result, titles, ax, theme.SPREAD_QUESTION, max(len(sites), len(points)))
    maps.background(theme.NOT_INFORMED, is_dotted)
    for panel, period in enumerate(periods):
        maps.classed(panel, classes[period], scale.styles)
        maps.sites(panel, markers[0], lonlat[(dated >= 0) & (dated < period)])
        maps.sites(panel, markers[1], lonlat[dated == period])
    return maps.finish(scale, *notes, note)


def activation(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map by which roads the towns' status had spread, by period (the paper's Figure 6).

    Parameters
    ----------
    result
        A run's result.
    years
        The last years of the periods to show. By default all that change the map, or an
        even spread of many.
    ax
        Axes to draw on, one for each period.
    """
    alpha = per_period(by_segment(result.segments), "p", result)
    return _period_maps(result, alpha, SPREAD, years, ax, is_informed=informed(result))


def activation_with_evidence(
    result: Result, years: Years = None, *, ax: Target = None
) -> list[Axes]:
    """Map activation with the evidence that is dated by each period (the paper's Figure 8)."""
    if result.evidence is None:
        raise nothing_to_draw("This study has no evidence.", "Add an [evidence] table.")
    return _period_maps(
        result,
        per_period(by_segment(result.segments), "p", result),
        SPREAD,
        years,
        ax,
        is_informed=informed(result),
        points=result.evidence[~result.evidence.geometry.isna() & ~result.evidence.is_empty],
        markers=(EARLIER_EVIDENCE, NEW_EVIDENCE),
    )


def rank_shift(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map Model 2, which weights sites by rank, minus Model 1 (the paper's Figure 7)."""
    shift = result.rank_shift()
    if shift is None:
        raise nothing_to_draw("The sites have no ranks.", "Name their column with [sites] rank.")
    values = per_period(shift, "p", result)
    title = "Probability of spread with ranks (Model 2), against that without (Model 1)"
    return _period_maps(result, values, theme.signed_scale(title, values), years, ax)


def sensitivity(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map the mean squared error that shifted dates cause (the paper's Figure 10)."""
    if result.sensitivity is None:
        raise without_step(result, "sensitivity")
    values = per_period(by_segment(result.sensitivity), "mse", result)
    title = "Mean squared change in the probability of spread when the towns’ dates shift"
    scale = theme.size_scale(title, values)
    return _period_maps(result, values, scale, years, ax, is_informed=informed(result))


def ensemble_mean(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map the mean probability over the ensemble's draws."""
    table, is_informed, note = ensemble_of(result)
    values = per_period(table, "mean", result)
    scale = theme.probability_scale(f"{theme.SPREAD}, as the mean of the draws")
    return _period_maps(result, values, scale, years, ax, note, is_informed=is_informed)


def ensemble_deviation(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map the standard deviation of the probability over the ensemble's draws."""
    table, is_informed, note = ensemble_of(result)
    values = per_period(table, "sd", result)
    scale = theme.size_scale("Standard deviation of the probability of spread", values)
    return _period_maps(result, values, scale, years, ax, note, is_informed=is_informed)


def difference_map(
    roads: gpd.GeoDataFrame,
    values: ArrayLike,
    *,
    boundaries: Sequence[int] | None = None,
    years: Years = None,
    label: str = "Difference in probability",
    ax: Target = None,
) -> list[Axes]:
    """Map any signed values along roads, such as one run minus another.

    Parameters
    ----------
    roads
        Lines, in any CRS. With none they are taken as longitude and latitude.
    values
        One for each row of ``roads``, or a column for each period. A missing value is not drawn.
    boundaries
        The last year of each column's period.
    years
        The last years of the periods to show.
    label
        What the values are, for the key.
    ax
        Axes to draw on, one for each period.
    """
    table = np.atleast_2d(np.asarray(values, dtype=float).T)
    expected = (1 if boundaries is None else len(boundaries), len(roads))
    if table.shape != expected or not len(roads):
        cause = f"The values have the shape {table.T.shape}, for {len(roads)} roads."
        raise refusal(cause, "Give a row for each road, and a column for each of the boundaries.")
    scale = theme.signed_scale(label, table)
    classes = scale.classify(table)
    periods, note, titles = [0], "", [""]
    if boundaries is not None:
        changes = changes_of_class(classes, int(scale.classify(0)))
        periods, note = choose_periods(boundaries, years, ax, changes, most_panels(len(table)))
        titles = period_titles(boundaries, periods)
    lines = shapes(roads.to_crs(4326) if roads.crs else roads)
    maps = MapPage(MapView(lines, corners(lines)), titles, ax)
    for panel, period in enumerate(periods):
        maps.classed(panel, classes[period], scale.styles)
    return maps.finish(scale, note)
