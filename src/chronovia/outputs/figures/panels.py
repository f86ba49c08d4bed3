"""Which periods get a panel."""

from collections.abc import Sequence

import numpy as np

from chronovia.basics.arrays import Ints
from chronovia.basics.errors import refusal
from chronovia.basics.years import year_label
from chronovia.outputs.figures.page import Target, given_axes

Years = int | Sequence[int] | None
"""The last years of the periods to show."""

MOST_PANELS, PANELS_OF_MANY = 16, 12
CROWDED_SITES, PANELS_OF_CROWDED = 600, 6
SLIGHT_CHANGE = 0.2
"""Where not all periods fit, those with less than this share of the mean change go first."""


def evenly_spaced(count: int, most: int) -> list[int]:
    """Choose at most ``most`` evenly spread positions, always with the last."""
    return sorted(np.linspace(count - 1, 0, min(count, most)).round().astype(int).tolist())


def most_panels(periods: int, sites: int = 0) -> int:
    """Give the number of maps that stay legible on one page."""
    if sites > CROWDED_SITES:
        return min(periods, PANELS_OF_CROWDED)
    return periods if periods <= MOST_PANELS else PANELS_OF_MANY


def changes_of_class(classes: Ints, empty: int) -> Ints:
    """Count the roads whose class differs from the period before. Each row is a period.

    Before the first period, every road that is drawn has the class ``empty``.
    """
    before = np.vstack([np.where(classes[:1] < 0, -1, empty), classes[:-1]])
    return np.asarray(np.count_nonzero(classes != before, axis=1))


def choose_periods(
    boundaries: Sequence[int], years: Years, ax: Target, changes: Ints, most: int
) -> tuple[list[int], str]:
    """Find the periods to show, and a note for the reader if some were left out unasked.

    ``changes`` counts what each period's map draws otherwise than the one before. Unless the
    user names the periods or gives axes for them, no map is shown twice.
    """
    if years is not None:
        asked = np.atleast_1d(years).tolist()
        if not asked or not set(asked) <= set(boundaries):
            fix = f"Choose from the last years of the periods: {', '.join(map(str, boundaries))}."
            raise refusal(f"years={years!r} does not name periods of this result.", fix)
        return [list(boundaries).index(year) for year in asked], ""
    count = len(boundaries)
    if given := given_axes(ax):
        periods = evenly_spaced(count, len(given))
        is_partial = 1 < len(periods) < count
        return periods, f"{len(periods)} of the {count} periods are shown." if is_partial else ""
    periods = np.flatnonzero(changes).tolist() or [count - 1]
    if len(periods) <= most:
        note = "A period that changes little or nothing has no map."
        return periods, note if len(periods) < count else ""
    notable = np.flatnonzero(changes >= SLIGHT_CHANGE * changes.mean()).tolist()
    notable[-1] = periods[-1]
    periods = [notable[index] for index in evenly_spaced(len(notable), most)]
    return periods, f"{len(periods)} of the {count} periods are shown."


def period_titles(boundaries: Sequence[int], periods: Sequence[int], word: str = "By") -> list[str]:
    """Name panels after the ends of their periods."""
    return [f"{word} {year_label(boundaries[period])}" for period in periods]
