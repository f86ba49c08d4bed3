"""Row selection by a condition, which no file's own SQL engine ever sees."""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

from chronovia.basics.errors import refusal
from chronovia.inputs import cells
from chronovia.inputs.table import Table

_TOKEN = re.compile(
    r"""\s*(?:(?P<value>'(?:[^']|'')*'|[0-9]+\.?[0-9]*(?![\w.])|<=|>=|<>|!=|==|[-=<>(),])"""
    r"""|"(?P<quoted>(?:[^"]|"")+)"|(?P<word>\w+)|(?P<other>\S))"""
)
_KEYWORDS = {word: word for word in ("and", "or", "not", "in", "is", "null", "like", "between")}
_KEYWORDS |= {"ilike": "like", "true": "1", "false": "0"}
_ORDERED = r"\b{0} (?:[<>]=?|(?:not )?between) (?:- )?[0-9]|(?<![\w'])[0-9.]+ [<>]=? {0}\b"
_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?")
_FIX = """Compare columns with values, such as "kind = 'road' AND year < 200"."""


def _value(cell: object) -> str | float | None:
    if isinstance(cell, bool):
        return cell
    shown = cells.text(cell)
    if re.fullmatch(r"-?[0-9]+,[0-9]+", cells.fold(shown)):
        return cells.parse_number(cells.fold(shown))
    return shown or None


def _refuse_text(table: Table, column: str) -> None:
    """Refuse text in a column that is compared with a number: SQL would rank it above them all."""
    if table.cells[column].dtype.kind not in "fiub":
        is_text = [
            isinstance(value, str) and not _NUMBER.fullmatch(value)
            for value in map(_value, table.cells[column])
        ]
        fix = "Select by another column, or write plain numbers in this one."
        error = cells.CellError("is not a number, and where compares it with one", fix)
        table.refuse_cells(np.array(is_text, bool), column, error)


def select_where(table: Table, condition: str) -> Table:
    """Keep the rows that meet a condition made of columns, values and comparisons."""
    columns: dict[str, str] = {}
    words = []
    for token in _TOKEN.finditer(condition):
        name = token["word"] or (token["quoted"] or "").replace('""', '"')
        if token["other"] or (token["word"] and name.lower() == "select"):
            raise refusal(f"'{token[0].strip()}' is not allowed in where.", _FIX, table.file)
        if token["word"] and name.lower() in _KEYWORDS:
            words.append(_KEYWORDS[name.lower()])
        elif name:
            words.append(columns.setdefault(table.column(name, "where"), f"c{len(columns)}"))
        else:
            words.append(token["value"])
    if not columns:
        raise refusal("The condition in where names no column.", _FIX, table.file)

    for column, alias in columns.items():
        if re.search(_ORDERED.format(alias), " ".join(words)):
            _refuse_text(table, column)

    # Rows that agree in those columns are judged once.
    used = table.cells[list(columns)]
    group = used.groupby(list(columns), dropna=False, sort=False).ngroup().to_numpy()
    first = used[~pd.Series(group).duplicated().to_numpy()]
    rows = ([_value(cell) for cell in row] for row in first.itertuples(index=False))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({' NUMERIC, '.join(columns.values())} NUMERIC)")
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(columns))})", rows)
        try:
            met = database.execute(f"SELECT rowid - 1 FROM t WHERE {' '.join(words)}").fetchall()
        except (sqlite3.Error, ValueError):
            raise refusal(f'where = "{condition:.200}" cannot be read.', _FIX, table.file) from None
    keep = np.isin(group, met)
    if not keep.any():
        fix = "Check its spelling and letter case against the file."
        raise refusal(f'No {table.unit} meets where = "{condition:.200}".', fix, table.file)
    table.note(f"where keeps {keep.sum():,} of {len(keep):,} {table.unit}s.")
    return table.select(keep)
