"""When every pair of towns was first joined in one history, in the room of two numbers a town."""

import numpy as np

from chronovia.basics.arrays import Ints
from chronovia.basics.jit import kernel, part

NEVER = 1_000_000
"""The year that joins towns which no road does."""


@kernel
def line_up(ends: Ints, years: Ints, towns: Ints) -> Ints:
    """Put the nodes ``towns`` in a row, with a year in the gap after each.

    Two towns were first joined in the latest year of the gaps between them. The stretches come in
    order of their ``years``, and each that joins two groups of towns puts their rows end to end.
    """
    group = np.arange(ends.max() + 1)
    head, tail = np.full(len(group), -1), np.full(len(group), -1)
    following, gap = np.full(len(towns), -1), np.full(len(towns), NEVER)
    for town in range(len(towns)):
        head[towns[town]] = tail[towns[town]] = town
    for stretch in range(len(ends)):
        a, b = _group_of(group, ends[stretch, 0]), _group_of(group, ends[stretch, 1])
        if a == b:
            continue
        if head[a] < 0:
            a, b = b, a
        group[b] = a
        if head[b] >= 0:
            following[tail[a]], gap[tail[a]] = head[b], years[stretch]
            tail[a], head[b] = tail[b], -1
    row, place = np.full((2, len(towns)), 0), 0
    for town in head:
        while town >= 0:
            row[0, place], row[1, place] = town, gap[town]
            town, place = following[town], place + 1
    return row


@part
def _group_of(group: Ints, node: int) -> int:
    while group[node] != node:
        group[node] = group[group[node]]
        node = group[node]
    return node
