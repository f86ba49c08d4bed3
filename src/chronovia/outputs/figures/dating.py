"""Maps of when the roads came into use, and of where a new date would tell the most."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from chronovia.analysis.records import Dating
from chronovia.basics.words import counted
from chronovia.outputs import theme
from chronovia.outputs.dated import has_closing, has_years, opening, range_widths
from chronovia.outputs.figures.data import (
    nothing_to_draw,
    numbers,
    per_period,
    whole_maps,
    whole_view,
    without_step,
)
from chronovia.outputs.figures.page import Target
from chronovia.outputs.figures.panels import (
    Years,
    changes_of_class,
    choose_periods,
    most_panels,
    period_titles,
)
from chronovia.outputs.figures.text import BODY
from chronovia.outputs.theme import LineStyle, Scale
from chronovia.results.dating_words import CLOSING
from chronovia.results.result import Result, by_segment

RANGE_WIDTHS = 2.7, 0.8
"""The widths of the lines with the narrowest and the widest range of years."""
MEAN_WIDTH = 1.5
"""Where most roads are sure, all lines are thinned to this mean, or they would run together."""
VISIBLE_CHANGE = 0.05
"""A period gets a map each time that another such share of the segments has changed class."""
MOST_PLACES = 30
NO_ANCHOR = "The study has no anchor in time. Give [time] earliest to get years."


def dates_with_years(result: Result) -> pd.DataFrame:
    """Give the table of dates, if it has years."""
    if result.dates is None:
        raise without_step(result, "dating")
    if not has_years(result.dates):
        raise nothing_to_draw("The roads have an order, but no years.", NO_ANCHOR)
    return by_segment(result.dates)


def _error_note(record: Dating | None) -> str:
    if record is None or record.years_off is None or record.coverage is None:
        return "The error in years was not measured, for want of known building years."
    error, held = counted(round(record.years_off), "year"), f"{record.coverage:.0%}"
    return f"On held-out known dates, the typical error was {error} and the range held {held}."


def dates(result: Result, *, ax: Target = None) -> Axes:
    """Map each road's likely year of opening by colour, and how sure that is by width.

    A study with no anchor in time gets a map of the likely order.
    """
    if result.dates is None:
        raise without_step(result, "dating")
    table = by_segment(result.dates)
    column, scale = opening(table)
    when = scale.classify(numbers(table[column]))
    if not has_years(table):
        maps = whole_maps(result, [None], ax, theme.ORDER_QUESTION)
        maps.classed(0, when, scale.styles)
        return maps.finish(scale, NO_ANCHOR)[0]
    ranges = theme.range_scale(range_widths(table), most_classes=4)
    sure = ranges.classify(range_widths(table))
    widths = np.geomspace(*RANGE_WIDTHS, len(ranges.styles))
    widths = (widths * min(1, MEAN_WIDTH / widths[sure].mean())).tolist()
    maps = whole_maps(result, [None], ax, theme.DATING_QUESTION)
    # A name that starts with an underscore keeps a style out of the key.
    styles = [
        LineStyle(f"_{years.label}, {span.label}", years.colour, width)
        for years in scale.styles[::-1]  # of equally wide lines, the earliest is on top
        for span, width in zip(ranges.styles, widths, strict=True)
    ]
    maps.classed(
        0, np.where(when < 0, -1, (len(scale.styles) - 1 - when) * len(widths) + sure), styles
    )
    colours = [replace(style, width=2.2) for style in scale.styles]
    maps.page.key([colours[n] for n in np.unique(when[when >= 0])], scale.title)
    spans = [
        LineStyle(span.label, theme.GREY, width * maps.weight / 1.3)
        for span, width in zip(ranges.styles, widths, strict=True)
    ]
    title = f"{ranges.title} (a thicker line is surer)"
    maps.page.key([spans[n] for n in np.unique(sure[sure >= 0])], title)
    return maps.finish(None, _error_note(result.record.dating))[0]


def network_by_period(result: Result, years: Years = None, *, ax: Target = None) -> list[Axes]:
    """Map the roads that were open at the end of each period. With closing data, it shrinks too."""
    table = dates_with_years(result)
    opened = per_period(table, "opened", result)
    in_use = per_period(table, "in_use", result) if has_closing(table) else opened
    scale = theme.probability_scale(theme.IN_USE if has_closing(table) else theme.OPENED)
    scale = replace(scale, styles=(replace(scale.styles[0], colour=theme.PALE), *scale.styles[1:]))
    classes = np.where(opened - in_use > 0.5, len(scale.styles), scale.classify(in_use))
    most = most_panels(len(opened), result.record.counts.sites)
    changes = changes_of_class(classes, 0)
    is_visible = np.diff(changes.cumsum() // (VISIBLE_CHANGE * len(table)), prepend=0) > 0
    periods, note = choose_periods(result.boundaries, years, ax, changes * is_visible, most)
    titles = period_titles(result.boundaries, periods, "In" if has_closing(table) else "By")
    maps = whole_maps(result, titles, ax, "Which roads were in use, period by period?")
    for panel, period in enumerate(periods):
        maps.classed(panel, classes[period], (*scale.styles, theme.CLOSED))
    record = result.record.dating
    return maps.finish(scale, note, CLOSING[record.closing] if record else "")


def survey(result: Result, *, ax: Target = None) -> Axes:
    """Map the places where one new date would tell the most, over how sure each road's date is."""
    if result.dates is None or result.survey is None:
        raise without_step(result, "dating")
    if result.survey.empty:
        raise nothing_to_draw("No new date would tell anything.", "See result.dates.")
    places = result.survey.nsmallest(MOST_PLACES, "rank")
    lonlat = places[["lon", "lat"]].to_numpy(float)
    maps = whole_maps(result, [None], ax, theme.SURVEY_QUESTION)
    maps.weight *= 0.7  # the places are the subject
    scale: Scale | None = None
    if has_years(result.dates):
        widths = range_widths(by_segment(result.dates))
        scale = theme.range_scale(widths)
        maps.values(0, widths, scale)
    else:
        maps.background(theme.ROAD)
    maps.points(0, theme.SURVEY, lonlat, 3.5)
    labels, xy = maps.labels[0], whole_view(result).project(lonlat)
    labels.keep_clear(labels.on_page(xy) - 3, labels.on_page(xy) + 3)
    for rank, place in zip(places["rank"], xy, strict=True):
        labels.name_place(str(rank), place, BODY + 1, 6.5)
    note = (
        "Each place is chosen given those before it. Dates at all of them would remove about "
        f"{places['gain'].sum():.0%} of the map's uncertainty."
    )
    return maps.finish(scale, note)[0]
