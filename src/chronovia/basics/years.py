"""Years and periods as users read them, and the columns that are named after them."""

from collections.abc import Sequence


def year_label(year: int) -> str:
    """Write a signed year as a historian would: ``146 BC``, ``AD 14``, ``1905``.

    The calendar has no year 0. A period that ends with 0 holds all the years BC, so 0 is ``1 BC``.
    """
    if year <= 0:
        return f"{max(-year, 1)} BC"
    return f"AD {year}" if year < 1000 else str(year)


def year_span(first: int, last: int) -> str:
    """Write a range of years, with its era once where both ends share it."""
    start, end = year_label(first), year_label(last)
    if start == end:
        return start
    if last <= 0:
        return f"{start.removesuffix(' BC')}–{end}"
    return f"{start}–{last}" if first > 0 else f"{start}–AD {last}"


def range_words(early: int, likely: int, late: int) -> str:
    """Write a likely year with its range in brackets, unless that is the one year."""
    spread = f" (80% range {year_span(early, late)})" if early < late else ""
    return f"{year_label(likely)}{spread}"


def period_columns(prefix: str, boundaries: Sequence[int]) -> list[str]:
    """Name one column per period after its last year: ``p_50bc``, ``p_0``, ``p_50``.

    A minus sign would need quoting in every QGIS expression and SQL query.
    """
    return [f"{prefix}_{-year}bc" if year < 0 else f"{prefix}_{year}" for year in boundaries]
