"""An exact copy of a result, from which it is loaded.

The CSV files and the GeoPackage cannot serve: they lose types, and users edit them.
"""

import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.folder import format_1
from chronovia.models import MODELS
from chronovia.results.history import History
from chronovia.results.result import Result
from chronovia.results.summary import Summary
from chronovia.study.settings import parse_study

STORE = "model"
ARRAYS: dict[str, type[Any]] = {"history": History}
"""The fields of a result that hold a dataclass of arrays and plain values, with their classes."""
_GROUPS = ("tables", "frames")
_UNMIXED = ("string", "bytes", "boolean", "date", "empty")


def write_store(result: Result, stage: Path, settings: dict[str, Any]) -> None:
    """Write all of a result but its summary. The study is given with relative paths."""
    store = stage / STORE
    store.mkdir()
    parts = {field.name: getattr(result, field.name) for field in fields(result)}
    for group in _GROUPS:
        parts |= {f"{group}.{name}": table for name, table in parts[group].items()}
    contents: dict[str, Any] = {
        "study": settings,
        "tables": {
            name: _write_table(part, store / f"{name}.parquet")
            for name, part in parts.items()
            if isinstance(part, pd.DataFrame)
        },
        "arrays": [name for name in ARRAYS if parts[name] is not None],
    }
    (store / "contents.json").write_text(_json(contents), encoding="utf-8")
    np.savez(store / "arrays.npz", allow_pickle=False, **result.model.to_arrays())
    for name in contents["arrays"]:
        values = {field.name: getattr(parts[name], field.name) for field in fields(parts[name])}
        given = {key: value for key, value in values.items() if value is not None}
        np.savez(store / f"{name}.npz", allow_pickle=False, **given)


def read_store(folder: Path, summary: dict[str, Any]) -> Result:
    """Read what `write_store` wrote, in this format or an earlier one."""
    store, is_format_1 = folder / STORE, summary["format"] == 1
    contents = json.loads((store / "contents.json").read_bytes())
    study = parse_study(contents["study"], folder.resolve() / "study.toml")
    study = parse_study(_tidy_paths(study.model_dump()))
    read_table = format_1.read_table if is_format_1 else _read_table
    parts: dict[str, Any] = {group: {} for group in _GROUPS}
    for name, layout in contents["tables"].items():
        group, _, key = name.rpartition(".")
        if not (key.isidentifier() and group in ("", *_GROUPS)):  # it becomes a file's name again
            raise ValueError(f"no table is called {name!r}")
        (parts[group] if group else parts)[key] = read_table(store / f"{name}.parquet", layout)
    for name in contents.get("arrays", ()):
        parts[name] = ARRAYS[name](**_read_arrays(store / f"{name}.npz"))
    if is_format_1:
        format_1.upgrade(parts, summary, study)
    with np.load(store / "arrays.npz", allow_pickle=False) as arrays:
        model = MODELS[study.model.kind].from_arrays(dict(arrays))
    return Result(study=study, record=Summary.model_validate(summary), model=model, **parts)


def _read_arrays(file: Path) -> dict[str, Any]:
    with np.load(file, allow_pickle=False) as arrays:
        return {key: value if value.ndim else value.item() for key, value in arrays.items()}


def _tidy_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tidy_paths(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_tidy_paths, value))
    return Path(os.path.normpath(value)) if isinstance(value, Path) else value


def _write_table(table: pd.DataFrame, file: Path) -> dict[str, Any]:
    """Write a table as Parquet, and say how to read it. A column of mixed cells becomes JSON."""
    objects = [name for name, column in table.items() if column.dtype == object]
    mixed = [name for name in objects if pd.api.types.infer_dtype(table[name]) not in _UNMIXED]
    plain = table.copy(deep=False)
    for name in mixed:
        plain[name] = [_json(cell) for cell in table[name]]
    # Only categories gain from a dictionary, and only with one do they keep unused values.
    categories = list(table.select_dtypes("category"))
    with file.open("wb") as stream:
        plain.to_parquet(stream, use_dictionary=categories, write_page_checksum=True)
    numbered = {  # Parquet has categories only of text
        name: [dtype.categories.tolist(), dtype.ordered]
        for name, dtype in table.dtypes[categories].items()
        if dtype.categories.dtype.kind in "biuf"
    }
    is_layer = isinstance(table, gpd.GeoDataFrame)
    return {"objects": objects, "mixed": mixed, "numbered": numbered, "geometry": is_layer}


def _read_table(file: Path, layout: dict[str, Any]) -> pd.DataFrame:
    read = gpd.read_parquet if layout["geometry"] else pd.read_parquet
    with file.open("rb") as stream:
        table = read(stream, page_checksum_verification=True)
    for name in layout["objects"]:  # pandas would give these a type of its own choosing
        cells = table[name].to_numpy(object, na_value=None)
        values = list(map(json.loads, cells)) if name in layout["mixed"] else cells
        table[name] = pd.Series(values, table.index, object)
    for name, (categories, ordered) in layout["numbered"].items():
        table[name] = pd.Categorical(table[name], categories, ordered)
    return table


def _json(value: object) -> str:
    """Write a value as JSON. What JSON has no type for, such as a date, becomes text."""
    return json.dumps(value, default=_jsonable, skipkeys=True)


def _jsonable(value: object) -> object:
    if isinstance(value, np.ndarray | np.number | np.bool_):
        return value.tolist()
    return None if pd.isna(value) is True else str(value)
