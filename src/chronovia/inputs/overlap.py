"""Whether a table's points lie where the roads are."""

from typing import Any

import numpy as np
import shapely

from chronovia.basics.arrays import Bools, Floats, Shapes
from chronovia.inputs.crs import STATE_CRS
from chronovia.inputs.places import PlaceRows
from chronovia.inputs.table import quoted

_KM_PER_DEGREE = 111.0
_SAMPLE = 500


def _in_box(points: Floats, box: Floats) -> Bools:
    return np.asarray(((points >= box[:2]) & (points <= box[2:])).all(axis=1))


def _near(points: Floats, roads: Shapes, degrees: float) -> Bools:
    near = np.zeros(len(points), dtype=bool)
    finite = np.flatnonzero(np.isfinite(points).all(axis=1))
    boxes = shapely.box(*(points[finite] - degrees).T, *(points[finite] + degrees).T)
    near[finite[shapely.STRtree(boxes).query(roads, predicate="intersects")[1]]] = True
    return near


def check_overlap(places: PlaceRows[Any], roads: Shapes, reach_km: float) -> None:
    """Refuse points that lie by the roads only with their axes swapped, or nowhere near them."""
    table, points, swapped = places.table, places.rows[["lon", "lat"]].to_numpy(), places.swapped
    if np.isnan(points).all():
        return
    degrees = max(reach_km / _KM_PER_DEGREE, 0.1)
    extent = shapely.total_bounds(roads)
    box = extent + 5 * degrees * np.array([-1, -1, 1, 1])
    inside, inside_swapped = _in_box(points, box), _in_box(swapped, box)
    either = np.flatnonzero(inside | inside_swapped)
    if inside_swapped.any():
        step = len(either) // _SAMPLE + 1
        sample = either[np.lexsort(points[either].T)][::step]
        near = _near(np.vstack([points[sample], swapped[sample]]), roads, degrees).reshape(2, -1)
        as_given, if_swapped = near.sum(axis=1) * step
        if not inside.any() or if_swapped > max(1.5 * as_given, as_given + len(points) / 10):
            cause = "The axes seem swapped: the points lie by the roads with x and y exchanged."
            fix = "Swap them here or in the roads, so that x is the longitude or easting."
            table.findings.add(cause, fix, table.file)
        elif strays := table.cells.index[np.sort(sample[near[1] & ~inside[sample]])].tolist():
            said = f"{table.unit} {quoted(strays, 10)}"
            table.note(f"far from the roads, but by one if x and y are swapped: {said}.")
    elif not inside.any():
        west, south, east, north = extent
        lon, lat = np.nanmedian(points, axis=0)
        cause = (
            f"No point is near the roads: they lie around longitude {lon:.2f}, latitude {lat:.2f}, "
            f"and the roads at {west:.2f} to {east:.2f}, {south:.2f} to {north:.2f}."
        )
        table.findings.add(cause, f"Check both files. {STATE_CRS}", table.file)
