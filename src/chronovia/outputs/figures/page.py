"""Axes for a figure: the user's own, or a grid at the width of a journal's page."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation, Transform
from numpy.typing import NDArray

from chronovia.basics.errors import InputError, Problem, refusal
from chronovia.outputs.figures.text import BODY, SMALL, TITLE, lettering, printable, width_of, wrap
from chronovia.outputs.theme import GREY

Target = Axes | Sequence[Axes] | NDArray[Any] | Figure | None
"""Where to draw: on axes, on an empty figure that is then laid out, or on a new pyplot figure."""

WIDTH, HEIGHT = 510.0, 560.0
"""The most room that a figure's panels take, in points, as are all the lengths here."""
EDGE = 8.0
KEY_ROW = 1.5 * BODY
NOWHERE = np.empty((0, 2))
NARROWEST_KEY = 200.0


class NothingToDrawError(InputError):
    """The result lacks what a figure shows."""


def lacking(cause: str, fix: str) -> NothingToDrawError:
    """Make the error for a figure that this result cannot have."""
    return NothingToDrawError(Problem(cause, fix))


def given_axes(ax: Target) -> list[Axes] | None:
    """List the user's axes, if there are any."""
    return None if ax is None or isinstance(ax, Figure) else list(np.ravel(cast(Any, ax)))


def write(ax: Axes, x: float, y: float, text: str, size: float = BODY, **options: Any) -> Text:
    """Put literal text on axes."""
    text = printable(text)
    return ax.text(x, y, text, **lettering(text, size) | options)


def set_title(ax: Axes, text: str, size: float = TITLE) -> None:
    """Give axes a literal title. Stating ``y`` spares matplotlib a search for the place."""
    text = printable(text)
    ax.set_title(text, loc="left", y=1, pad=4, **lettering(text, size))


def shifted(ax: Axes, right: float, up: float, base: Transform | None = None) -> Transform:
    """Move the coordinates of axes by some points."""
    shift = ScaledTranslation(right / 72, up / 72, ax.figure.dpi_scale_trans)
    return (base or ax.transAxes) + shift


class Page:
    """Panels in a grid, with keys and notes under them.

    The layout is plain arithmetic, since matplotlib's layout engines draw everything twice.
    ``left``, ``above``, ``below`` and ``gap`` are the room for labels around the panels.
    """

    def __init__(
        self,
        ax: Target,
        count: int,
        aspect: float,
        *,
        columns: int | None = None,
        width: float = WIDTH,
        left: float = 0,
        above: float = 17,
        below: float = 0,
        gap: float = 6,
    ) -> None:
        self._left, self._above, self._gap = EDGE + left, above, gap
        self._depth = below + 3

        def panel_width(columns: int) -> float:
            by_width = (width - self._left - EDGE + gap) / columns - gap
            return min(by_width, (HEIGHT / -(-count // columns) - above) / aspect)

        # Of two grids with panels of much the same size, the wider takes less of a page.
        self.columns = columns or max(range(1, count + 1), key=lambda n: panel_width(n) * n**0.3)
        given = given_axes(ax)
        self._figure = None
        if given is None:
            self._figure = ax if isinstance(ax, Figure) else _pyplot_figure()
            self._figure.set_layout_engine("none")
            self._figure.set_facecolor("white")
            self.axes = [self._figure.add_axes((0, 0, 1, 1)) for _ in range(count)]
            across = panel_width(self.columns)
            self.size = across, across * aspect
            self.width = max(self.columns * (across + gap) - gap, NARROWEST_KEY)
            self._foot = self.axes[(count - 1) // self.columns * self.columns]
            return
        if len(given) < count:
            cause = f"This figure has {count} panels, and ax holds {len(given)}."
            raise refusal(cause, f"Pass {count} axes, or none.")
        self.axes = given[:count]
        boxes = np.array([np.array(a.bbox.extents) * 72 / a.figure.dpi for a in self.axes])
        across = min(boxes[0, 2] - boxes[0, 0], (boxes[0, 3] - boxes[0, 1]) / aspect)
        self.size = across, across * aspect
        self.width = np.ptp(boxes[:, 0]) + across
        self.columns = len(set(boxes[:, 0].round()))
        self._foot = self.axes[np.lexsort(boxes[:, :2].round().T)[0]]

    def key(self, handles: Sequence[Line2D], title: str = "") -> None:
        """Add a key under the panels, in as few rows as fit."""
        if title:
            self._line(title, BODY)
        if not handles:
            return
        widths = np.array([width_of(str(handle.get_label())) + 3.1 * BODY for handle in handles])
        for rows in range(1, len(handles) + 1):
            columns = -(-len(handles) // rows)
            if sum(widths[n::columns].max() for n in range(columns)) - BODY <= self.width:
                break
        handles = [h for n in range(columns) for h in handles[n::columns]]  # to read along rows
        if earlier := self._foot.get_legend():
            self._foot.add_artist(earlier).set_clip_on(False)
        legend = self._foot.legend(
            handles=handles,
            loc="upper left",
            bbox_to_anchor=(0, 0),
            bbox_transform=shifted(self._foot, 0, -self._depth - 3),
            ncols=columns,
            frameon=False,
            fontsize=BODY,
            borderpad=0,
            borderaxespad=0,
            handlelength=1.6,
            handletextpad=0.5,
            columnspacing=1.2,
            labelspacing=0.4,
        )
        for text in legend.get_texts():
            text.set(**lettering(text.get_text()))
        self._depth += rows * KEY_ROW + 3

    def note(self, text: str) -> None:
        """Add small print under the panels."""
        self._line(text, SMALL, color=GREY)

    def _line(self, text: str, size: float, **options: Any) -> None:
        for line in wrap(text, self.width, size):
            self._depth += 1.4 * size
            place = shifted(self._foot, 0, 0.2 * size - self._depth)
            write(self._foot, 0, 0, line, size, transform=place, **options)

    def finish(self) -> list[Axes]:
        """Size the figure to its contents, unless the axes are the user's."""
        if self._figure:
            across, down = self.size
            rows = -(-len(self.axes) // self.columns)
            width = self._left + self.width + EDGE
            height = rows * (down + self._above) + self._depth + EDGE + 2
            self._figure.set_size_inches(width / 72, height / 72)
            for index, ax in enumerate(self.axes):
                row, column = divmod(index, self.columns)
                x = self._left + column * (across + self._gap)
                y = height - 2 - (row + 1) * (down + self._above)
                ax.set_position((x / width, y / height, across / width, down / height))
        return self.axes


def _pyplot_figure() -> Figure:
    """Make a figure that a notebook or ``pyplot.show`` will display."""
    from matplotlib import pyplot

    return pyplot.figure()
