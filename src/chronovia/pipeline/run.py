"""The public functions that run a study, check it, or only build its network."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chronovia.basics.progress import Callback, Tracker
from chronovia.engine.executor import connect
from chronovia.folder.saving import check_writable, write_folder
from chronovia.network import Network
from chronovia.outputs.figure_process import FigureProcess
from chronovia.pipeline.analyse import analyse
from chronovia.pipeline.gather import Input, gather_study
from chronovia.pipeline.own_influence import Influence
from chronovia.pipeline.preparation import prepare
from chronovia.pipeline.progress import tracking
from chronovia.pipeline.span import describe_span
from chronovia.pipeline.steps import wanted_steps
from chronovia.pipeline.warnings import notices
from chronovia.results.describe import describe_inputs
from chronovia.results.result import Result
from chronovia.study.settings import Study

if TYPE_CHECKING:
    from distributed import Client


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
    progress: bool | Callback = True,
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
        Whether to show a bar on a terminal or in a notebook; or a function that gets each
        `Progress`, and cancels the run by raising an exception.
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
    if out is not None:
        check_writable(Path(out))
    figures, report = (out is not None and s in wanted_steps(study) for s in ("figures", "report"))
    with (
        tracking(progress) as tracker,
        connect(scheduler, tracker.note) as executor,
        FigureProcess() as drawing,
    ):
        prepared = prepare(study, frames, influence, tracker)
        result = analyse(prepared, frames, executor, tracker, drawing.offer if figures else None)
        if out is None:
            return result
        return write_folder(result, Path(out), tracker, drawing if figures else None, report=report)


def check(
    source: Study | Input | None = None,
    /,
    sites: Input | None = None,
    evidence: Input | None = None,
    *,
    progress: bool | Callback = True,
    settings: Mapping[str, Any] | None = None,
    **changes: Any,
) -> list[str]:
    """Read a study as ``run`` would, and say what was understood. It computes no probability.

    A sentence that starts with ``Warning:`` names something that would spoil the results.

    Raises
    ------
    InputError
        With every problem that was found in the input.
    """
    study, frames = gather_study(source, sites, evidence, {**(settings or {}), **changes})
    with tracking(progress) as tracker:
        prepared = prepare(study, frames, None, tracker)
    repairs = prepared.network.repairs["kind"].value_counts()
    listed = ", ".join(f"{kind}: {count:,}" for kind, count in repairs.items())
    return [
        *prepared.inputs.understood,
        *describe_inputs(prepared.counts, prepared.inputs.boundaries, prepared.parameters),
        *([f"The repairs layer will list: {listed}."] if listed else []),
        *([describe_span(prepared)] if "dating" in wanted_steps(study) else []),
        *notices(prepared),
    ]


def build_network(
    source: Study | Input | None = None,
    /,
    sites: Input | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    **changes: Any,
) -> Network:
    """Repair a study's roads and link its sites as ``run`` would, and give that network.

    Raises
    ------
    InputError
        With every problem that was found in the input.
    """
    study, frames = gather_study(source, sites, None, {**(settings or {}), **changes})
    return prepare(study, frames, None, Tracker()).network
