"""The steps that compute the model again under other inputs."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from chronovia.analysis.ensemble import Dates, Uncertainty
from chronovia.analysis.ensemble import ensemble as run_ensemble
from chronovia.analysis.records import Ensemble, Sensitivity
from chronovia.analysis.sensitivity import sensitivity as run_sensitivity
from chronovia.basics.errors import NotApplicableError
from chronovia.basics.progress import Advance
from chronovia.engine.executor import Executor
from chronovia.models.protocol import LeavesOut, Model, Redraws, with_ability
from chronovia.pipeline.preparation import Prepared
from chronovia.pipeline.tables import by_period, first_reaching

_MOST_ROUTE_STEPS_UNASKED = 2e10  # about two minutes on two cores


class Shifted(NamedTuple):
    """The outcome of the sensitivity step."""

    record: Sensitivity
    table: pd.DataFrame


class Drawn(NamedTuple):
    """The outcome of the ensemble step."""

    record: Ensemble
    table: pd.DataFrame


def sensitivity(prepared: Prepared, model: Model, executor: Executor, advance: Advance) -> Shifted:
    """Move sites one period earlier at random."""
    study = prepared.inputs.study
    mse = run_sensitivity(
        with_ability(model, Redraws),
        draws=study.sensitivity.draws,
        probability=study.sensitivity.shift_probability,
        seed=study.seed,
        executor=executor,
        advance=advance,
    )
    record = Sensitivity(
        draws=study.sensitivity.draws,
        mean_mse=np.average(mse.mean(axis=1), weights=prepared.length_km),
        max_mse=mse.max(),
    )
    table = by_period("mse", prepared.inputs.boundaries, mse)
    return Shifted(record, pd.concat([prepared.network.segments["segment"], table], axis=1))


def stability(prepared: Prepared, model: Model, advance: Advance) -> pd.DataFrame:
    """Leave out each site in turn."""
    most_steps = _MOST_ROUTE_STEPS_UNASKED if prepared.inputs.study.steps is None else np.inf
    scores = with_ability(model, LeavesOut).leave_out(prepared.length_km, most_steps, advance)
    table = pd.DataFrame(prepared.sites[["id", "name"]]).assign(
        max_squared_change=scores[:, 0], squared_change_km=scores[:, 1]
    )
    return table[model.routing.period < model.routing.n_periods].sort_values(
        "squared_change_km", ascending=False, kind="stable", ignore_index=True
    )


def _dates(prepared: Prepared) -> Dates | None:
    """Give the sites' ranges of years, or nothing for a status table."""
    sites, boundaries = prepared.sites, prepared.inputs.boundaries
    if sites["year"].isna().all():
        return None
    too_late, is_attached = boundaries[-1] + 1, (sites["role"] != "unattached").to_numpy()
    first, last = (
        np.where(is_attached, sites[end].to_numpy(int, na_value=too_late), too_late)
        for end in ("year_from", "year_to")
    )
    return Dates(first, last, boundaries)


def ensemble(prepared: Prepared, model: Model, executor: Executor, advance: Advance) -> Drawn:
    """Draw all that is uncertain together."""
    study, boundaries = prepared.inputs.study, prepared.inputs.boundaries
    if (settings := study.ensemble) is None:
        raise NotApplicableError("The study has no [ensemble] table.")
    if settings.rho and prepared.parameters.rho is None:
        raise NotApplicableError("The ensemble draws rho, which your influence function lacks.")
    job = Uncertainty(
        with_ability(model, Redraws),
        dates=_dates(prepared),
        shift_probability=study.sensitivity.shift_probability,
        rho=settings.rho,
        route_noise=settings.route_noise,
        site_loss=settings.site_loss,
        seed=study.seed,
    )
    mean, deviation = run_ensemble(job, draws=settings.draws, executor=executor, advance=advance)
    error = deviation / np.sqrt(settings.draws)
    record = Ensemble(
        draws=settings.draws,
        max_se=error.max(),
        stress_test=settings.site_loss > 0,
        varied=job.varied(),
    )
    columns = [
        prepared.network.segments["segment"],
        by_period("mean", boundaries, mean),
        by_period("sd", boundaries, deviation),
        by_period("se", boundaries, error),
        *(first_reaching(mean, n / 100, boundaries).rename(f"reaches_{n}") for n in (10, 50, 90)),
    ]
    return Drawn(record, pd.concat(columns, axis=1))
