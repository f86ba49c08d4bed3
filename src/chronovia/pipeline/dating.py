"""The dating step: a likely year and a range for every segment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from threadpoolctl import threadpool_limits

from chronovia.analysis.held_out import FEWEST_ROADS, HeldOut, errors, hold_out
from chronovia.analysis.records import Dating
from chronovia.analysis.survey import survey
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.progress import Advance, part_of
from chronovia.inputs.data import RoadImage
from chronovia.models.dating.clues import Map
from chronovia.models.dating.estimate import Estimate
from chronovia.models.dating.prior import Prior, Weights
from chronovia.models.dating.simulation import Sites
from chronovia.network.stretches import Stretches
from chronovia.pipeline import dating_tables as tables
from chronovia.pipeline.contradictions import contradictions, evidence_use
from chronovia.pipeline.known import Known, Names
from chronovia.pipeline.preparation import Prepared
from chronovia.pipeline.span import Span, closing_span, opening_span
from chronovia.results.history import History


@dataclass(frozen=True)
class Dated:
    """What the step gives. ``use`` says for each row of the evidence what became of it."""

    record: Dating
    dates: pd.DataFrame
    roads: pd.DataFrame
    survey: pd.DataFrame
    contradictions: pd.DataFrame
    history: History
    use: pd.Series


def read_map(prepared: Prepared, advance: Advance) -> tuple[Map, Names, pd.DataFrame]:
    """Give the stretches with their clues, their names, and the facts of each."""
    inputs, network, sites = prepared.inputs, prepared.network, prepared.sites
    is_image = isinstance(inputs.roads, RoadImage)
    stretches = Stretches.of(network, prepared.measure, len(sites), is_image=is_image)
    segment = np.unique(stretches.of_segment, return_index=True)[1]
    facts = network.facts.iloc[segment].reset_index(drop=True)
    names = Names.of(facts["names"])
    facts["name"] = facts["names"].map("; ".join).astype("string")
    unnamed = "road " + network.segments["road"].iloc[segment].reset_index(drop=True)
    facts["label"] = facts["name"].where(facts["name"] != "", unnamed)

    attached = sites[stretches.site_node >= 0]
    when = attached["year"] if sites["year"].notna().any() else attached["period"]
    on_roads = Sites.of(
        node=stretches.site_node[stretches.site_node >= 0],
        place=prepared.measure.in_space(shapely.get_coordinates(attached.geometry.to_numpy())),
        year=when.to_numpy(float, na_value=np.nan),
    )
    return Map.of(stretches, on_roads, names.borne, inputs.study.seed, advance), names, facts


def dating(prepared: Prepared, advance: Advance) -> Dated:
    """Date every segment, test the dates on the study's own, and say where to look next."""
    with threadpool_limits(1):  # the matrices are small, so our own threads use the cores better
        return _dating(prepared, advance)


def _dating(prepared: Prepared, advance: Advance) -> Dated:
    weights, seed = Weights.shipped(), prepared.inputs.study.seed
    roads, names, facts = read_map(prepared, part_of(advance, 0, 4))
    stretches = roads.stretches
    known = Known.of(prepared, stretches, facts, roads.campaigns.guesses)
    span = opening_span(prepared, stretches, known)
    prior = Prior.of_opening(roads, span.earliest, span.latest, known.years("built"), weights)
    opening = Estimate.of(roads, prior, known.opening(np.ptp(prior.years) / 2))
    closing = _closing(prepared, known, span, opening, weights)

    road = names.roads(stretches.km, roads.road)
    estimates = {"opening": opening} | ({"closing": closing} if closing else {})
    tested = {
        about: (each, hold_out(each, road, seed, part_of(advance, 1 + part, 4)))
        for part, (about, each) in enumerate(estimates.items())
    }
    years = tables.read_off(
        opening, closing, prepared.inputs.boundaries, seed, part_of(advance, 3, 4)
    )
    town_km = min(prepared.inputs.study.sites.reach_km / 8, 1)  # less on a town plan
    history = tables.history(years, stretches, names, known.sources, span, town_km)
    dates = tables.dates_table(years, stretches, facts["name"], prepared.inputs.boundaries, span)
    spots = tables.spots(prepared.network.segments, stretches)
    suspects = contradictions(tested, known.sources, spots)[: None if span.is_anchored else 0]
    width = years.range[:, 2] - years.range[:, 0]
    stretch, gain = survey(opening.chances, width)
    places = spots(stretch).assign(name=facts["name"].to_numpy()[stretch], gain=gain)
    places.insert(0, "rank", np.arange(1, len(places) + 1))

    record = Dating(
        **_middle_figures(years, stretches.km, span),
        **_tests(*tested["opening"], known, road, span),
        contradictions=len(suspects),
        set_aside=suspects["set_aside"].sum(),
        closing=_closing_basis(prepared, closing),
    )
    use = evidence_use(known, tested, prepared.inputs.evidence)
    return Dated(record, dates, history.named_roads(), places, suspects, history, use)


def _closing(
    prepared: Prepared, known: Known, span: Span, opening: Estimate, weights: Weights
) -> Estimate | None:
    if not (len(closed := known.years("closed")) and span.is_anchored):
        return None
    roads, items, floor = opening.chances.map, known.closing(), opening.first.copy()
    in_use = items[np.isinf(items.last) & items.is_placed]
    np.maximum.at(floor, in_use.stretch, np.floor(in_use.first))
    years = closing_span(prepared.inputs, closed, span)
    prior = Prior.of_closing(roads, years, floor, closed, weights)
    return Estimate.of(roads, prior, items.until(prior.years[-1]))


def _closing_basis(prepared: Prepared, closing: Estimate | None) -> str:
    if closing is None:
        return "only sites ended" if prepared.sites["ended"].notna().any() else "not estimated"
    return "known fates" if closing.items.is_date.any() else "closings alone"


def _middle_figures(years: tables.Years, km: Floats, span: Span) -> dict[str, int | None]:
    """Give the span, the median year, and the median range of the roads of unknown date."""

    def median(values: Floats, km: Floats) -> float:
        return np.quantile(values, 0.5, weights=km, method="inverted_cdf") if km.any() else 0

    early, likely, late = years.range.T
    figures = {
        "earliest": span.earliest.min(),
        "latest": span.latest,
        "median_year": median(likely, km),
        "median_range": median(late - early, km * (years.reasons.basis > 0)),
    }
    return {name: int(value) if span.is_anchored else None for name, value in figures.items()}


def _tests(
    opening: Estimate, found: HeldOut, known: Known, road: Ints, span: Span
) -> dict[str, object]:
    """Score the held-out dates and stones, where enough roads have them."""
    items, stretches, sources = opening.items, opening.chances.map.stretches, known.sources
    is_site = np.isin(items.source, known.table["source"][known.table["is_site"]])
    is_fair = ~is_site & ~np.isnan(found.chance) & span.is_anchored
    dates = is_fair & items.is_date & ~np.isnan(found.nearest)
    stones = (
        is_fair
        & (sources["kind"].to_numpy()[items.source] == "in use")
        & (items.last < span.latest)
    )
    dated_roads, stone_roads = (
        len(np.unique(road[items.stretch[rows]])) for rows in (dates, stones)
    )
    figures: dict[str, object] = dict.fromkeys(("years_off", "nearest_years_off", "coverage"))
    if dated_roads >= FEWEST_ROADS:
        weight = np.where(items.is_drawn, stretches.km[items.stretch] / stretches.typical_km, 1)
        figures = errors(found, items, dates, weight)._asdict()
    was_open = int(np.count_nonzero(found.years[stones, 1] <= items.last[stones]))
    return figures | {
        "dated_roads": len(np.unique(road[items.stretch[items.is_date & ~is_site]])),
        "bounds": len(np.unique(items.source[~items.is_date & ~items.is_drawn])),
        "stones_tested": int(stones.sum()),
        "stones_open": was_open if stone_roads >= FEWEST_ROADS else None,
        "repeated_sites": int(known.table["is_site"].sum()),
    }
