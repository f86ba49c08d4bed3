"""An exact copy of a result, from which it is loaded.

The CSV files and the GeoPackage cannot serve: they lose types, and users edit them.
"""

import json
import os
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from chronovia.engine import Model
from chronovia.inputs.table import distinct
from chronovia.outputs.provenance import relative_settings
from chronovia.outputs.tables import as_wkb
from chronovia.results.result import Result
from chronovia.study.settings import parse_study

STORE = "model"
TABLES = (
    *("segments", "sites", "parents", "repairs", "waterways"),
    *("evidence", "sensitivity", "stability", "ensemble"),
)
GROUPS = ("tables", "frames")
_UNMIXED = ("string", "bytes", "boolean", "date", "empty")

Layout = dict[str, Any]


def write_store(result: Result, stage: Path, folder: Path) -> None:
    """Write all of a result but its summary in ``stage``, to be read from ``folder``."""
    store = stage / STORE
    store.mkdir()
    tables = {name: getattr(result, name) for name in TABLES}
    for group in GROUPS:
        tables |= {f"{group}.{name}": table for name, table in getattr(result, group).items()}
    contents = {
        "study": relative_settings(result.study, folder),
        "tables": {
            name: _write_table(table, store / f"{name}.parquet")
            for name, table in tables.items()
            if table is not None
        },
    }
    (store / "contents.json").write_text(_json(contents), encoding="utf-8")
    np.savez(store / "arrays.npz", **result.model.to_arrays())


def read_store(folder: Path, summary: dict[str, Any]) -> Result:
    """Read what `write_store` wrote."""
    store = folder / STORE
    contents = json.loads((store / "contents.json").read_bytes())
    parts: dict[str, Any] = dict.fromkeys(TABLES) | {group: {} for group in GROUPS}
    for name, layout in contents["tables"].items():
        group, _, key = name.rpartition(".")
        if not (key.isidentifier() and group in ("", *GROUPS)):  # it becomes a file's name again
            raise ValueError(f"no table is called {name!r}")
        (parts[group] if group else parts)[key] = _read_table(store / f"{name}.parquet", layout)
    with np.load(store / "arrays.npz", allow_pickle=False) as arrays:
        model = Model.from_arrays(dict(arrays))
    study = parse_study(contents["study"], folder.resolve() / "study.toml")
    study = parse_study(_tidy_paths(study.model_dump()))
    return Result(study=study, summary=summary, model=model, **parts)


def _tidy_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tidy_paths(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_tidy_paths, value))
    return Path(os.path.normpath(value)) if isinstance(value, Path) else value


def _write_table(table: pd.DataFrame, file: Path) -> Layout:
    """Write a table as Parquet, with its index as columns, and give the rest of what it is.

    Parquet alone would lose unused categories, headers that are numbers, and mixed cells.
    """
    is_numbered = table.index.name is None and table.index.equals(pd.RangeIndex(len(table)))
    index = [] if is_numbered else [level for _, level in table.index.to_frame().items()]
    columns = [*index, *(column for _, column in table.items())]
    names = distinct(str(column.name) for column in columns)
    arrays, kinds = zip(*map(_encode, columns), strict=True)
    with file.open("wb") as stream:
        stored = pa.table(list(arrays), names=names)
        pq.write_table(stored, stream, use_dictionary=False, write_page_checksum=True)
    geometry = table.active_geometry_name if isinstance(table, gpd.GeoDataFrame) else None
    return {
        "index": [] if is_numbered else list(table.index.names),
        "columns": list(table.columns),
        "kinds": kinds,
        "geometry": geometry if geometry in table else None,
    }


def _read_table(file: Path, layout: Layout) -> pd.DataFrame:
    with file.open("rb") as stream:
        arrays = pq.ParquetFile(stream, page_checksum_verification=True).read().columns
    columns = [_decode(*pair) for pair in zip(arrays, layout["kinds"], strict=True)]
    levels = len(layout["index"])
    table = pd.DataFrame(dict(enumerate(columns)), copy=False)
    if levels:
        table = table.set_index(list(range(levels))).rename_axis(layout["index"])
    table.columns = [tuple(x) if isinstance(x, list) else x for x in layout["columns"]]
    geometry = layout["geometry"]
    return table if geometry is None else gpd.GeoDataFrame(table, geometry=geometry)


def _encode(column: pd.Series) -> tuple[pa.Array, Layout]:
    dtype = column.dtype
    kind: Layout = {"dtype": dtype.name}
    if dtype.name == "geometry":
        crs = column.array.crs
        return as_wkb(column.to_numpy()), kind | {"crs": crs and crs.to_wkt()}
    if dtype.name == "category":
        categories = {"categories": dtype.categories.tolist(), "ordered": dtype.ordered}
        return pa.array(column.array.codes), kind | categories
    if dtype.kind == "M":
        return pa.array(column), {"dtype": "time"}
    if dtype.kind in "biuf" or isinstance(dtype, pd.StringDtype):
        return pa.array(column, from_pandas=True), kind
    if pd.api.types.infer_dtype(column) in _UNMIXED:
        return pa.array(column, from_pandas=True), {"dtype": "object"}
    return pa.array(map(_json, column), pa.large_string()), {"dtype": "json"}


def _decode(array: pa.ChunkedArray, kind: Layout) -> pd.Series:
    match kind["dtype"]:
        case "geometry":
            return gpd.GeoSeries.from_wkb(array.to_numpy(), crs=kind["crs"])
        case "category":
            dtype = pd.CategoricalDtype(kind["categories"], kind["ordered"])
            return pd.Series(pd.Categorical.from_codes(array.to_numpy(), dtype=dtype))
        case "json":
            return pd.Series([json.loads(cell) for cell in array.to_pylist()], dtype=object)
        case "object":
            return pd.Series(array.to_pylist(), dtype=object)
        case "time":
            return array.to_pandas()
        case "str":  # to pandas 2, this name would turn a missing value into "None"
            return array.to_pandas().astype(pd.StringDtype(na_value=np.nan))
    return array.to_pandas(integer_object_nulls=True).astype(kind["dtype"])


def _json(value: object) -> str:
    """Write a value as JSON. What JSON has no type for, such as a date, becomes text."""
    return json.dumps(value, default=_jsonable, skipkeys=True)


def _jsonable(value: object) -> object:
    if isinstance(value, np.ndarray | np.number | np.bool_):
        return value.tolist()
    return None if pd.isna(value) is True else str(value)
