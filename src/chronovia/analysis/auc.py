"""The AUC: the chance that a marked point outscores another, with ties counting half.

`wins` is the definition. The other two give its sums where calling it would take too long.
"""

import numpy as np
from scipy.sparse import csr_array

from chronovia.basics.arrays import Bools, Floats, Ints
from chronovia.basics.jit import tight_kernel

DECIMALS = 6
"""Scores that agree to this many decimals are tied."""
_SCALE = 10.0**DECIMALS


def _levels(scores: Floats) -> Floats:
    """Turn scores into finite whole numbers, which are equal where the scores tie."""
    return np.rint(scores * _SCALE).clip(-(2.0**50))


def wins(scores: Floats, others: Floats) -> Floats:
    """Give the share of the ``others`` that each score beats. The AUC is the mean of these."""
    scores, others = _levels(scores), np.sort(_levels(others))
    beaten = others.searchsorted(scores, "left") + others.searchsorted(scores, "right")
    return beaten / 2 / len(others)


def wins_by_block(scores: Floats, marked: Bools, block: Ints, n_blocks: int) -> Floats:
    """Count the wins of each block's marked points (rows) over each block's other points."""
    levels, counts = _levels(scores), np.zeros((n_blocks, n_blocks))
    for last_of_a_tie in (marked, ~marked):  # a tie is won once and lost once
        _add_wins(np.argsort(2 * levels + last_of_a_tie), marked, block, np.zeros(n_blocks), counts)
    return counts / 2


def wins_by_lane(scores: Floats, inactive: Floats, others: csr_array, weight: Floats) -> Floats:
    """Count the wins of (items, lanes) scores over weighted points, in each lane.

    A point's score is the largest alpha, or 1 - ``inactive``, of its stretches in ``others``.
    """
    levels, (counts, score) = _levels(scores), np.zeros((2, scores.shape[1]))
    marks = np.sort(np.vstack([levels - 0.5, levels + 0.5]), axis=0)
    first, rows = others.indptr.astype(np.int64), others.indices.astype(np.uint32)
    _count_wins(inactive, first, rows, weight, marks, score, np.empty(len(score), int), counts)
    return np.asarray(counts)


@tight_kernel
def _add_wins(order: Ints, marked: Bools, block: Ints, passed: Floats, wins: Floats) -> None:
    """Count, per pair of blocks, the marked points that come after other ones in ``order``."""
    for point in order:
        own = block[point]
        if marked[point]:
            for other in range(len(passed)):
                wins[own, other] += passed[other]
        else:
            passed[own] += 1


@tight_kernel
def _count_wins(
    inactive: Floats,
    first: Ints,
    rows: Ints,
    weight: Floats,
    marks: Floats,
    score: Floats,
    below: Ints,
    wins: Floats,
) -> None:
    """Add to each lane the pairs in which an item outscores a background point; ties count half.

    ``marks`` lie half a step below and above each item's rounded score, in rising order, with one
    column per lane. So an item that wins has two marks above the point, and one that ties has one.
    """
    n_marks, lanes = marks.shape
    for point in range(len(weight)):
        for lane in range(lanes):
            score[lane], below[lane] = 1.0, 0
        for i in range(first[point], first[point + 1]):
            row = rows[i]
            for lane in range(lanes):
                score[lane] = min(score[lane], inactive[row, lane])
        for lane in range(lanes):
            score[lane] = np.rint((1 - score[lane]) * _SCALE)
        size = n_marks
        while size > 1:  # a binary search in all lanes at once, with no branch to guess
            half = size >> 1
            for lane in range(lanes):
                below[lane] += half * (marks[np.uint64(below[lane] + half), lane] < score[lane])
            size -= half
        for lane in range(lanes):
            beaten = below[lane] + (marks[np.uint64(below[lane]), lane] < score[lane])
            wins[lane] += weight[point] * (n_marks - beaten) / 2
