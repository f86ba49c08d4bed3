"""Waterways, which meet the roads and each other only at their ends."""

import numpy as np

from chronovia.basics.arrays import Bools, Floats
from chronovia.network.links import Links, link_to_all
from chronovia.network.measure import Measure
from chronovia.network.paths import Paths, changes, place_key, snap
from chronovia.network.ways import Ways


def on_grid(waterways: Ways) -> Ways:
    """Move the vertices to the grid, and leave out the lines that this leaves with no length."""
    snapped = Paths(snap(waterways.paths.xy), waterways.paths.offsets)
    return waterways.with_paths(*snapped.cut(np.empty(0, np.intp), np.empty(0)))


def ports_of(waterways: Paths) -> Floats:
    """List the places where waterways end, each once."""
    ends = waterways[waterways.ends.ravel()]
    return ends[np.unique(place_key(ends), return_index=True)[1]]


def join_ports(
    waterways: Paths, ports: Floats, landings: Links, measure: Measure, gap_km: float
) -> tuple[Paths, Bools]:
    """Join ports to each other and to their ``landings`` on the roads.

    Returns the joins, and which ports meet neither a road nor another waterway.
    """
    _, ends, _ = waterways.nodes(np.empty((0, 2)))
    near = link_to_all(ports, ports, measure, gap_km, "[roads] gap_km")
    a, b = near.point, np.searchsorted(place_key(ports), place_key(near.place))
    # A join between a short waterway's own ends would let travel dodge its cost.
    own = ends.min(axis=1) * len(ports) + ends.max(axis=1)
    pairs = (a < b) & ~np.isin(a * len(ports) + b, own)
    a, b = a[pairs], b[pairs]

    start = ports[np.concatenate([a, landings.point])]
    end = np.concatenate([ports[b], landings.place])
    apart = place_key(start) != place_key(end)
    joins, _ = Paths.straight(start[apart], end[apart]).canonical()
    joins = joins.take(np.flatnonzero(changes(joins.fingerprint)))
    meetings = np.bincount(np.concatenate([ends.ravel(), a, b, landings.point]))
    return joins, meetings == 1
