"""True distances in km between points and lines given in longitude and latitude."""

from collections.abc import Callable

import numpy as np
import pyproj
from scipy.spatial import KDTree

from chronovia.basics.arrays import Floats, Ints, Shapes
from chronovia.basics.errors import InputError, refusal
from chronovia.network.nearby import Feet, LineSearch
from chronovia.network.paths import Paths, in_batches

_EARTH = pyproj.Geod(ellps="WGS84")
_EQUATOR_KM = _EARTH.a / 1000
_SHORT_KM = 50


class Measure:
    """Measures on the WGS84 ellipsoid, or in the plane of ``crs`` whatever its units.

    Points are arrays of shape (n, 2). A line runs straight in longitude and latitude from each
    vertex to the next, and its length is the sum of the distances between its vertices.
    """

    def __init__(self, crs: str | None = None) -> None:
        self.crs = crs
        self._plane = None
        if crs is not None:
            try:
                plane = pyproj.CRS(crs)
                self._plane = pyproj.Transformer.from_crs(4326, plane, always_xy=True)
            except pyproj.exceptions.ProjError:
                raise self._refusal("is not a known CRS") from None
            if not plane.is_projected:
                raise self._refusal("is not a plane")
            self._unit_km = plane.axis_info[0].unit_conversion_factor / 1000

    def _refusal(self, fault: str) -> InputError:
        fix = "Name a projected CRS for the region, or remove the key to measure on the ellipsoid."
        return refusal(f"{self.crs!r} {fault}.", fix, place="[roads] measure_crs")

    def embed(self, points: Floats) -> Floats:
        """Place points in a space where the straight line between two is never the longer way.

        That is the plane itself, or else three dimensions around the Earth's centre. It suits a
        k-d tree: at 100 km the straight line is 1 m short.
        """
        return in_batches(self._embed, points)

    def in_space(self, points: Floats) -> Floats:
        """Embed points, with a third axis even if they lie in a plane."""
        embedded = self.embed(points)
        return np.pad(embedded, ((0, 0), (0, 3 - embedded.shape[1])))

    def _embed(self, points: Floats) -> Floats:
        if self._plane:
            xy = np.column_stack(self._plane.transform(points[:, 0], points[:, 1]))
            if not np.isfinite(xy).all():
                raise self._refusal("does not cover all of the study")
            return np.asarray(xy * self._unit_km)
        lon, lat = np.radians(points[:, 0]), np.radians(points[:, 1])
        sine = np.sin(lat)
        normal = _EQUATOR_KM / np.sqrt(1 - _EARTH.es * sine**2)
        ring = normal * np.cos(lat)
        height = normal * (1 - _EARTH.es) * sine
        return np.column_stack([ring * np.cos(lon), ring * np.sin(lon), height])

    def between(self, a: Floats, b: Floats) -> Floats:
        """Measure from each point of ``a`` to its point of ``b``."""
        return in_batches(lambda a, b: self._between(a, b, self._embed(a), self._embed(b)), a, b)

    def _between(self, a: Floats, b: Floats, embedded_a: Floats, embedded_b: Floats) -> Floats:
        chord = embedded_b - embedded_a
        square = np.einsum("ij,ij->i", chord, chord)
        km: Floats = np.sqrt(square)
        if self._plane:
            return km
        # A short geodesic is an arc with the ellipsoid's curvature in its direction, which is
        # right to a micrometre and far quicker than the general solution.
        stretch = 1 / (1 - _EARTH.es)
        height = (embedded_a[:, 2] + embedded_b[:, 2]) / 2
        turn = (square + (stretch - 1) * chord[:, 2] ** 2) ** 2 / np.maximum(square, 1e-300)
        turn /= _EQUATOR_KM**2 + stretch * (stretch - 1) * height**2
        far = np.flatnonzero(km > _SHORT_KM)
        km *= 1 + turn * (1 / 24 + turn * (3 / 640))
        km[far] = np.divide(_EARTH.inv(*a[far].T, *b[far].T)[2], 1000)
        return km

    def steps(self, paths: Paths) -> Floats:
        """Measure from each vertex to the next of its line, or 0 at the line's end."""

        def measure(vertex: Ints, following: Ints) -> Floats:
            xy = paths[np.append(vertex, following[-1:])]
            ahead = following - vertex[:1]
            embedded = self._embed(xy)
            b, embedded_b = xy.take(ahead, axis=0), embedded.take(ahead, axis=0)
            return self._between(xy[:-1], b, embedded[:-1], embedded_b)

        following = np.arange(1, len(paths.xy) + 1)
        following[paths.last] = paths.last
        return in_batches(measure, np.arange(len(following)), following)

    def lengths(self, lines: Shapes | Paths) -> Floats:
        """Measure each line."""
        paths = lines if isinstance(lines, Paths) else Paths.of(lines)
        return np.bincount(paths.line, self.steps(paths), len(paths)).astype(float)

    def nearest(self, points: Floats, targets: Floats) -> tuple[Ints, Floats]:
        """Find each point's nearest target, and how far it is. There must be a target."""
        _, index = KDTree(self.embed(targets)).query(self.embed(points))
        return index, self.between(points, targets[index])

    def feet(
        self,
        points: Floats,
        paths: Paths,
        km: float,
        nearest_by: float | None = None,
        check_pairs: Callable[[float], None] | None = None,
    ) -> tuple[Feet, Floats]:
        """Find the nearest point of each line within ``km`` of each point, and how far it is.

        With ``nearest_by``, find instead the nearest point of each piece that is at most that many
        km further than the nearest of all. ``check_pairs`` is told beforehand about how many pairs
        of a point and a line there will be.
        """
        if not (len(paths) and len(points)):
            return Feet(np.empty(0, int), np.empty(0, int), np.empty(0)), np.empty(0)
        search = LineSearch(paths, self.embed, max(km, 1e-6), len(points), nearest_by)
        if check_pairs:
            check_pairs(search.pairs(points))
        feet = search.feet(points)
        distance = self.between(points.take(feet.point, axis=0), paths.at(feet.piece, feet.share))
        kept = distance <= km
        if nearest_by is not None:
            least = np.full(len(points), np.inf)
            np.minimum.at(least, feet.point, distance)
            kept &= distance <= least[feet.point] + nearest_by
        return Feet(feet.point[kept], feet.piece[kept], feet.share[kept]), distance[kept]

    def within(self, points: Floats, lines: Shapes, km: float) -> tuple[Ints, Ints, Floats]:
        """List each point, line and distance that is at most ``km``, by point and then by line."""
        paths = Paths.of(lines)
        feet, distance = self.feet(points, paths, km)
        return feet.point, paths.line[feet.piece], distance

    def along(self, lines: Shapes, spacing_km: float) -> tuple[Ints, Floats]:
        """Space points evenly along all the lines, and give each point's line.

        The lines are laid end to end by where they lie, so their order and direction do not matter
        and short ones get their fair share. The spacing is adjusted to divide the whole length.
        """
        paths, order = Paths.of(lines).canonical()
        steps = self.steps(paths)
        total = steps.sum()
        count = max(round(total / spacing_km), 1) if total else 0
        piece, share = self.locate(paths, steps, (np.arange(count) + 0.5) * total / max(count, 1))
        return order[paths.line[piece]], paths.at(piece, share)

    def locate(self, paths: Paths, steps: Floats, marks: Floats) -> tuple[Ints, Floats]:
        """Find the piece, and the share of it, at each distance along the lines laid end to end."""
        run = np.cumsum(steps)
        piece = np.searchsorted(run, marks)
        wanted = 1 - (run[piece] - marks) / steps[piece]
        share = wanted.copy()
        # Equal steps in degrees are unequal in km along a piece that spans many latitudes.
        long = np.flatnonzero(steps[piece] > 1)
        start, whole = paths.xy[piece[long]], steps[piece[long]]
        for _ in range(3):
            reached = self.between(start, paths.at(piece[long], share[long]))
            share[long] += wanted[long] - reached / whole
        return piece, share.clip(0, 1)
