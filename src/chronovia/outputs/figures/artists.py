"""The theme's lines and markers as matplotlib draws them."""

from matplotlib.lines import Line2D

from chronovia.basics.arrays import Floats
from chronovia.outputs.theme import WHITE, LineStyle, MarkerStyle

_SHAPES = {
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "diamond": "D",
    "star": "*",
    "plus": "P",
    "cross": "X",
}


def line_artist(style: LineStyle, xy: Floats, weight: float = 1) -> Line2D:
    """Make lines through ``xy``, with a break at each row of NaN.

    A dotted line has a dot at each row, since a dash pattern starts anew on each short segment.
    """
    line = Line2D(xy[:, 0], xy[:, 1], label=style.label, color=style.colour, snap=False)
    if style.pattern == "dot":
        line.set_linestyle("")
        line.set_marker("o")
        line.set_markersize(max(style.width * weight, 0.5))
        line.set_markerfacecolor(style.colour)
        line.set_markeredgewidth(0)
    else:
        line.set_linestyle((0, (5, 2)) if style.pattern == "dash" else "-")
        line.set_marker("")
        line.set_linewidth(max(style.width * weight, 0.25))
        line.set_solid_capstyle("round")
    return line


def marker_artist(style: MarkerStyle, xy: Floats, diameter: float) -> Line2D:
    """Make a marker at each row of ``xy``."""
    return Line2D(
        xy[:, 0],
        xy[:, 1],
        label=style.label,
        linestyle="",
        marker=_SHAPES[style.shape],
        markersize=style.size * diameter,
        markerfacecolor=style.fill,
        markeredgecolor=style.edge,
        markeredgewidth=min(0.14 * diameter, 0.7),
        zorder=1.5 if style.fill == WHITE and diameter < 2 else 3,  # a crowd would hide roads
    )
