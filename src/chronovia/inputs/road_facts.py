"""What a road map says of each road: its names, and when it opened and closed."""

import re

import numpy as np
import pandas as pd

from chronovia.inputs import cells, headers
from chronovia.inputs.data import ROAD_YEARS
from chronovia.inputs.date_columns import check_direction, check_era_columns, read_dates
from chronovia.inputs.table import Table, quoted
from chronovia.study.sources import Roads

_PLACEHOLDER = re.compile(r"(untitled|unnamed)( path| road| line)?|no name|0")
_SEPARATOR = re.compile(r"[;|](?![^(]*\))")
_COMMA = re.compile(r",(?![^(]*\))(?!.* (?:and|&) )")
"""A comma between names, so not one in brackets or in "Atchison, Topeka and Santa Fe"."""


def name_column(table: Table, source: Roads) -> str:
    """Find the column of road names, or give an empty text if there is none."""
    if source.name is not None:
        return source.name and table.column(source.name, "name")
    found = headers.fitting("road_name", table.cells) or headers.fitting("label", table.cells)
    if len(found) > 1:
        table.note(f"{quoted(found)} could each name the roads; choose with name in [roads].")
    return found[0] if len(found) == 1 else ""


def _names(table: Table, column: str, missing: frozenset[str]) -> pd.Series:
    """Split each cell into names. Those that differ only in letter case get one spelling."""
    texts, spelling = table.texts(column), dict[str, str]()
    split: dict[str, tuple[str, ...]] = {}
    for cell in texts.value_counts().sort_index().sort_values(ascending=False, kind="stable").index:
        parts = (name for part in _SEPARATOR.split(cell) for name in _COMMA.split(part))
        names = {
            spelling.setdefault(key, name.strip())
            for name in parts
            if (key := cells.fold(name.replace("_", " "))) not in missing
            and not _PLACEHOLDER.fullmatch(key)
        }
        split[cell] = tuple(sorted(names))
    return pd.Series([split[cell] for cell in texts], dtype=object)


def read_road_facts(table: Table, source: Roads) -> pd.DataFrame:
    """Give each row its ``names``, and the first and last year in which it opened and closed."""
    count = len(table.cells)
    years = np.full((count, 2, 2), np.nan)
    named = [table.column(x, key) for key in ("built", "closed") if (x := getattr(source, key))]
    for position, key in enumerate(("built", "closed")):
        if stated := getattr(source, key):
            column = table.column(stated, key)
            years[:, position] = read_dates(table, column, source.missing)[0]
            known = np.isfinite(years[:, position, 0]).sum()
            table.note(f"{key} is '{column}', known for {known:,} {table.unit}s.")
            if key == "built" or not source.built:
                check_era_columns(table, column, years[:, position, 0])
        elif found := [x for x in headers.fitting(key, table.cells) if x not in named]:
            table.note(
                f"'{found[0]}' is not used. If it says when roads were {key}, "
                f'set {key} = "{found[0]}" in [roads].'
            )
    if source.built and source.closed:
        built, closed = table.column(source.built, "built"), table.column(source.closed, "closed")
        check_direction(table, built, years[:, 0, 0], closed, years[:, 1, 1])
    facts = pd.DataFrame(years.reshape(count, 4), columns=ROAD_YEARS).astype("Int64")
    names = pd.Series([()] * count, dtype=object)
    if source.name:
        names = _names(table, source.name, cells.blanks(source.missing))
        table.note(f"name is '{source.name}', known for {names.map(bool).sum():,} {table.unit}s.")
    facts.insert(0, "names", names)
    return facts
