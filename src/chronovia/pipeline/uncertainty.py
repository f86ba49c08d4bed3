"""The steps that run the activation again under other inputs."""

import numpy as np
import pandas as pd

from chronovia.analysis.ensemble import Dates, Uncertainty
from chronovia.analysis.ensemble import ensemble as run_ensemble
from chronovia.analysis.sensitivity import sensitivity as run_sensitivity
from chronovia.analysis.stability import TooManyRoutesError
from chronovia.analysis.stability import stability as run_stability
from chronovia.engine.influence import TABLE
from chronovia.pipeline.context import Context, NotApplicableError
from chronovia.pipeline.tables import by_period, first_reaching

_STEPS_UNASKED = 2e10  # about two minutes on two cores


def sensitivity(context: Context) -> None:
    """Move sites one period earlier at random."""
    study, segments = context.inputs.study, context.network.segments
    mse = run_sensitivity(
        context.model,
        draws=study.sensitivity.draws,
        probability=study.sensitivity.shift_probability,
        seed=study.seed,
        executor=context.executor,
        advance=context.advance,
    )
    table = by_period("mse", context.inputs.boundaries, mse)
    context.tables["sensitivity"] = pd.concat([segments["segment"], table], axis=1)
    context.summary["sensitivity"] = {
        "draws": study.sensitivity.draws,
        "mean_mse": float(np.average(mse.mean(axis=1), weights=segments["length_km"])),
        "max_mse": float(mse.max()),
    }


def stability(context: Context) -> None:
    """Leave out each site in turn."""
    model, length_km = context.model, context.network.segments["length_km"].to_numpy()
    most_steps = np.inf if context.asked else _STEPS_UNASKED
    try:
        scores = run_stability(model, length_km, most_steps=most_steps, advance=context.advance)
    except TooManyRoutesError as error:
        raise NotApplicableError(str(error)) from None
    table = pd.DataFrame(context.sites[["id", "name"]]).assign(
        max_squared_change=scores[:, 0], squared_change_km=scores[:, 1]
    )
    context.tables["stability"] = table[model.period < model.n_periods].sort_values(
        "squared_change_km", ascending=False, kind="stable", ignore_index=True
    )


def _dates(context: Context) -> Dates | None:
    """Give the sites' ranges of years, or nothing for a status table."""
    sites, boundaries = context.sites, context.inputs.boundaries
    if sites["year"].isna().all():
        return None
    too_late, is_attached = boundaries[-1] + 1, (sites["role"] != "unattached").to_numpy()
    first, last = (
        np.where(is_attached, sites[end].to_numpy(int, na_value=too_late), too_late)
        for end in ("year_from", "year_to")
    )
    return Dates(first, last, boundaries)


def ensemble(context: Context) -> None:
    """Draw all that is uncertain together."""
    study, boundaries = context.inputs.study, context.inputs.boundaries
    if (settings := study.ensemble) is None:
        raise NotApplicableError("The study has no [ensemble] table.")
    if settings.rho and context.model.law.decay == TABLE:
        raise NotApplicableError("The ensemble draws rho, which your influence function lacks.")
    job = Uncertainty(
        context.model,
        dates=_dates(context),
        shift_probability=study.sensitivity.shift_probability,
        rho=settings.rho,
        route_noise=settings.route_noise,
        site_loss=settings.site_loss,
        seed=study.seed,
    )
    mean, deviation = run_ensemble(
        job, draws=settings.draws, executor=context.executor, advance=context.advance
    )
    error = deviation / np.sqrt(settings.draws)
    columns = [
        context.network.segments["segment"],
        by_period("mean", boundaries, mean),
        by_period("sd", boundaries, deviation),
        by_period("se", boundaries, error),
        *(first_reaching(mean, n / 100, boundaries).rename(f"reaches_{n}") for n in (10, 50, 90)),
    ]
    context.tables["ensemble"] = pd.concat(columns, axis=1)
    context.summary["ensemble"] = {
        "draws": settings.draws,
        "max_se": float(error.max()),
        "stress_test": settings.site_loss > 0,
    }
