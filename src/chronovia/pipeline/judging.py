"""The steps that say how good the answer is: validation, fit and calibration."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from chronovia.analysis.blocks import Blocks, Estimate
from chronovia.analysis.calibration import Spread, calibrate
from chronovia.analysis.fit import Background, Items, summarise_fit
from chronovia.analysis.permutation import permutation_test
from chronovia.analysis.sweep import rhos_around, summarise_sweep, sweep
from chronovia.analysis.truth import NOTHING_TO_TELL_APART, Truth, summarise_truth
from chronovia.analysis.validation import dated_sites, validate
from chronovia.basics import limits
from chronovia.basics.arrays import Floats
from chronovia.engine.influence import EXPONENTIAL, TABLE
from chronovia.pipeline import modelling
from chronovia.pipeline.context import Context, NotApplicableError

Score = Callable[[Floats], float]
"""Gives the AUC of an alpha."""


def validation(context: Context) -> None:
    """Score each item of evidence by the roads beside it."""
    settings = context.inputs.study.evidence
    if context.evidence is None or settings is None:
        raise NotApplicableError("The study has no evidence.")
    context.evidence, context.summary["validation"] = validate(
        context.evidence,
        context.alpha,
        lines=context.network.segments.geometry.to_numpy(),
        sites=dated_sites(context.sites)[0],
        boundaries=context.inputs.boundaries,
        measure=context.measure,
        radius_km=settings.radius_km,
    )


def fit(context: Context) -> None:
    """Score the map against the evidence and the known building years, and at other rho."""
    has_truth = context.inputs.study.roads.built is not None
    if context.evidence is None and not has_truth:
        raise NotApplicableError("The study has neither evidence nor known building years.")
    extended = None
    if not context.model.nearness and not _nothing_to_judge(context):
        extended = modelling.extended(context.model, context.inputs, context.network).alpha()
    by_evidence = _fit_evidence(context, extended) if context.evidence is not None else None
    by_truth = _fit_truth(context, extended) if has_truth else None
    _sweep(context, by_evidence or by_truth)


def calibration(context: Context) -> None:
    """Estimate rho from the sites' dates, and show how the map changes with it."""
    if context.model.law.decay != EXPONENTIAL:
        raise NotApplicableError("Calibration is for exponential decay only.")
    spread = Spread.of(context.model, (context.sites["role"] == "never").to_numpy())
    if len(spread.period) > limits.SITES_CALIBRATED_UNASKED and not context.asked:
        raise NotApplicableError(
            f"Calibration measures every pair of sites, so with over "
            f"{limits.SITES_CALIBRATED_UNASKED:,} it runs only if it is named among the steps."
        )
    if reason := _nothing_to_judge(context):
        context.summary["calibration"] = {"reason": reason}
        return
    context.summary["calibration"], profile = calibrate(spread, context.model.rho, context.advance)
    if profile is not None:
        context.tables["profile"] = profile
    if "sweep" not in context.tables:  # with nothing to score by, the map's change still tells
        _sweep(context, None)


def _sweep(context: Context, score: Score | None) -> None:
    model = context.model
    rho = model.rho or context.summary["model"].get("spacing_rho")
    if rho and model.law.decay != TABLE and not _nothing_to_judge(context):
        length_km = context.network.segments["length_km"].to_numpy()
        context.tables["sweep"] = sweep(model, rhos_around(rho, model), length_km, score)
        if model.rho:
            context.summary["sweep"] = summarise_sweep(context.tables["sweep"], model.rho)


def _nothing_to_judge(context: Context) -> str | None:
    if context.model.n_periods == 1:
        return "There is only one period, so no site is earlier than another."
    if not len(context.model.children):
        return "No site is a child: none has an earlier site that a road leads to."
    return None


def _gain(extended: Estimate, own: Estimate) -> dict[str, float]:
    return {"auc": extended.value, **(extended - own).named("difference")}


def _fit_evidence(context: Context, extended: Floats | None) -> Score | None:
    if "validation" not in context.summary:
        validation(context)
    study, evidence = context.inputs.study, context.evidence
    assert evidence is not None
    assert study.evidence is not None
    items, radius_km = Items.of(evidence), study.evidence.radius_km
    reason = _nothing_to_judge(context) or context.summary["validation"].get("reason")
    if reason or not len(items):
        context.evidence = evidence.assign(percentile=np.nan, baseline_percentile=np.nan)
        context.summary["fit"] = {"reason": reason or items.too_few()}
        return None

    lines = context.network.segments.geometry.to_numpy()
    background = Background.prepare(evidence, lines, context.measure, radius_km)
    own = background.percentiles(context.alpha)
    sites = dated_sites(context.sites)
    baseline = background.baseline(*sites)
    context.evidence = evidence.assign(
        percentile=items.per_row(own), baseline_percentile=items.per_row(baseline)
    )
    if reason := items.too_few():
        context.summary["fit"] = {"reason": reason}
        return None

    test, aucs = permutation_test(
        context.model,
        background,
        shuffles=study.fit.shuffles,
        seed=study.seed,
        executor=context.executor,
        advance=context.advance,
    )
    summary = summarise_fit(items, own, baseline, seed=study.seed) | test
    away = background.away_from(sites[0], radius_km)
    if len(away.points) > len(away.items) and not away.items.too_few():
        ranks = away.percentiles(context.alpha), away.baseline(*sites)
        summary["away_from_sites"] = summarise_fit(away.items, *ranks, seed=study.seed)
    if extended is not None:
        blocks = Blocks.around(items.points, study.seed)
        summary["extended"] = _gain(blocks.mean(background.percentiles(extended)), blocks.mean(own))
    context.summary["fit"] = summary
    context.tables["shuffles"] = pd.DataFrame({"auc": aucs})
    return lambda alpha: float(background.percentiles(alpha).mean())


def _fit_truth(context: Context, extended: Floats | None) -> Score | None:
    inputs, segments = context.inputs, context.network.segments
    truth = Truth.prepare(segments, inputs.boundaries, context.measure, inputs.study.seed)
    reason = _nothing_to_judge(context)
    if reason or truth is None:
        context.summary["truth"] = {"reason": reason or NOTHING_TO_TELL_APART}
        return None
    baseline = truth.baseline(*dated_sites(context.sites))
    context.summary["truth"], tables = summarise_truth(truth, context.alpha, baseline)
    context.tables.update(tables)
    if extended is not None:
        aucs = (truth.auc(truth.scores(alpha)) for alpha in (extended, context.alpha))
        context.summary["truth"]["extended"] = _gain(*aucs)
    return lambda alpha: float(truth.by_period(truth.scores(alpha)).mean())
