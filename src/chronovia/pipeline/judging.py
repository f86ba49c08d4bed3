"""The steps that say how good the model's answer is: validation, fit and calibration."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.analysis.calibration import Spread, calibrate
from chronovia.analysis.fit import Background, Items
from chronovia.analysis.permutation import permutation_test
from chronovia.analysis.records import Calibration, Fit, Sweep, TruthScores, Unjudged, Validation
from chronovia.analysis.sweep import rhos_around, summarise_sweep, sweep
from chronovia.analysis.truth import NOTHING_TO_TELL_APART, Truth, summarise_truth
from chronovia.analysis.validation import dated_sites, validate
from chronovia.basics.arrays import Floats
from chronovia.basics.errors import NotApplicableError
from chronovia.basics.progress import Advance
from chronovia.engine.executor import Executor
from chronovia.models.protocol import Model, Redraws
from chronovia.pipeline.activation import Activated
from chronovia.pipeline.preparation import Prepared

Score = Callable[[Floats], float]
"""Gives the AUC of an alpha."""


@dataclass(frozen=True)
class Judged:
    """What these steps have found. Each gives a copy with its own findings added.

    Attributes
    ----------
    evidence
        The study's evidence, with its scores.
    tables
        The small tables behind the charts.
    """

    evidence: gpd.GeoDataFrame | None
    validation: Validation | Unjudged | None = None
    fit: Fit | Unjudged | None = None
    truth: TruthScores | Unjudged | None = None
    sweep: Sweep | None = None
    calibration: Calibration | Unjudged | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def validation(prepared: Prepared, activated: Activated) -> Judged:
    """Score each item of evidence by the roads beside it."""
    inputs = prepared.inputs
    if inputs.evidence is None or inputs.study.evidence is None:
        raise NotApplicableError("The study has no evidence.")
    evidence, record = validate(
        inputs.evidence,
        activated.alpha,
        lines=prepared.network.segments.geometry.to_numpy(),
        sites=dated_sites(prepared.sites)[0],
        boundaries=inputs.boundaries,
        measure=prepared.measure,
        radius_km=inputs.study.evidence.radius_km,
    )
    return Judged(evidence, validation=record)


def fit(
    prepared: Prepared, activated: Activated, judged: Judged, executor: Executor, advance: Advance
) -> Judged:
    """Score the map against the evidence and the known building years, and at other rho."""
    has_truth = prepared.inputs.study.roads.built is not None
    if judged.evidence is None and not has_truth:
        raise NotApplicableError("The study has neither evidence nor known building years.")
    by_evidence = by_truth = None
    if judged.evidence is not None:
        judged = judged if judged.validation else validation(prepared, activated)
        judged, by_evidence = _fit_evidence(prepared, activated, judged, executor, advance)
    if has_truth:
        judged, by_truth = _fit_truth(prepared, activated.alpha, judged)
    return _sweep(prepared, activated.model, judged, by_evidence or by_truth, advance)


def calibration(prepared: Prepared, model: Model, judged: Judged, advance: Advance) -> Judged:
    """Estimate rho from the sites' dates, and show how the map changes with it."""
    if prepared.parameters.decay != "exponential":
        raise NotApplicableError("Calibration is for exponential decay only.")
    never = (prepared.sites["role"] == "never").to_numpy()
    spread = Spread.of(model.routing, never, prepared.inputs.study.calibration.sites)
    if reason := _nothing_to_judge(prepared):
        return replace(judged, calibration=Unjudged(reason=reason))
    record, profile = calibrate(spread, model.routing.rho, advance)
    tables = judged.tables if profile is None else judged.tables | {"profile": profile}
    judged = replace(judged, calibration=record, tables=tables)
    # With nothing to score by, the map's change with rho still tells.
    return judged if "sweep" in tables else _sweep(prepared, model, judged, None, advance)


def _sweep(
    prepared: Prepared, model: Model, judged: Judged, score: Score | None, advance: Advance
) -> Judged:
    used = prepared.parameters.rho
    middle = used or prepared.parameters.spacing_rho
    if used is None or not middle or not isinstance(model, Redraws) or _nothing_to_judge(prepared):
        return judged
    table = sweep(model, rhos_around(middle, model.routing), prepared.length_km, score, advance)
    record = summarise_sweep(table, used) if used else None
    return replace(judged, sweep=record, tables=judged.tables | {"sweep": table})


def _nothing_to_judge(prepared: Prepared) -> str | None:
    if prepared.routing.n_periods == 1:
        return "There is only one period, so no site is earlier than another."
    if not len(prepared.routing.children):
        return "No site is a child: none has an earlier site that a road leads to."
    return None


def _fit_evidence(
    prepared: Prepared, activated: Activated, judged: Judged, executor: Executor, advance: Advance
) -> tuple[Judged, Score | None]:
    study, evidence, alpha = prepared.inputs.study, judged.evidence, activated.alpha
    assert evidence is not None
    assert study.evidence is not None
    items, radius_km = Items.of(evidence), study.evidence.radius_km
    unscored = judged.validation.reason if isinstance(judged.validation, Unjudged) else None
    if reason := _nothing_to_judge(prepared) or unscored or (None if items else items.too_few()):
        evidence = evidence.assign(percentile=np.nan, baseline_percentile=np.nan)
        return replace(judged, evidence=evidence, fit=Unjudged(reason=reason)), None

    lines, sites = prepared.network.segments.geometry.to_numpy(), dated_sites(prepared.sites)
    background = Background.prepare(evidence, lines, prepared.measure, radius_km, seed=study.seed)
    own, baseline = background.percentiles(alpha), background.baseline(*sites)
    evidence = evidence.assign(
        percentile=items.per_row(own), baseline_percentile=items.per_row(baseline)
    )
    if reason := items.too_few():
        return replace(judged, evidence=evidence, fit=Unjudged(reason=reason)), None

    figures, tables = dict(background.summarise(own, baseline)), judged.tables
    away = background.away_from(sites[0], radius_km)
    if len(away.points) > len(away.items) and not away.items.too_few():
        figures["away_from_sites"] = away.summarise(away.percentiles(alpha), away.baseline(*sites))
    if isinstance(activated.model, Redraws):
        figures["shuffles"] = study.fit.shuffles
        figures["p_value"], aucs = permutation_test(
            activated.model,
            background,
            shuffles=study.fit.shuffles,
            seed=study.seed,
            executor=executor,
            advance=advance,
        )
        tables = tables | {"shuffles": pd.DataFrame({"auc": aucs})}
    judged = replace(judged, evidence=evidence, fit=Fit(**figures), tables=tables)
    return judged, lambda other: float(background.percentiles(other).mean())


def _fit_truth(prepared: Prepared, alpha: Floats, judged: Judged) -> tuple[Judged, Score | None]:
    inputs, segments = prepared.inputs, prepared.network.segments
    truth = Truth.prepare(segments, inputs.boundaries, prepared.measure, inputs.study.seed)
    reason = _nothing_to_judge(prepared)
    if reason or truth is None:
        return replace(judged, truth=Unjudged(reason=reason or NOTHING_TO_TELL_APART)), None
    record, tables = summarise_truth(truth, alpha, truth.baseline(*dated_sites(prepared.sites)))
    judged = replace(judged, truth=record, tables=judged.tables | tables)
    return judged, lambda other: float(truth.by_period(truth.scores(other)).mean())
