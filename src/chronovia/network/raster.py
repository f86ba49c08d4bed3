"""A road image as a graph: a node per road pixel, and a segment to each of its eight neighbours."""

import numpy as np
import pyproj

from chronovia.basics import limits
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.errors import refusal
from chronovia.inputs.data import RoadImage
from chronovia.network.crowding import check_segments
from chronovia.network.measure import Measure
from chronovia.network.paths import Paths
from chronovia.study.sources import Roads

_COARSEN = "Merge pixels with a larger [roads] cell_km, or crop the image."


def trace(image: RoadImage, settings: Roads, measure: Measure) -> tuple[Floats, Paths]:
    """Give the centres of the road pixels, and the segments between them."""
    if settings.cell_km:
        image = coarsen(image, settings.cell_km, measure)
    count = np.count_nonzero(image.mask)
    if count > limits.ROAD_PIXELS:
        cause = f"The image has {count:,} road pixels, and the limit is {limits.ROAD_PIXELS:,}."
        raise refusal(cause, _COARSEN, settings.files[0])
    row, column = np.nonzero(image.mask)
    centres = place(image, column.astype(float) + 0.5, row.astype(float) + 0.5)
    if not np.isfinite(centres).all():
        cause = f"Some road pixels lie outside the range of the CRS {image.crs:.60}."
        raise refusal(cause, "Check [roads] crs and the image's georeference.", settings.files[0])
    a, b = _neighbours(row, column, image.mask.shape[1])
    check_segments(len(a), _COARSEN)
    return centres, Paths.straight(centres.take(a, axis=0), centres.take(b, axis=0))


def coarsen(image: RoadImage, cell_km: float, measure: Measure) -> RoadImage:
    """Merge pixels into cells about ``cell_km`` wide at the image's centre.

    A cell is road if any of its pixels is, so pixels that touched end up in cells that touch.
    """
    height, width = image.mask.shape
    around = place(image, width / 2 + np.array([0, 0, 1]), height / 2 + np.array([0, 1, 0]))
    mask, scale = image.mask, []
    for axis, pixel_km in enumerate(measure.between(around[[0, 0]], around[1:])):
        pixels = mask.shape[axis]
        cells = int(np.clip(np.nan_to_num(np.rint(pixels * pixel_km / cell_km)), 1, pixels))
        starts = np.ceil(np.arange(cells) * pixels / cells - 0.5).astype(np.intp)
        mask = np.logical_or.reduceat(mask, starts, axis=axis)
        scale.append(pixels / cells)
    (a, b, c, d, e, f), (down, across) = image.transform, scale
    return RoadImage(mask, (a * across, b * down, c, d * across, e * down, f), image.crs)


def place(image: RoadImage, column: Floats, row: Floats) -> Floats:
    """Give the longitude and latitude of positions that are counted in pixels."""
    a, b, c, d, e, f = image.transform
    to_degrees = pyproj.Transformer.from_crs(image.crs, 4326, always_xy=True)
    return np.column_stack(to_degrees.transform(a * column + b * row + c, d * column + e * row + f))


def _neighbours(row: Ints, column: Ints, width: int) -> tuple[Ints, Ints]:
    stride = width + 2  # spare columns keep the two edges of the image apart
    pixel = row * stride + column
    pairs = []
    for step in (1, stride - 1, stride, stride + 1):
        found = np.searchsorted(pixel, pixel + step).clip(max=len(pixel) - 1)
        touching = np.flatnonzero(pixel[found] == pixel + step)
        pairs.append(np.stack([touching, found[touching]]))
    a, b = np.hstack(pairs)
    return a, b
