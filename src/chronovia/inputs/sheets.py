"""Delimited text and workbooks, as a grid of cells under a header."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from chronovia.basics import limits
from chronovia.basics.errors import refusal
from chronovia.basics.words import distinct
from chronovia.inputs import files, headers
from chronovia.inputs.cells import fold, is_wkt_point, text
from chronovia.inputs.table import Findings, Table, quoted
from chronovia.inputs.text import choose_encoding
from chronovia.inputs.workbook import Grid, Workbook
from chronovia.study.sources import Places

TEXTS = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEADER_ROWS = 100
"""The header is looked for in this many rows."""
_ROW_INSIDE_CELL = re.compile(r"[\r\n][^\r\n\0]*[0-9][.,][0-9]+[,;\t|] ?-?[0-9]+[.,][0-9]")
"""A further line within a cell, with a pair of coordinates in it."""
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|summe:?|gesamt:?")


def _header(rows: Grid, source: Places) -> int | None:
    """Find the first row that names both coordinates, or else stands above a point in WKT."""
    for number, row in enumerate(rows[:_HEADER_ROWS]):
        folded = [fold(cell) for cell in row]
        if all(
            fold(stated) in folded if stated else headers.fitting(key, folded)
            for key, stated in (("x", source.x), ("y", source.y))
        ):
            return number
    for number, (row, below) in enumerate(pairwise(rows[:_HEADER_ROWS])):
        if any(map(is_wkt_point, below)) and not any(map(is_wkt_point, row)):
            return number
    return None


def _split(content: str, delimiter: str, most: int) -> Grid:
    lines = io.StringIO(content, newline="")
    # A cell may hold the outline of a whole province. The limit is the whole process's.
    usual = csv.field_size_limit(limits.TABLE_BYTES)
    try:
        return list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), most))
    finally:
        csv.field_size_limit(usual)


def _read_text(source: Places, file: Path, findings: Findings) -> Grid:
    data = file.read_bytes()
    encoding = choose_encoding(data, source.encoding, file, findings)
    content = data.decode(encoding, "replace").removeprefix("\ufeff")
    if "\0" in content[:1000]:
        raise refusal("This is not plain text.", 'Save it as "CSV UTF-8".', file)

    # The delimiter is the one that makes a header of some row, or failing that the most cells.
    def how_well_it_splits(delimiter: str) -> tuple[bool, int]:
        top = _split(content[:100_000], delimiter, _HEADER_ROWS)
        return _header(top, source) is not None, sum(map(len, top))

    rows = _split(content, max(",;\t|", key=how_well_it_splits), limits.TABLE_ROWS + 1)
    if len(rows) > limits.TABLE_ROWS:
        cause = f"This has more rows than the limit, {limits.TABLE_ROWS:,}."
        raise refusal(cause, "Save only the places in the region.", file)
    return rows


def _choose_sheet(book: Workbook, source: Places, findings: Findings) -> str:
    file = book.file
    named = [name for name in book.names if fold(name) == fold(source.sheet)]
    wanted = named if source.sheet else book.shown or book.names
    filled = [name for name in wanted if book.rows(name)] or wanted[:1]
    fitting = [name for name in filled if _header(book.rows(name), source) is not None] or filled
    if len(fitting) != 1:
        cause = "Several sheets could be meant" if fitting else f"No sheet is '{source.sheet}'"
        fix = f'Name one in the study, such as sheet = "{(fitting or book.names)[0]}".'
        raise refusal(f"{cause}: there are {quoted(fitting or book.names)}.", fix, file)
    if book.names[1:]:
        findings.note(file, f"sheet '{fitting[0]}' is read, and no other.")
    return fitting[0]


def _filled(row: Sequence[object]) -> int:
    return len([cell for cell in row if not isinstance(cell, str) or cell.strip()])


def _table(rows: Grid, source: Places, file: Path, findings: Findings, sheet: str | None) -> Table:
    counts = [_filled(row) for row in rows]
    if not any(counts):
        raise refusal("The table is empty.", "Give it a header and a row for each place.", file)
    start = _header(rows, source)
    if start is None:
        start = next(
            n for n, count in enumerate(counts) if 2 * count > max(counts[: n + _HEADER_ROWS])
        )
    header = [text(cell) for cell in rows[start]]
    end = len(rows)
    while end > start + 1 and counts[end - 1] <= 1:
        end -= 1
    # Single cells below the table are footnotes once an empty row has come between.
    end = next((n for n in range(end, len(rows)) if not counts[n]), len(rows))
    body = [n for n in range(start + 1, end) if counts[n] and rows[n] != rows[start]]
    if body and _TOTAL.fullmatch(next(filter(None, map(fold, rows[body[-1]])), "")):
        body.pop()
    if skipped := {n for n, count in enumerate(counts) if count} - {start, *body}:
        numbers = quoted(n + 1 for n in sorted(skipped))
        findings.note(file, f"ignored as titles, totals or notes: row {numbers}.")

    width = len(header)
    names = distinct(name or f"column {n}" for n, name in enumerate(header, start=1))
    grid = [rows[n][:width] + [""] * (width - len(rows[n])) for n in body]
    cells = pd.DataFrame(grid, index=[n + 1 for n in body], columns=names, dtype=object)
    empty = [
        n for n, given in zip(names, header, strict=True) if not given and not _filled(cells[n])
    ]
    chosen = {} if sheet is None else {"sheet": sheet}
    over = [text(cell) for cell in rows[start - 1]] if start else []
    above = {name: next(filter(None, over[n::-1]), "") for n, name in enumerate(names)}
    table = Table(file, cells.drop(columns=empty), findings, chosen=chosen, above=above)
    if sheet is None:
        _check_widths(table, [rows[n] for n in body], header)
    return table


def _check_widths(table: Table, rows: Grid, header: list[str]) -> None:
    """Refuse rows of text whose cells have slipped out of their columns."""
    width = len(header)
    usual = max(width, min(map(len, rows), default=0))
    table.refuse(
        np.array([len(r) > usual or "".join(r[width:]).strip() != "" for r in rows], dtype=bool),
        lambda n: f"This has {len(rows[n])} cells, and the header has {width}.",
        'Put "quotes" around a cell that holds the delimiter, such as a decimal comma.',
    )
    table.refuse(
        np.array([bool(_ROW_INSIDE_CELL.search("\0".join(row))) for row in rows], dtype=bool),
        "A quotation mark opens here and takes in the rows below.",
        "Close it or remove it.",
    )
    if len(rows) > 1 and len(rows[-1]) < width <= min(map(len, rows[:-1])):
        place = f"row {table.cells.index[-1]}"
        fix = "Complete or remove it; the file may be cut short."
        table.findings.add("The last row has too few cells.", fix, table.file, place)


def read_sheet(source: Places, file: Path, findings: Findings) -> Table:
    """Read the table in a text file or a workbook, without its titles, notes and empty rows."""
    files.check_size(file, files.size(file), limits.TABLE_BYTES)
    is_text = file.suffix.lower() in TEXTS
    if source.layer:
        fix = "Remove layer." if is_text else f'Write sheet = "{source.layer}" in its place.'
        raise refusal("A table has no layers.", fix, file)
    if is_text:
        with files.reading(file, "a table"):
            rows = _read_text(source, file, findings)
        return _table(rows, source, file, findings, None)
    with files.reading(file, "a workbook"):
        book = Workbook(file)
        sheet = _choose_sheet(book, source, findings)
    table = _table(book.rows(sheet), source, file, findings, sheet)
    return replace(table, days_from_1904=book.from_1904)
