"""Paragraphs that say how a result was computed, ready for a paper."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from chronovia.analysis.records import Calibration, Fit, TruthScores
from chronovia.basics.words import counted, listing
from chronovia.basics.years import year_label
from chronovia.outputs.dated import has_years
from chronovia.outputs.spots import find_spots
from chronovia.results import dating_words
from chronovia.results.describe import NOTHING_TO_DRAW, ensemble_sources
from chronovia.results.result import Result
from chronovia.results.summary import Summary
from chronovia.study.sources import Source

CITATION = "Djurdjevac Conrad et al. 2024, PLOS ONE 19(9): e0309752"
REFERENCE = (
    "Djurdjevac Conrad et al. (2024). A mathematical perspective on Romanisation: Modelling the "
    "Roman road activation process in ancient Tunisia. PLOS ONE 19(9): e0309752."
)


def methods(result: Result) -> list[str]:
    """Describe a run in a paragraph each: its data, its models with their tests, its software."""
    study, record = result.study, result.record
    versions = dict(record.versions)
    program = f"chronovia {versions.pop('chronovia')}"
    software = listing(f"{name} {version}" for name, version in versions.items())
    data = [*_network(result), *_sites(result), _periods(result.boundaries), *_evidence(result)]
    spread = [
        "The routes by which the towns’ status spread were estimated using "
        f"{result.model.words.name} ({CITATION}).",
        *_roles(result),
        *result.model.methods(study),
        *evidence_counts(result),
        *_tests(record),
        *_uncertainty(result),
    ]
    ending = [f"We used {program}, with the random seed {record.seed}, on {software}."]
    return [
        " ".join(sentences) for sentences in (data, [*_dating(result)], spread, ending) if sentences
    ]


def _origin(result: Result, name: str, source: Source) -> str:
    """Name an input without its folder, since the page is sent to other people."""
    file = "a data frame" if name in result.frames else ", ".join(f.name for f in source.files)
    return f"{file}, selected by {source.where}" if source.where else file


def _box(edges: Sequence[float]) -> str:
    west, south, east, north = (
        f"{abs(edge):g}° {signs[edge < 0]}"
        for edge, signs in zip(edges, ("EW", "NS") * 2, strict=True)
    )
    return f"from {west} to {east} and from {south} to {north}"


def _network(result: Result) -> Iterator[str]:
    roads, counts = result.study.roads, result.record.counts
    measured = (
        f"in the plane {roads.measure_crs}" if roads.measure_crs else "on the WGS84 ellipsoid"
    )
    yield (
        f"The network ({_origin(result, 'roads', roads)}) had "
        f"{counted(counts.segments, 'segment')} and {counts.road_km:,.0f} km of road, "
        f"measured {measured}."
    )
    if polygons := roads.area_source:
        extent = _box(result.segments.total_bounds.round(2).tolist())
        names = ", ".join(
            [*(file.name for file in polygons.files), *filter(None, [polygons.where])]
        )
        yield f"It was cut to a study area ({names}), in which the roads ran {extent}."
    elif isinstance(roads.area, tuple):
        yield f"It was cut to a study area {_box(roads.area)}."
    if roads.cell_km:
        yield f"The road image was coarsened to cells of {roads.cell_km:g} km."
    if counts.joins:
        yield f"Gaps of up to {roads.gap_km:g} km were closed by {counted(counts.joins, 'join')}."
    if dropped := int(result.repairs["kind"].str.startswith("dropped").sum()):
        yield f"Repair dropped {counted(dropped, 'line')}."
    if roads.cost:
        yield f"Each road's length was multiplied by its value of '{roads.cost}'."
    for i, waterway in enumerate(result.study.waterways):
        cost = f"'{waterway.cost}'" if isinstance(waterway.cost, str) else f"{waterway.cost:g}"
        yield (
            f"Waterways ({_origin(result, f'waterways{i}', waterway)}) also carried influence, "
            f"with their length multiplied by {cost}."
        )


def _sites(result: Result) -> Iterator[str]:
    source, counts = result.study.sites, result.record.counts
    far, undated = counts.roles["unattached"], counts.roles["undated"]
    yield (
        f"The study had {counted(counts.sites - far, 'site')} "
        f"({_origin(result, 'sites', source)}) within {source.reach_km:g} km of that network."
    )
    if far:
        yield f"We left out {counted(far, 'other')} in the table that lay further from it."
    if undated:
        yield f"Of those in the study, {undated:,} had no date."
    if source.status and not source.date:
        yield (
            "A site was dated to the first period in which it held a rank "
            f"({', '.join(source.ranks)}), according to "
            f"{counted(len(source.status), 'status column')} of the table."
        )
    elif result.sites["year_from"].ne(result.sites["year_to"]).any():
        yield "A range of dates placed a site in the period of its midpoint."
    if counts.site_rows > counts.sites:
        yield "A site with several rows took the earliest of their dates."


def _periods(boundaries: Sequence[int]) -> str:
    labels = [year_label(year) for year in boundaries]
    ends = listing(labels)
    steps = {later - earlier for earlier, later in pairwise(boundaries)}
    if len(labels) > 3 and len(steps) == 1:
        second = f"{labels[0]}, {labels[1]}"
        ends = f"{second} and then every {counted(steps.pop(), 'year')} to {labels[-1]}"
    return f"Time was divided into {counted(len(labels), 'period')}, ending in {ends}."


def _evidence(result: Result) -> Iterator[str]:
    source, table = result.study.evidence, result.evidence
    if source is None or table is None:
        return
    items = counted(len(table), "item")
    yield f"The evidence ({_origin(result, 'evidence', source)}) had {items}."
    if "dating" in table and result.dates is not None and has_years(result.dates):
        uses = table["dating"].value_counts()
        others = [f"{n:,} ({why})" for why, n in uses.items() if why != "used"]
        yield f"The dating used {uses.get('used', 0):,} of them" + (
            f", and left out {listing(others)}." if others else "."
        )


def _dating(result: Result) -> Iterator[str]:
    if (dating := result.record.dating) is None:
        return
    yield from dating_words.methods(dating, result.study)
    if dating.years_off is not None:
        yield (
            "In cross-validation with whole roads held out, the mean absolute error in years was "
            f"{dating.years_off:,.0f}, against {dating.nearest_years_off:,.0f} for the date of the "
            f"nearest dated road, and the ranges held {dating.coverage:.0%} of the known dates."
        )


def _roles(result: Result) -> Iterator[str]:
    roles = result.record.counts.roles
    yield (
        f"Of the sites, {roles['child']:,} could be reached from an earlier site and "
        f"{roles['root']:,} could not (the roots)."
    )
    if roles["never"]:
        part = result.model.words.never_reached or "took no part"
        yield f"The {roles['never']:,} not reached by the last period {part}."


def evidence_counts(result: Result) -> Iterator[str]:
    """Lead from the rows of evidence to each smaller number of them that the page gives."""
    source, table, fit = result.study.evidence, result.evidence, result.record.fit
    if source is None or table is None or "reason" not in table:
        return
    scored = table[table["probability"].notna()]
    excluded = [f"{n:,} ({why})" for why, n in table["reason"].value_counts().items()]
    spots = counted(int(find_spots(result).max()) + 1, "find spot")
    yield (
        f"Of {counted(len(table), 'item')} of evidence, {len(scored):,}, from {spots}, could be "
        f"scored by the highest probability among the segments within {source.radius_km:g} km"
        + (f"; we excluded {listing(excluded)}." if excluded else ".")
    )
    if not isinstance(fit, Fit):
        return
    first = int(scored["period"].eq(0).sum())
    repeats = len(scored) - first - fit.items
    left_out = {"of the first period": first, "that shared another’s place and period": repeats}
    parts = [f"{n:,} {which}" for which, n in left_out.items() if n]
    yield f"The fit counted {fit.items:,} of those" + (
        f", leaving out {listing(parts)}." if parts else "."
    )
    if fit.away_from_sites and fit.away_from_sites.items < fit.items:
        yield (
            f"The {fit.away_from_sites.items:,} of these that lay over {source.radius_km:g} km "
            "from any site were also scored on their own."
        )


def _tests(record: Summary) -> Iterator[str]:
    if isinstance(record.fit, Fit):
        yield (
            "Fit was measured as the AUC of the items against evenly spaced points on the "
            "surrounding roads."
        )
        if record.fit.shuffles:
            yield f"A permutation test used {counted(record.fit.shuffles, 'shuffle')} of the dates."
    if isinstance(record.truth, TruthScores):
        yield "Known building years, which this model never saw, gave an AUC and a Brier score."
    if scored := [
        step for step in (record.fit, record.truth) if isinstance(step, Fit | TruthScores)
    ]:
        yield "The baseline was straight-line nearness to a site dated by then."
        if any(scores.auc_low is not None for scores in scored):
            yield "The 95% intervals of the AUC came from resampling square blocks of the map."
    if isinstance(record.calibration, Calibration):
        yield (
            "Separately, ρ was estimated from the sites' dates by maximum likelihood, with a 95% "
            "profile-likelihood interval."
        )
        if record.calibration.probably_too_low:
            yield "With no never-reached site in the table, that estimate is probably too low."


def _uncertainty(result: Result) -> Iterator[str]:
    study, record = result.study, result.record
    if record.sensitivity:
        yield (
            f"Sensitivity was the mean squared change over "
            f"{counted(record.sensitivity.draws, 'draw')} in which each site moved one "
            f"period earlier with probability {study.sensitivity.shift_probability:g}."
        )
    if result.stability is not None:
        yield "Stability was measured by leaving out each site in turn."
    if record.ensemble and (varied := ensemble_sources(study, record.ensemble)):
        yield f"An ensemble of {counted(record.ensemble.draws, 'draw')} varied {listing(varied)}."
    elif record.ensemble:
        yield NOTHING_TO_DRAW
