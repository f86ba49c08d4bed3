"""The arguments of ``run`` and ``check`` as a study and any data frames that stand in for files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from chronovia.basics.errors import refusal
from chronovia.inputs.sheets import TEXTS, WORKBOOKS
from chronovia.study.settings import Study, parse_study, read_settings

Input: TypeAlias = str | Path | pd.DataFrame
Frames = dict[str, pd.DataFrame]
_INPUTS = ("roads", "sites", "evidence", "waterways")


def gather_study(
    source: Study | Input | None,
    sites: Input | None,
    evidence: Input | None,
    changes: Mapping[str, Any],
) -> tuple[Study, Frames]:
    """Start from a study, or from roads and sites, and apply changes to its tables and keys."""
    label = str(source) if isinstance(source, str | Path) else "roads"
    suffix = Path(label).suffix.lower()
    file = Path(label) if suffix == ".toml" else None
    given: list[tuple[str, Any]] = [("sites", sites), ("evidence", evidence), *changes.items()]
    fix = "Give a study file, or a road map and then a table of sites."
    if isinstance(source, Study):
        settings = source.model_dump(exclude_none=True, exclude_unset=True)
    elif file:
        settings = read_settings(file)
    elif sites is None:
        raise refusal("This is not a study file (.toml), and no sites were given.", fix, label)
    elif suffix in (*TEXTS, *WORKBOOKS):
        raise refusal("This is a table, not a road map.", fix, label)
    else:
        settings = {}
        given.insert(0, ("roads", source))

    frames: Frames = {}
    for name, value in given:
        if isinstance(value, pd.Series):
            value = value.to_frame("geometry")
        if name in _INPUTS and isinstance(value, str | Path | pd.DataFrame):
            value = {"path": value}
        if name == "waterways" and isinstance(value, Mapping):
            value = [value]
        if value is not None:
            _update(settings, name, value)
    for name in ("roads", "sites", "evidence"):
        if name in settings:
            settings[name] = _take_frame(name, settings[name], frames)
    if isinstance(waterways := settings.get("waterways"), list | tuple):
        settings["waterways"] = [
            _take_frame(f"waterways{i}", table, frames) for i, table in enumerate(waterways)
        ]
    return parse_study(settings, file), frames


def _update(settings: dict[str, Any], name: str, value: Any) -> None:
    """Set a key, or merge a table into the one that is there."""
    old = settings.get(name)
    if not isinstance(value, Mapping) or not isinstance(old, Mapping):
        settings[name] = value
        return
    settings[name] = {**old, **value}
    if isinstance(value.get("path"), str | Path):  # the caller's, so not relative to the study
        settings[name]["path"] = Path(value["path"]).absolute()
    if "rho" not in value and value.get("decay") not in (None, old.get("decay", "exponential")):
        settings[name].pop("rho", None)  # a rate per km is no exponent, nor the other way round
    if "path" in value:
        settings[name]["sha256"] = value.get("sha256")


def _take_frame(name: str, table: Any, frames: Frames) -> Any:
    if not isinstance(table, Mapping) or not isinstance(table.get("path"), pd.DataFrame):
        return table
    frames[name] = table["path"].copy()
    return {**table, "path": name}
