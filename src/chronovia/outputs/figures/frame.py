"""What every map has: its land, graticule and frame, a scale bar and sometimes a locator."""

from weakref import WeakKeyDictionary

import numpy as np
import pyproj
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Polygon, Rectangle
from matplotlib.transforms import ScaledTranslation

from chronovia.basics.errors import refusal
from chronovia.outputs.figures.artists import line_artist
from chronovia.outputs.figures.labels import Labels
from chronovia.outputs.figures.page import points_from, write
from chronovia.outputs.figures.text import BODY, SMALL, Label, width_of
from chronovia.outputs.figures.view import MapView
from chronovia.outputs.theme import COAST, GREY, INK, LAND, SEA, LineStyle

Corner = tuple[int, int]
"""0 or 1 across, and 0 or 1 up."""

CORNERS = ((0, 0), (1, 0), (0, 1), (1, 1))
LOCATOR_KM = 4_000.0
GRATICULE = LineStyle("Graticule", "#c3ccd3", 0.3)
SCALE_BAR = LineStyle("Scale bar", INK, 1.5)
_CRS: WeakKeyDictionary[Axes, str] = WeakKeyDictionary()


def map_crs(ax: Axes) -> pyproj.CRS:
    """Give the projection of a map, so that your own layers can be drawn on it."""
    if ax not in _CRS:
        raise refusal("These axes hold no map.", "Pass axes that a map function returned.")
    return pyproj.CRS(_CRS[ax])


def empty_map(ax: Axes, view: MapView, *, graticule: bool = True) -> list[Artist]:
    """Turn axes into a map with no roads, and list what lies under the roads."""
    ax.set_axis_off()
    ax.set_xlim(view.low[0], view.high[0])
    ax.set_ylim(view.low[1], view.high[1])
    ax.set_aspect("equal")
    _CRS[ax] = view.crs
    fill = LAND if view.land is None else SEA
    under: list[Artist] = [Rectangle((0, 0), 1, 1, transform=ax.transAxes, fc=fill, lw=0)]
    if view.land is not None:
        under.append(PathPatch(view.land, fc=LAND, ec=COAST, lw=0.35, label="Land"))
    if graticule:
        lines = [line for each in view.graticule for line in each.values()]
        breaks = [row for line in lines for row in (line, np.full((1, 2), np.nan))]
        under.append(line_artist(GRATICULE, np.vstack(breaks)))
    for artist in under:
        ax.add_artist(artist).set_zorder(0)
    frame = Rectangle((0, 0), 1, 1, transform=ax.transAxes, fill=False, ec=GREY, lw=0.5, zorder=5)
    ax.add_artist(frame).set_clip_on(False)
    return under


def add_locator(ax: Axes, view: MapView, labels: Labels) -> Corner | None:
    """Show where in the world a small map lies, in a corner where that hides nothing."""
    shares = np.outer([0.2, 0.17, 0.14], [min(1, view.aspect), min(1, 1 / view.aspect)])
    free = [(c, s) for s in shares for c in CORNERS[::-1] if not view.crowding(c, *(1.06 * s))]
    if not free or view.width * max(1, view.aspect) > LOCATOR_KM / 2:
        return None
    corner, size = free[0]
    west, south, east, north = view.bounds
    centre = np.array([[(west + east) / 2, (south + north) / 2]])
    low = np.where(corner, 1 - 1.06 * size, 0.06 * size)
    inset = ax.inset_axes((low[0], low[1], size[0], size[1]), zorder=6)
    world = MapView(np.empty(0, dtype=object), centre, least_km=LOCATOR_KM, cells=300)
    empty_map(inset, world, graticule=False)
    half = np.maximum((view.high - view.low) / 2, LOCATOR_KM / 80)
    inset.add_artist(Polygon(half * [[-1, -1], [1, -1], [1, 1], [-1, 1]], fill=False, ec=INK, lw=1))
    panel = labels.on_page(view.high)
    labels.keep_clear(low * panel, (low + size) * panel)
    return corner


def add_scale_bar(ax: Axes, view: MapView, labels: Labels, taken: Corner | None) -> None:
    """Draw a round length in the emptiest corner, clear of the graticule's numbers."""
    panel = labels.on_page(view.high)
    most = 0.22 * view.width
    power = 10 ** np.floor(np.log10(most))
    km = max(step * power for step in (1, 2, 5) if step * power <= most)
    text, size = f"{km:,g} km" if km >= 1 else f"{1000 * km:g} m", BODY if panel[0] > 250 else SMALL
    length = km / view.width
    box = np.array([max(length * panel[0], width_of(text, size)), size + 4])
    room = (box + np.array([6, 13])) / panel
    right, top = min((c for c in CORNERS if c != taken), key=lambda c: view.crowding(c, *room))
    x, y = -6 if right else 6, -box[1] - 4 if top else 13
    place = points_from(ax, right, top)
    # The bar's length is a share of the map's width, so that it stays true if the map is resized.
    ends = np.array([[right, top], [right + (-length if right else length), top]])
    shift = ScaledTranslation(x / 72, y / 72, ax.figure.dpi_scale_trans)
    for style in (LineStyle("_halo", LAND, 3.5), SCALE_BAR):
        bar = line_artist(style, ends)
        bar.set(transform=ax.transAxes + shift, solid_capstyle="butt", zorder=5)
        ax.add_artist(bar)
    write(ax, Label((x - right * width_of(text, size), y + 3), text, size, halo=True), place)
    low = panel * (right, top) + (x - right * box[0], y - 1)
    labels.keep_clear(low, low + box)
