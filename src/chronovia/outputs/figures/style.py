"""How lines and points look. Every scale varies in tone and width, so that hue is never needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.years import year_label

INK, GREY, PALE = "#1a1a1a", "#666666", "#dddddd"
SEA, LAND, COAST = "#dfe9f0", "#fdfcf9", "#9fb2bf"
BLUE, ORANGE, TEAL = "#1f4e8f", "#e8801a", "#35c4b5"
BACKING = {"fc": LAND, "ec": "none", "alpha": 0.85, "pad": 1}
"""What lies behind lettering on a map."""
RAMP = ("#dec485", "#f5952f", "#dd5a48", "#a82e6b", "#601a78", "#170b3b")
WIDTHS = (0.6, 1.0, 1.2, 1.4, 1.65, 1.9)
NOISE = 1e-9
"""A change that is no larger than this is drawn as none."""
PERIOD_CLASSES = 9


def year_name(year: int) -> str:
    """Write a year for a phrase or a key, in which a bare 0 would not read as one."""
    return year_label(year) if year else "year 0"


@dataclass(frozen=True)
class Pen:
    """A kind of line. Its width is in points, on a map of ordinary density."""

    label: str
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    dotted: bool = False
    """Drawn as separate dots, since a dash pattern starts anew on each short segment."""

    def artist(self, xy: Floats, weight: float) -> Line2D:
        """Make lines through ``xy``, with a break at each row of NaN."""
        if self.dotted and len(xy):
            size = max(self.width * weight, 0.5)
            look: dict[str, Any] = {"ls": "", "marker": "o", "ms": size, "mew": 0, "snap": False}
            return Line2D(*xy.T, label=self.label, color=self.colour, mfc=self.colour, **look)
        return Line2D(
            xy[:, 0],
            xy[:, 1],
            label=self.label,
            color=self.colour,
            linewidth=max(self.width * weight, 0.25),
            linestyle=(0, self.dashes) if self.dashes else "-",
            marker="",
            solid_capstyle="round",
            dash_capstyle="butt",
            snap=False,
        )


@dataclass(frozen=True)
class Mark:
    """A kind of point. Its size is a multiple of the size that suits the map."""

    label: str
    shape: str
    fill: str
    size: float = 1.0
    edge: str = INK

    def artist(self, xy: Floats, diameter: float) -> Line2D:
        """Make a marker at each row of ``xy``."""
        return Line2D(
            xy[:, 0],
            xy[:, 1],
            label=self.label,
            linestyle="",
            marker=self.shape,
            markersize=self.size * diameter,
            markerfacecolor=self.fill,
            markeredgecolor=self.edge,
            markeredgewidth=min(0.14 * diameter, 0.7),
            zorder=1.5 if self.fill == "white" and diameter < 2 else 3,  # a crowd would hide roads
        )


ROAD = Pen("Road", "#8c8378", 0.7)
BACKDROP = Pen("Road", "#c4c0b8", 0.5)
NOT_INFORMED = Pen("Not informed", "#707070", 0.7, (1.0, 2.0), dotted=True)
WATERWAY = Pen("Waterway", "#6f9fc8", 0.6, (5.0, 2.0))
ROOT = Mark("Root (no possible parent)", "s", INK, edge="white")
SITE = Mark("Site", "o", "white")
EARLIER_SITE = Mark("Site of an earlier period", "o", "white", 0.8)
NEW_SITE = Mark("Site of this period", "o", TEAL, 1.15)


@dataclass(frozen=True)
class Scale:
    """Classes of a quantity. Where lines overlap, the later of ``pens`` is on top."""

    title: str
    pens: tuple[Pen, ...]
    breaks: tuple[float, ...] = ()
    signed: bool = False

    def classify(self, values: Floats) -> Ints:
        """Find the position in ``pens`` of each value, or -1 for a missing one."""
        classes = np.digitize(np.abs(values) if self.signed else values, self.breaks)
        if self.signed:
            classes = 2 * classes - ((classes > 0) & (values < 0))
        return np.where(np.isnan(values), -1, classes)

    @property
    def key(self) -> tuple[Pen, ...]:
        """The pens in the order of their values."""
        return (*self.pens[1::2][::-1], *self.pens[::2]) if self.signed else self.pens


def _ranges(breaks: Sequence[float]) -> list[str]:
    texts = [np.format_float_positional(value, precision=10, trim="-") for value in breaks]
    return [f"Under {texts[0]}", *map("–".join, pairwise(texts)), f"{texts[-1]} or more"]


def _round_breaks(values: Floats, count: int, steps: Sequence[int]) -> tuple[float, ...]:
    """Find the largest round numbers under the largest of the values."""
    top = np.max(np.abs(values), initial=0, where=np.isfinite(values))
    power = int(np.log10(top)) if top > NOISE else -1
    ladder = [float(f"{step}e{p}") for p in range(power - 4, power + 1) for step in steps]
    return tuple([rung for rung in ladder if rung < top or top <= NOISE][-count:])


def probability_scale(title: str) -> Scale:
    """Make the one scale of probabilities."""
    breaks = (0.1, 0.3, 0.5, 0.7, 0.9)
    return Scale(title, tuple(map(Pen, _ranges(breaks), RAMP, WIDTHS)), breaks)


def size_scale(title: str, values: Floats) -> Scale:
    """Make a scale for errors and deviations, most of which are near zero."""
    breaks = _round_breaks(values, 5, (1, 2, 5))
    colours, widths = (BACKDROP.colour, *RAMP[1:]), (BACKDROP.width, *WIDTHS[1:])
    return Scale(title, tuple(map(Pen, _ranges(breaks), colours, widths)), breaks)


def with_not_informed(scale: Scale) -> Scale:
    """Add a class, for negative values, to a scale of values that are never negative."""
    return Scale(scale.title, (NOT_INFORMED, *scale.pens), (-0.5, *scale.breaks))


def signed_scale(title: str, values: Floats) -> Scale:
    """Make a scale with dark blue for a fall, light orange for a rise, and width for size."""
    breaks = _round_breaks(values, 3, (1, 3))
    first, *ranges = _ranges(breaks)
    pens = [Pen(first.replace("Under ", "Within ±"), BACKDROP.colour, BACKDROP.width)]
    shades = ("#3f6cab", "#f7b965"), (BLUE, "#f29d38"), ("#0a2350", ORANGE)
    for text, (fall, rise), width in zip(ranges, shades, (0.9, 1.5, 2.3), strict=True):
        pens += [Pen(f"Lower by {text}", fall, width), Pen(f"Higher by {text}", rise, width)]
    return Scale(title, tuple(pens), breaks, signed=True)


def period_pens(boundaries: Sequence[int], periods: Ints) -> tuple[tuple[Pen, ...], Ints]:
    """Class periods from dark and wide (early) to light and thin, and give each one's class."""
    if not len(periods):
        return (), periods
    first, last = int(periods.min()), int(periods.max())
    step = (last - first) // PERIOD_CLASSES + 1
    ends = [min(start + step - 1, last) for start in range(first, last + 1, step)]
    pens = tuple(
        Pen(year_name(boundaries[end]), to_hex(colormaps["viridis"](0.8 * late)), 2.2 - late)
        for end, late in zip(ends, np.linspace(0, 1, len(ends)).tolist(), strict=True)
    )
    return pens, (periods - first) // step
