"""The years within which the roads opened and closed: as given, or else as the items suggest."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Floats
from chronovia.basics.years import year_label
from chronovia.inputs.data import Inputs
from chronovia.network.stretches import Stretches
from chronovia.pipeline.defaults import earliest_by_region, is_beside_a_road, latest_year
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
    inputs, latest = prepared.inputs, latest_year(prepared.inputs, prepared.network)
    if isinstance(inputs.earliest, pd.DataFrame):
        earliest = np.full(len(stretches), -np.inf)
        by_segment = earliest_by_region(inputs.earliest, prepared.network)
        np.maximum.at(earliest, stretches.of_segment, by_segment)
        return Span(earliest, latest, True)
    if inputs.earliest is not None:
        return Span(np.full(len(stretches), float(inputs.earliest)), latest, True)
    first = known.years("built", "in use", "closed").min(initial=latest)
    years = prepared.sites["year"][prepared.sites["role"] != "unattached"].dropna().to_numpy(float)
    of_sites = np.ptp(np.quantile(years, [0.05, 0.95])) if len(years) else 0
    first -= np.ceil(max(latest - first, of_sites, 10) / max(len(set(known.years("built"))), 1))
    return Span(np.full(len(stretches), first), latest, _has_building_year(prepared))


def _has_building_year(prepared: Prepared) -> bool:
    """Say whether some road's opening is known from both sides, which anchors the rest."""
    inputs, network = prepared.inputs, prepared.network
    if inputs.evidence is not None:
        built = inputs.evidence[inputs.evidence["kind"] == "built"].dropna(subset="year_from")
        if is_beside_a_road(built, inputs, network).any():
            return True
    return bool(network.facts["built_from"].notna().any())


def describe_span(prepared: Prepared) -> str:
    """Say, before any road is dated, what years the roads will get."""
    inputs = prepared.inputs
    if isinstance(inputs.earliest, pd.DataFrame):
        start = "their region's earliest year"
    elif inputs.earliest is not None:
        start = year_label(inputs.earliest)
    elif _has_building_year(prepared):
        start = "before the first known building year"
    else:
        return 'Dates: the roads will get only an order. For years, give earliest, as in "350 BC".'
    latest = year_label(latest_year(inputs, prepared.network))
    return f"Dates: the roads will be dated from {start} to {latest}."


def closing_span(inputs: Inputs, closed: Floats, opening: Span) -> tuple[float, float]:
    """Give the years within which roads closed: from a little before the first known closing."""
    first = closed.min()
    margin = np.ceil(max(first - opening.earliest.min(), 0) / (1 + len(np.unique(closed))))
    return first - margin - 1, max(closed.max(), inputs.boundaries[-1])
