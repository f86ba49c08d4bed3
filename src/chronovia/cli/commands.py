"""The commands."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import chronovia
from chronovia.basics.words import WARNING, counted
from chronovia.cli.options import (
    Boundaries,
    Changes,
    Earliest,
    Files,
    Json,
    Latest,
    Out,
    at_most_three,
    settings,
)
from chronovia.cli.voices import STEPS, Voice, speaking

app = typer.Typer(
    help="Date road networks from dated settlements. To see how, run: chronovia demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Example(StrEnum):
    """The published data sets that can be fetched."""

    TUNISIA = "tunisia"


def _run(files: list[Path], out: Path, voice: Voice, **options: Any) -> None:
    progress = voice.progress(list(STEPS))
    result = chronovia.run(*at_most_three(files), out=out, progress=progress, **options)
    report = out / "report.html" if "report" in result.record.steps else None
    voice.say(result.describe())
    voice.finish(
        f"The results are in {out}." + (f" Open {report}" if report else ""),
        folder=out,
        layers=out / "results.gpkg",
        study=out / "study.toml",
        report=report,
    )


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
    with speaking() as voice:
        study = chronovia.write_demo(out)
        template = f"{study.name} is a template for your own"
        voice.say([f"The synthetic province's files are in {out}; {template}."])
        _run([study], out / "results", voice)


@app.command()
def example(name: Example, folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Download the paper's data and write its study file."""
    from chronovia.datasets.example import CREDIT, fetch_tunisia

    with speaking() as voice:
        voice.say([CREDIT, f'Now run: chronovia run "{fetch_tunisia(folder)}"'])


@app.command()
def init(
    files: Annotated[list[Path], typer.Argument(metavar="ROADS SITES [EVIDENCE]")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new file.")] = Path("study.toml"),
    earliest: Earliest = None,
    latest: Latest = None,
    boundaries: Boundaries = None,
    changes: Changes = None,
) -> None:
    """Write a commented study file from what was understood."""
    from chronovia.cli.starter import start_study

    with speaking() as voice:
        given = settings(changes, earliest, latest, boundaries)
        voice.say(start_study(at_most_three(files), given, out))
        voice.finish(f'Wrote {out}. Read it over, and then run: chronovia run "{out}"')


@app.command()
def check(
    files: Files,
    earliest: Earliest = None,
    latest: Latest = None,
    boundaries: Boundaries = None,
    changes: Changes = None,
    as_json: Json = False,
) -> None:
    """Read everything, list every problem, and say what was understood."""
    with speaking(as_json) as voice:
        given = settings(changes, earliest, latest, boundaries)
        progress = voice.progress(["read", "compiling", "network"])
        said = chronovia.check(*at_most_three(files), settings=given, progress=progress)
        voice.say(said)
        warnings = sum(sentence.startswith(WARNING) for sentence in said)
        verdict = f"It can be run, but see the {counted(warnings, 'warning')} above."
        voice.finish(verdict if warnings else "No problems found.")


@app.command()
def run(
    files: Files,
    out: Out = Path("results"),
    earliest: Earliest = None,
    latest: Latest = None,
    boundaries: Boundaries = None,
    changes: Changes = None,
    steps: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="With commas, some of: activation, dating, validation, fit, calibration, "
            "sensitivity, stability, ensemble, figures, report. By default, all that the study has "
            "inputs for.",
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Replaces the study's.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run the draws.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Date the roads, and write tables, GIS layers, figures and a report."""
    named = None if steps is None else steps.lower().replace(",", " ").split()
    with speaking(as_json) as voice:
        given = settings(changes, earliest, latest, boundaries)
        _run(files, out, voice, settings=given, steps=named, seed=seed, scheduler=scheduler)


@app.command()
def when(
    folder: Annotated[Path, typer.Argument(metavar="RESULTS", help="A results folder.")],
    first: Annotated[str, typer.Argument(metavar="ROAD|SITE", help="A name, or a site's id.")],
    second: Annotated[str | None, typer.Argument(metavar="[ROAD|SITE]")] = None,
) -> None:
    """Say when a road opened, which of two is older, or when a road first joined two sites."""
    with speaking() as voice:
        voice.say(chronovia.load(folder).answer(first, second))


@app.command()
def compare(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR DIR...", help="Results folders.")],
    out: Out = Path("comparison"),
) -> None:
    """Set runs on one network side by side."""
    with speaking() as voice:
        voice.say(chronovia.compare(*folders, out=out).describe())
        voice.finish(f"The comparison is in {out}.")
