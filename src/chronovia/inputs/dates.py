"""Dates as historians write them. Whatever could mean two things is refused."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from chronovia.basics import limits
from chronovia.inputs.cells import CellError, fold
from chronovia.inputs.days import calendar_year, iso_span

Span = tuple[int, int]
"""The first and the last year that a date could be."""

STAND_INS = (9999, -9999, 99999, -99999)
LATEST_YEAR = 2100
_LONGEST = 200
UNCLEAR_FORMAT = " in the number format "
"""Follows a number whose era, as a workbook shows it, cannot be told."""

# Points, spaces and hyphens may come between the letters: "avjc" is also "av. J.-C.".
_BC = "bce|bc|vchr|vuz|avjc|avantjc|avnè|avantnotreère|ac|adec"
_AD = "ad|ce|nchr|uz|apjc|aprjc|aprèsjc|denè|denotreère|dc|ddec"
_ERA = re.compile(
    r"(?<![^\W\d_])(?:(?P<bc>{})|{})(?![^\W\d_])\.?".format(
        *(re.sub(r"(?<=\w)(?=\w)", "[. -]{0,2}", words) for words in (_BC, _AD))
    )
)
_ABOUT = r"(?:(?:circa|ca?\.?|about|around|approx\.?|um|vers|env\.|~) ?)?"
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
_ROMAN = [
    tens + units
    for tens in ("", "x", "xx")
    for units in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]
_CENTURY = r"(?:centur(?:y|ies)|cent\.?|c\.?|jh\.?|jahrhundert|siècles?|s\.|sec\.?|secolo)"
_END = re.compile(
    rf"{_ABOUT}(?P<before>[<>] ?)?{_ABOUT}(?:"
    r"(?P<year>[-+]?[0-9]{1,6})(?:[.,]00?)?"
    r"|(?P<grouped>[1-9][0-9]{0,2}[, ][0-9]{3})(?= ?<)"
    r"|(?P<decade>1[0-9][1-9]0)'?s"
    r"|(?:(?P<half>first|1st|second|2nd) half (?:of )?(?:the )?)?"
    rf"(?P<nth>[1-9][0-9]?(?=[a-zè.])|{'|'.join(_ORDINALS + _ROMAN[1:])})"
    rf"(?:st|nd|rd|th|er|e|ème|\.)?(?P<century>[ -]?{_CENTURY})?"
    r") ?(?P<after>[<>])?"
)
_TO = re.compile(r" ?[-/] ?| (?:to|until|bis|à) ")
_NAMED = re.compile(r"(?P<name>[^0-9()\[\]]+)[(\[](?:r\. ?)?(?P<years>[^()\[\]]+)[)\]]")
_RELATIVE = re.compile(
    r"\b(before|after|pre|post|ante|not|until|by|since|from|earlier|later|vor|nach|avant|après"
    r"|prima|dopo|antes|después|tpq|taq|terminus)\b|[<>]"
)
_AMBIGUOUS = {
    r"^-[0-9]{1,3}-(0[1-9]|1[0-2])$": "could be a month of a year BC, or a range of years",
    UNCLEAR_FORMAT: "may be shown with another era than its sign gives",
    r"^[0-9]{2}:[0-9]{2}:[0-9.]+$": "is a time, or a day before 1900, which a workbook cannot hold",
    r"^(?:[1-9]|1[0-2])-(?:1[5-9]|20)[0-9]{2}$": "could be a month and a year, or a range of years",
    r"(?<![\w.])c(?:[1-9]|1[0-9]|2[01])(?![0-9])": "could be a century, or about that year",
}
_HOW_TO_WRITE = "Write it like -146, 146 BC, AD 14, 138-161, 27 BC - AD 14 or 2nd century AD."


@dataclass(frozen=True)
class _RangeEnd:
    """One end of a range. In ``era``, ``<`` is BC and ``>`` is AD."""

    low: int
    high: int
    era: str
    era_leads: bool
    signed: bool
    ordinal: bool
    century: bool
    half: int | None

    def span(self, era: str) -> Span:
        if era and self.signed:
            raise CellError("has an era as well as a sign", _HOW_TO_WRITE)
        low, high = (-self.high, -self.low) if era == "<" else (self.low, self.high)
        if self.half is None:
            return low, high
        return low + 50 * self.half, low + 50 * self.half + 49


def _range_end(words: str) -> _RangeEnd | None:
    found = _END.fullmatch(words)
    if not found or (found["before"] and found["after"]):
        return None
    if nth := found["nth"]:
        number = int(nth) if nth.isdigit() else _ROMAN.index(nth) if nth in _ROMAN else 0
        high = 100 * (number or _ORDINALS.index(nth) + 1)
        low = high - 99
    else:
        low = int(re.sub("[, ]", "", found["year"] or found["grouped"] or found["decade"]))
        high = low + 9 * bool(found["decade"])
    return _RangeEnd(
        low,
        high,
        era=(found["before"] or found["after"] or "").strip(),
        era_leads=bool(found["before"]),
        signed=(found["year"] or "").startswith(("-", "+")),
        ordinal=bool(nth),
        century=bool(found["century"]),
        half=int(found["half"] in ("second", "2nd")) if found["half"] else None,
    )


def _range(first: _RangeEnd, last: _RangeEnd) -> Span:
    if last.ordinal and not last.century:
        raise CellError("is not a date", _HOW_TO_WRITE)
    if first.ordinal != last.ordinal and not (
        first.era and last.era and first.century | last.century
    ):
        raise CellError("mixes a year and a century", "Give each end in full, with its era.")
    if first.era == "<" and not first.era_leads and not last.era and last.low > 0:
        raise CellError("gives no era for its end", "Write it like 60-40 BC or 27 BC - AD 14.")
    shared = "" if first.signed and last.era == ">" else last.era
    start, end = first.span(first.era or shared), last.span(last.era or first.era)
    if start[0] > end[0] or start[1] > end[1]:
        fix = "Write both years in full, the earlier first, with the era: 27-14 BC, 27 BC - AD 14."
        raise CellError("runs backward", fix)
    return start[0], end[1]


def _bracketed(words: str) -> str:
    """Give the years of a name such as "Trajan (98-117 CE)", or else the words as they are."""
    found = _NAMED.fullmatch(words)
    if found and not _RELATIVE.search(found["name"]) and not eras_in(found["name"]):
        return words if re.fullmatch(r" ?[0-9]{1,3} ?", found["years"]) else found["years"].strip()
    return words


def parse_span(cell: object, among_months: bool = False) -> Span:
    """Read a year, a range or a phrase, taking every number at face value.

    ``among_months`` says that other cells of the column are ISO months or days.
    """
    words = fold(cell)
    if len(words) > _LONGEST:
        raise CellError("is not a date", _HOW_TO_WRITE)
    words = re.sub(r" ?(\(\?\)|\?)(?![0-9])", "", words).strip()
    words = _bracketed(words)
    if (year := calendar_year(words)) is not None:
        return year, year
    if span := iso_span(words, among_months):
        return span
    for pattern, cause in _AMBIGUOUS.items():
        if re.search(pattern, words):
            raise CellError(cause, _HOW_TO_WRITE)
    if "<" in words or ">" in words:
        raise CellError("is not a date", _HOW_TO_WRITE)
    words = _ERA.sub(lambda era: "<" if era["bc"] else ">", words)
    words = re.sub(r"^(?:siglos?|secolo|sec\.|s\.) ?([ivx]+(?:-[ivx]+)?)\b", r"\1 century", words)
    words = re.sub(r"^between (.*) and |^from (.*) to ", r"\1\2 to ", words)
    if (only := _range_end(words)) and only.ordinal == only.century:
        return only.span(only.era)
    for to in _TO.finditer(words):
        if (first := _range_end(words[: to.start()])) and (last := _range_end(words[to.end() :])):
            return _range(first, last)
    raise CellError("is not a date that can be read in one way only", _HOW_TO_WRITE)


def eras_in(words: str) -> set[str]:
    """Give the eras, ``BC`` and ``AD``, that folded text names."""
    return {"BC" if era["bc"] else "AD" for era in _ERA.finditer(words)}


def names_other_count(words: str) -> bool:
    """Tell whether folded text names a count of years other than BC and AD, such as BP."""
    return bool(re.search(r"(?<![a-z])(b\.?p|b2k|ah|auc|k[ay]|kya|years ago)(?![a-z])", words))


def is_era(words: str) -> bool:
    """Tell whether folded text is "BC" or "AD" in some spelling, and nothing else."""
    return bool(_ERA.fullmatch(words))


def is_bc(words: str) -> bool:
    """Tell whether folded text is "BC" in some spelling, and nothing else."""
    return bool((era := _ERA.fullmatch(words)) and era["bc"])


class StandInError(CellError):
    """A cell holds a number that is probably a code for "unknown"."""

    def __init__(self, *codes: int, listed: Sequence[object] = ()) -> None:
        missing = json.dumps([*listed, *codes], ensure_ascii=False)
        fix = f"If the whole date is unknown, write the code alone and set missing = {missing}."
        if codes[0] <= LATEST_YEAR:
            meant = f"AD {codes[0]}" if codes[0] > 0 else f"{-codes[0] or 1} BC"
            fix += f" If it is a year, write {meant}."
        super().__init__('often stands for "unknown"', fix)


def parse_date(cell: object, among_months: bool = False) -> Span:
    """Read a date, refusing the numbers that stand in for an unknown one."""
    span = parse_span(cell, among_months)
    if span == (0, 0):
        raise StandInError(0)
    if not eras_in(fold(cell)):
        if span == (-999, -999):
            raise StandInError(span[0])
        for year in set(span).intersection(STAND_INS):
            raise StandInError(year)
    if span[1] > LATEST_YEAR:
        fix = "Write a year BC or AD, not an age or a day's number."
        raise CellError("lies in the future", fix)
    if span[0] < -limits.YEAR:
        raise CellError(f"is over {limits.YEAR:,} years from year 0", "Correct it.")
    return span
