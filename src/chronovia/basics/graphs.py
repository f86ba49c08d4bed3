"""Small operations on graphs whose edges are rows of two node numbers."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from chronovia.basics.arrays import Bools, Ints


def components(size: int, a: Ints, b: Ints) -> Ints:
    """Give each node the number of its group, which edges from ``a`` to ``b`` join."""
    pairs = coo_array((np.ones(len(a), bool), (a, b)), shape=(size, size))
    return np.asarray(connected_components(pairs, directed=False)[1])


def edges_at(ends: Ints, nodes: Bools) -> Ints:
    """Give the two edges at each of the marked nodes, which must all have exactly two."""
    side = np.flatnonzero(nodes[ends.ravel()])
    return side[np.argsort(ends.ravel()[side], kind="stable")].reshape(-1, 2) // 2


def chains(ends: Ints, inner: Bools) -> Ints:
    """Give each edge the number of its chain, which runs on through ``inner`` nodes."""
    return components(len(ends), *edges_at(ends, inner).T)


def chain_sides(ends: Ints, inner: Bools, chain: Ints) -> Ints:
    """Give each chain's two outer ends, as positions in ``ends.ravel()``, the lower node first.

    A ring has none, and is opened at its lowest node.
    """
    node, of_side = ends.ravel(), np.repeat(chain, 2)
    lowest = np.full(chain.max() + 1, len(inner))
    np.minimum.at(lowest, of_side, node)
    is_ring = np.bincount(of_side, ~inner[node]) == 0
    side = np.flatnonzero(~inner[node] | (is_ring[of_side] & (node == lowest[of_side])))
    return side[np.lexsort((node[side], of_side[side]))].reshape(-1, 2)
