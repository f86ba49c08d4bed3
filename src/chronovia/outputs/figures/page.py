"""Axes for a figure: the user's own, or a grid at the width of a journal's page."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform, blended_transform_factory
from numpy.typing import NDArray

from chronovia.basics.errors import refusal
from chronovia.outputs.figures.artists import line_artist, marker_artist
from chronovia.outputs.figures.canvas import DPI, BareAxes, FileFigure
from chronovia.outputs.figures.text import (
    BODY,
    SMALL,
    TITLE,
    Label,
    lettering,
    printable,
    width_of,
    wrap,
)
from chronovia.outputs.theme import GREY, INK, LineStyle, MarkerStyle

Target = Axes | Sequence[Axes] | NDArray[Any] | Figure | None
"""Where to draw: on axes, on an empty figure that is then laid out, or on a new pyplot figure."""

WIDTH, HEIGHT = 510.0, 560.0
"""The most room that a figure's panels take, in points, as are all the lengths here."""
EDGE = 8.0
HEADING = 15.0
NARROWEST_KEY = 280.0
SWATCH, KEY_ROW = 13.0, 12.0
_PER_POINT = Affine2D().scale(1 / 72)


def given_axes(ax: Target) -> list[Axes] | None:
    """List the user's axes, if there are any."""
    return None if ax is None or isinstance(ax, Figure) else list(np.ravel(cast(Any, ax)))


def set_title(ax: Axes, text: str, size: float = TITLE) -> None:
    """Give axes a literal title. Stating ``y`` spares matplotlib a search for the place."""
    text = printable(text)
    ax.set_title(text, loc="left", y=1, pad=4, **lettering(text, size))


def points_from(ax: Axes, x: float, y: float, base: Transform | None = None) -> Transform:
    """Give coordinates in points from a place on axes, or from one in ``base``."""
    points = ax.figure.dpi_scale_trans + _PER_POINT
    return points + ScaledTranslation(x, y, cast(Any, base or ax.transAxes))


def write(ax: Axes, label: Label, transform: Transform) -> Label:
    """Put a label on axes."""
    label.set_transform(transform)
    ax.add_artist(label)
    return label


class Page:
    """Panels in a grid under a heading, with keys and notes below them.

    The layout is plain arithmetic. Matplotlib's layout engines cannot fit a figure's height to its
    contents, and tell a panel's size only after it is drawn, too late for placing names on it.
    ``left``, ``right``, ``above``, ``below`` and ``gap`` are the room for labels around the panels.
    """

    def __init__(
        self,
        ax: Target,
        count: int,
        aspect: float,
        *,
        heading: str = "",
        has_ticks: bool = False,
        columns: int | None = None,
        width: float = WIDTH,
        left: float = 0,
        right: float = 0,
        above: float = 17,
        below: float = 0,
        gap: float = 6,
    ) -> None:
        self._heading, self._left, self._above, self._gap = heading, EDGE + left, above, gap
        self._right, self._depth = EDGE + right, below + 3

        def panel_width(columns: int) -> float:
            by_width = (width - self._left - self._right + gap) / columns - gap
            return min(by_width, (HEIGHT / -(-count // columns) - above) / aspect)

        # Of two grids with panels of much the same size, the wider takes less of a page.
        self.columns = columns or max(range(1, count + 1), key=lambda n: panel_width(n) * n**0.3)
        self._figure = None
        if (given := given_axes(ax)) is None:
            self._figure = ax if isinstance(ax, Figure) else _pyplot_figure()
            self._figure.set_layout_engine("none")
            self._figure.set_facecolor("white")
            kind = BareAxes if isinstance(ax, FileFigure) and not has_ticks else Axes
            box = (0, 0, 1, 1)
            self.axes = [self._figure.add_axes(kind(self._figure, box)) for _ in range(count)]
            across = panel_width(self.columns)
            self.size = _whole_pixels(across), _whole_pixels(across * aspect)
            indent = -left
            self.width = max(
                left + self.columns * (self.size[0] + gap) - gap + right, NARROWEST_KEY
            )
            self._foot = self.axes[(count - 1) // self.columns * self.columns]
        else:
            if len(given) < count:
                cause = f"This figure has {count} panels, and ax holds {len(given)}."
                raise refusal(cause, f"Pass {count} axes, or none.")
            self.axes = given[:count]
            boxes = np.array([np.array(a.bbox.extents) * 72 / a.figure.dpi for a in self.axes])
            across = min(boxes[0, 2] - boxes[0, 0], (boxes[0, 3] - boxes[0, 1]) / aspect)
            self.size = across, across * aspect
            indent = 0
            self.width = np.ptp(boxes[:, 0]) + across
            self.columns = len(set(boxes[:, 0].round()))
            self._foot = self.axes[np.lexsort(boxes[:, :2].round().T)[0]]
        self._from_foot = Affine2D().translate(indent, 0) + points_from(self._foot, 0, 0)

    def key(self, styles: Sequence[LineStyle | MarkerStyle | Line2D], title: str = "") -> None:
        """Add a key under the panels, in as many rows as it needs."""
        if styles and title:
            self._depth += 2
            self._paragraph(title, BODY, INK)
        x = np.inf
        for style in styles:
            text = str(style.get_label()) if isinstance(style, Line2D) else style.label
            room = SWATCH + 4 + width_of(text)
            if x + room > self.width:
                x, self._depth = 0, self._depth + KEY_ROW
            swatch = _swatch(style, x, 0.35 * BODY - self._depth)
            swatch.set(label="_key", transform=self._from_foot, clip_on=False)
            self._foot.add_artist(swatch).set_in_layout(self._figure is not None)
            self._write(Label((x + SWATCH + 4, -self._depth), text))
            x += room + 9
        self._depth += 2 if styles else 0

    def _paragraph(self, text: str, size: float, colour: str) -> None:
        for line in wrap(text, self.width, size):
            self._depth += 1.35 * size
            self._write(Label((0, -self._depth), line, size, colour))

    def _write(self, label: Label) -> None:
        write(self._foot, label, self._from_foot).set_in_layout(self._figure is not None)

    def finish(self, *notes: str) -> list[Axes]:
        """Add the small print, and size the figure to its contents unless it is the user's."""
        self._paragraph(" ".join(filter(None, notes)), SMALL, GREY)
        # A key is wider than its panel, so the layout of a user's figure is told only its depth.
        place = blended_transform_factory(self._foot.transAxes, self._from_foot)
        room = Rectangle((0, 0), 1, -self._depth - 3, transform=place, fill=False, lw=0)
        self._foot.add_artist(room).set_clip_on(False)
        if self._figure:
            self._lay_out(self._figure)
        return self.axes

    def _lay_out(self, figure: Figure) -> None:
        across, down = self.size
        top = 2.0
        if self._heading:
            top += HEADING
            heading = Label((EDGE - self._left, self._above + 3), self._heading, TITLE + 1)
            write(self.axes[0], heading, points_from(self.axes[0], 0, 1))
        rows = -(-len(self.axes) // self.columns)
        width = _whole_pixels(self.width + 2 * EDGE)
        height = _whole_pixels(top + rows * (down + self._above) + self._depth + EDGE)
        figure.set_size_inches(width / 72, height / 72)
        for index, ax in enumerate(self.axes):
            row, column = divmod(index, self.columns)
            x = _whole_pixels(self._left + column * (across + self._gap))
            y = _whole_pixels(height - top - (row + 1) * (down + self._above))
            ax.set_position((x / width, y / height, across / width, down / height))


def _swatch(style: LineStyle | MarkerStyle | Line2D, x: float, y: float) -> Line2D:
    """Make a sample for a key, which starts at ``x``."""
    xy = np.column_stack([np.linspace(x + 1, x + SWATCH - 1, 5), np.full(5, y)])
    if isinstance(style, MarkerStyle):
        return marker_artist(style, xy[2:3], min(4.5, 8 / style.size))
    if isinstance(style, LineStyle):
        return line_artist(style, xy, 1.3)
    swatch = Line2D(*xy.T, markevery=[2])
    swatch.update_from(style)
    return swatch


def _whole_pixels(points: float) -> float:
    """Round a length, so that the pixels of one panel can be copied to another."""
    return round(points * DPI / 72) * 72 / DPI


def _pyplot_figure() -> Figure:
    """Make a figure that a notebook or ``pyplot.show`` will display."""
    from matplotlib import pyplot

    return pyplot.figure()
