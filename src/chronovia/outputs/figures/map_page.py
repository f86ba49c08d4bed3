"""A page of maps, and the layers that are drawn on them."""

from collections.abc import Hashable, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from chronovia.basics.arrays import Bools, Floats, Ints, Shapes
from chronovia.outputs.coast import CREDIT
from chronovia.outputs.figures.artists import line_artist, marker_artist
from chronovia.outputs.figures.canvas import BareAxes
from chronovia.outputs.figures.frame import add_locator, add_scale_bar, empty_map
from chronovia.outputs.figures.labels import Labels, PlacedName
from chronovia.outputs.figures.lines import Lines, dots
from chronovia.outputs.figures.names import Names, place_names
from chronovia.outputs.figures.page import Page, Target, set_title
from chronovia.outputs.figures.text import BODY, TITLE
from chronovia.outputs.figures.view import MapView
from chronovia.outputs.theme import INK, WHITE, LineStyle, MarkerStyle, Scale

VERTICES_PER_ARTIST = 20_000
"""This bounds the renderer's memory."""
DOT_SPACING = 1.7
SITE_ROOM = 6.0
"""With fewer square points than this for each site, markers would hide the roads."""
NAMED_TOWN = MarkerStyle("Named town", "circle", INK, edge=WHITE)


class MapPage:
    """Maps on a page. Lines and markers are sized to how crowded the maps are.

    The first panel with each view gets the scale bar, the graticule's numbers and the names.
    A title of None leaves no room for one.

    Attributes
    ----------
    labels
        The names on each of those panels. What a figure adds here comes before the towns' names.
    """

    def __init__(
        self,
        views: MapView | Sequence[MapView],
        titles: Sequence[str | None],
        ax: Target,
        *,
        names: Names | None = None,
        heading: str = "",
        sites: int = 0,
        columns: int | None = None,
        locator: bool = False,
    ) -> None:
        self.views = [views] * len(titles) if isinstance(views, MapView) else list(views)
        first = self.views[0]
        above = 17 if titles[0] is not None else 4
        self.page = Page(
            ax, len(titles), first.aspect, heading=heading, columns=columns, above=above
        )
        self.axes = self.page.axes
        across, down = self.page.size
        self._area = area = across * down * max(first.filled, 0.3)
        spacing = area / (max(first.roads.length / first.width, 1) * across)
        self.weight = float(np.clip((spacing / 7) ** 0.7, 0.3, 1.3 if across > 300 else 1.0))
        room = np.sqrt(area / max(sites, 1))
        self.diameter = float(np.clip(0.2 * room, min(max(across / 210, 1.5), 0.45 * room), 5))
        self._names, self._has_locator = names, locator
        self._has_room, self._left_sites_out = area >= SITE_ROOM * sites, False
        self._drawn: dict[LineStyle | MarkerStyle, None] = {}
        self._backgrounds: list[list[Artist]] = []
        self._background_keys: list[Hashable] = []
        self.labels: dict[int, Labels] = {}
        for panel, (axes, view) in enumerate(zip(self.axes, self.views, strict=True)):
            self._backgrounds.append(empty_map(axes, view))
            set_title(axes, titles[panel] or "", BODY if across < 200 else TITLE)
            if self.views.index(view) == panel:
                labels = self.labels[panel] = Labels(view, self.page.size)
                if not view.is_world:
                    taken = add_locator(axes, view, labels) if locator else None
                    add_scale_bar(axes, view, labels, taken)

    def background(self, style: LineStyle, chosen: Bools | None = None) -> None:
        """Draw all the roads, or the chosen ones, on every panel and under all else."""
        chosen = np.ones(len(self.views[0].shapes), dtype=bool) if chosen is None else chosen
        key = style, self.weight, self.page.size, np.packbits(chosen).tobytes()
        self._background_keys.append(key)
        for panel, view in enumerate(self.views):

            def vertices(view: MapView = view) -> list[Floats]:
                classes = view.roads.by_class(np.where(chosen, 0, -1))
                return [self._vertices(view, xy, style) for _, xy in classes]

            for xy in view.kept(key, vertices):
                for artist in self._draw(panel, xy, style):
                    artist.set_zorder(1)
                    self._backgrounds[panel].append(artist)

    def classed(
        self, panel: int, classes: Ints, styles: Sequence[LineStyle], lines: Lines | None = None
    ) -> None:
        """Draw each road, or each of ``lines``, in the style of its class. Class -1 is left out."""
        view = self.views[panel]
        widest_last = np.argsort([style.width for style in styles], kind="stable")
        levels = np.append(np.argsort(widest_last), -1)[classes]
        for level, xy in (lines or view.roads).by_class(levels):
            style = styles[widest_last[level]]
            self._draw(panel, self._vertices(view, xy, style), style)

    def values(self, panel: int, values: Floats, scale: Scale) -> None:
        """Draw each road by its value. One with none is left out."""
        self.classed(panel, scale.classify(values), scale.styles)

    def lines(self, panel: int, style: LineStyle, shapes: Shapes) -> None:
        """Draw other lines than the roads, in one style."""
        if len(shapes):
            self._draw(panel, self.views[panel].lines(shapes).xy, style)

    def _vertices(self, view: MapView, xy: Floats, style: LineStyle) -> Floats:
        if style.pattern != "dot":
            return xy
        spacing = DOT_SPACING * max(self.weight, 0.8) * view.width / self.page.size[0]
        return dots(xy, view.low, view.high, spacing)

    def _draw(self, panel: int, xy: Floats, style: LineStyle) -> list[Artist]:
        starts = range(0, len(xy), VERTICES_PER_ARTIST)
        parts = [xy[start : start + VERTICES_PER_ARTIST + 1] for start in starts]
        if parts:
            self._drawn[style] = None
        return [self.axes[panel].add_artist(line_artist(style, p, self.weight)) for p in parts]

    def points(self, panel: int, style: MarkerStyle, lonlat: Floats, diameter: float = 0) -> None:
        """Mark the places that are in the frame."""
        xy = self.views[panel].project(lonlat)
        xy = xy[self.views[panel].holds(xy)]
        if len(xy):
            self._drawn[style] = None
            self.axes[panel].add_artist(marker_artist(style, xy, diameter or self.diameter))

    def sites(self, panel: int, style: MarkerStyle, lonlat: Floats, size: float = 1) -> None:
        """Mark places that are not the map's subject, unless they are so many as to hide it."""
        if self._has_room:
            self.points(panel, style, lonlat, size * self.diameter)
        else:
            self._left_sites_out = True

    def finish(self, scale: Scale | None = None, *notes: str) -> list[Axes]:
        """Add the names, a key to all that was drawn, and the small print."""
        for panel, labels in self.labels.items():
            self._add_names(panel, labels)
        for axes, view, artists in zip(self.axes, self.views, self._backgrounds, strict=True):
            if isinstance(axes, BareAxes):
                axes.background = (view, *self._background_keys), artists
        classes = scale.styles if scale else ()
        self.page.key([s for s in classes if s in self._drawn], scale.title if scale else "")
        self.page.key([s for s in self._drawn if s not in classes and s.label[0] != "_"])
        if scale and any(view.roads.is_merged for view in self.views):
            notes += ("Lines too close to tell apart are drawn as one, in their boldest class.",)
        if self._left_sites_out:
            notes += ("The places are too many to mark.",)
        if any(view.land is not None for view in self.views):
            notes += (f"{CREDIT}.",)
        return self.page.finish(*notes)

    def _add_names(self, panel: int, labels: Labels) -> None:
        view, axes = self.views[panel], self.axes[panel]

        def place() -> tuple[list[PlacedName], Floats]:
            labels.name_graticule()
            if self._names is None:
                return labels.names, np.empty((0, 2))
            return labels.names, place_names(labels, view, self._names, self._area)

        is_usual = not labels.names and not self._has_locator
        placed, towns = view.kept(("names", self.page.size), place) if is_usual else place()
        for name in placed:
            name.write(axes)
        if len(towns):
            dot = marker_artist(NAMED_TOWN, towns, float(np.clip(self.diameter, 2.6, 3.8)))
            axes.add_artist(dot).set_zorder(2.5)  # over the roads, and under any other marker
