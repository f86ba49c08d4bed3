"""Today's land, from Natural Earth at 1:10 million, as a backdrop for maps."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from chronovia.basics.arrays import Shapes

CREDIT = "Modern coastline: Natural Earth"


@cache
def _world() -> dict[str, Any]:
    """Read the land's points, in whole steps, and the box of each polygon."""
    with (files(__package__) / "land.npz").open("rb") as file, np.load(file) as stored:
        world = dict(stored)
    points = np.cumsum(world["steps"], axis=1, out=world["steps"]).T
    starts = world["rings"][world["polygons"][:-1]]
    corners = [end.reduceat(points, starts) for end in (np.minimum, np.maximum)]
    return world | {"points": points, "boxes": np.hstack(corners) / world["steps_per_degree"]}


def _within(west: float, south: float, east: float, north: float) -> Shapes:
    """Cut out the land in a box. Only what meets it becomes a shape, which saves memory."""
    world = _world()
    boxes, rings, polygons = world["boxes"], world["rings"], world["polygons"]
    meets = ((boxes[:, :2] < (east, north)) & (boxes[:, 2:] > (west, south))).all(axis=1)
    cut = []
    for index in np.flatnonzero(meets):
        ends = pairwise(rings[polygons[index] : polygons[index + 1] + 1])
        shell, *holes = (world["points"][a:b] / world["steps_per_degree"] for a, b in ends)
        cut.append(shapely.clip_by_rect(shapely.Polygon(shell, holes), west, south, east, north))
    return np.asarray(shapely.get_parts(np.array(cut, dtype=object)))


def land(bounds: Sequence[float]) -> Shapes:
    """Return the polygons of land within (west, south, east, north), in degrees.

    West may be under -180 and east over 180, for a map that spans the antimeridian. The polygons
    are cut at the bounds, so ask for a little more than is shown.
    """
    west, south, east, north = bounds
    pieces = [np.empty(0, dtype=object)]
    for turn in (-360, 0, 360):
        if west - turn < 180 and east - turn > -180 and west < east and south < north:
            cut = _within(west - turn, south, east - turn, north)
            shift = np.array([turn, 0])
            pieces.append(shapely.transform(cut, shift.__add__))
    polygons = np.concatenate(pieces)
    if west >= -180 and east <= 180:
        return polygons
    is_cut = (np.abs(shapely.bounds(polygons)[:, ::2]) == 180).any(axis=1)
    mended = shapely.union_all(
        shapely.make_valid(polygons[is_cut], method="structure", keep_collapsed=False)
    )
    return np.concatenate([polygons[~is_cut], shapely.get_parts(mended)])
