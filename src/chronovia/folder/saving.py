"""Saving a result as a folder, and checking beforehand that this can work."""

from dataclasses import replace
from pathlib import Path

from chronovia.basics.errors import InputError
from chronovia.basics.progress import Tracker
from chronovia.folder.provenance import as_read, input_files, relative_settings, write_study
from chronovia.folder.store import STORE, write_store
from chronovia.outputs.figure_process import FigureProcess, Stage
from chronovia.outputs.gis import write_geopackage
from chronovia.outputs.staging import check_free, staged
from chronovia.outputs.tables import write_csv
from chronovia.results.result import PER_SEGMENT, Result, in_segment_order
from chronovia.results.summary import FORMAT
from chronovia.study.settings import STEPS

KIND = "results"
FIGURE_SUFFIXES = (".png", ".pdf", ".svg", ".gif")
CSV_TABLES = (
    *PER_SEGMENT,
    "roads",
    "survey",
    "contradictions",
    "parents",
    "sites",
    "evidence",
    "stability",
)
FILES = (
    *(f"{name}.csv" for name in CSV_TABLES),
    *("results.gpkg", "segments.qml", "summary.json", "study.toml", "report.html"),
    *(f"tables/{name}.csv" for name in ("shuffles", "reliability", "truth", "profile", "sweep")),
    *(f"{STORE}/{name}" for name in ("contents.json", "arrays.npz")),
)


def check_writable(folder: str | Path) -> None:
    """Refuse a folder that is read-only, or where results would overwrite a user's file."""
    figures = [file for file in Path(folder).glob("figures/*") if file.suffix in FIGURE_SUFFIXES]
    try:
        check_free(folder, [*FILES, *(f"figures/{file.name}" for file in figures)], KIND)
    except InputError:  # a user's picture is in the way only if it has the name of one of ours
        from chronovia.outputs.figures.files import FIGURES  # which takes a while

        stems = {figure.__name__ for figure in FIGURES}
        ours = (f"figures/{file.name}" for file in figures if file.stem in stems)
        check_free(folder, [*FILES, *ours], KIND)


def save(result: Result, folder: str | Path, *, figures: bool = True, report: bool = True) -> None:
    """Write a results folder, whole or not at all.

    Earlier results there are replaced, and no other file is touched.

    Raises
    ------
    InputError
        If a file of the user's is in the way, or the folder cannot be written.
    """
    with FigureProcess() as drawing:
        write_folder(result, Path(folder), Tracker(), drawing if figures else None, report=report)


def write_folder(
    result: Result, folder: Path, tracker: Tracker, figures: FigureProcess | None, *, report: bool
) -> Result:
    """Save a result, and give a copy whose summary has the steps and times of writing it."""
    check_writable(folder)
    record, drawn = result.record, {"figures": figures is not None, "report": report}
    steps = tuple(step for step in STEPS if drawn.get(step, step in record.steps))
    seconds = {step: time for step, time in record.seconds.items() if step not in drawn}
    record = record.model_copy(update={"format": FORMAT, "steps": steps, "seconds": seconds})
    frames = {name: as_read(frame) for name, frame in result.frames.items()}
    result = in_segment_order(replace(result, record=record, frames=frames))
    if figures:
        figures.offer(result, Stage.DATED)
    with staged(folder, KIND, keep=input_files(result)) as stage:
        with tracker.step("writing"):
            _write_data(result, stage, folder)
        # The report needs only the charts, so it can be written while the maps are drawn.
        charts = figures.wait_for_charts() if figures and report else None
        if charts:
            _write_report(result, stage, charts, tracker)
        if figures:
            with tracker.step("figures"):
                figures.collect(result, stage / "figures", tracker.advance)
        if report and not charts:
            _write_report(result, stage, stage / "figures", tracker)
        record = record.model_copy(update={"seconds": seconds | tracker.seconds})
        (stage / "summary.json").write_bytes(f"{record.to_json()}\n".encode())
    return replace(result, record=record)


def _write_report(result: Result, stage: Path, charts: Path, tracker: Tracker) -> None:
    with tracker.step("report"):
        from chronovia.outputs.report import write_report

        write_report(result, stage / "report.html", figures=charts)


def _write_data(result: Result, stage: Path, folder: Path) -> None:
    for name in CSV_TABLES:
        if (table := getattr(result, name)) is not None:
            write_csv(table, stage / f"{name}.csv")
    for name, table in result.tables.items():
        (stage / "tables").mkdir(exist_ok=True)
        write_csv(table, stage / "tables" / f"{name}.csv")
    write_geopackage(result, stage / "results.gpkg")
    write_study(result, stage, folder)
    write_store(result, stage, relative_settings(result.study, folder))
