"""The cells of a workbook, as its user sees them.

Calamine reads the values. It takes errors for empty cells, ignores number formats, finds no merged
cells in an ods file, and ends the process in trying to hold every cell up to a far-off one. So the
XML is looked at too.
"""

import html
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from chronovia.basics import limits
from chronovia.basics.errors import refusal
from chronovia.inputs import files
from chronovia.inputs.cells import fold
from chronovia.inputs.dates import eras_in

Grid = list[list[Any]]
Merge = tuple[int, int, int]
"""The first row, the last row and the first column of merged cells."""

_FILLED = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)([0-9]+)[^>]*(?<!/)>""")
_FORMULA_OR_ERROR = re.compile(rb"""<(?:\w+:)?f[ >]|t=["']e["']""")
_CELL = re.compile(_FILLED.pattern + rb"(.*?)</(?:\w+:)?c>", re.DOTALL)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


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


def _xlsx_unread(content: bytes) -> Iterator[tuple[int, int, str]]:
    """Give the row, column and text of each error, and of each formula that was never computed."""
    for cell in _CELL.finditer(content) if _FORMULA_OR_ERROR.search(content) else ():
        inner = dict(re.findall(rb"<(?:\w+:)?([fv])\b[^>]*>([^<]+)", cell[3]))
        kind = re.match(rb"""[^>]*\bt=["'](e|str)["']""", cell[0])
        if kind and kind[1] == b"e":
            shown = inner.get(b"v", b"#ERROR")
        elif not kind and inner.keys() == {b"f"}:
            shown = b"=" + inner[b"f"]
        else:
            continue
        yield int(cell[2]) - 1, _column(cell[1]) - 1, html.unescape(shown.decode())


def _xlsx_shown_as_bc(content: bytes, styles: bytes) -> Iterator[tuple[int, int, str]]:
    """Give the row, column and text of each number that its format shows as a year BC."""
    root = ElementTree.fromstring(styles)
    formats = {
        each.get("numFmtId")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
        if eras_in(fold(re.sub(r'["\\]', "", each.get("formatCode", "").split(";")[0]))) == {"BC"}
    }
    kinds = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    as_bc = {number for number, kind in kinds if kind.get("numFmtId") in formats}
    for cell in _CELL.finditer(content) if as_bc else ():
        style = re.match(rb"""(?![^>]*\bt=["'][^n])[^>]*\bs=["']([0-9]+)""", cell[0])
        year = re.search(rb"v>([0-9]+)<", cell[3])
        if style and year and int(style[1]) in as_bc:
            yield int(cell[2]) - 1, _column(cell[1]) - 1, f"{int(year[1])} BC"


def _is_shown_as_bc(cell: Element) -> bool:
    is_positive = cell.get(_ODS.replace("table", "office") + "value", "-")[:1] != "-"
    return is_positive and eras_in(fold(cell.findtext("{*}p", ""))) == {"BC"}


def _ods_merges(sheet: Element, file: Path) -> list[Merge]:
    merges, top, height, width = [], 0, 0, 0
    for row in sheet.iter(f"{_ODS}table-row"):
        bottom, right = top + int(row.get(f"{_ODS}number-rows-repeated", 1)), 0
        for cell in row:
            if (span := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                merges.append((top, top + span - 1, right))
            right += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            if _is_shown_as_bc(cell):
                cause = f"The cell '{''.join(cell.itertext()):.40}' is BC only by its format."
                raise refusal(
                    cause, "Type it as text, or as a negative year.", file, f"row {top + 1}"
                )
            if len(cell) or any(key.endswith("}value-type") for key in cell.attrib):
                height, width = bottom, max(width, right)
        top = bottom
    _check_extent(file, sheet.get(f"{_ODS}name", ""), height, width)
    return merges


class Workbook:
    """An xlsx, xls or ods file. ``names`` lists its sheets, and ``shown`` the unhidden."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._parts: dict[str, str] = {}
        self._styles = b"<none/>"
        self._ods: dict[str, list[Merge]] = {}
        self._sheets: dict[str, Grid] = {}
        if zipfile.is_zipfile(file):
            with files.open_archive(file, limits.TABLE_BYTES) as archive:
                if "xl/workbook.xml" in archive.namelist():
                    self._parts = _xlsx_parts(archive)
                    if "xl/styles.xml" in archive.namelist():
                        self._styles = archive.read("xl/styles.xml")
                elif "content.xml" in archive.namelist():
                    for _, part in ElementTree.iterparse(archive.open("content.xml")):
                        if part.tag == f"{_ODS}table":
                            self._ods[part.get(f"{_ODS}name", "")] = _ods_merges(part, file)
        with file.open("rb") as stream:
            self._book = CalamineWorkbook.from_filelike(stream)
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.shown = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]

    def rows(self, name: str) -> Grid:
        """Give a sheet from its first row and column on."""
        if name not in self._sheets:
            self._sheets[name] = self._read(name)
        return self._sheets[name]

    def _read(self, name: str) -> Grid:
        content = self._xlsx_sheet(name) if self._parts else b""
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._ods)
        rows: Grid = sheet.to_python(skip_empty_area=False)
        for row, column, shown in chain(
            _xlsx_unread(content), _xlsx_shown_as_bc(content, self._styles)
        ):
            rows += ([] for _ in range(len(rows), row + 1))
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = shown
        ranges = () if self._ods else sheet.merged_cell_ranges or ()
        merges = self._ods.get(name) or [(top, end, left) for (top, left), (end, _) in ranges]
        for top, bottom, left in merges:
            for below in rows[top + 1 : bottom + 1]:
                below[left : left + 1] = rows[top][left : left + 1]
        return rows

    def _xlsx_sheet(self, name: str) -> bytes:
        with zipfile.ZipFile(self.file) as archive:
            content = archive.read(self._parts[name])
        height = width = 0
        for cell in _FILLED.finditer(content):
            height, width = max(height, int(cell[2])), max(width, _column(cell[1]))
        _check_extent(self.file, name, height, width)
        return content
