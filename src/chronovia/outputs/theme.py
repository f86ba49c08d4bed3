"""The colours, class breaks and legend words that the figures, the report and QGIS share.

Every scale varies in tone and in width, so that it can be read without colour. All the records
here are plain data: `dataclasses.asdict` makes them ready for JSON.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.years import year_label, year_span

INK, GREY, PALE = "#1a1a1a", "#666666", "#dddddd"
SEA, LAND, COAST = "#dfe9f0", "#fdfcf9", "#9fb2bf"
BLUE, ORANGE, TEAL, RED, WHITE = "#1f4e8f", "#e8801a", "#35c4b5", "#d62728", "#ffffff"
ROAD_NAME = "#6b3410"

PROBABILITY_COLOURS = ("#dec485", "#f5952f", "#dd5a48", "#a82e6b", "#601a78", "#170b3b")
PROBABILITY_WIDTHS = (0.6, 1.0, 1.2, 1.4, 1.65, 1.9)
PROBABILITY_BREAKS = (0.1, 0.3, 0.5, 0.7, 0.9)
TIME_COLOURS = ("#1d0a2e", "#7a1a7e", "#2a5cc8", "#0f96a5", "#46b03c", "#bdb411", "#ffa860")
"""From early to late. Each is lighter than the one before, and of another hue."""
RANGE_COLOURS = ("#3d0c11", "#9c2a2a", "#dc6b4a", "#eba98a", "#cfc8c0")
"""From a narrow range of years to a wide one."""
NO_CHANGE = 1e-9
"""A change that is no larger than this is drawn as none."""
ROUND_NUMBERS = sorted({int(n * 10**power) for power in range(7) for n in (1, 2, 2.5, 5)})

DATING_QUESTION = "When did each road come into use?"
ORDER_QUESTION = "In which order did the roads come into use?"
SURVEY_QUESTION = "Where would a new date tell the most?"
SPREAD_QUESTION = "By which routes did the towns’ status spread?"
"""What the paper's model answers. It does not say whether a road was in use."""
SPREAD = "Probability that the towns’ status had spread along the road"
OPENED = "Probability that the road had opened"
IN_USE = "Probability that the road was in use"


@dataclass(frozen=True)
class LineStyle:
    """A kind of line. Its width is in points, on a map of ordinary density."""

    label: str
    colour: str
    width: float
    pattern: Literal["solid", "dash", "dot"] = "solid"


@dataclass(frozen=True)
class MarkerStyle:
    """A kind of point. Its size is a multiple of the size that suits the map."""

    label: str
    shape: Literal["circle", "square", "triangle", "diamond", "star", "plus", "cross"]
    fill: str
    size: float = 1.0
    edge: str = INK


ROAD = LineStyle("Road", "#8c8378", 0.7)
BACKDROP = LineStyle("Road", "#c4c0b8", 0.5)
NOT_INFORMED = LineStyle("On no route of the spread", "#707070", 0.7, "dot")
UNDER_HALF = LineStyle("Probability stays under 0.5", PROBABILITY_COLOURS[0], 0.7)
CLOSED = LineStyle("Probably closed by then", "#5b9bd5", 0.9, "dot")
WATERWAY = LineStyle("Waterway", "#6f9fc8", 0.6, "dash")
REPAIR = LineStyle("Repair", "#00866b", 1.8)
COMPONENT = LineStyle("Separate part of the network", "#8fdcc2", 3.0)

SITE = MarkerStyle("Site", "circle", WHITE)
EVIDENCE = MarkerStyle("Evidence", "triangle", TEAL, 1.2)
SURVEY = MarkerStyle("Place to look, by rank", "circle", "#ffe14d", 2.0)
CONTRADICTION = MarkerStyle("Date that disagrees with those around it", "cross", RED, 1.8, WHITE)
ROLES = {
    "unattached": MarkerStyle("Too far from a road", "cross", RED, 1.3, WHITE),
    "undated": MarkerStyle("Undated", "diamond", PALE, 0.8),
    "never": MarkerStyle("Never reached", "circle", GREY, 0.8, WHITE),
    "child": MarkerStyle("Child", "circle", WHITE),
    "root": MarkerStyle("Root (no possible parent)", "square", INK, edge=WHITE),
}


@dataclass(frozen=True)
class Scale:
    """The classes of a quantity, from its lowest values to its highest.

    Class ``i`` holds the values from ``breaks[i - 1]`` up to, but not including, ``breaks[i]``.
    Where lines overlap, the wider goes on top.
    """

    title: str
    styles: tuple[LineStyle, ...]
    breaks: tuple[float, ...]

    @property
    def thresholds(self) -> list[float]:
        """The breaks less a rounding error, since two equal routes may each get 0.4999..."""
        return [value - 1e-8 * abs(value) for value in self.breaks]

    def classify(self, values: ArrayLike) -> Ints:
        """Find the position in ``styles`` of each value, or -1 for a missing one."""
        values = np.asarray(values, dtype=float)
        return np.where(np.isnan(values), -1, np.digitize(values, self.thresholds))


def probability_scale(title: str) -> Scale:
    """Make the one scale of probabilities."""
    labels = _number_labels(PROBABILITY_BREAKS)
    styles = map(LineStyle, labels, PROBABILITY_COLOURS, PROBABILITY_WIDTHS)
    return Scale(title, tuple(styles), PROBABILITY_BREAKS)


def size_scale(title: str, values: Floats) -> Scale:
    """Make a scale for errors and deviations, most of which are near zero."""
    breaks = _round_breaks_under_largest(values, 5, (1, 2, 5))
    styles = map(LineStyle, _number_labels(breaks), PROBABILITY_COLOURS, PROBABILITY_WIDTHS)
    return Scale(title, tuple(styles), breaks)


def signed_scale(title: str, values: Floats) -> Scale:
    """Make a scale with dark blue for a fall, light orange for a rise, and width for size."""
    breaks = _round_breaks_under_largest(values, 3, (1, 3))
    first, *sizes = _number_labels(breaks)
    widths = 0.9, 1.5, 2.3
    falls = map(LineStyle, [f"Lower by {s}" for s in sizes], ("#3f6cab", BLUE, "#0a2350"), widths)
    none = LineStyle(first.replace("Under ", "Within ±"), BACKDROP.colour, BACKDROP.width)
    oranges = "#f7b965", "#f29d38", ORANGE
    rises = map(LineStyle, [f"Higher by {s}" for s in sizes], oranges, widths)
    # A fall of exactly a break belongs to the larger class, as a rise does.
    below_zero = [-value * (1 - 2e-8) for value in reversed(breaks)]
    return Scale(title, (*reversed(list(falls)), none, *rises), (*below_zero, *breaks))


def year_scale(years: ArrayLike, title: str = "Likely year of opening") -> Scale:
    """Class years in round steps, from dark and wide (early) to light and thin (late)."""
    # The calendar has no year 0, so the first class of our era begins with AD 1.
    breaks = [year or 1 for year in _round_steps(years, len(TIME_COLOURS))]
    if not breaks:
        known = _known(years)
        label = year_span(int(known.min()), int(known.max())) if len(known) else "No year"
        return Scale(title, _time_styles([label]), ())
    spans = [year_span(start, end - 1) for start, end in pairwise(breaks)]
    labels = [f"Before {year_label(breaks[0])}", *spans, f"{year_label(breaks[-1])} or later"]
    return Scale(title, _time_styles(labels), tuple(breaks))


def period_scale(title: str, years: ArrayLike) -> Scale:
    """Class the last years of periods. Only the years that occur get a class.

    Where they outnumber the colours, neighbours share a class, named after the last of them.
    """
    used = np.unique(_known(years)).astype(int)
    groups = np.array_split(used, min(len(used), len(TIME_COLOURS))) if len(used) else []
    labels = [year_label(int(group[-1])) for group in groups]
    return Scale(title, _time_styles(labels), tuple(int(group[0]) for group in groups[1:]))


def order_scale() -> Scale:
    """Make the scale for a study that gives the order of its roads, but no years."""
    labels = "First fifth", "Second fifth", "Middle fifth", "Fourth fifth", "Last fifth"
    return Scale("Likely order of opening", _time_styles(labels), (0.2, 0.4, 0.6, 0.8))


def range_scale(widths: ArrayLike, most_classes: int = len(RANGE_COLOURS)) -> Scale:
    """Class ``year_late - year_early``, from dark and wide (sure) to pale and thin (unsure)."""
    known = _known(widths)
    has_exact = bool((known == 0).any())  # roads of known year get a class of their own
    steps = _round_quantiles(known[known > 0], most_classes - has_exact)
    breaks = sorted({*steps, 1} if has_exact else steps or {int(known.max(initial=0)) + 1})
    spans = [f"{low}–{high - 1}" if high - low > 1 else f"{low}" for low, high in pairwise(breaks)]
    first = "None (a single year)" if has_exact else f"Under {breaks[0]}"
    labels = [first, *spans, f"{breaks[-1]} or more"]
    styles = _fading_styles(labels, RANGE_COLOURS, 1.9, 0.9)
    return Scale("Width of the 80% range, in years", styles, tuple(breaks))


def _time_styles(labels: Sequence[str]) -> tuple[LineStyle, ...]:
    return _fading_styles(labels, TIME_COLOURS, 2.1, 1.1)


def _fading_styles(
    labels: Sequence[str], colours: Sequence[str], widest: float, thinnest: float
) -> tuple[LineStyle, ...]:
    """Spread the labels over the colours, with lines that grow thinner."""
    chosen = np.linspace(0, len(colours) - 1, len(labels)).round().astype(int)
    widths = np.linspace(widest, thinnest, len(labels)).round(2).tolist()
    return tuple(map(LineStyle, labels, [colours[index] for index in chosen], widths))


def _known(values: ArrayLike) -> Floats:
    numbers = np.asarray(values, dtype=float).ravel()
    return numbers.compress(np.isfinite(numbers))


def _round_steps(values: ArrayLike, most_classes: int) -> list[int]:
    """Cut whole numbers at the multiples of a round step. Outliers go in the end classes."""
    known = _known(values)
    if not len(known):
        return []
    low, high = np.quantile(known, [0.05, 0.95], method="nearest").astype(int).tolist()
    step = next(step for step in ROUND_NUMBERS if high // step - low // step < most_classes)
    return list(range((low // step + 1) * step, high + 1, step))


def _round_quantiles(values: Floats, most_classes: int) -> list[int]:
    """Cut whole numbers at round ones, into classes of about the same size."""
    if not len(values):
        return []
    spread = np.ptp(np.quantile(values, [0.05, 0.95]))
    step = max(n for n in ROUND_NUMBERS if n <= max(spread / 6, 1))
    cuts = step * np.round(np.quantile(values, np.arange(1, most_classes) / most_classes) / step)
    return sorted({int(cut) for cut in cuts if values.min() < cut <= values.max()})


def _round_breaks_under_largest(
    values: Floats, count: int, steps: Sequence[int]
) -> tuple[float, ...]:
    largest = np.abs(_known(values)).max(initial=0)
    power = int(np.log10(largest)) if largest > NO_CHANGE else -1
    numbers = [float(f"{step}e{p}") for p in range(power - 4, power + 1) for step in steps]
    return tuple([n for n in numbers if n < largest or largest <= NO_CHANGE][-count:])


def _number_labels(breaks: Sequence[float]) -> list[str]:
    texts = [np.format_float_positional(value, precision=10, trim="-") for value in breaks]
    return [f"Under {texts[0]}", *map("–".join, pairwise(texts)), f"{texts[-1]} or more"]
