"""The spots at which evidence was found."""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from chronovia.basics.arrays import Ints
from chronovia.basics.graphs import components
from chronovia.basics.years import period_columns
from chronovia.results.result import Result

SPOT_KM = 1.0
EARTH_RADIUS_KM = 6_371.0


def find_spots(result: Result) -> Ints:
    """Give one number to finds that lie close together and have the same curve of probability.

    There is a number for each row of ``result.evidence``. It is -1 for a find that was not scored.
    """
    assert result.evidence is not None
    is_scored = result.evidence["probability"].notna().to_numpy()
    finds = result.evidence[is_scored]
    curves = finds[period_columns("p", result.boundaries)].to_numpy(float).round(9)
    _, curve = np.unique(curves, axis=0, return_inverse=True)
    lon, lat = np.radians(shapely.get_coordinates(finds.geometry.array)).T
    on_sphere = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    # A fourth coordinate keeps finds with different curves too far apart to be joined.
    apart = np.column_stack([EARTH_RADIUS_KM * on_sphere, 2 * SPOT_KM * curve])
    points, point = np.unique(apart, axis=0, return_inverse=True)
    pairs = KDTree(points).query_pairs(SPOT_KM, output_type="ndarray")
    spots = np.full(len(is_scored), -1)
    spots[is_scored] = pd.factorize(components(len(points), *pairs.T)[point])[0]
    return spots
