"""The centre lines of a road image, where every pixel would otherwise look like a junction."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.graphs import components


class Skeleton(NamedTuple):
    """A thin graph, with the node of each pixel and the edge of each segment."""

    places: Floats
    ends: Ints
    of_pixel: Ints
    of_segment: Ints


def skeleton(pixels: Floats, ends: Ints, km: Floats) -> Skeleton:
    """Cut the roads crosswise into slices, at even distances from one pixel, and join those."""
    count, (a, b) = len(pixels), ends.T
    graph = coo_array((km, (a, b)), shape=(count, count)).tocsr()
    starts = np.unique(components(count, a, b), return_index=True)[1]
    # Thick roads, whose pixels have more neighbours, get longer slices.
    slice_km = km.max() * max(1.5, 1.2 * len(ends) / count)
    band = dijkstra(graph, False, starts, min_only=True) // slice_km
    within = band[a] == band[b]
    of_pixel = components(count, a[within], b[within])
    size = np.bincount(of_pixel)
    places = np.column_stack([np.bincount(of_pixel, axis) / size for axis in pixels.T])

    # A segment between slices is an edge. So is a speck of road that fits in a single slice.
    is_joined = np.bincount(of_pixel[ends[~within]].ravel(), minlength=len(size)) > 0
    is_edge = ~within | ~is_joined[of_pixel[a]]
    edges, edge = np.unique(np.sort(of_pixel[ends[is_edge]]), axis=0, return_inverse=True)
    edge_at = np.zeros(count, int)
    edge_at[ends[is_edge]] = edge[:, None]
    nearest = dijkstra(graph, False, np.unique(ends[is_edge]), True, min_only=True)[2]
    of_segment = edge_at[nearest[a]]
    of_segment[is_edge] = edge
    return Skeleton(places, edges, of_pixel, of_segment)
