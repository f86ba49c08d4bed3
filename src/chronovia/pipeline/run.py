"""The steps of a run, in order."""

import platform
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.analysis.verdict import verdict
from chronovia.basics import limits
from chronovia.basics.errors import refusal
from chronovia.engine import Model
from chronovia.engine.executor import Executor, connect
from chronovia.engine.influence import EXPONENTIAL, TABLE
from chronovia.inputs import read_inputs
from chronovia.inputs.data import Inputs
from chronovia.models.cascade import Family
from chronovia.network import build_network
from chronovia.network.data import Network
from chronovia.network.measure import Measure
from chronovia.outputs.folder import FORMAT, check_writable, save
from chronovia.pipeline import judging, modelling, tables, uncertainty
from chronovia.pipeline.context import Context, NotApplicableError
from chronovia.pipeline.gather import Frames, Input, gather_study
from chronovia.pipeline.memory import require_room
from chronovia.pipeline.modelling import Influence
from chronovia.pipeline.progress import Watch, watch
from chronovia.results.describe import describe_inputs
from chronovia.results.result import Result, pairs_table
from chronovia.study.settings import STEPS, Study

if TYPE_CHECKING:
    from distributed import Client

_ANALYSES: dict[str, Callable[[Context], None]] = {
    "validation": judging.validation,
    "fit": judging.fit,
    "calibration": judging.calibration,
    "sensitivity": uncertainty.sensitivity,
    "stability": uncertainty.stability,
    "ensemble": uncertainty.ensemble,
}
_PACKAGES = ("chronovia", "geopandas", "numba", "numpy", "pandas", "pyproj", "scipy", "shapely")
_ROLES = ("root", "child", "never", "undated", "unattached")


def run(
    source: Study | Input | None = None,
    /,
    sites: Input | None = None,
    evidence: Input | None = None,
    *,
    out: str | Path | None = None,
    steps: Iterable[str] | None = None,
    seed: int | None = None,
    scheduler: "str | Client | None" = None,
    influence: Influence | None = None,
    progress: bool = True,
    settings: Mapping[str, Any] | None = None,
    **changes: Any,
) -> Result:
    """Date a road network.

    Parameters
    ----------
    source
        A study or its file; or the roads, as a file or a GeoDataFrame.
    sites, evidence
        Files or data frames. With a study, they replace its own.
    out
        A folder for the results, figures and report. With none, nothing is written.
    steps
        The steps to run besides the activation; by default, all that the study has inputs for.
    seed
        Replaces the study's seed.
    scheduler
        A Dask client, or a scheduler's address, for the draws; by default, local threads.
    influence
        A function of an array of distances in km, in place of the decay. If it has a ``parent`` or
        ``child`` parameter, that gets a table of those sites with a row for each distance.
    progress
        Whether to show progress bars on a terminal.
    settings, **changes
        Tables of a study file, whose keys replace the study's: ``model={"rho": 0.05}``. Those named
        like a parameter go in ``settings``: ``settings={"sites": {"date": "founded"}}``.

    Raises
    ------
    InputError
        With every problem that was found in the input.
    """
    steps = None if steps is None else [steps] if isinstance(steps, str) else list(steps)
    changes = {**(settings or {}), **changes}
    changes |= {
        key: value for key, value in (("steps", steps), ("seed", seed)) if value is not None
    }
    study, frames = gather_study(source, sites, evidence, changes)
    if "ensemble" in (study.steps or ()) and study.ensemble is None:
        fix = "Add one, even an empty one, to the study."
        raise refusal("The ensemble step needs an [ensemble] table.", fix)
    if out is not None:
        check_writable(Path(out))
    with connect(scheduler) as executor, watch(show=progress) as clock:
        result = _analyse(_prepare(study, frames, influence, clock), frames, executor, clock)
        if out is not None:
            wanted = _steps(study)
            with clock.step("writing"):
                save(result, Path(out), figures="figures" in wanted, report="report" in wanted)
    return result


def check(
    source: Study | Input | None = None,
    /,
    sites: Input | None = None,
    evidence: Input | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    **changes: Any,
) -> list[str]:
    """Read a study as ``run`` would, and say what was understood. It computes no probability.

    Raises
    ------
    InputError
        With every problem that was found in the input.
    """
    study, frames = gather_study(source, sites, evidence, {**(settings or {}), **changes})
    with watch(show=True) as clock:
        prepared = _prepare(study, frames, None, clock)
    repairs = prepared.network.repairs["kind"].value_counts()
    listed = ", ".join(f"{kind}: {count:,}" for kind, count in repairs.items())
    return [
        *prepared.inputs.understood,
        *describe_inputs(prepared.summary),
        *([f"The repairs layer will list: {listed}."] if listed else []),
    ]


def _steps(study: Study) -> list[str]:
    if study.steps is None:
        return list(STEPS)
    return [step for step in STEPS if step == "activation" or step in study.steps]


@dataclass(frozen=True)
class _Prepared:
    """A study that has been read and can be run."""

    inputs: Inputs
    network: Network
    model: Model
    sites: gpd.GeoDataFrame
    summary: dict[str, Any]


def _prepare(study: Study, frames: Frames, influence: Influence | None, clock: Watch) -> _Prepared:
    with clock.step("read"):
        inputs = read_inputs(study, frames)
    with clock.step("network"):
        network = build_network(inputs)
        steps = [step for step in _steps(study) if step != "ensemble" or study.ensemble]
        require_room(len(network.segments), len(inputs.boundaries), steps)
        model, spacing_rho = modelling.build_model(inputs, network)
        sites = inputs.sites.assign(
            role=modelling.roles(inputs, network, model),
            link_km=modelling.link_km(network, len(inputs.sites)),
        )
        if influence is not None:
            model = modelling.with_own_influence(model, sites, influence)
    summary = {
        **_provenance(inputs),
        "counts": _counts(inputs, network, sites),
        "model": _model_summary(study, model, spacing_rho),
    }
    return _Prepared(inputs, network, model, sites, summary)


def _analyse(prepared: _Prepared, frames: Frames, executor: Executor, clock: Watch) -> Result:
    inputs, network, model = prepared.inputs, prepared.network, prepared.model
    study, summary = inputs.study, prepared.summary
    with clock.step("activation"):
        if study.model.kind == "extended":
            model = modelling.extended(model, inputs, network)
        family = Family.of(model)
        segments = tables.segments_table(network.segments, family.alpha, inputs.boundaries)
    length = segments["length_km"]
    summary["counts"]["informed_km"] = float(length[segments["informed"]].sum())
    summary["counts"]["active_km"] = float(length[segments["active_by"].notna()].sum())
    summary |= {"steps": ["activation"], "skipped": {}, "notes": [], "seconds": clock.seconds}
    if family.is_cut:
        summary["notes"].append(
            f"To stay within {limits.PARENT_PAIRS:,} rows, the table of parents lists only each "
            "site's likeliest ones. Every other figure uses them all."
        )
    context = Context(
        inputs=inputs,
        network=network,
        measure=Measure(study.roads.measure_crs),
        model=model,
        sites=prepared.sites,
        alpha=family.alpha,
        executor=executor,
        asked=study.steps is not None,
        advance=clock.advance,
        evidence=inputs.evidence,
        summary=summary,
    )
    for step in (step for step in _steps(study) if step in _ANALYSES):
        try:
            with clock.step(step):
                _ANALYSES[step](context)
            summary["steps"].append(step)
        except NotApplicableError as reason:
            summary["skipped"][step] = str(reason)
            if context.asked or step in ("calibration", "stability"):
                summary["notes"].append(f"The {step} step did not run. {reason}")
    summary["verdict"] = verdict(summary)
    ids, evidence = pd.Index(prepared.sites["id"].to_numpy()), context.evidence
    return Result(
        study=study,
        summary=summary,
        segments=segments,
        sites=tables.sites_table(inputs, prepared.sites, family),
        parents=pairs_table(ids, family.parent, family.child, family.km, family.theta),
        repairs=network.repairs,
        waterways=network.waterways,
        model=model,
        evidence=None if evidence is None else tables.public_periods(evidence, model.n_periods),
        sensitivity=context.tables.pop("sensitivity", None),
        stability=context.tables.pop("stability", None),
        ensemble=context.tables.pop("ensemble", None),
        tables=context.tables,
        frames=frames,
    )


def _provenance(inputs: Inputs) -> dict[str, Any]:
    study = inputs.study
    sources = {"roads": study.roads, "sites": study.sites, "evidence": study.evidence}
    sources |= {f"waterways{i}": source for i, source in enumerate(study.waterways)}  # type: ignore[misc]
    return {
        "format": FORMAT,
        "title": study.title,
        "versions": {"python": platform.python_version(), **{p: version(p) for p in _PACKAGES}},
        "seed": study.seed,
        "inputs": {name: source.sha256 for name, source in sources.items() if source},
        "boundaries": list(inputs.boundaries),
        "understood": list(inputs.understood),
    }


def _counts(inputs: Inputs, network: Network, sites: gpd.GeoDataFrame) -> dict[str, Any]:
    repairs = network.repairs["kind"]
    return {
        "segments": len(network.segments),
        "links": len(network.link_site),
        "sites": len(sites),
        "site_rows": len(inputs.site_rows),
        "evidence": 0 if inputs.evidence is None else len(inputs.evidence),
        "roles": {role: int((sites["role"] == role).sum()) for role in _ROLES},
        "joins": int((repairs == "join").sum()),
        "components": max(int((repairs == "component").sum()), 1),
        "road_km": float(network.segments["length_km"].sum()),
    }


def _model_summary(study: Study, model: Model, spacing_rho: float | None) -> dict[str, Any]:
    is_own, halves = model.law.decay == TABLE, model.law.decay == EXPONENTIAL and model.rho > 0
    return {
        "kind": study.model.kind,
        "decay": "own" if is_own else study.model.decay,
        "rho": None if is_own else model.rho,
        "spacing_rho": spacing_rho,
        "half_distance_km": float(np.log(2) / model.rho) if halves else None,
        "rank_weights": study.model.rank_weights,
    }
