"""Row selection by a condition, which no file's own SQL engine ever sees."""

import re
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Bools, Floats
from chronovia.basics.errors import InputError, refusal
from chronovia.inputs import cells
from chronovia.inputs.cells import CellError
from chronovia.inputs.table import Table, quoted

_TOKEN = re.compile(
    r"""\s*(?:(?P<value>'(?:[^']|'')*'|[0-9]+\.?[0-9]*(?![\w.])|<=|>=|<>|!=|==|[-=<>(),])"""
    r"""|"(?P<quoted>(?:[^"]|"")+)"|(?P<word>\w+)|(?P<other>\S))"""
)
_KEYWORDS = {word: word for word in ("and", "or", "not", "in", "is", "null", "like", "between")}
_KEYWORDS |= {"ilike": "like", "true": "1", "false": "0"}
_ORDERED = r"\b{0} (?:[<>]=?|(?:not )?between) (?:- )?[0-9]|(?<![\w'])[0-9.]+ [<>]=? {0}\b"
_EQUALLED = r"\b{0} (?:==?|<>|!=|(?:not )?in \() ((?:'(?:[^']|'')*'(?: , )?)+)"
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}([,.])[0-9]{3}")
_FIX = """Compare columns with values, such as "kind = 'road' AND year < 200"."""


def _value(cell: object) -> str | float | None:
    if isinstance(cell, bool):
        return cell
    shown = cells.text(cell)
    if re.fullmatch(r"-?[0-9]+,[0-9]+", cells.fold(shown)):
        return cells.parse_number(cells.fold(shown))
    return shown or None


def _numbers(table: Table, column: str) -> Floats:
    """Read a column that is compared with a number. SQL would rank any text above them all."""
    values = table.cells[column]
    if values.dtype.kind in "fiub":
        return np.asarray(values.to_numpy(float, na_value=np.nan))
    written = set(map(cells.fold, values.tolist()))
    as_text = {cells.fold(cell) for cell in values.tolist() if isinstance(cell, str)}
    grouping = set(map(cells.grouping_mark, written))
    # A mark before three digits may group thousands, unless another cell shows it to be decimal.
    is_decimal = {
        mark: any(
            re.fullmatch(rf"-?[0-9]*[{mark}][0-9]+", cell) and not _GROUPED.fullmatch(cell)
            for cell in written
        )
        for mark in ",."
    }
    is_decimal["."] |= not any(re.fullmatch("[0-9]{3}", cell) for cell in written)

    def parse(cell: str) -> float:
        grouped = _GROUPED.fullmatch(cell)
        if grouped and cell in as_text and not (grouped[1] in grouping or is_decimal[grouped[1]]):
            cause = "could be in thousands or have decimals, and where compares it with a number"
            raise CellError(cause, "Write it like 1200 or 1.2.")
        try:
            return cells.parse_number(cell, grouping)
        except CellError:
            fix = "Select by another column, or write plain numbers in this one."
            raise CellError("is not a number, and where compares it with one", fix) from None

    return table.parse(column, parse, cells.blanks())[0][:, 0]


def _is_blank(table: Table, column: str) -> Bools:
    """Mark the cells that hold no value, such as an empty one or R's NA."""
    return np.isnan(table.parse(column, lambda _: 1, cells.blanks())[0][:, 0])


def _warn_of_absent_values(table: Table, column: str, literals: list[str]) -> None:
    """Name a text that no row has: it is misspelt, or the file's letters are garbled."""
    wanted = {
        value.replace("''", "'") for value in re.findall(r"'((?:[^']|'')*)'", " ".join(literals))
    }
    if wanted and (absent := wanted - {"", *table.texts(column)}):
        table.warn(
            f"where names {quoted(sorted(absent))}, which no {table.unit} has in '{column}'. "
            "Check the spelling, the letter case and the file's encoding."
        )


def _translate(table: Table, condition: str) -> tuple[list[str], dict[str, str]]:
    """Give the words of a condition with an alias for each column, and each alias's column."""
    aliases: dict[str, str] = {}
    words = []
    for token in _TOKEN.finditer(condition):
        name = token["word"] or (token["quoted"] or "").replace('""', '"')
        if token["other"] or (token["word"] and name.lower() == "select"):
            raise refusal(f"'{token[0].strip()}' is not allowed in where.", _FIX, table.file)
        if token["word"] and name.lower() in _KEYWORDS:
            words.append(_KEYWORDS[name.lower()])
        elif name:
            # Each mention has its own alias, since what a cell means depends on the test.
            words.append(alias := f"c{len(aliases)}")
            aliases[alias] = table.column(name, "where")
        else:
            words.append(token["value"])
    if not aliases:
        raise refusal("The condition in where names no column.", _FIX, table.file)
    return words, aliases


def select_where(table: Table, condition: str, unplaced: Mapping[str, Bools]) -> Table:
    """Keep the rows that meet a condition made of columns, values and comparisons.

    ``unplaced`` marks the rows with no position, under each name whose IS NULL should find them.
    """
    extra = {name: "" for name in unplaced if name not in table.cells}
    seen = replace(table, cells=table.cells.assign(**extra))
    words, aliases = _translate(seen, condition)
    sql, known = " ".join(words), len(table.findings.found)
    used = pd.DataFrame(index=range(len(table.cells)))
    for alias, column in aliases.items():
        if re.search(rf"\b{alias} is (not )?null", sql):
            used[alias] = np.where(unplaced.get(column, _is_blank(seen, column)), np.nan, 1)
        elif re.search(_ORDERED.format(alias), sql):
            used[alias] = _numbers(seen, column)
        else:
            used[alias] = seen.cells[column].array
            _warn_of_absent_values(seen, column, re.findall(_EQUALLED.format(alias), sql))
    if len(table.findings.found) > known:
        raise InputError  # The problems are noted, and no selection could be trusted.

    # Rows that agree in those columns are judged once.
    group = used.groupby(list(aliases), dropna=False, sort=False).ngroup().to_numpy()
    first = used[~pd.Series(group).duplicated().to_numpy()]
    rows = ([_value(cell) for cell in row] for row in first.itertuples(index=False))
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"CREATE TABLE t ({' NUMERIC, '.join(aliases)} NUMERIC)")
            database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(aliases))})", rows)
            met = database.execute(f"SELECT rowid - 1 FROM t WHERE {sql}").fetchall()
        except (sqlite3.Error, ValueError):
            raise refusal(f'where = "{condition:.200}" cannot be read.', _FIX, table.file) from None
    keep = np.isin(group, met)
    if not keep.any():
        fix = "Check its spelling and letter case against the file."
        raise refusal(f'No {table.unit} meets where = "{condition:.200}".', fix, table.file)
    table.note(f"where keeps {keep.sum():,} of {len(keep):,} {table.unit}s.")
    return table.select(keep)
