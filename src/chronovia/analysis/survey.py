"""Where one more date would tell the most."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import vstack

from chronovia.basics.arrays import Floats, Ints
from chronovia.models.dating.chances import Chances

PLACES = 40
_SAMPLE = 1000


def survey(chances: Chances, width: Floats) -> tuple[Ints, Floats]:
    """Choose stretches one by one, each given those before, and give the gain of each.

    ``width`` is that of each stretch's range. A gain is the share of all the ranges' width, by
    length of road, that the date should remove. Points spaced evenly over that stand for the map.
    """
    roads, dates = chances.map, chances.dates
    doubt = np.cumsum(width * roads.stretches.km)
    if not doubt[-1] > 0:
        return np.empty(0, int), np.empty(0)
    marks = (np.arange(_SAMPLE) + 0.5) / _SAMPLE * doubt[-1]
    stretch, count = np.unique(np.searchsorted(doubt, marks), return_counts=True)
    known, members = len(dates), vstack([dates.members(roads), roads.campaigns.matrix[stretch]])
    matrix = chances.covariance(np.concatenate([dates.stretch, stretch]), members)
    explained = solve_triangular(
        cholesky(matrix[:known, :known], lower=True), matrix[:known, known:], lower=True
    )
    left = (matrix[known:, known:] - explained.T @ explained).astype(np.float32)

    weight = (count / _SAMPLE / left.diagonal()).astype(np.float32)
    chosen: list[int] = []
    gains = []
    for _ in range(min(PLACES, len(stretch))):
        gain = (left * left) @ weight / left.diagonal().clip(1e-4)
        gain[chosen] = -1
        best = int(gain.argmax())
        chosen.append(best)
        gains.append(gain[best])
        left -= np.outer(left[best] / left[best, best], left[best])
    return stretch[chosen], np.array(gains, float)
