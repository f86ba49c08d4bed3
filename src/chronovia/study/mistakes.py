"""Mistakes in the settings, in plain words."""

import difflib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from pydantic_core import ErrorDetails

from chronovia.basics.errors import Problem
from chronovia.study.values import Section

_WANTED = {
    "greater_than": "greater than {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than": "less than {lt}",
    "less_than_equal": "at most {le}",
    "too_long": "a list of at most {max_length}",
    "too_short": "a list of at least {min_length}",
    "literal_error": "{expected}",
    "missing": "a longer list",
    "finite": "a number",
    "float": "a number, without quotes",
    "int": "a whole number, without quotes",
    "string": "text in quotes",
    "path": "a file's path in quotes",
    "tuple": "a list in square brackets",
    "dict": "a table, like {{ a = 1, b = 2 }}",
    "model": "a table with its own keys",
}
"""What a value must be, by the kind of pydantic's error or else by that kind's first word."""


def section_of(annotation: Any) -> type[Section] | None:
    """Give the table that a field of the study holds, if it holds one."""
    options = (annotation, *get_args(annotation))
    return next((x for x in options if isinstance(x, type) and issubclass(x, Section)), None)


def _suggest(key: str, known: list[str], study: type[Section]) -> str:
    tables = {name: section_of(field.annotation) for name, field in study.model_fields.items()}
    homes = [
        f"under [{name}]" for name, held in tables.items() if held and key in held.model_fields
    ]
    if key in tables and not tables[key]:
        homes = ["at the top, before any table"]
    advice = [f"It belongs {' or '.join(homes)}."] if homes and key not in known else []
    for nearest in difflib.get_close_matches(key, known, n=1, cutoff=0.7 if advice else 0.5):
        advice.insert(0, f"Did you mean '{nearest}'?")
    return " ".join(advice) or f"Use one of: {', '.join(known)}."


def _one(error: ErrorDetails, study: type[Section], file: str | Path) -> Problem:
    table, *rest = (part for part in error["loc"] if isinstance(part, str))
    field = study.model_fields.get(table)
    section = section_of(field.annotation) if field else None
    if section and rest:
        key, place, known = rest[0], f"[{table}] {rest[0]}", section.model_fields
    else:
        key, place, known = table, f"[{table}]" if section else table, study.model_fields
    kind, last = error["type"], str(error["loc"][-1])
    inner = section_of(known[key].annotation) if key in known and rest[1:] else None
    if inner and last in (*inner.model_fields, *(rest[-1:] * (kind == "extra_forbidden"))):
        key, place, known = last, f"{place}.{last}", inner.model_fields
    if kind == "extra_forbidden":
        return Problem(
            "This key is unknown.", _suggest(key.lower(), list(known), study), file, place
        )
    if kind == "missing" and last == key:
        return Problem("This is required.", "Add it to the study.", file, place)
    if kind == "value_error":
        cause, _, fix = str(error["ctx"]["error"]).partition("; ")
        cause, fix = (f"{words[0].upper()}{words[1:]}." for words in (cause, fix or "correct it"))
        return Problem(cause, fix, file, place)
    limits = {name: _plain(value) for name, value in error.get("ctx", {}).items()}
    wanted = _WANTED.get(kind) or _WANTED.get(kind.split("_")[0], "of another form")
    fix = f"It must be {wanted.format(**limits)}. {known[key].description}"
    return Problem(f"{_plain(error['input']):.60} is not allowed.", fix, file, place)


def _plain(value: object) -> str:
    """Write a value as a study file would."""
    if isinstance(value, str):
        return value if value.startswith("'") else f"'{value}'"
    if isinstance(value, int | float):
        return str(value).lower().removesuffix(".0")
    with suppress(TypeError, ValueError):
        return json.dumps(value, ensure_ascii=False)
    return "This value"


def _is_wrong_type(error: ErrorDetails) -> bool:
    return error["type"].endswith("_type") or error["type"] == "literal_error"


def explain(errors: list[ErrorDetails], study: type[Section], file: str | Path) -> list[Problem]:
    """Say which keys of a study are wrong, why, and what to write."""
    # A key that takes several forms fails once for each. The form that came closest says most.
    problems: dict[str, Problem] = {}
    for error in sorted(
        errors, key=lambda e: (e["type"] != "value_error", _is_wrong_type(e), -len(e["loc"]))
    ):
        problem = _one(error, study, file)
        if not any(f"{place}.".startswith(f"{problem.place}.") for place in problems):
            problems[problem.place] = problem
    return list(problems.values())


def explain_syntax(error: Exception, file: Path) -> Problem:
    """Say where a study file stops being TOML."""
    if isinstance(error, UnicodeDecodeError):
        return Problem("This is not text in UTF-8.", "Save the study file as UTF-8.", file)
    line = re.search("line [0-9]+", str(error))
    place = line[0] if line else "last line"
    if re.search("twice|overwrite", str(error)):
        return Problem("This key or table is given twice.", "Keep one of the two.", file, place)
    fix = (
        'Write it like key = "text" or key = [1, 2]. '
        "Put text in straight quotes, and write paths with / not \\."
    )
    return Problem("This is not a line of a study file.", fix, file, place)
