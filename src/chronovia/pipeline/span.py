"""The years within which the roads opened and closed: as given, or else as the items suggest."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Floats
from chronovia.basics.years import year_label
from chronovia.inputs.data import Inputs
from chronovia.network.stretches import Stretches
from chronovia.pipeline.defaults import latest_year
from chronovia.pipeline.known import Known
from chronovia.pipeline.preparation import Prepared


class Span(NamedTuple):
    """Each stretch's first possible year, and the last for all.

    Without an anchor the years are arbitrary, and serve only to put the roads in order.
    """

    earliest: Floats
    latest: float
    is_anchored: bool


def opening_span(prepared: Prepared, stretches: Stretches, known: Known) -> Span:
    """Without ``earliest``, start before the first known year by as much as more might reveal."""
    inputs, built = prepared.inputs, known.years("built")
    latest = latest_year(inputs, prepared.network)
    if isinstance(inputs.earliest, pd.DataFrame):
        earliest = _by_region(prepared, stretches, inputs.earliest)
        return Span(earliest.clip(max=latest), latest, True)
    if inputs.earliest is not None:
        return Span(np.full(len(stretches), float(inputs.earliest)), latest, True)
    first = known.years("built", "in use", "closed").min(initial=latest)
    years = prepared.sites["year"][prepared.sites["role"] != "unattached"].dropna()
    spread = max(latest - first, np.std(years.to_numpy(float)) if len(years) else 0, 10)
    first -= np.ceil(spread / max(len(np.unique(built)), 1))
    return Span(np.full(len(stretches), first), latest, bool(known.opening(np.inf).is_date.any()))


def describe_span(prepared: Prepared) -> str:
    """Say, before any road is dated, what years the roads will get."""
    inputs = prepared.inputs
    latest, earliest = year_label(latest_year(inputs, prepared.network)), inputs.earliest
    has_built = prepared.network.facts["built_to"].notna().any() or (
        inputs.evidence is not None and (inputs.evidence["kind"] == "built").any()
    )
    if earliest is None and not has_built:
        return (
            'Dates: the roads will get only an order. For years, give earliest, such as "350 BC".'
        )
    start = "a little before the first known building year"
    if earliest is not None:
        start = (
            year_label(earliest) if isinstance(earliest, int) else "their region's earliest year"
        )
    return f"Dates: the roads will be dated from {start} to {latest}."


def _by_region(prepared: Prepared, stretches: Stretches, regions: pd.DataFrame) -> Floats:
    """Give each stretch the first year of the regions that it touches, or else of the nearest."""
    lines, year = prepared.network.segments.geometry.to_numpy(), regions["year"].to_numpy(float)
    shapes, earliest = regions.geometry.to_numpy(), np.full(len(stretches), np.inf)
    region, segment = shapely.STRtree(lines).query(shapes, "intersects")
    np.minimum.at(earliest, stretches.of_segment[segment], year[region])
    outside = np.flatnonzero(np.isinf(earliest)[stretches.of_segment])
    segment, region = shapely.STRtree(shapes).query_nearest(lines[outside])
    np.minimum.at(earliest, stretches.of_segment[outside[segment]], year[region])
    return earliest


def closing_span(inputs: Inputs, closed: Floats, opening: Span) -> tuple[float, float]:
    """Give the years within which roads closed: from a little before the first known closing."""
    first = closed.min()
    margin = np.ceil(max(first - opening.earliest.min(), 0) / (1 + len(np.unique(closed))))
    return first - margin - 1, max(closed.max(), inputs.boundaries[-1])
