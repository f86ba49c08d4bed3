"""The command line: a thin layer over the Python API."""

import shutil
import sys
import textwrap
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer

import chronovia
from chronovia.basics.errors import InputError, refusal

app = typer.Typer(
    help="Date road networks from dated settlements. To see how, run: chronovia demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="STUDY | ROADS SITES [EVIDENCE]",
        help="A study file, or the input files themselves, with default settings.",
    ),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]


class Example(StrEnum):
    """The published data sets that can be fetched."""

    TUNISIA = "tunisia"


def _say(sentences: Iterable[str], file: TextIO | None = None) -> None:
    """Print sentences, wrapped on a terminal. Control characters in users' text stay inert."""
    file = file or sys.stdout
    width = min(shutil.get_terminal_size().columns - 1, 110)
    for line in (line for sentence in sentences for line in sentence.split("\n")):
        text = "".join(c if c.isprintable() else " " for c in line)
        if file.isatty():
            text = textwrap.fill(
                text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
            )
        print(text, file=file)


def _run(files: list[Path], out: Path, **options: Any) -> None:
    result = chronovia.run(*_at_most_three(files), out=out, **options)
    report = f" Open {out / 'report.html'}" if "report" in result.summary["seconds"] else ""
    _say([*result.describe(), f"The results are in {out}.{report}"])


def _at_most_three(files: list[Path]) -> list[Path]:
    if len(files) > 3:
        fix = "Give roads, sites and evidence, with quotes round a path that has spaces."
        raise refusal(f"{len(files)} files were given.", fix)
    return files


def _show_version(asked: bool) -> None:
    if asked:
        print(f"chronovia {chronovia.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def demo(out: Out = Path("chronovia-demo")) -> None:
    """Run a synthetic province, and leave its files as a template."""
    study = chronovia.write_demo(out)
    _say([f"The synthetic province's files are in {out}; {study.name} is a template for your own."])
    _run([study], out / "results")


@app.command()
def example(name: Example, folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Download the paper's data and write its study file."""
    from chronovia.datasets.example import CREDIT, fetch_tunisia

    _say([CREDIT, f'Now run: chronovia run "{fetch_tunisia(folder)}"'])


@app.command()
def check(files: Files) -> None:
    """Read everything, list every problem, and say what was understood."""
    _say([*chronovia.check(*_at_most_three(files)), "No problems found."])


@app.command()
def run(
    files: Files,
    out: Out = Path("results"),
    steps: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="With commas, some of: activation, validation, fit, calibration, sensitivity, "
            "stability, ensemble, figures, report. By default, all that the study has inputs for.",
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Replaces the study's.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run the draws.")
    ] = None,
) -> None:
    """Date the roads, and write tables, GIS layers, figures and a report."""
    named = None if steps is None else steps.lower().replace(",", " ").split()
    _run(files, out, steps=named, seed=seed, scheduler=scheduler)


@app.command()
def compare(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR DIR...", help="Results folders.")],
    out: Out = Path("comparison"),
) -> None:
    """Set runs on one network side by side."""
    comparison = chronovia.compare(*folders, out=out)
    _say([*comparison.describe(), f"The comparison is in {out}."])


def main() -> None:
    """Run the command line. Bad input gives a message and exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="chronovia")
    except InputError as error:
        message = str(error)
    except MemoryError:
        message = "The study does not fit in memory. Use fewer periods or steps, or a smaller area."
    except OSError as error:
        message = f"{error}. Check the path, its permissions and the free space on its disk."
    else:
        return
    _say([message], sys.stderr)
    sys.exit(2)
