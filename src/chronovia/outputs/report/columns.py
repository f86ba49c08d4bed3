"""Columns of a result in the forms that the page's script reads."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Floats, Ints
from chronovia.results.result import Result

DECIMALS = 4


def fixed(values: pd.Series | pd.DataFrame | Floats, decimals: int = DECIMALS) -> Ints:
    """Round values in [0, 1], and count them in units of the page's last decimal; -1 is missing."""
    scaled = np.asarray(values, dtype=float).round(decimals) * 10**DECIMALS
    rounded: Ints = np.nan_to_num(np.rint(scaled), nan=-1).astype(np.int32)
    return rounded


def listed(table: pd.DataFrame, names: Iterable[str]) -> dict[str, list[Any]]:
    """Give those of the named columns that the table has, with None for what is not a number."""
    return {
        name: json.loads(table[name].to_json(orient="values", double_precision=12))
        for name in names
        if name in table
    }


def site_rows(result: Result, ids: pd.Series) -> Ints:
    """Find these sites in the page's list, which has each once, however many rows it has."""
    rows: Ints = pd.Index(result.sites["id"].unique()).get_indexer(ids)
    return rows
