"""The steps of a run in order, and the result that they make."""

import platform
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version

import pandas as pd

from chronovia.analysis.verdict import verdict
from chronovia.basics.progress import Tracker
from chronovia.engine.executor import Executor
from chronovia.outputs.figure_process import Stage
from chronovia.pipeline.activation import activation
from chronovia.pipeline.dating import dating
from chronovia.pipeline.gather import Frames
from chronovia.pipeline.judging import Judged, calibration, fit, validation
from chronovia.pipeline.preparation import Prepared
from chronovia.pipeline.steps import Steps
from chronovia.pipeline.tables import public_periods, road_names
from chronovia.pipeline.uncertainty import ensemble, sensitivity, stability
from chronovia.pipeline.warnings import notices
from chronovia.results.dating_words import headline
from chronovia.results.result import Result
from chronovia.results.summary import FORMAT, Summary
from chronovia.study.settings import STEPS, Study

_PACKAGES = ("chronovia", "geopandas", "numba", "numpy", "pandas", "pyproj", "scipy", "shapely")


def analyse(
    prepared: Prepared,
    frames: Frames,
    executor: Executor,
    tracker: Tracker,
    offer: Callable[[Result, Stage], None] | None = None,
) -> Result:
    """Run the steps that the study wants.

    ``offer`` gets the result as it grows, so that it can be drawn while the run goes on.
    """
    inputs, network, advance = prepared.inputs, prepared.network, tracker.advance
    study, steps = inputs.study, Steps(inputs.study, tracker)
    with tracker.step("activation"):
        activated = activation(prepared, advance)
    model = activated.model
    record = Summary(
        format=FORMAT,
        title=study.title,
        versions={"python": platform.python_version(), **{p: version(p) for p in _PACKAGES}},
        seed=study.seed,
        inputs=_checksums(study),
        boundaries=inputs.boundaries,
        understood=inputs.understood,
        counts=activated.counts,
        model=prepared.parameters,
        steps=tuple(steps.ran),
        skipped={},
        notes=(*notices(prepared), *activated.notes),
        seconds={},
        verdict=(),
    )
    result = Result(
        study=study,
        record=record,
        segments=activated.segments,
        sites=activated.sites,
        parents=activated.parents,
        repairs=network.repairs,
        waterways=network.waterways,
        model=model,
        road_names=road_names(network),
        model_sites=pd.DataFrame(prepared.sites[["id", "name", "period", "role"]]),
        frames=frames,
    )
    if offer:
        offer(result, Stage.ACTIVATED)

    judged = steps.run("validation", validation, prepared, activated) or Judged(inputs.evidence)
    judged = steps.run("fit", fit, prepared, activated, judged, executor, advance) or judged
    judged = steps.run("calibration", calibration, prepared, model, judged, advance) or judged
    shifted = steps.run("sensitivity", sensitivity, prepared, model, executor, advance)
    left_out = steps.run("stability", stability, prepared, model, advance)
    drawn = steps.run("ensemble", ensemble, prepared, model, executor, advance)

    on_the_spread = verdict(
        validation=judged.validation,
        fit=judged.fit,
        truth=judged.truth,
        sweep=judged.sweep,
        calibration=judged.calibration,
        rho=prepared.parameters.rho,
    )
    findings = {
        "steps": tuple(steps.ran),
        "skipped": dict(steps.skipped),
        "notes": (*record.notes, *steps.notes),
        "seconds": dict(tracker.seconds),
        "validation": judged.validation,
        "fit": judged.fit,
        "truth": judged.truth,
        "sweep": judged.sweep,
        "calibration": judged.calibration,
        "sensitivity": shifted.record if shifted else None,
        "ensemble": drawn.record if drawn else None,
        "verdict": tuple(on_the_spread),
    }
    record, evidence = record.model_copy(update=findings), judged.evidence
    result = replace(
        result,
        record=record,
        evidence=None if evidence is None else public_periods(evidence, len(inputs.boundaries)),
        sensitivity=shifted.table if shifted else None,
        stability=left_out,
        ensemble=drawn.table if drawn else None,
        tables=judged.tables,
    )
    if offer:
        offer(result, Stage.JUDGED)

    dated = steps.run("dating", dating, prepared, advance)
    if dated is None:
        return result
    changes = {
        "dating": dated.record,
        "steps": tuple(step for step in STEPS if step in steps.ran),
        "seconds": tracker.seconds,
        "verdict": (*headline(dated.record), *record.verdict),
    }
    return replace(
        result,
        record=record.model_copy(update=changes),
        dates=dated.dates,
        roads=dated.roads,
        survey=dated.survey,
        contradictions=dated.contradictions,
        history=dated.history,
        evidence=None if result.evidence is None else result.evidence.assign(dating=dated.use),
    )


def _checksums(study: Study) -> dict[str, str | None]:
    sources = {"roads": study.roads, "sites": study.sites, "evidence": study.evidence}
    waterways = {f"waterways{i}": source.sha256 for i, source in enumerate(study.waterways)}
    return {name: source.sha256 for name, source in sources.items() if source} | waterways
