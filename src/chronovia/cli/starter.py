"""``chronovia init``: a first study file, with what was understood and every setting explained."""

import os
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from chronovia.basics.errors import InputError, Problem, refusal
from chronovia.folder.provenance import relative_settings
from chronovia.inputs.read import read_inputs
from chronovia.network import build_network
from chronovia.pipeline.defaults import choose_periods, scale_lengths
from chronovia.pipeline.gather import gather_study
from chronovia.study.reference import Table, as_toml, tables
from chronovia.study.settings import Study

_HEADING = (
    "A study for chronovia. A line that starts with # has no effect; to use a setting, delete the "
    "# before its key. Paths start from this file's folder. `chronovia check` tries your changes."
)
_ALWAYS_SHOWN = ("", "roads", "sites", "time", "model")


def start_study(files: list[Path], settings: dict[str, Any], out: Path) -> list[str]:
    """Write a new study file, and say what was understood.

    Problems inside the inputs are raised, but the file is still written, as it is where most of
    them are put right.
    """
    if out.suffix.lower() != ".toml":
        raise refusal("A study file's name ends in .toml.", "Try --out study.toml.", out)
    if os.path.lexists(out):
        raise refusal("This exists already.", "Name a new file with --out.", out)
    if len(files) < 2 or files[0].suffix.lower() == ".toml":
        raise refusal("init starts from the inputs.", "Give a road map and then a table of sites.")
    given, _ = gather_study(files[0], files[1], files[2] if files[2:] else None, settings)
    try:
        inputs = scale_lengths(read_inputs(given))
        inputs = choose_periods(inputs, build_network(inputs))
    except InputError as error:
        if not all(file.exists() for file in files):
            raise
        _write(out, given, given, ["To put right:", *map(str, error.problems)])
        fix = f'Make the changes there, and then run: chronovia check "{out}"'
        raise InputError(*error.problems, Problem("This has been written.", fix, out)) from None
    _write(out, given, inputs.study, ["What was understood:", *inputs.understood])
    return list(inputs.understood)


def _write(out: Path, given: Study, understood: Study, notes: list[str]) -> None:
    values = relative_settings(understood, out.parent)
    chosen = given.model_dump(exclude_unset=True, exclude_none=True)
    lines = [*_comments([_HEADING]), "#", *_comments(notes)]
    for table in tables():
        if not table.name:
            lines += _keys(table, values, chosen)
        elif table.name in (*_ALWAYS_SHOWN, *chosen):
            header = f"[[{table.name}]]" if table.repeats else f"[{table.name}]"
            pair = values.get(table.name, {}), chosen.get(table.name, {})
            for held, asked in zip(*pair, strict=True) if table.repeats else [pair]:
                lines += ["", "", f"{header}  # {table.description}", *_keys(table, held, asked)]
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("x", encoding="utf-8") as file:
        file.write("\n".join([*lines, ""]))


def _keys(table: Table, values: dict[str, Any], chosen: dict[str, Any]) -> list[str]:
    """Write the keys that are in force, and then the others as comments.

    Columns that were recognised are set. Numbers that were worked out, such as the periods, are
    only shown, so that they go on following the data.
    """
    used, others = [], []
    for key in table.keys:
        if key.name == "sha256" and key.name not in chosen:
            continue
        value = values.get(key.name)
        written = "" if value in (None, "", (), []) else as_toml(value)
        recognised = written.startswith(('"', '["')) and written != key.default
        explained = ["", *_comments([key.description])]
        if key.name in chosen or recognised:
            used += [*explained, f"{key.name} = {as_toml(value)}"]
        else:
            others += [*explained, f"# {key.name} = {written or key.blank}"]
    return used + others


def _comments(sentences: Iterable[str]) -> Iterator[str]:
    """Wrap sentences as comments. A line break in a user's text must not start a setting."""
    for sentence in sentences:
        text = "".join(c if c.isprintable() else " " for c in sentence)
        yield from (f"# {line}" for line in textwrap.wrap(text, 98))
