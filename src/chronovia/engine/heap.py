"""A binary heap in two arrays. It starts at 1, and the key at 0 is -inf."""

from numpy import uint64 as index

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.jit import part


@part
def rise(keys: Floats, nodes: Ints, hole: int, key: float, node: int) -> None:
    """Put an entry into the heap, at or above ``hole``."""
    at = index(hole)
    while keys[at >> index(1)] > key:
        keys[at], nodes[at] = keys[at >> index(1)], nodes[at >> index(1)]
        at >>= index(1)
    keys[at], nodes[at] = key, node


@part
def drop_least(keys: Floats, nodes: Ints, size: int) -> None:
    """Remove the top of a heap, sinking the hole to the bottom so that no branch is a guess."""
    key, node = keys[index(size)], nodes[index(size)]
    hole, below = index(1), index(2)
    while below < index(size):
        below += index(keys[below + index(1)] < keys[below])
        keys[hole], nodes[hole] = keys[below], nodes[below]
        hole, below = below, below + below
    rise(keys, nodes, int(hole), key, node)
