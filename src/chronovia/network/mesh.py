"""The mesh of a map: how far apart its roads run."""

import geopandas as gpd
import numpy as np

from chronovia.basics.arrays import Floats
from chronovia.inputs.data import RoadImage
from chronovia.network.measure import Measure
from chronovia.network.nearby import quick_tree
from chronovia.network.raster import place

NEARBY_KM = 200
"""The mesh at a place is judged from this much road around it, or a tenth of a smaller map."""
_POINTS, _PLACES, _FEWEST_NEIGHBOURS = 20_000, 200, 30


def mesh_km(roads: gpd.GeoDataFrame | RoadImage) -> float:
    """Give the side of the blocks of a square grid that is as dense as these roads.

    That is twice the area of a circle over the length of road in it. The median over places along
    the roads is taken, so neither an outlying road nor the land between two towns counts. Roads
    that form no mesh at that size, such as many routes along one line, give infinity.
    """
    measure = Measure()
    if isinstance(roads, RoadImage):
        points, total_km = _outline(roads, measure)
    else:
        lines = roads.geometry.to_numpy()
        total_km = float(measure.lengths(lines).sum())
        points = measure.along(lines, total_km / _POINTS)[1] if total_km else np.empty((0, 2))
    if len(points) < 2 * _FEWEST_NEIGHBOURS or not np.isfinite(points).all():
        return np.inf
    km_each = total_km / len(points)
    neighbours = max(round(min(NEARBY_KM, total_km / 10) / km_each), _FEWEST_NEIGHBOURS)
    embedded = measure.embed(points)
    # A long list of neighbours is slow to sort, and an even sample of them gives the same circle.
    step = neighbours // 500 + 1
    places = embedded[:: len(points) // _PLACES + 1]
    radii, _ = quick_tree(embedded[::step]).query(
        places, [neighbours // (4 * step), neighbours // step]
    )
    inner, outer = np.median(radii, axis=0)
    # A quarter of the road lies within half the radius in a mesh, and within a quarter on a line.
    if not inner > outer / 3:
        return np.inf
    return float(2 * np.pi * outer**2 / (neighbours * km_each))


def _outline(image: RoadImage, measure: Measure) -> tuple[Floats, float]:
    """Give points along the edges of an image's roads, and their length, however thickly drawn."""
    mask, (height, width) = image.mask, image.mask.shape
    centre = place(image, width / 2 + np.array([0, 0, 1]), height / 2 + np.array([0, 1, 0]))
    pixel_km = measure.between(centre[[0, 0]], centre[1:]).mean()
    # Each road is entered once by every row or column of pixels that crosses it.
    edges = np.nonzero(mask[1:] > mask[:-1]), np.nonzero(mask[:, 1:] > mask[:, :-1])
    row, column = np.hstack(edges).astype(float)
    step = len(row) // _POINTS + 1
    return place(image, column[::step], row[::step]), float(len(row) * pixel_km * np.pi / 4)
