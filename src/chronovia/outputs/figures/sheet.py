"""A page of maps, each with its land and frame, and the layers that are drawn on them."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pyproj
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon, Rectangle

from chronovia.basics.arrays import Floats, Ints, Shapes
from chronovia.basics.errors import refusal
from chronovia.outputs.coast import CREDIT
from chronovia.outputs.figures.artists import line_artist, marker_artist
from chronovia.outputs.figures.ground import Ground
from chronovia.outputs.figures.lines import Lines, dots
from chronovia.outputs.figures.page import NOWHERE, Page, Target, set_title, shifted, write
from chronovia.outputs.figures.text import BODY, SMALL
from chronovia.outputs.theme import COAST, GREY, INK, LAND, SEA, LineStyle, MarkerStyle, Scale

BACKING = {"fc": LAND, "ec": "none", "alpha": 0.85, "pad": 1}
STROKE = 20_000
"""The most vertices in one artist, which bounds the renderer's memory."""
DOT_SPACING = 1.7
SITE_ROOM = 6.0
"""With fewer square points than this for each site, markers would hide the roads."""
LOCATOR_KM = 4_000.0
CORNERS = ((0, 0), (1, 0), (0, 1), (1, 1))
_CRS: WeakKeyDictionary[Axes, str] = WeakKeyDictionary()


def map_crs(ax: Axes) -> pyproj.CRS:
    """Give the projection of a map, so that your own layers can be drawn on it."""
    if ax not in _CRS:
        raise refusal("These axes hold no map.", "Pass axes that a map function returned.")
    return pyproj.CRS(_CRS[ax])


def _paint(ax: Axes, ground: Ground) -> None:
    """Turn axes into an empty map."""
    ax.set_axis_off()
    ax.set_xlim(ground.low[0], ground.high[0])
    ax.set_ylim(ground.low[1], ground.high[1])
    ax.set_aspect("equal")
    _CRS[ax] = ground.crs
    fill = LAND if ground.land is None else SEA
    ax.add_artist(Rectangle((0, 0), 1, 1, transform=ax.transAxes, fc=fill, lw=0, zorder=0))
    if ground.land is not None:
        ax.add_artist(PathPatch(ground.land, fc=LAND, ec=COAST, lw=0.35, zorder=0.5, label="Land"))
    frame = Rectangle((0, 0), 1, 1, transform=ax.transAxes, fill=False, ec=GREY, lw=0.5, zorder=5)
    ax.add_artist(frame).set_clip_on(False)


def _locator(ax: Axes, ground: Ground) -> tuple[int, int] | None:
    """Show where in the world a small map lies, in a corner where that hides nothing."""
    shares = np.outer([0.2, 0.17, 0.14], [min(1, ground.aspect), min(1, 1 / ground.aspect)])
    free = [(c, s) for s in shares for c in CORNERS[::-1] if not ground.crowding(c, *(1.06 * s))]
    if not free or ground.width * max(1, ground.aspect) > LOCATOR_KM / 2:
        return None
    corner, size = free[0]
    west, south, east, north = ground.bounds
    centre = np.array([[(west + east) / 2, (south + north) / 2]])
    x, y = np.where(corner, 1 - 1.06 * size, 0.06 * size)
    inset = ax.inset_axes((x, y, *size), zorder=6)
    _paint(inset, Ground(np.empty(0, dtype=object), centre, least_km=LOCATOR_KM))
    half = np.maximum((ground.high - ground.low) / 2, LOCATOR_KM / 80)
    inset.add_artist(Polygon(half * [[-1, -1], [1, -1], [1, 1], [-1, 1]], fill=False, ec=INK, lw=1))
    return corner


def _scale_bar(ax: Axes, ground: Ground, across: float, taken: tuple[int, int] | None) -> None:
    most = 0.25 * ground.width
    power = 10 ** np.floor(np.log10(most))
    km = max(step * power for step in (1, 2, 5) if step * power <= most)
    room = max(km / ground.width, 35 / across) + 7 / across, 18 / (across * ground.aspect)
    crowding = {corner: ground.crowding(corner, *room) for corner in CORNERS if corner != taken}
    right, top = min(crowding, key=crowding.__getitem__)
    place = shifted(ax, -7 if right else 7, -16 if top else 6)
    x = right + np.array([0, -1 if right else 1]) * km / ground.width
    is_covered = crowding[right, top] > 0
    for colour, width, name in [(LAND, 3.5, "")] * is_covered + [(INK, 1.5, "Scale bar")]:
        bar = Line2D(x, [top, top], transform=place, color=colour, lw=width, zorder=5, label=name)
        bar.set(solid_capstyle="butt", linestyle="-", marker="")
        ax.add_artist(bar)
    size, side = BODY if across > 250 else SMALL, "right" if right else "left"
    above, pad = shifted(ax, 0, 3, place), BACKING if is_covered else None
    length = f"{km:,g} km" if km >= 1 else f"{1000 * km:g} m"
    write(ax, right, top, length, size, transform=above, ha=side, zorder=4.9, bbox=pad)


class Sheet:
    """Maps on a page. Lines and markers are sized to how crowded the maps are."""

    def __init__(
        self,
        grounds: Ground | Sequence[Ground],
        titles: Sequence[str],
        ax: Target,
        *,
        sites: int = 0,
        columns: int | None = None,
        locator: bool = False,
    ) -> None:
        self.grounds = [grounds] * len(titles) if isinstance(grounds, Ground) else list(grounds)
        first = self.grounds[0]
        self.page = Page(ax, len(titles), first.aspect, columns=columns)
        self.axes = self.page.axes
        across, down = self.page.size
        area = across * down * max(first.filled, 0.3)
        spacing = area / (max(first.roads.length / first.width, 1) * across)
        self.weight = float(np.clip((spacing / 7) ** 0.7, 0.3, 1.3 if across > 300 else 1.0))
        room = np.sqrt(area / max(sites, 1))
        self.diameter = float(np.clip(0.2 * room, min(max(across / 210, 1.5), 0.45 * room), 5))
        self._has_room = area >= SITE_ROOM * sites
        self._unmarked: set[MarkerStyle] = set()
        self._listed: dict[LineStyle | MarkerStyle, None] = {}
        for panel, (ground, title) in enumerate(zip(self.grounds, titles, strict=True)):
            _paint(self.axes[panel], ground)
            set_title(self.axes[panel], title, *([BODY] if across < 200 else []))
            if self.grounds.index(ground) == panel and not ground.is_world:
                taken = _locator(self.axes[panel], ground) if locator else None
                _scale_bar(self.axes[panel], ground, across, taken)

    def list_in_key(self, *styles: LineStyle | MarkerStyle) -> None:
        """Give styles a place in the key, whether or not they come to be used."""
        self._listed |= dict.fromkeys(styles)

    def classed(
        self, panel: int, classes: Ints, pens: Sequence[LineStyle], lines: Lines | None = None
    ) -> None:
        """Draw each road, or each of ``lines``, with the pen of its class. Class -1 is left out."""
        order = np.argsort([pen.width for pen in pens], kind="stable")
        ranks = np.append(np.argsort(order), -1)[classes]
        for rank, xy in (lines or self.grounds[panel].roads).by_class(ranks):
            self._stroke(panel, xy, pens[order[rank]])

    def _stroke(self, panel: int, xy: Floats, pen: LineStyle) -> None:
        if pen.pattern == "dot":
            ground = self.grounds[panel]
            spacing = DOT_SPACING * max(self.weight, 0.8) * ground.width / self.page.size[0]
            xy = dots(xy, ground.low, ground.high, spacing)
        for start in range(0, len(xy), STROKE):
            self.axes[panel].add_artist(
                line_artist(pen, xy[start : start + STROKE + 1], self.weight)
            )

    def values(self, panel: int, values: Floats, scale: Scale) -> None:
        """Draw each road by its value."""
        self.classed(panel, scale.classify(values), scale.styles)

    def lines(self, panel: int, pen: LineStyle, shapes: Shapes | None = None) -> None:
        """Draw all the roads, or other shapes, with one pen."""
        ground = self.grounds[panel]
        xy = (ground.roads if shapes is None else ground.lines(shapes)).xy
        if len(xy):
            self.list_in_key(pen)
            self._stroke(panel, xy, pen)

    def points(self, panel: int, mark: MarkerStyle, lonlat: Floats, diameter: float = 0) -> None:
        """Mark the places that are in the frame."""
        xy = self.grounds[panel].project(lonlat)
        xy = xy[self.grounds[panel].holds(xy)]
        if len(xy):
            self.list_in_key(mark)
            self.axes[panel].add_artist(marker_artist(mark, xy, diameter or self.diameter))

    def sites(self, panel: int, mark: MarkerStyle, lonlat: Floats, size: float = 1) -> None:
        """Mark places that are not the map's subject, unless they are so many as to hide it."""
        if self._has_room:
            self.points(panel, mark, lonlat, size * self.diameter)
        else:
            self._unmarked.add(mark)

    def finish(self, scale: Scale | None = None, *notes: str) -> list[Axes]:
        """Add the keys and the small print."""
        weight = max(self.weight, 1.2)
        if scale:
            self.page.key([line_artist(pen, NOWHERE, weight) for pen in scale.styles], scale.title)
        listed = [each for each in self._listed if each not in self._unmarked]
        self.page.key(
            [
                line_artist(s, NOWHERE, weight)
                if isinstance(s, LineStyle)
                else marker_artist(s, NOWHERE, 4.5)
                for s in listed
            ]
        )
        if scale and any(ground.roads.is_merged for ground in self.grounds):
            notes = (*notes, "Lines too close to tell apart are drawn as one, in their top class.")
        if self._unmarked:
            notes = (*notes, "The places are too many to mark.")
        if any(ground.land is not None for ground in self.grounds):
            notes = (*notes, f"{CREDIT}.")
        self.page.note(" ".join(filter(None, notes)))
        return self.page.finish()
