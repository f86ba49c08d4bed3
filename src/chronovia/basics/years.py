"""Years and periods as users read them, and the columns that are named after them."""

from collections.abc import Sequence


def year_label(year: int) -> str:
    """Write a signed year as a historian would: ``146 BC``, ``AD 14``, ``1905``."""
    if year < 0:
        return f"{-year} BC"
    return f"AD {year}" if 0 < year < 1000 else str(year)


def period_columns(prefix: str, boundaries: Sequence[int]) -> list[str]:
    """Name one column per period after its last year: ``p_50bc``, ``p_0``, ``p_50``.

    A minus sign would need quoting in every QGIS expression and SQL query.
    """
    return [f"{prefix}_{-year}bc" if year < 0 else f"{prefix}_{year}" for year in boundaries]
