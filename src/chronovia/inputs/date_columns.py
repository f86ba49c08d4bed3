"""Whole columns of dates, where one cell can only be judged beside the others and its header."""

import re
from collections.abc import Sequence
from datetime import date
from functools import partial

import numpy as np

from chronovia.basics.arrays import Bools, Floats
from chronovia.inputs import cells, dates, days
from chronovia.inputs.cells import CellError
from chronovia.inputs.table import Table

_SURE_CODES = (0, -999, *dates.STAND_INS)
_DOUBTFUL_CODE = re.compile(r"-[1-9]|-?(9+[5-9]|88+|77+)")
"""Numbers that statistics programs use for "unknown", and that may also be years."""
_YEARS_AS_DAYS = range(date(1891, 10, 13).toordinal(), date(1905, 10, 1).toordinal())
"""The days that a spreadsheet shows for the numbers -3000 to 2100, if it counts from 1900."""
_DAYS_TO_1904 = 1462


def _parse(cell: str, among_months: bool) -> tuple[int, int, bool, bool, bool]:
    """Give a cell's first and last year, and whether it is a day, is a number and has no era."""
    is_number = not cell.strip("-0123456789.,")
    try:
        span = dates.parse_date(cell, among_months)
    except dates.StandInError:
        span = dates.parse_span(cell)
        if not (is_number and span[0] == span[1]):
            raise  # A plain code is refused later, along with the column's other codes.
    except CellError as error:
        fix = f"{error.fix} To take it as unknown, list the cell's text under missing."
        raise CellError(error.cause, fix) from None
    return *span, days.calendar_year(cell) is not None, is_number, not dates.eras_in(cell)


def _refuse_spreadsheet_days(
    table: Table, column: str, years: Floats, is_day: Bools, numbers: Bools
) -> None:
    """Refuse days that a spreadsheet made out of a year (80) or a range (3-50)."""
    shift = _DAYS_TO_1904 * table.days_from_1904
    typed = [
        day.toordinal() - shift for day in table.cells[column][is_day] if isinstance(day, date)
    ]
    others, shown = years[~is_day & ~np.isnan(years)], years[is_day]
    # Saved as text, the years of antiquity are days around 1900, and modern ones days of 1905.
    bunched = np.isin(shown, range(1898, 1902)).all() or (
        len(shown) > 2 and any((shown == year).all() for year in (1905, 1909))
    )
    if (
        (others < 1000).any()
        or (typed and all(day in _YEARS_AS_DAYS for day in typed))
        or (bunched and not len(others))
    ):
        cause = "is a calendar day, which a spreadsheet may have made out of a year or a range"
        fix = "Format the column as text, and type the year again."
        table.refuse_cells(is_day & (years > 1890), column, CellError(cause, fix))
    # A spreadsheet keeps days before 1900 as text, and may save the later ones as their numbers.
    if shown.min() > 1700 and shown.max() <= 1890:
        error = CellError("may be a spreadsheet's number for a day", "Write the day, or the era.")
        table.refuse_cells(numbers & (years > 0) & (years < 1400), column, error)


def _refuse_other_counts(
    table: Table, column: str, years: Floats, no_era: Bools, numbers: Bools
) -> None:
    """Refuse years without an era under a header such as "YearBC", "calBP" or "Century"."""
    above = cells.fold(table.above.get(column, ""))
    header = f"{'' if re.search('[0-9]', above) else above} {cells.fold(column)}"
    header = re.sub(r"(bce?|bp)", r" \1 ", header).replace("_", " ")
    says_bc = dates.eras_in(header) == {"BC"} and not re.search(r"negativ|minus", header)
    # Signed years speak for themselves under "BC", but nothing makes an age a year.
    if dates.names_other_count(header) or (says_bc and not (no_era & (years < 0)).any()):
        fix = "Write each year like 146 BC or AD 14; if these are years AD, rename the column."
        error = CellError("would be a year AD, which the header says it is not", fix)
        table.refuse_cells(no_era & (years > 0), column, error)
    elif re.search(r"centur|jahrhundert|si[eè]cle|secolo|siglo", header):
        error = CellError("would be a year, not a century", "Write it like 2nd century AD.")
        table.refuse_cells(numbers & (abs(years) <= 21), column, error)


def _codes(spans: Floats, numbers: Bools) -> Bools:
    """Mark the codes for "unknown": the sure ones, and those far from every ordinary date."""
    years = spans[:, 0]
    plain = np.unique(years[numbers & (years == spans[:, 1])]).astype(int).tolist()
    sure = numbers & np.isin(years, _SURE_CODES) & (years == spans[:, 1])
    doubtful = [year for year in plain if _DOUBTFUL_CODE.fullmatch(str(year))]
    others = spans[~sure & ~(numbers & np.isin(years, doubtful)) & ~np.isnan(years)]
    far = [
        code
        for code in (doubtful if len(others) else ())
        if np.abs(others - code).min() > max(500, np.ptp(others))
    ]
    return np.asarray(sure | (numbers & np.isin(years, far)))


def read_dates(table: Table, column: str, missing: Sequence[object]) -> tuple[Floats, Bools]:
    """Give each row's first and last possible year (NaN for none), and the rows refused."""
    written = table.cells[column]
    texts = () if written.dtype.kind in "fiu" else set(map(str, written.tolist()))
    parser = partial(_parse, among_months=any(days.is_iso_month(cells.fold(t)) for t in texts))
    parsed, refused = table.parse(column, parser, cells.blanks(missing), width=5)
    spans, (is_day, numbers, no_era) = parsed[:, :2], (parsed[:, 2:] == 1).T
    if (codes := _codes(spans, numbers)).any():
        error = dates.StandInError(*np.unique(spans[codes, 0]).astype(int).tolist(), listed=missing)
        table.refuse_cells(codes, column, error)
        spans[codes] = np.nan
    if is_day.any():
        _refuse_spreadsheet_days(table, column, spans[:, 0], is_day, numbers)
    _refuse_other_counts(table, column, spans[:, 0], no_era, numbers)
    return spans, refused | codes


def check_era_columns(table: Table, column: str, years: Floats) -> None:
    """Refuse years that would be AD, while a column of eras beside them says BC."""
    for other, values in table.cells.items():
        if values.dtype.kind in "fiub" or other == column:
            continue
        header = cells.fold(other).replace("_", " ")
        filled = filter(None, map(cells.fold, values.dropna()))
        holds_eras = all(map(dates.is_era, filled)) and not re.search("prov|state|region", header)
        if holds_eras or re.search(r"era\b|epoch|\bbce?\b", header):
            said_bc = table.parse(other, dates.is_bc, ())[0][:, 0] == 1
            error = CellError(f"would be a year AD, but '{other}' says BC", "Write it like 146 BC.")
            table.refuse_cells(said_bc & (years > 0), column, error)


def check_direction(
    table: Table, column: str, starts: Floats, end_column: str, ends: Floats
) -> None:
    """Refuse dates that mostly end before they start, as years BC do when they have no sign."""
    both = (starts > 0) & (ends > 0) & (starts != ends)
    backward = both & (ends < starts)
    if 2 * backward.sum() > both.sum():
        cause = f"is later than the end in '{end_column}', so these seem to be years BC"
        fix = "Write them as -900 or 900 BC in both columns, or put the earlier year first."
        table.refuse_cells(backward, column, CellError(cause, fix))
    elif backward.any():
        table.warn(
            f"'{end_column}' is earlier than '{column}' in {table.place(backward)}. "
            "If those are years BC, write them as -900 or 900 BC."
        )
