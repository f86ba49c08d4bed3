"""Every setting with its description: the source of `init`'s comments, the manual and the forms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args, get_origin

import tomli_w

from chronovia.study.mistakes import section_of
from chronovia.study.settings import Study
from chronovia.study.values import Section


@dataclass(frozen=True)
class Key:
    """One key of a study file.

    Its ``default`` is TOML, or empty where there is none. ``blank`` shows the form of a value.
    """

    name: str
    description: str
    default: str
    required: bool
    blank: str


@dataclass(frozen=True)
class Table:
    """One table of a study file. The keys before the first table have an empty ``name``."""

    name: str
    description: str
    keys: tuple[Key, ...]
    repeats: bool = False


def as_toml(value: Any) -> str:
    """Write a value on one line."""
    if isinstance(value, Mapping):
        pairs = (f"{_line({key: 0}).removesuffix('0')}{as_toml(x)}" for key, x in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_toml, value))}]"
    return _line({"value": value}).removeprefix("value = ")


def _line(pair: dict[str, Any]) -> str:
    return tomli_w.dumps(pair).rstrip("\n")


def _blank(annotation: Any) -> str:
    if get_origin(annotation) is tuple:
        return "[...]"
    return '"..."' if str in get_args(annotation) else "..."


def _keys(section: type[Section]) -> tuple[Key, ...]:
    return tuple(
        Key(
            name,
            field.description or "",
            "" if field.is_required() or field.default in (None, ()) else as_toml(field.default),
            field.is_required(),
            _blank(field.annotation),
        )
        for name, field in section.model_fields.items()
        if section is not Study or not section_of(field.annotation)
    )


def tables() -> list[Table]:
    """List the tables of a study file, in their usual order."""
    return [Table("", "", _keys(Study))] + [
        Table(name, field.description or "", _keys(section), field.default == ())
        for name, field in Study.model_fields.items()
        if (section := section_of(field.annotation))
    ]
