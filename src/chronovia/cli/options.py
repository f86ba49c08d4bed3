"""The arguments that several commands share, and the settings that they stand for."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from chronovia.basics.errors import refusal

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="STUDY | ROADS SITES [EVIDENCE]",
        help="A study file, or the input files themselves, with default settings.",
    ),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]
Earliest = Annotated[
    str | None, typer.Option(metavar="DATE", help='No road is older than this, such as "350 BC".')
]
Latest = Annotated[
    str | None, typer.Option(metavar="DATE", help="Every road on the map had opened by then.")
]
Boundaries = Annotated[
    str | None,
    typer.Option(metavar="LIST", help='The last year of each period: "100 BC, 27 BC, AD 100".'),
]
Changes = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Any key of a study file, after its table: sites.date=Founded. May be repeated.",
    ),
]
Json = Annotated[
    bool, typer.Option("--json", help="Print progress and problems as lines of JSON, for programs.")
]


def at_most_three(files: list[Path]) -> list[Path]:
    """Refuse more files than roads, sites and evidence."""
    if len(files) > 3:
        fix = "Give roads, sites and evidence, with quotes round a path or a date that has spaces."
        raise refusal(f"{len(files)} files were given.", fix)
    return files


def settings(
    changes: Iterable[str] | None, earliest: str | None, latest: str | None, boundaries: str | None
) -> dict[str, Any]:
    """Give the options as the tables of a study file."""
    pairs = list(map(_split, changes or ()))
    time = {"earliest": earliest, "latest": latest, "boundaries": boundaries}
    pairs += [(f"time.{key}", text) for key, text in time.items() if text is not None]
    tables: dict[str, Any] = {}
    for key, text in pairs:
        *homes, name = (part.strip() for part in key.split("."))
        table = tables
        for home in homes:
            table = table.setdefault(home, {})
            if not isinstance(table, dict):
                break
        if not isinstance(table, dict) or name in table:
            raise refusal("This is given twice.", "Keep one of the two.", "--set", key)
        table[name] = _dates(text) if key == "time.boundaries" else _value(text)
    return tables


def _split(change: str) -> tuple[str, str]:
    key, equals, text = (part.strip() for part in change.partition("="))
    if not (key and equals):
        fix = "Write the table, the key and the value, like sites.date=Founded."
        raise refusal(f"'{change}' is not KEY=VALUE.", fix, "--set")
    return key, text


def _value(text: str) -> Any:
    """Read a value as a study file would, except that text needs no quotes, nor a list brackets."""
    try:
        (values,) = tomllib.loads(f"values = [{text}]").values()
    except (ValueError, RecursionError):
        return text
    if not values or any(hasattr(value, "isoformat") for value in values):
        return text  # a day such as 1905-06-01 is read like any other date
    return values if len(values) > 1 else values[0]


def _dates(text: str) -> list[Any]:
    """Split a list of dates at its commas, and plain numbers at spaces too."""
    between = "," if re.search("[A-Za-z]", text) else r"[,\s]"
    return [_value(x.strip()) for x in re.split(between, text.strip(" []")) if x.strip()]
