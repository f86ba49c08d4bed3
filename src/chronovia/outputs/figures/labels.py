"""Names on a map, each where it hides least and meets no other. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from matplotlib.axes import Axes

from chronovia.basics.arrays import Floats, Shapes
from chronovia.outputs.figures.page import points_from, write
from chronovia.outputs.figures.text import SMALL, Label, width_of
from chronovia.outputs.figures.view import GRID, MapView
from chronovia.outputs.theme import GREY, INK, ROAD_NAME

CLEARANCE = 1.5
"""The free room around a name."""
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@dataclass(frozen=True)
class PlacedName:
    """A name that starts ``offset`` points from a place in the map's coordinates."""

    text: str
    place: Floats
    offset: Floats
    size: float
    colour: str
    angle: float

    def write(self, ax: Axes) -> None:
        """Put the name on a map."""
        (x, y), (right, up) = self.place, self.offset
        label = Label((right, up), self.text, self.size, self.colour, angle=self.angle, halo=True)
        write(ax, label, points_from(ax, x, y, ax.transData)).set_in_layout(False)


class Labels:
    """The names on one panel. Those that are placed first get the best places."""

    def __init__(self, view: MapView, size: tuple[float, float]) -> None:
        self._view, self._size = view, np.array(size)
        self._km = view.width / size[0]
        self._taken: list[shapely.Geometry] = []
        self.names: list[PlacedName] = []

    def on_page(self, xy: Floats) -> Floats:
        """Turn the map's coordinates into points from its lower left corner."""
        return np.asarray((xy - self._view.low) / self._km)

    def keep_clear(self, low: Floats, high: Floats) -> None:
        """Let no name into some boxes, which are given by rows of their corners."""
        self._taken += list(shapely.box(*np.atleast_2d(low).T, *np.atleast_2d(high).T))

    def is_clear(self, spot: Floats) -> bool:
        """Tell whether a point is outside every name and every box."""
        return not shapely.intersects(self._taken, shapely.Point(spot)).any()

    def name_place(self, text: str, xy: Floats, size: float, gap: float) -> bool:
        """Name a point from one of eight sides, and tell whether there was room."""
        half = np.array([width_of(text, size) / 2, size / 2])
        offsets = gap * _SIDES / np.hypot(*_SIDES.T)[:, None] + _SIDES * half
        spots = np.tile(self.on_page(xy), (len(_SIDES), 1))
        dislike = np.linspace(0, 0.3, len(_SIDES))
        return self._place(text, size, INK, spots, offsets, np.zeros(len(_SIDES)), dislike)

    def name_road(self, text: str, xy: Floats) -> bool:
        """Name a road, given by points on it, beside a part of it that is long and straight."""
        road, half = self.on_page(xy), width_of(text, SMALL) / 2
        if len(road) < 3:
            return False
        tried = road[np.linspace(0, len(road) - 1, 16).astype(int)]
        near = np.hypot(*(road.T[:, None] - tried.T[..., None])) < half
        shares = near / near.sum(axis=1, keepdims=True)
        spots = shares @ road
        x, y = road.T[:, None] - spots.T[..., None]
        xx, yy, xy = ((shares * product).sum(axis=1) for product in (x * x, y * y, x * y))
        angles = np.arctan2(2 * xy, xx - yy) / 2
        across = y * np.cos(angles)[:, None] - x * np.sin(angles)[:, None]
        is_long = np.sqrt(xx + yy) > 0.3 * half
        # The name stands clear of the road's furthest bend on its side.
        gaps = np.concatenate([(near * across).max(axis=1), (near * across).min(axis=1)])
        dislike = np.where(np.tile(is_long, 2) & (np.abs(gaps) < SMALL), np.abs(gaps) / 4, np.inf)
        gaps += np.repeat([1, -1], len(tried)) * (SMALL / 2 + 1.5)
        angles, spots = np.tile(angles, 2), np.tile(spots, (2, 1))
        offsets = gaps[:, None] * np.column_stack([-np.sin(angles), np.cos(angles)])
        return self._place(text, SMALL, ROAD_NAME, spots, offsets, angles, dislike)

    def name_graticule(self) -> None:
        """Name the meridians along the lower edge, and the parallels along the left."""
        for along, (lines, letters) in enumerate(
            zip(self._view.graticule, ("EW", "NS"), strict=True)
        ):
            for degrees, xy in lines.items():
                text = _degrees(degrees, letters)
                inset = width_of(text, SMALL) / 2 + 2.5 if along else SMALL / 2 + 2
                points = self.on_page(xy)
                inward = points[:, 1 - along] - inset
                for step in np.flatnonzero((inward[:-1] < 0) & (inward[1:] >= 0))[:1]:
                    share = inward[step] / (inward[step] - inward[step + 1])
                    spot = points[step] + share * (points[step + 1] - points[step])
                    self._place(text, SMALL, GREY, spot[None], np.zeros((1, 2)), np.zeros(1), 0)

    def _place(
        self,
        text: str,
        size: float,
        colour: str,
        spots: Floats,
        offsets: Floats,
        angles: Floats,
        dislike: Floats | float,
    ) -> bool:
        """Choose among places for the middle of a name, each an offset from a spot."""
        half = np.array([width_of(text, size), size]) / 2
        cos, sin = np.cos(angles), np.sin(angles)
        turn = np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1)
        middles = (spots + offsets)[:, None]
        corners = middles + _CORNERS * (half + CLEARANCE) @ turn
        samples = middles + np.outer(np.linspace(-1, 1, 9), [half[0], 0]) @ turn
        cells = (samples / self._size * GRID).astype(int).clip(0, GRID - 1)
        cost = self._view.occupied[cells[..., 0], cells[..., 1]].mean(axis=1) + dislike
        cost[((corners < 0) | (corners > self._size)).any(axis=(1, 2))] = np.inf
        boxes: Shapes = shapely.polygons(corners)
        taken = np.array(self._taken, dtype=object)
        for best in np.argsort(cost, kind="stable")[: np.isfinite(cost).sum()]:
            if not shapely.intersects(boxes[best], taken).any():
                self._taken.append(boxes[best])
                start = offsets[best] - (half[0], 0.3 * size) @ turn[best]
                place = self._view.low + spots[best] * self._km
                angle = float(np.degrees(angles[best]))
                self.names.append(PlacedName(text, place, start, size, colour, angle))
                return True
        return False


def _degrees(value: float, letters: Sequence[str]) -> str:
    value = round((value + 180) % 360 - 180, 6)
    letter = "" if abs(value) in (0, 180) else letters[int(value < 0)]
    return f"{np.format_float_positional(abs(value), trim='-')}°{letter}"
