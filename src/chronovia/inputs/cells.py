"""Single cells as people type them: text, blanks and numbers."""

import math
import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

_BLANKS = frozenset(
    {"", "-", "--", "?", "null", "none", "nan", "na", "n/a", "#n/a", "n.a.", "n.d.", "s.d."}
    | {"unknown", "undated"}
)
_LOOKALIKES = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u2032", "'")
    | dict.fromkeys("\u201c\u201d\u2033", '"')
    | {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
)
_INVISIBLE = str.maketrans(dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_DECIMAL = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?")
_GROUPED = re.compile(r"([-+]?[0-9]{1,3}([ ',.])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_PART = r"([0-9]+(?:[.,][0-9]+)?)"
_ANGLE = re.compile(
    rf"""([-nsew]?) ?{_PART} ?(?:[°º] ?(?:{_PART} ?' ?(?:{_PART} ?(?:"|''))?)?)? ?([nsew]?)"""
)
_WKT_POINT = re.compile(r"\s*(srid=[0-9]+;)?(multi)?point ?[zm]{0,2} ?\(", re.IGNORECASE)


class CellError(ValueError):
    """A cell cannot be read. ``cause`` continues a sentence that starts with the cell."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause, self.fix = cause, fix


def text(cell: object) -> str:
    """Give a cell as it looks on the screen, so that 12.0 is ``12`` and a null is empty."""
    if isinstance(cell, str):
        if not cell.isascii():
            cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
        return " ".join(cell.split())
    if pd.isna(cell) is True:
        return ""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def fold(cell: object) -> str:
    """Give a cell's text in the form in which it is compared: lower case, with plain dashes."""
    shown = text(cell).casefold()
    return shown if shown.isascii() else shown.translate(_LOOKALIKES)


def is_wkt_point(cell: object) -> bool:
    """Tell whether a cell is a point in well-known text, such as ``POINT (10 36)``."""
    return isinstance(cell, str) and bool(_WKT_POINT.match(cell))


def blanks(missing: Iterable[object] = ()) -> frozenset[str]:
    """Give the folded cells that mean "no value", with a study's own codes among them."""
    codes = {fold(code) for code in missing}
    return _BLANKS | codes | {code + end for code in codes for end in (".0", ",0", ".00", ",00")}


def grouping_mark(cell: str) -> str:
    """Give the mark that beyond doubt groups a folded number's thousands, if there is one."""
    grouped = None if _DECIMAL.fullmatch(cell) else _GROUPED.fullmatch(cell)
    return grouped[2] if grouped else ""


def parse_number(cell: str, grouping: Iterable[str] = ()) -> float:
    """Read a folded number. A lone point or comma is decimal unless it is in ``grouping``."""
    grouped = _GROUPED.fullmatch(cell)
    if grouped and (grouped[2] in grouping or grouping_mark(cell)):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    if _DECIMAL.fullmatch(cell) and math.isfinite(value := float(cell.replace(",", "."))):
        return value
    raise CellError("is not a number", "Write one such as 10.25.")


def parse_coordinate(cell: str, sides: str, grouping: Iterable[str] = ()) -> float:
    """Read a folded number or angle. ``sides`` is ``"ew"`` or ``"ns"``, the positive one first."""
    angle = None if _DECIMAL.fullmatch(cell) else _ANGLE.fullmatch(cell)
    if not angle:
        return parse_number(cell, grouping)
    side = angle[1] + angle[5]
    degrees, minutes, seconds = (parse_number(part or "0") for part in angle.group(2, 3, 4))
    if len(side) > 1 or max(minutes, seconds) >= 60:
        raise CellError("is not an angle", "Write decimal degrees, such as -10.25.")
    if side not in ("", "-", *sides):
        raise CellError("belongs to the other axis", "Swap the two coordinates back.")
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if side in ("-", sides[1]) else 1)
