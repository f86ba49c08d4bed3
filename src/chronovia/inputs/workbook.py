"""The cells of a workbook, as its user sees them.

Calamine reads the values. It ignores number formats and formulas that were never computed, finds
no merged cells in an ods file, and ends the process in trying to hold every cell up to a far-off
one. So the file is looked at in other ways too.
"""

import html
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import xlrd
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from chronovia.basics import limits
from chronovia.basics.errors import refusal
from chronovia.inputs import files
from chronovia.inputs.cells import fold, text
from chronovia.inputs.dates import UNCLEAR_FORMAT, eras_in, names_other_count

Grid = list[list[Any]]

_FILLED = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)([0-9]+)[^>]*(?<!/)>""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_CELL = re.compile(_FILLED.pattern + rb"(.*?)</(?:\w+:)?c>", re.DOTALL)
_HUGE = re.compile(rb"v>-?(?:[0-9]{9}|[0-9.]+[eE]\+?[0-9])")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class _Corrections:
    """What calamine misses in a sheet.

    ``texts`` has the true text of cells, by row and column. ``merges`` has the first row, the last
    row and the first column of merged cells.
    """

    texts: dict[tuple[int, int], str] = field(default_factory=dict)
    merges: list[tuple[int, int, int]] = field(default_factory=list)


@cache
def _column(letters: bytes) -> int:
    return sum(26**place * (letter - 64) for place, letter in enumerate(reversed(letters)))


def _check_extent(file: Path, sheet: str, height: int, width: int) -> None:
    if height * width > limits.SHEET_CELLS:
        cause = (
            f"Sheet '{sheet}' spans {height:,} rows and {width:,} columns, "
            f"and the limit is {limits.SHEET_CELLS:,} cells."
        )
        raise refusal(cause, "Delete the stray cells, or copy the table to a new workbook.", file)


def _xlsx_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Give the member of an xlsx file that holds each sheet."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): PurePosixPath("/xl", link.get("Target", "")) for link in links}
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    return {
        sheet.get("name", ""): str(targets[value]).lstrip("/")
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def _uncomputed(content: bytes) -> Iterator[tuple[tuple[int, int], str]]:
    """Give the place and text of each formula in an xlsx sheet that has no value."""
    for cell in _CELL.finditer(content) if _FORMULA.search(content) else ():
        inner = dict(re.findall(rb"<(?:\w+:)?([fv])\b[^>]*>([^<]+)", cell[3]))
        if inner.keys() == {b"f"} and not re.match(rb"""[^>]*\bt=["']str["']""", cell[0]):
            yield (
                (int(cell[2]) - 1, _column(cell[1]) - 1),
                html.unescape(f"={inner[b'f'].decode()}"),
            )


def _without_endless_durations(file: Path, part: str) -> io.BytesIO:
    """Copy an xlsx file, taking the format off numbers too large to be a length of time."""

    def plain(cell: re.Match[bytes]) -> bytes:
        is_huge = _HUGE.search(cell[3])
        return re.sub(rb"""\ss=["'][0-9]+["']""", b"", cell[0], count=1) if is_huge else cell[0]

    copy = io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(copy, "w") as new:
        for name in old.namelist():
            new.writestr(name, _CELL.sub(plain, old.read(name)) if name == part else old.read(name))
    copy.seek(0)
    return copy


def _plain(code: str) -> str:
    return fold(code.replace('"', "").replace("\\", ""))


@lru_cache(1000)
def _can_change_era(code: str) -> bool:
    return names_other_count(_plain(code)) or bool(eras_in(_plain(code)))


def _with_era(number: float, code: str) -> str:
    """Write a number so that it has the era which its format shows."""
    sections = _plain(code).split(";")
    if sections[0].startswith("[<0]") and sections[1:]:
        sections = [sections[1], sections[0].removeprefix("[<0]")]
    if names_other_count(_plain(code)) or any(
        mark in "".join(sections) for mark in ("[<", "[>", "[=")
    ):
        return f"{text(number)}{UNCLEAR_FORMAT}{code}"
    if number > 0 and eras_in(sections[0]) == {"BC"}:
        return f"{text(number)} BC"
    if number < 0 and sections[1:] and eras_in(sections[1]) == {"AD"} and "-" not in sections[1]:
        return f"AD {text(-number)}"
    return text(number)


def _ods_corrections(sheet: Element, file: Path) -> _Corrections:
    corrections, top, height, width = _Corrections(), 0, 0, 0
    for row in sheet.iter(f"{_ODS}table-row"):
        bottom, right = top + int(row.get(f"{_ODS}number-rows-repeated", 1)), 0
        for cell in row:
            left, right = right, right + int(cell.get(f"{_ODS}number-columns-repeated", 1))
            if (span := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                corrections.merges.append((top, top + span - 1, left))
            if len(cell) or any(key.endswith("}value-type") for key in cell.attrib):
                height, width = bottom, max(width, right)
                _check_extent(file, sheet.get(f"{_ODS}name", ""), height, width)
            # An ods file holds each number as it is shown, too.
            shown = (
                "".join(cell.itertext())
                if any(key.endswith("}value") for key in cell.attrib)
                else ""
            )
            if _can_change_era(shown) and "-" not in fold(shown):
                corrections.texts |= dict.fromkeys(
                    product(range(top, bottom), range(left, right)), shown
                )
        top = bottom
    return corrections


def _values(sheet: CalamineSheet) -> Grid:
    return [
        [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]


class Workbook:
    """An xlsx, xls or ods file.

    ``names`` lists its sheets, and ``shown`` the unhidden. ``from_1904`` tells whether it counts
    days from 1904, as Excel for the Mac once did, and not from 1900.
    """

    def __init__(self, file: Path) -> None:
        self.file, self.from_1904 = file, False
        self._parts: dict[str, str] = {}
        self._has_era_formats = False
        self._corrections: dict[str, _Corrections] = {}
        self._sheets: dict[str, Grid] = {}
        self._is_ods = False
        if zipfile.is_zipfile(file):
            with files.open_archive(file, limits.TABLE_BYTES) as archive:
                if "xl/workbook.xml" in archive.namelist():
                    self._look_at_xlsx(archive)
                elif "content.xml" in archive.namelist():
                    self._look_at_ods(archive)
        with file.open("rb") as stream:
            self._book = CalamineWorkbook.from_filelike(stream)
        if not (self._parts or self._is_ods):
            self._look_at_xls()
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.shown = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]

    def _look_at_xlsx(self, archive: zipfile.ZipFile) -> None:
        self._parts = _xlsx_parts(archive)
        self.from_1904 = bool(re.search(rb"date1904=.(1|true)", archive.read("xl/workbook.xml")))
        if "xl/styles.xml" in archive.namelist():
            formats = ElementTree.fromstring(archive.read("xl/styles.xml")).iterfind(".//{*}numFmt")
            self._has_era_formats = any(_can_change_era(f.get("formatCode", "")) for f in formats)

    def _look_at_ods(self, archive: zipfile.ZipFile) -> None:
        self._is_ods = True
        with archive.open("content.xml") as content:
            for _, part in ElementTree.iterparse(content):
                if part.tag == f"{_ODS}table":
                    name = part.get(f"{_ODS}name", "")
                    self._corrections[name] = _ods_corrections(part, self.file)
                self.from_1904 |= part.get(f"{_ODS}date-value", "").startswith("1904")

    def _look_at_xls(self) -> None:
        book = xlrd.open_workbook(
            self.file,
            io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ignore_workbook_corruption=True,
        )
        with book:
            self.from_1904 = bool(book.datemode)
            formats = (book.format_map.get(style.format_key) for style in book.xf_list)
            codes = [each.format_str if each else "" for each in formats]
            for sheet in book.sheets() if any(map(_can_change_era, codes)) else ():
                self._corrections[sheet.name] = _Corrections(
                    {
                        (row, column): _with_era(cell.value, codes[cell.xf_index])
                        for row, cells in enumerate(sheet.get_rows())
                        for column, cell in enumerate(cells)
                        if isinstance(cell.value, float) and _can_change_era(codes[cell.xf_index])
                    }
                )

    def _xlsx_corrections(self, name: str) -> _Corrections:
        with zipfile.ZipFile(self.file) as archive:
            content = archive.read(self._parts[name])
        height = width = 0
        for cell in _FILLED.finditer(content):
            height, width = max(height, int(cell[2])), max(width, _column(cell[1]))
        _check_extent(self.file, name, height, width)
        corrections = _Corrections(dict(_uncomputed(content)))
        if self._has_era_formats:
            import openpyxl  # slow to import, and few workbooks need it

            with self.file.open("rb") as stream, warnings.catch_warnings(action="ignore"):
                sheet = openpyxl.load_workbook(stream, read_only=True, data_only=True)[name]
                corrections.texts |= {
                    (cell.row - 1, cell.column - 1): _with_era(cell.value, cell.number_format)
                    for cells in sheet.iter_rows(max_row=height, max_col=width)
                    for cell in cells
                    if type(cell.value) in (int, float) and _can_change_era(cell.number_format)
                }
        return corrections

    def rows(self, name: str) -> Grid:
        """Give a sheet from its first row and column on."""
        if name not in self._sheets:
            self._sheets[name] = self._read(name)
        return self._sheets[name]

    def _read(self, name: str) -> Grid:
        corrections = (
            self._xlsx_corrections(name)
            if self._parts
            else self._corrections.get(name, _Corrections())
        )
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._is_ods)
        try:
            rows = _values(sheet)
        except OverflowError:
            if not self._parts:
                cause = f"Sheet '{name}' has a huge number in a format for hours, such as [h]:mm."
                raise refusal(cause, "Save the workbook as xlsx.", self.file) from None
            copy = _without_endless_durations(self.file, self._parts[name])
            book = CalamineWorkbook.from_filelike(copy)
            rows = _values(book.get_sheet_by_name(name, load_merged_cells=False))
        for (row, column), shown in corrections.texts.items():
            rows += ([] for _ in range(len(rows), row + 1))
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = shown
        ranges = () if self._is_ods else sheet.merged_cell_ranges or ()
        for top, bottom, left in corrections.merges or [(a[0], b[0], a[1]) for a, b in ranges]:
            for below in rows[top + 1 : bottom + 1]:
                below[left : left + 1] = rows[top][left : left + 1]
        return rows
