"""What the figures of a run amount to, in plain words."""

from collections.abc import Iterator

import numpy as np

from chronovia.analysis.blocks import too_thin
from chronovia.analysis.records import (
    Calibration,
    Fit,
    Scores,
    Sweep,
    TruthScores,
    Unjudged,
    Validation,
)

SIGNIFICANCE = 0.05
ROBUST = 0.9
"""Maps that correlate this well are called much the same."""

BASELINE = "the baseline (nearness to a dated site)"


def verdict(
    *,
    validation: Validation | Unjudged | None = None,
    fit: Fit | Unjudged | None = None,
    truth: TruthScores | Unjudged | None = None,
    sweep: Sweep | None = None,
    calibration: Calibration | Unjudged | None = None,
    rho: float | None = None,
) -> Iterator[str]:
    """Judge the routes of the spread by the records of a run, which used that ``rho``.

    "Better" and "worse" are said only where the 95% interval of a difference excludes 0.
    """
    if fit:
        yield from _ranking(fit, "the dated evidence")
    if isinstance(fit, Fit):
        yield from _shuffles(fit)
    if isinstance(validation, Validation):
        yield from _evidence_near_sites(validation, fit if isinstance(fit, Fit) else None)
    elif validation and validation != fit:
        yield validation.reason
    if truth:
        yield from _ranking(truth, "the known building years")
    if isinstance(truth, TruthScores) and truth.auc_low is not None:
        yield _brier(truth)
    if not fit and not truth:
        yield (
            "The routes of the spread were not tested against dated evidence or known building "
            "years, so nothing here says how far their map can be trusted."
        )
    if sweep:
        yield from _sweep(sweep)
    if calibration:
        yield from _calibration(calibration, rho)


def standing(low: float, high: float) -> str:
    """Name the side of 0 on which the interval of a difference lies."""
    if low > 0:
        return "better than"
    return "worse than" if high < 0 else "neither clearly better nor clearly worse than"


def signed_interval(low: float, high: float, decimals: int = 2) -> str:
    """Write the interval of a difference, with the digits that show each end's side of 0."""
    ends = (
        f"{end + 0.0:+.{decimals}f}"
        if round(end, decimals) or not end
        else np.format_float_positional(end, precision=1, fractional=False, sign=True)
        for end in (low, high)
    )
    return "95% interval {} to {}".format(*ends)


def _ranking(scores: Scores | Unjudged, against: str) -> Iterator[str]:
    if isinstance(scores, Unjudged) or scores.auc_low is None or scores.auc_high is None:
        reason = scores.reason if isinstance(scores, Unjudged) else too_thin(scores.blocks)
        yield f"The fit to {against} cannot be judged. {reason}"
        return
    low, high = scores.auc_low, scores.auc_high
    yield (
        f"On {against} the model of spread is {standing(low - 0.5, high - 0.5)} chance: "
        f"AUC {scores.auc:.2f} (95% interval {low:.2f} to {high:.2f}), where chance is 0.5."
    )
    low, high = scores.difference_interval
    numbers = (
        f"{BASELINE}, whose AUC is {scores.baseline_auc:.2f}: the difference is "
        f"{scores.difference:+.2f} ({signed_interval(low, high)})"
    )
    if low <= 0 <= high:
        yield f"As far as the evidence can tell, it does no better than {numbers}."
    else:
        yield f"It does {standing(low, high)} {numbers}."


def _shuffles(fit: Fit) -> Iterator[str]:
    shuffles, p_value = fit.shuffles, fit.p_value
    if shuffles is None or p_value is None:
        return
    numbers = f"p = {p_value:.2g}, {shuffles:,} shuffles"
    if 1 / (1 + shuffles) > SIGNIFICANCE:
        yield f"There were too few shuffles to tell whether the sites' dates matter ({numbers})."
    elif p_value <= SIGNIFICANCE:
        yield (
            f"It does better with the sites' real dates than with shuffled dates ({numbers}). "
            "That can also happen when dates and evidence merely cluster in the same regions."
        )
    else:
        yield (
            f"It does no better than with the sites' dates shuffled ({numbers}), "
            "so the fit may come from where the sites are and not from their dates."
        )


def _evidence_near_sites(validation: Validation, fit: Fit | None) -> Iterator[str]:
    if validation.near_site <= validation.scored / 2:
        return
    yield (
        f"Most of the evidence ({validation.near_site:,} of {validation.scored:,} scored "
        "items) lies within the evidence radius of a site, so it says little about the roads "
        f"between the sites{', and it favours the baseline' if fit else ''}."
    )
    if fit and (away := fit.away_from_sites):
        yield (
            f"Away from the sites ({away.items:,} items), the model (AUC {away.auc:.2f}) is "
            f"{standing(*away.difference_interval)} the baseline ({away.baseline_auc:.2f})."
        )
    elif fit:
        yield "The rest is too thin to judge on its own."


def _brier(truth: TruthScores) -> str:
    numbers = (
        f"Its Brier score (a mean squared error) is {truth.brier:.2f}, against "
        f"{truth.share_brier:.2f} for giving every road the share that was built by then"
    )
    warning = ": read its values as a ranking of roads, not as the chance that a road existed"
    return f"{numbers}{warning if truth.brier > truth.share_brier else ''}."


def _sweep(sweep: Sweep) -> Iterator[str]:
    if (least := sweep.least_correlation) is None:
        return
    effect = "leaves the pattern much the same" if least >= ROBUST else "changes the map markedly"
    low, high = f"{sweep.least_active_km:,.0f}", f"{sweep.most_active_km:,.0f}"
    extent = f"stays at {low}" if low == high else f"ranges from {low} to {high}"
    yield (
        f"Halving or doubling rho {effect} (lowest correlation {least:.2f}); the road that reaches "
        f"0.5 {extent} km."
    )


def _calibration(calibration: Calibration | Unjudged, used: float | None) -> Iterator[str]:
    if isinstance(calibration, Unjudged):
        yield f"Rho cannot be estimated from the sites' dates. {calibration.reason}"
        return
    rho, low, high = calibration.rho, calibration.low, calibration.high
    spreading = "sites near earlier ones tend to be reached sooner"
    yield (
        f"The sites' dates give rho = {rho:.2g} per km (95% interval {low:.2g} to {high:.2g})"
        + (", which is not distinguishable from 0." if low == 0 else f": {spreading}.")
    )
    if calibration.probably_too_low:
        yield "That estimate is probably too low, as the table has no site that was never reached."
    if used is not None and not low <= used <= high:
        yield (
            f"The rho in use, {used:.3g}, lies outside that interval and was kept: the model takes "
            "the dates as given and uses rho only to choose among parents."
        )
