"""The dating step's layers and tables, in the forms that the page's script reads."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Floats, Ints
from chronovia.outputs import theme
from chronovia.outputs.dated import (
    YEAR_COLUMNS,
    has_closing,
    has_years,
    opening,
    range_widths,
    segments_by_name,
)
from chronovia.outputs.report.columns import fixed, listed
from chronovia.outputs.report.journeys import histories
from chronovia.outputs.report.layers import Layer, answering, floats, layer
from chronovia.outputs.report.plane import Plane
from chronovia.outputs.thinning import Lines
from chronovia.results.history import History
from chronovia.results.result import Result

_CLOSING = ("closing_early", "closing_year", "closing_late")
_NOT_YET = replace(theme.BACKDROP, label="Probably not yet open")
_STILL_OPEN = replace(theme.BACKDROP, label="Probably still open at the end")


def probabilities(result: Result) -> dict[str, pd.DataFrame]:
    """Name the dating's chances by period, each with the table that holds it."""
    if result.dates is None or not has_years(result.dates):
        return {}
    names = ("opened", "in_use") if has_closing(result.dates) else ("opened",)
    return dict.fromkeys(names, result.dates)


def date_tables(result: Result, lines: Lines, plane: Plane) -> dict[str, Any]:
    """Give each line's dates and reasons, the named roads, the places to look and the histories."""
    dates, history = result.dates, result.history
    if dates is None or history is None:
        return {}
    own, stretch = dates.iloc[lines.segment], history.of_segment[lines.segment]
    facts: dict[str, Any] = {"order": fixed(own["order"], 2), "stretch": stretch}
    facts |= listed(own, ["basis"])
    tables = {
        "dates": facts,
        "named": _named(result, lines),
        "survey": _spots(result.survey, plane),
        "contradictions": _spots(result.contradictions, plane),
    }
    if not has_years(dates):
        return tables
    facts |= listed(own, (*YEAR_COLUMNS, *_CLOSING)) | {"why": _why(history, stretch)}
    sites = pd.Index(result.model_sites["id"]).get_indexer(result.sites["id"].unique())
    return tables | {"histories": histories(history, sites)}


def years_shown(result: Result) -> Iterator[int]:
    """Give every year that the dates may need in words."""
    if result.history is None or not result.history.is_anchored:
        return
    yield from range(int(result.history.years.min()) - 1, int(result.history.years.max()) + 2)
    for table in (result.dates, result.contradictions):
        if table is not None:
            years = table.filter(regex="^(year|closing|expected)").to_numpy(float, na_value=np.nan)
            yield from np.unique(years[np.isfinite(years)]).astype(int).tolist()


def _why(history: History, stretch: Ints) -> dict[str, Any]:
    """List the moves of a year or more. Those of a line are rows ``first`` up to ``end``."""
    moves = history.reasons(np.unique(stretch))
    moves = moves[moves["years"].round() != 0]
    reason, reasons = pd.factorize(moves["reason"])
    return {
        "first": moves["stretch"].searchsorted(stretch, "left"),
        "end": moves["stretch"].searchsorted(stretch, "right"),
        "start": np.rint(history.start[stretch]).astype(np.int32),
        "reason": reason,
        "reasons": reasons.tolist(),
        "years": moves["years"].round().to_numpy(np.int32),
    }


def _named(result: Result, lines: Lines) -> dict[str, Any] | None:
    if result.roads is None or result.roads.empty:
        return None
    segments = segments_by_name(result)
    own = [np.setdiff1d(lines.of_segment[segments[name]], [-1]) for name in result.roads["name"]]
    start = np.cumsum([0, *map(len, own)])
    return {**listed(result.roads, result.roads), "line": np.concatenate(own), "start": start}


def _spots(table: pd.DataFrame | None, plane: Plane) -> dict[str, Any] | None:
    if table is None or table.empty:
        return None
    return {**listed(table, table), **plane.points(shapely.points(table[["lon", "lat"]]))}


def date_layers(
    result: Result, drawn: Ints, years: list[int], values: dict[str, Floats]
) -> dict[str, Layer]:
    """Make the layers of the dates, if there are any. The page opens on the first."""
    if (dates := result.dates) is None:
        return {}
    if has_years(dates):
        layers = answering(theme.DATING_QUESTION, _year_layers(dates, drawn, years, values))
    else:
        about = "The darker a road, the earlier it probably came. The study gives no years."
        order = layer("Likely order", about, theme.order_scale(), floats(dates["order"], drawn))
        layers = answering(theme.ORDER_QUESTION, {"order": order})
    if result.survey is None or result.survey.empty:
        return layers
    about = "One new date at a numbered place would tell the most, the first most of all."
    survey = layers["range" if "range" in layers else "order"]
    survey = survey | {"name": "Where to look next", "about": about}
    return layers | answering(theme.SURVEY_QUESTION, {"survey": survey})


def _year_layers(
    dates: pd.DataFrame, drawn: Ints, years: list[int], values: dict[str, Floats]
) -> dict[str, Layer]:
    by_year, widths = opening(dates)[1], range_widths(dates)
    likely = floats(dates["year"], drawn)
    absent = [(_NOT_YET, likely[:, None] > years)]
    network = "The roads that were probably there at the end of the period, by their likely year."
    if has_closing(dates):
        closing = floats(dates["closing_year"], drawn)
        absent.append((theme.CLOSED, closing[:, None] <= years))
        if (closing > years[-1]).any():
            network += " Some closed after the last period. To see them go, add later periods."
    layers = {
        "year": layer(
            "Likely year",
            "The year by which each road is as likely as not to have opened. The darker, the "
            "earlier. Move the slider to see the network of each period.",
            by_year,
            likely,
        ),
        "range": layer(
            "How sure",
            "Each year has a range that should hold the truth four times in five. The darker a "
            "road, the narrower its range.",
            theme.range_scale(widths),
            widths[drawn],
        ),
        "network": layer(
            "Network by period",
            network,
            by_year,
            likely[:, None],
            *absent,
        ),
        "opened": layer(
            "Chance of having opened",
            "The darker a road, the likelier it is to have opened by the end of the period.",
            theme.probability_scale(theme.OPENED),
            values["opened"],
            shows="opened",
        ),
    }
    if has_closing(dates):
        layers["in_use"] = layer(
            "Chance of being in use",
            "The darker a road, the likelier it is to have opened, and not yet closed, by the end "
            "of the period.",
            theme.probability_scale(theme.IN_USE),
            values["in_use"],
            shows="in_use",
        )
        layers["closing"] = layer(
            "Likely year of closing",
            "The year by which each road is as likely as not to have fallen out of use.",
            theme.year_scale(dates["closing_year"].astype(float), "Likely year of closing"),
            closing,
            (_STILL_OPEN, np.isnan(closing)),
        )
    return layers
