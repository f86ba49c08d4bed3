"""The arguments of ``run`` and ``check`` as a study and any data frames that stand in for files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from chronovia.basics.errors import refusal
from chronovia.inputs.sheets import TEXTS, WORKBOOKS
from chronovia.study.settings import Study, parse_study, read_settings
from chronovia.study.values import is_local

Input: TypeAlias = str | Path | Sequence[str | Path] | pd.DataFrame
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
    was_power = _key(settings, "model", "decay") == "power"
    for name, value in given:
        if isinstance(value, pd.Series):
            value = value.to_frame("geometry")
        if name in _INPUTS and (isinstance(value, pd.DataFrame) or _are_paths(value)):
            value = {"path": value}
        if name == "waterways" and isinstance(value, Mapping):
            value = [value]
        if value is not None:
            _update(settings, name, _from_working_folder(name, value) if file else value)
    for name in ("roads", "sites", "evidence"):
        if name in settings:
            settings[name] = _take_frame(name, settings[name], frames)
    if isinstance(waterways := settings.get("waterways"), list | tuple):
        settings["waterways"] = [
            _take_frame(f"waterways{i}", table, frames) for i, table in enumerate(waterways)
        ]
    _refuse_frames(settings)
    study = parse_study(settings, file)
    if (
        was_power
        and study.model.decay != "power"
        and _key(settings, "ensemble", "rho") != _key(changes, "ensemble", "rho")
    ):
        cause = "This is a range of exponents, and under exponential decay rho is a rate per km."
        fix = "Give it anew along with the decay, such as [0.04, 0.16]."
        raise refusal(cause, fix, file or "settings", "[ensemble] rho")
    return study, frames


def _key(settings: Mapping[str, Any], table: str, key: str) -> Any:
    held = settings.get(table)
    return held.get(key) if isinstance(held, Mapping) else None


def _are_paths(value: Any) -> bool:
    listed = value if isinstance(value, list | tuple) and value else [value]
    return all(isinstance(each, str | Path) for each in listed)


def _from_working_folder(key: str, value: Any) -> Any:
    """Anchor the caller's paths, which would otherwise start from the study file."""
    if isinstance(value, Mapping):
        return {name: _from_working_folder(name, inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_from_working_folder(key, inner) for inner in value]
    if key in ("path", "area") and isinstance(value, str | Path) and is_local(value):
        return Path(value).absolute()
    return value


def _update(settings: dict[str, Any], name: str, value: Any) -> None:
    """Set a key, or merge a table into the one that is there, less what no longer applies."""
    old = settings.get(name)
    if not isinstance(value, Mapping):
        settings[name] = value
        return
    old = dict(old) if isinstance(old, Mapping) else {}
    if name == "model" and value.get("decay") not in (None, old.get("decay", "exponential")):
        # A rate per km is no exponent, nor the other way round.
        old.pop("rho", None)
    if "path" in value or "area" in value:
        old.pop("sha256", None)
    if "path" in value and _suffix(value["path"]) != _suffix(old.get("path")):
        old = {key: x for key, x in old.items() if key not in ("layer", "sheet", "encoding")}
    settings[name] = {**old, **value}


def _suffix(path: Any) -> str:
    return Path(path).suffix.lower() if isinstance(path, str | Path) else ""


def _take_frame(name: str, table: Any, frames: Frames) -> Any:
    if not isinstance(table, Mapping) or not isinstance(table.get("path"), pd.DataFrame):
        return table
    frames[name] = table["path"].copy()
    return {**table, "path": name}


def _refuse_frames(settings: Mapping[str, Any], place: str = "") -> None:
    """Refuse a data frame that is left, since its headers would be taken for a list of paths."""
    for key, value in settings.items():
        here = f"{place} {key}" if place else f"[{key}]"
        if isinstance(value, pd.DataFrame | pd.Series):
            fix = 'Save it, as with to_file("regions.gpkg"), and give the path of that file.'
            raise refusal("A data frame cannot stand in for this file.", fix, "settings", here)
        if isinstance(value, Mapping):
            _refuse_frames(value, here)
