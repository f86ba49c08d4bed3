"""Sums over draws of alpha's difference from its value under the inputs as they are."""

from collections.abc import Iterable

import numpy as np

from chronovia.basics.arrays import Floats
from chronovia.basics.jit import kernel


def moments(reference: Floats, answers: Iterable[Floats], sums: Floats | None = None) -> Floats:
    """Sum a batch's differences from a (periods, stretches) 1 - alpha, and their squares.

    They are added to ``sums``, if that is given.
    """
    sums = np.zeros((2, *reference.shape)) if sums is None else sums
    for period, inactive in enumerate(answers):
        _add_up(reference[period], inactive, sums[0, period], sums[1, period])
    return sums


def _sum_lanes(reference: Floats, inactive: Floats, first: Floats, second: Floats) -> None:
    for stretch in range(len(reference)):
        total = squares = 0.0
        for lane in range(inactive.shape[1]):
            difference = reference[stretch] - inactive[stretch, lane]
            total += difference
            squares += difference * difference
        first[stretch] += total
        second[stretch] += squares


_add_up = kernel(_sum_lanes, fastmath={"reassoc"})  # any order of adding will do, so use vectors
