"""Mistakes in the settings, in plain words."""

import difflib
from pathlib import Path
from typing import Any, get_args

from pydantic_core import ErrorDetails

from chronovia.basics.errors import Problem
from chronovia.study.values import Section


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


def explain(error: ErrorDetails, study: type[Section], file: str | Path) -> Problem:
    """Say which key of a study is wrong, why, and what to write."""
    table, *rest = (part for part in error["loc"] if isinstance(part, str))
    field = study.model_fields.get(table)
    section = section_of(field.annotation) if field else None
    if section and rest:
        key, place, known = rest[0], f"[{table}] {rest[0]}", section.model_fields
    else:
        key, place, known = table, f"[{table}]" if section else table, study.model_fields
    if error["type"] == "extra_forbidden":
        fix = _suggest(key.lower(), list(known), study)
        return Problem("This key is unknown.", fix, file, place)
    if error["type"] == "missing" and error["loc"][-1] == key:
        return Problem("This is required.", "Add it to the study.", file, place)
    if error["type"] == "value_error":
        cause, _, fix = str(error["ctx"]["error"]).partition("; ")
        cause, fix = (f"{words[0].upper()}{words[1:]}." for words in (cause, fix or "correct it"))
        return Problem(cause, fix, file, place)
    if key == "boundaries" and error["type"] == "int_parsing":
        return Problem(f"{error['input']!r:.60} is no number.", "Write 27 BC as -27.", file, place)
    return Problem(f"{error['input']!r:.60} is not allowed.", f"{error['msg']}.", file, place)
