"""Results folders of format 1, brought up to the present format as they are read."""

import json
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from chronovia.study.settings import Study

Layout = dict[str, Any]


def upgrade(parts: dict[str, Any], summary: dict[str, Any], study: Study) -> None:
    """Add what format 1 lacks to a result's tables and summary."""
    sites = pd.DataFrame(parts["sites"]).drop_duplicates("id").set_index("id", drop=False)
    in_order = sites.loc[parts["parents"]["parent"].cat.categories]
    parts["model_sites"] = in_order[["id", "name", "period", "role"]].reset_index(drop=True)
    if (ensemble := summary.get("ensemble")) and study.ensemble:
        named = [key for key in ("rho", "route_noise", "site_loss") if getattr(study.ensemble, key)]
        ensemble["varied"] = ["dates", *named] if ensemble["max_se"] else []


def read_table(file: Path, layout: Layout) -> pd.DataFrame:
    """Read bare Parquet columns, whose names and types are in ``layout``."""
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
