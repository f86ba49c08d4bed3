"""Calendar days and months, ISO 8601 and EDTF, of which only the years are kept."""

import re

from chronovia.inputs.cells import CellError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_CLOCK = r"(?:[ t][0-9]{1,2}:[0-9:.]{2,15}(?: ?[ap]m|z|[-+][0-9:]{2,5})?)?"
_DAY = re.compile(
    r"(?:(?P<y1>[-+]0{0,7}[0-9]{4,6}|[0-9]{4})(?P<s1>[-/.])(?P<a1>[0-9]{1,2})(?P=s1)(?P<b1>[0-9]{1,2})"
    r"|(?P<a2>[0-9]{1,2})(?P<s2>[-/.])(?P<b2>[0-9]{1,2})(?P=s2)(?P<y2>[0-9]{4})"
    r"|(?:0[1-9][-/.]|(?:[1-9]|1[0-2])/)(?P<y4>1[5-9][0-9]{2}|20[0-9]{2})"
    rf"|(?:[0-9]{{1,2}}[ -])?{_MONTH}[ -](?:[0-9]{{1,2}}, )?(?P<y3>[0-9]{{4}})){_CLOCK}"
)
_ISO = re.compile(
    r"(?P<year>[-+]?[0-9][0-9x]{3}|[-+]0[0-9]{5})"
    rf"(?:-(?P<month>0[1-9]|1[0-2]|xx)(?:-(?P<day>[0-3][0-9]|xx){_CLOCK})?)?"
)
"""A year, month or day in ISO 8601, with EDTF's X for a digit that is not known."""


def calendar_year(cell: str) -> int | None:
    """Give the year of a folded calendar day, in which day and month may come in either order."""
    found = _DAY.fullmatch(cell)
    if not found:
        return None
    year = int(found["y1"] or found["y2"] or found["y3"] or found["y4"])
    a, b = int(found["a1"] or found["a2"] or 1), int(found["b1"] or found["b2"] or 1)
    month, day = (a, b) if found["y1"] else sorted((a, b))
    # Wikidata writes a year alone as its day 0 of month 0.
    if month > 12 or day > 31 or (day and not month):
        raise CellError("is not a day of the calendar", "Write the year alone.")
    return year


def is_iso_month(cell: str) -> bool:
    """Tell whether folded text is beyond doubt an ISO month or day, unlike 1901-12."""
    found = _ISO.fullmatch(cell)
    return bool(found and found["month"] and not _could_be_range(found))


def _could_be_range(found: re.Match[str]) -> bool:
    year, month = found["year"], found["month"] or ""
    return (
        not found["day"]
        and year.isdigit()
        and month.isdigit()
        and year[0] != "0"
        and month > year[2:]
    )


def iso_span(words: str, among_months: bool) -> tuple[int, int] | None:
    """Read an ISO 8601 or EDTF date or interval. A year counts as written, so -0206 is 206 BC."""
    words = re.sub(
        r"^[\[{](.*)\.\.(.*)[\]}]$|[~%]", lambda m: f"{m[1]}/{m[2]}" if m[1] else "", words
    )
    ends = [_ISO.fullmatch(end) for end in words.split("/")]
    if len(ends) > 2 or not all(ends):
        return None
    spans = []
    for end in filter(None, ends):
        year = end["year"]
        years = [int(year.replace("x", digit)) for digit in "09"]
        if _could_be_range(end) and not (among_months or ends[1:]):
            # 1905-06 is June 1905 or 1905 to 1906, and either way counts at 1905.
            years[1] = int(year[:2] + end["month"])
            if years[1] > years[0] + 1:
                raise CellError(
                    "could be a month, or a range of years",
                    "Write the year alone, or both years in full.",
                )
        spans.append(sorted(years))
    return (spans[0][0], spans[-1][1]) if spans[0] <= spans[-1] else None
