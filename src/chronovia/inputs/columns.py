"""Whole columns of dates and numbers, where one cell can only be judged beside the others."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Bools, Floats
from chronovia.inputs import cells, dates
from chronovia.inputs.cells import CellError
from chronovia.inputs.table import Table

_DOUBTFUL_CODES = (-1, -9, -99, 99, 999)
_YEARS_AS_DAYS = range(date(1891, 10, 13).toordinal(), date(1905, 10, 1).toordinal())
"""The days that a spreadsheet shows for the numbers -3000 to 2100."""


def _parse(cell: str) -> tuple[int, int, bool, bool]:
    is_number = not cell.strip("-0123456789.,")
    return (*dates.parse_date(cell), dates.calendar_year(cell) is not None, is_number)


def _refuse_spreadsheet_days(table: Table, column: str, years: Floats, days: Bools) -> None:
    """Refuse days that a spreadsheet made out of a year (80) or a range (3-50)."""
    typed = [cell.toordinal() for cell in table.cells[column][days] if isinstance(cell, date)]
    others, shown = years[~days & ~np.isnan(years)], years[days]
    # Saved as text, the years of antiquity are days around 1900, and modern ones days of 1905.
    bunched = np.isin(shown, range(1898, 1902)).all() or (len(shown) > 2 and (shown == 1905).all())
    if (
        (others < 1000).any()
        or (typed and all(day in _YEARS_AS_DAYS for day in typed))
        or (bunched and not len(others))
    ):
        cause = "is a calendar day, which a spreadsheet may have made out of a year or a range"
        fix = "Format the column as text, and type the year again."
        table.refuse_cells(days & (years > 1890), column, CellError(cause, fix))


def _refuse_other_counts(table: Table, column: str, years: Floats, numbers: Bools) -> None:
    """Refuse plain numbers under a header such as "Founded (BC)", "Age BP" or "Century"."""
    above = cells.fold(table.above.get(column, ""))
    header = f"{'' if re.search('[0-9]', above) else above} {cells.fold(column)}"
    is_bc = dates.eras_in(header) == {"BC"} and not re.search(r"negativ|minus", header)
    if (is_bc or re.search(r"(?<![a-z])(bp|ah)(?![a-z])", header)) and not (years < 0).any():
        fix = "Write years BC as -146 or 146 BC; if these are years AD, rename the column."
        error = CellError("would be a year AD, which the header says it is not", fix)
        table.refuse_cells(numbers, column, error)
    elif re.search(r"centur|jahrhundert|si[eè]cle|secolo|siglo", header):
        error = CellError("would be a year, not a century", "Write it like 2nd century AD.")
        table.refuse_cells(numbers & (abs(years) <= 21), column, error)


def read_dates(table: Table, column: str, missing: Sequence[object]) -> tuple[Floats, Bools]:
    """Give each row's first and last possible year (NaN for none), and the rows refused."""
    parsed, refused = table.parse(column, _parse, cells.blanks(missing), width=4)
    years, days, numbers = parsed[:, 0], parsed[:, 2] == 1, parsed[:, 3] == 1
    if days.any():
        _refuse_spreadsheet_days(table, column, years, days)
    _refuse_other_counts(table, column, years, numbers)
    doubtful = numbers & np.isin(years, _DOUBTFUL_CODES)
    others = parsed[~doubtful & ~np.isnan(years), :2]
    for code in np.unique(years[doubtful]) if len(others) else ():
        if np.abs(others - code).min() > max(500, np.ptp(others)):
            table.refuse_cells(doubtful & (years == code), column, dates.stand_in(int(code)))
    return parsed[:, :2], refused


def refuse_eras_apart(table: Table, column: str, years: Floats) -> None:
    """Refuse years that would be AD, while a column of eras beside them says BC."""
    for other in table.cells:
        header, values = cells.fold(other).replace("_", " "), table.cells[other]
        filled = filter(None, map(cells.fold, values))
        holds_eras = all(map(dates.is_era, filled)) and not re.search("prov|state|region", header)
        if holds_eras or re.search(r"era\b|epoch|\bbce?\b", header):
            said_bc = np.array([dates.is_bc(cells.fold(cell)) for cell in values])
            error = CellError(f"would be a year AD, but '{other}' says BC", "Write it like 146 BC.")
            table.refuse_cells(said_bc & (years > 0), column, error)


def _read_numbers(
    table: Table, column: str, parser: Callable[[str], float], missing: Iterable[object] = ()
) -> tuple[Floats, Bools]:
    values, blanks = table.cells[column], cells.blanks(missing)
    if values.dtype.kind in "fiu":
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        codes = pd.to_numeric(list(blanks), errors="coerce")
        return np.where(np.isin(numbers, codes), np.nan, numbers), np.zeros(len(values), bool)
    parsed, refused = table.parse(column, parser, blanks)
    return parsed[:, 0], refused


def _grouping(table: Table, *columns: str) -> set[str]:
    """Give the marks that some cell of these columns shows to group thousands."""
    values = (cell for column in columns for cell in table.cells[column].tolist())
    return {cells.grouping_mark(cell) for cell in values if isinstance(cell, str)}


def read_coordinates(table: Table, x: str, y: str) -> tuple[Floats, Bools]:
    """Give two columns of numbers or angles as points (NaN for none), and the rows refused."""
    with suppress(ValueError, TypeError):  # plain numbers need no parser
        points = table.cells[[x, y]].to_numpy(dtype=float, copy=True)
        if np.isfinite(points).all():
            return points, np.zeros(len(points), bool)
    parser = partial(cells.parse_coordinate, grouping=_grouping(table, x, y))
    east, bad_x = _read_numbers(table, x, partial(parser, sides="ew"))
    north, bad_y = _read_numbers(table, y, partial(parser, sides="ns"))
    return np.column_stack([east, north]), bad_x | bad_y


def read_costs(table: Table, column: str, missing: Sequence[object]) -> Floats:
    """Give a column of costs, refusing any that is missing or not above 0."""
    parser = partial(cells.parse_number, grouping=_grouping(table, column))
    costs, refused = _read_numbers(table, column, parser, missing)
    error = CellError("is not a cost", "Give every line a cost above 0; 1 is an ordinary road.")
    table.refuse_cells(~refused & ~(np.isfinite(costs) & (costs > 0)), column, error)
    return costs
