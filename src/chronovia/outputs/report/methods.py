"""A paragraph that says how a result was computed, ready for a paper."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from chronovia.basics.words import counted
from chronovia.basics.years import year_label
from chronovia.study.settings import Study
from chronovia.study.sources import Source

if TYPE_CHECKING:
    from chronovia.results.result import Result

CITATION = "Djurdjevac Conrad et al. 2024, PLOS ONE 19(9): e0309752"
REFERENCE = (
    "Djurdjevac Conrad et al. (2024). A mathematical perspective on Romanisation: Modelling the "
    "Roman road activation process in ancient Tunisia. PLOS ONE 19(9): e0309752."
)


def methods(result: "Result") -> str:
    """Describe a run: its data, exclusions, parameters, analyses, seed and versions."""
    study, summary = result.study, result.summary
    versions = dict(summary["versions"])
    program = f"chronovia {versions.pop('chronovia')}"
    software = _listing(f"{name} {version}" for name, version in versions.items())
    model = "an extension of " if study.model.kind == "extended" else ""
    sentences = [
        f"Roads were dated with {program}, using {model}the road activation model ({CITATION}).",
        *_network(result),
        _periods(list(result.boundaries)),
        _sites(result),
        *_influence(study, summary["model"]),
        *_evidence(result),
        *_tests(summary),
        *_uncertainty(study, summary),
        f"The random seed was {summary['seed']}, and the software ran on {software}.",
    ]
    return " ".join(sentences)


def _listing(parts: Iterable[str]) -> str:
    *most, last = parts
    return f"{', '.join(most)} and {last}" if most else last


def _judged(summary: Mapping[str, Any], step: str) -> bool:
    return bool(summary.get(step)) and "reason" not in summary[step]


def _origin(result: "Result", name: str, source: Source) -> str:
    """Name an input without its folder, since the page is sent to other people."""
    file = "a data frame" if name in result.frames else source.path.name
    return f"{file}, selected by {source.where}" if source.where else file


def _network(result: "Result") -> Iterator[str]:
    roads, counts = result.study.roads, result.summary["counts"]
    measured = (
        f"in the plane {roads.measure_crs}" if roads.measure_crs else "on the WGS84 ellipsoid"
    )
    yield (
        f"The network ({_origin(result, 'roads', roads)}"
        f"{', cut to a study area' if roads.area else ''}) had "
        f"{counted(counts['segments'], 'segment')} and {counts['road_km']:,.0f} km of road, "
        f"measured {measured}."
    )
    if roads.cell_km:
        yield f"The road image was coarsened to cells of {roads.cell_km:g} km."
    if counts["joins"]:
        joins = counted(counts["joins"], "join")
        yield f"Gaps of up to {roads.gap_km:g} km were closed by {joins}."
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


def _periods(boundaries: list[int]) -> str:
    labels = [year_label(year) for year in boundaries]
    ends = _listing(labels)
    steps = {later - earlier for earlier, later in pairwise(boundaries)}
    if len(labels) > 3 and len(steps) == 1:
        ends = f"{labels[0]} and then every {counted(steps.pop(), 'year')} to {labels[-1]}"
    return f"Time was divided into {counted(len(labels), 'period')}, ending in {ends}."


def _sites(result: "Result") -> str:
    study, roles = result.study, result.summary["counts"]["roles"]
    reasons = {
        "unattached": f"with no road within {study.sites.reach_km:g} km",
        "undated": "with no date",
        "never": "not reached by the last period",
    }
    unreached = ""
    if study.model.kind == "extended" and roles.get("never"):
        unreached = (
            f" The {roles['never']:,} {reasons.pop('never')} counted only as neighbours of roads "
            "and as ends of through routes."
        )
    excluded = [f"{roles[role]:,} {why}" for role, why in reasons.items() if roles.get(role)]
    return (
        f"Of {counted(sum(roles.values()), 'site')} "
        f"({_origin(result, 'sites', study.sites)}), linked to roads within "
        f"{study.sites.reach_km:g} km, {roles.get('child', 0):,} could be reached from an earlier "
        f"site and {roles.get('root', 0):,} could not (the roots); "
        + (f"we excluded {_listing(excluded)}" if excluded else "none was excluded")
        + f".{unreached} A date range counted at its midpoint."
    )


def _influence(study: Study, model: Mapping[str, Any]) -> Iterator[str]:
    rule = ", one over the mean distance between neighbouring sites" * (
        study.model.rho == "spacing"
    )
    if model["decay"] == "exponential":
        law = f"fell with network distance d as exp(−ρd), with ρ = {model['rho']:.4g} per km"
    elif model["decay"] == "power":
        law = f"fell with network distance d as d^−ρ, with ρ = {model['rho']:.4g}"
    else:
        law, rule = "was given by a function of our own", ""
    weights = model.get("rank_weights") or {}
    ranks = ", ".join(f"{rank} {weight:g}" for rank, weight in weights.items())
    yield (
        f"The influence of an earlier site {law}{rule}, and was "
        + (f"weighted by its rank ({ranks})." if ranks else "not weighted by rank.")
    )
    yield "Equally short routes shared it equally."
    if model["kind"] == "extended":
        used = _listing(f"{key} = {value:g}" for key, value in study.extended)
        yield (
            "In chronovia's extended model, a road could also be in use for the sake of the four "
            "nearest sites once they were reached, the more so the more shortest routes between "
            f"sites ran over it ({used})."
        )


def _evidence(result: "Result") -> Iterator[str]:
    source, table = result.study.evidence, result.evidence
    if source is None or table is None or "reason" not in table:
        return
    excluded = [f"{n:,} ({why})" for why, n in table["reason"].value_counts().items()]
    yield (
        f"Of {counted(len(table), 'item')} of dated evidence "
        f"({_origin(result, 'evidence', source)}), {table['probability'].notna().sum():,} could be "
        f"scored by the highest probability among the segments within {source.radius_km:g} km"
        + (f"; we excluded {_listing(excluded)}." if excluded else ".")
    )


def _tests(summary: Mapping[str, Any]) -> Iterator[str]:
    if _judged(summary, "fit"):
        fit = summary["fit"]
        yield (
            f"Fit was measured as the AUC of {counted(fit['items'], 'item')} against evenly "
            "spaced points on the surrounding roads, leaving out the first period and counting "
            "items of the same place and period once."
        )
        if fit.get("shuffles"):
            yield f"A permutation test used {counted(fit['shuffles'], 'shuffle')} of the dates."
    if _judged(summary, "truth"):
        yield "Known building years, which the model never saw, were scored by AUC and Brier score."
    if scored := [summary[step] for step in ("fit", "truth") if _judged(summary, step)]:
        yield "The baseline was straight-line nearness to a site dated by then."
        if any(figures.get("auc_low") is not None for figures in scored):
            yield "The 95% intervals of the AUC came from resampling square blocks of the map."
    if _judged(summary, "calibration"):
        yield (
            "Separately, ρ was estimated from the sites' dates by maximum likelihood, with a 95% "
            "profile-likelihood interval"
            + "; with no never-reached site in the table, that estimate is probably too low"
            * summary["calibration"]["probably_too_low"]
            + "."
        )


def _uncertainty(study: Study, summary: Mapping[str, Any]) -> Iterator[str]:
    if _judged(summary, "sensitivity"):
        yield (
            f"Sensitivity was the mean squared change over "
            f"{counted(summary['sensitivity']['draws'], 'draw')} in which each site moved one "
            f"period earlier with probability {study.sensitivity.shift_probability:g}."
        )
    if "stability" in summary["steps"]:
        yield "Stability was measured by leaving out each site in turn."
    if study.ensemble and _judged(summary, "ensemble"):
        yield (
            f"An ensemble of {counted(summary['ensemble']['draws'], 'draw')} varied "
            f"{_listing(ensemble_sources(study))}."
        )


def ensemble_sources(study: Study) -> Iterator[str]:
    """Name each source of uncertainty that a study's ensemble draws."""
    if (ensemble := study.ensemble) is None:
        return
    yield "the sites' dates"
    if ensemble.rho:
        yield f"ρ (log-uniformly from {ensemble.rho[0]:g} to {ensemble.rho[1]:g})"
    if ensemble.route_noise:
        yield f"the cost of roads (a relative error of {ensemble.route_noise:g} over 10 km)"
    if ensemble.site_loss:
        yield f"the loss of sites (each with probability {ensemble.site_loss:g}, as a stress test)"
