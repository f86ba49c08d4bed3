"""A map for each period, of activation and of how it changes."""

from collections.abc import Sequence

import geopandas as gpd
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from chronovia.basics.arrays import Bools, Floats
from chronovia.basics.errors import refusal
from chronovia.outputs import theme
from chronovia.outputs.figures.ground import Ground, corners
from chronovia.outputs.figures.page import Target, lacking
from chronovia.outputs.figures.sheet import Sheet
from chronovia.outputs.figures.subject import (
    Years,
    choose_periods,
    ensemble_of,
    informed,
    modelled_sites,
    per_period,
    period_of,
    period_titles,
    periods_of,
    places,
    shapes,
    whole_ground,
    without_step,
)
from chronovia.outputs.theme import MarkerStyle, Scale
from chronovia.results.result import Result

ACTIVE = theme.probability_scale("Probability that the road is active")
NEW_SITE = MarkerStyle("Site of this period", "circle", theme.TEAL, 1.15)
EARLIER_SITE = MarkerStyle("Site of an earlier period", "circle", theme.WHITE, 0.8)
NEW_EVIDENCE = MarkerStyle("Evidence of this period", "triangle", theme.TEAL, 1.6)
EARLIER_EVIDENCE = MarkerStyle("Evidence of an earlier period", "triangle", "white", 1.1)


def _maps(
    result: Result,
    periods: list[int],
    values: Floats,
    scale: Scale,
    ax: Target,
    *notes: str,
    is_informed: Bools | None = None,
    points: gpd.GeoDataFrame | None = None,
    marks: tuple[MarkerStyle, MarkerStyle] = (EARLIER_SITE, NEW_SITE),
) -> list[Axes]:
    """Draw a row of values in each panel, with the sites or other points dated by then."""
    if is_informed is not None:
        values = np.where(is_informed | (values >= scale.breaks[0]), values, -1.0)
        scale = Scale(scale.title, (theme.NOT_INFORMED, *scale.styles), (-0.5, *scale.breaks))
    sites = modelled_sites(result)
    points = sites if points is None else points
    titles = period_titles(result.boundaries, periods)
    sheet = Sheet(whole_ground(result), titles, ax, sites=max(len(sites), len(points)))
    sheet.list_in_key(*marks[::-1])
    lonlat, dated = places(points), period_of(points)
    for panel, period in enumerate(periods):
        sheet.values(panel, values[panel], scale)
        sheet.sites(panel, marks[0], lonlat[(dated >= 0) & (dated < period)])
        sheet.sites(panel, marks[1], lonlat[dated == period])
    return sheet.finish(scale, *notes)


def activation(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map each road's probability of being active, by period (the paper's Figure 6).

    Parameters
    ----------
    result
        A run's result.
    years
        The last years of the periods to show. By default all, or an even spread of many.
    ax
        Axes to draw on, one for each period.
    """
    periods, note = periods_of(result, years, ax)
    alpha = per_period(result.segments, "p", result, periods)
    return _maps(result, periods, alpha, ACTIVE, ax, note, is_informed=informed(result))


def activation_with_evidence(
    result: Result, years: Years = None, *, ax: Target = None
) -> list[Axes]:
    """Map activation with the evidence that is dated by each period (the paper's Figure 8)."""
    if result.evidence is None:
        raise lacking("This study has no evidence.", "Add an [evidence] table.")
    periods, note = periods_of(result, years, ax)
    alpha, known = per_period(result.segments, "p", result, periods), informed(result)
    finds = result.evidence[~result.evidence.geometry.isna() & ~result.evidence.is_empty]
    marks = EARLIER_EVIDENCE, NEW_EVIDENCE
    return _maps(
        result, periods, alpha, ACTIVE, ax, note, is_informed=known, points=finds, marks=marks
    )


def rank_shift(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map Model 2, which weights sites by rank, minus Model 1 (the paper's Figure 7)."""
    shift = result.rank_shift()
    if shift is None:
        raise lacking("The sites have no ranks.", "Name their column with [sites] rank.")
    periods, note = periods_of(result, years, ax)
    values = per_period(shift, "p", result, periods)
    title = "Probability with ranks (Model 2), against that without (Model 1)"
    return _maps(result, periods, values, theme.signed_scale(title, values), ax, note)


def sensitivity(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map the mean squared error that shifted dates cause (the paper's Figure 10)."""
    if result.sensitivity is None:
        raise without_step(result, "sensitivity")
    periods, note = periods_of(result, years, ax)
    values = per_period(result.sensitivity, "mse", result, periods)
    scale = theme.size_scale("Mean squared change in probability when dates shift", values)
    return _maps(result, periods, values, scale, ax, note, is_informed=informed(result))


def ensemble_mean(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map the mean probability over the ensemble's draws."""
    table, is_informed, draws = ensemble_of(result)
    periods, note = periods_of(result, years, ax)
    values = per_period(table, "mean", result, periods)
    scale = theme.probability_scale("Mean probability that the road is active")
    return _maps(result, periods, values, scale, ax, draws, note, is_informed=is_informed)


def ensemble_deviation(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map the standard deviation of the probability over the ensemble's draws."""
    table, is_informed, draws = ensemble_of(result)
    periods, note = periods_of(result, years, ax)
    values = per_period(table, "sd", result, periods)
    scale = theme.size_scale("Standard deviation of the probability", values)
    return _maps(result, periods, values, scale, ax, draws, note, is_informed=is_informed)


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
    periods, note, titles = [0], "", [""]
    if boundaries is not None:
        periods, note = choose_periods(boundaries, years, ax, first=0 if table[0].any() else 1)
        titles = period_titles(boundaries, periods)
    lines = shapes(roads.to_crs(4326) if roads.crs else roads)
    sheet = Sheet(Ground(lines, corners(lines)), titles, ax)
    scale = theme.signed_scale(label, table[periods])
    for panel, period in enumerate(periods):
        sheet.values(panel, table[period], scale)
    return sheet.finish(scale, note)
