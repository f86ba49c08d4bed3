"""The results folder: save a result, load it back, and check beforehand that saving can work."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from pydantic_core import to_json

from chronovia.basics.errors import refusal
from chronovia.outputs.gis import write_geopackage
from chronovia.outputs.provenance import input_files, write_study
from chronovia.outputs.staging import check_free, staged
from chronovia.outputs.store import STORE, read_store, write_store
from chronovia.outputs.tables import write_csv
from chronovia.results.result import Result
from chronovia.study.settings import STEPS

FORMAT = 1
KIND = "results"
FIGURE_SUFFIXES = (".png", ".pdf", ".svg", ".gif")
CSV_TABLES = ("segments", "parents", "sites", "evidence", "sensitivity", "stability", "ensemble")
FILES = (
    *(f"{name}.csv" for name in CSV_TABLES),
    *("results.gpkg", "segments.qml", "summary.json", "study.toml", "report.html"),
    *(f"tables/{name}.csv" for name in ("shuffles", "reliability", "truth", "profile", "sweep")),
    *(f"{STORE}/{name}" for name in ("contents.json", "arrays.npz")),
)


def check_writable(folder: str | Path) -> None:
    """Refuse a folder that is read-only, or where results would overwrite a user's file."""
    names = list(FILES)
    if (figures := Path(folder) / "figures").is_dir():  # importing their names takes a while
        from chronovia.outputs.figures.files import FIGURES

        stems = {figure.__name__ for figure in FIGURES}
        found = (file for file in figures.glob("*") if file.stem in stems)
        names += [f"figures/{file.name}" for file in found if file.suffix in FIGURE_SUFFIXES]
    check_free(folder, names, KIND)


def save(result: Result, folder: str | Path, *, figures: bool = True, report: bool = True) -> None:
    """Write a results folder, whole or not at all.

    Earlier results there are replaced, and no other file is touched. The ``steps`` and ``seconds``
    of ``result.summary`` are updated with what was written.

    Raises
    ------
    InputError
        If a file of the user's is in the way, or the folder cannot be written.
    """
    folder = Path(folder)
    check_writable(folder)
    summary, drawn = result.summary, {"figures": figures, "report": report}
    summary["seconds"] = {step: s for step, s in summary["seconds"].items() if step not in drawn}
    summary["steps"] = [step for step in STEPS if drawn.get(step, step in summary["steps"])]
    with staged(folder, KIND, keep=input_files(result)) as stage:
        with _timed(result, "writing"):
            _write_data(result, stage, folder)
        if figures:
            with _timed(result, "figures"):
                from chronovia.outputs.figures import write_figures

                write_figures(result, stage / "figures")
        if report:
            with _timed(result, "report"):
                from chronovia.outputs.report import write_report

                write_report(result, stage / "report.html", figures=stage / "figures")
        text = to_json(summary, indent=2, inf_nan_mode="null")  # JSON has no NaN
        (stage / "summary.json").write_bytes(text + b"\n")


def load(folder: str | Path) -> Result:
    """Read a results folder back. The input files are not needed.

    Raises
    ------
    InputError
        If the folder holds no results, is damaged, or comes from a later chronovia.
    """
    folder = Path(folder)
    file = folder / "summary.json"
    if not file.is_file():
        fix = "Give the folder that `chronovia run` wrote, which holds summary.json."
        raise refusal("There are no results here.", fix, folder)
    with _refusing_damage(folder):
        summary: dict[str, Any] = json.loads(file.read_bytes())
        later = summary["format"] > FORMAT
    if later:
        cause = f"These results are in format {summary['format']}, and this chronovia reads"
        raise refusal(f"{cause} up to format {FORMAT}.", "Upgrade chronovia.", file)
    with _refusing_damage(folder):
        return read_store(folder, summary)


def _write_data(result: Result, stage: Path, folder: Path) -> None:
    for name in CSV_TABLES:
        if (table := getattr(result, name)) is not None:
            write_csv(table, stage / f"{name}.csv")
    for name, table in result.tables.items():
        (stage / "tables").mkdir(exist_ok=True)
        write_csv(table, stage / "tables" / f"{name}.csv")
    write_geopackage(result, stage / "results.gpkg")
    write_study(result, stage, folder)
    write_store(result, stage, folder)


@contextmanager
def _timed(result: Result, step: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    result.summary["seconds"][step] = round(time.perf_counter() - start, 3)


@contextmanager
def _refusing_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        BadZipFile,
    ) as error:
        cause = f"These results are incomplete or damaged ({error!s:.200})."
        fix = f"Copy the whole folder, {STORE}/ included, or run the study again."
        raise refusal(cause, fix, folder) from error
