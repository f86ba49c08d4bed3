"""The record of what was changed or left apart, as a layer of lines."""

from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Floats, Ints, Shapes
from chronovia.basics.graphs import components
from chronovia.network.measure import Measure
from chronovia.network.paths import Paths, changes
from chronovia.network.ways import Ways

_TICK = np.array([1e-5, 0])


def _ticks(points: Floats) -> Shapes:
    """Stand in for points with lines about a metre long, since a layer has one geometry type."""
    return Paths.straight(points, points + _TICK).shapes()


class Repairs:
    """Gathers the rows of the repairs layer."""

    def __init__(self, measure: Measure) -> None:
        self.measure = measure
        self.parts: list[list[Shapes]] = []

    def _add(self, kind: Any, lines: Shapes, km: Any, note: Any, road: Any = None) -> None:
        columns = (kind, road, km, note, lines)
        self.parts.append([np.broadcast_to(np.asarray(x, object), len(lines)) for x in columns])

    def lines(self, kind: Any, paths: Paths, note: Any, road: Any = None) -> None:
        """Note lines. Each other argument is one text for all, or one for each."""
        self._add(kind, paths.shapes(), self.measure.lengths(paths), note, road)

    def points(self, kind: str, points: Floats, note: Any, road: Any = None) -> None:
        """Note places."""
        self._add(kind, _ticks(points), 0.0, note, road)

    def unread(self, dropped: gpd.GeoDataFrame) -> None:
        """Note the features that gave no line, each marked at its first vertex if it has one."""
        if len(dropped):
            xy, feature = shapely.get_coordinates(dropped.geometry.to_numpy(), return_index=True)
            first = changes(feature) & np.isfinite(xy).all(axis=1)
            marks = np.full(len(dropped), None)
            marks[feature[first]] = _ticks(xy[first])
            self._add("dropped", marks, 0.0, dropped["note"].to_numpy(), dropped["road"].to_numpy())

    def without_duplicates(self, drawn: Ways, parts: Ways, names: pd.Series) -> tuple[Ways, Ways]:
        """Give one copy of each of the ``drawn`` lines' ``parts``, and note and give the rest."""
        kept, duplicates = parts.without_duplicates(names)
        instead = kept.source[duplicates.original]
        name = names.to_numpy(object)
        short = np.flatnonzero(~np.isin(drawn.source, parts.source))
        where = drawn.paths[drawn.paths.first[short]]
        self.points("dropped", where, "The line is under a centimetre long.", name[short])
        kind = np.where(np.isin(duplicates.source, kept.source), "overlap", "dropped")
        notes = [
            "Drawn twice; counted once" + ("." if own == other else f", as part of {other}.")
            for own, other in zip(name[duplicates.source], name[instead], strict=True)
        ]
        self.lines(kind, duplicates.paths, notes, name[duplicates.source])
        return kept, duplicates

    def components(
        self, lines: Shapes, km: Floats, ends: Ints, n_nodes: int, link_site: Ints, link_node: Ints
    ) -> None:
        """Note each connected set of edges, the longest first."""
        label = components(n_nodes, *ends.T)
        count, component = int(label.max()) + 1, label[ends[:, 0]]
        total = np.bincount(component, km, count)
        order = np.argsort(-total, kind="stable")[: np.count_nonzero(total)]
        if not len(order):
            return
        linked = np.unique(link_site * np.int64(count) + label[link_node]) % count
        sites = np.bincount(linked, minlength=count)[order]
        notes = [
            f"Component {number} of {len(order)}, with {n} site{'' if n == 1 else 's'}."
            for number, n in enumerate(sites, 1)
        ]
        # Drawing all of the largest would hide the rest, and store most of the network twice.
        notes[0] += " It is the largest, and only its longest line is drawn."
        drawn = component != order[0]
        drawn[np.argmax(np.where(drawn, 0, km))] = True
        rank = np.empty(count, dtype=np.intp)
        rank[order] = np.arange(len(order))
        edges = np.flatnonzero(drawn)
        edges = edges[np.argsort(rank[component[edges]], kind="stable")]
        shapes = shapely.multilinestrings(lines[edges], indices=rank[component[edges]])
        self._add("component", shapes, total[order], notes)

    def layer(self) -> gpd.GeoDataFrame:
        """Make the layer."""
        kind, road, km, note, lines = map(np.concatenate, zip(*self.parts, strict=True))
        columns = {
            "kind": pd.array(kind, "string"),
            "road": pd.array(road, "string"),
            "length_km": km.astype(float),
            "note": pd.array(note, "string"),
        }
        return gpd.GeoDataFrame(columns, geometry=lines, crs=4326)
