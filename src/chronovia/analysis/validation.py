"""The probability that the roads beside each item of evidence were in use (section 4.2)."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Floats, Ints, Shapes
from chronovia.basics.years import period_columns
from chronovia.network.measure import Measure


def coordinates(places: gpd.GeoDataFrame) -> Floats:
    """Give the longitude and latitude of each point as an (n, 2) array."""
    points = places.geometry.to_numpy()
    return np.column_stack([shapely.get_x(points), shapely.get_y(points)])


def dated_sites(sites: gpd.GeoDataFrame) -> tuple[Floats, Ints]:
    """Give the place and period of each root and child."""
    dated = sites[sites["role"].isin(["root", "child"])]
    return coordinates(dated), dated["period"].to_numpy(np.int64)


@dataclass(frozen=True)
class Nearby:
    """The rows of a table that each point sees: point i sees ``rows[first[i]:first[i + 1]]``."""

    first: Ints
    rows: Ints

    @classmethod
    def from_pairs(cls, point: Ints, row: Ints, n_points: int) -> Self:
        """Group pairs by point, with each point's rows rising and none repeated."""
        width = int(row.max(initial=0)) + 1
        pairs = np.sort(point.astype(np.int64) * width + row.astype(np.int64))
        point, row = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], width)
        return cls(np.searchsorted(point, np.arange(n_points + 1)), row)

    @classmethod
    def find(cls, points: Floats, lines: Shapes, measure: Measure, radius_km: float) -> Self:
        """Find the lines that pass within ``radius_km`` of each point."""
        point, line, _ = measure.within(points, lines, radius_km)
        return cls.from_pairs(point, line, len(points))

    @property
    def counts(self) -> Ints:
        """The number of rows that each point sees."""
        return np.diff(self.first)

    def through(self, unit: Ints) -> Self:
        """See row ``unit[r]`` of another table in place of each row ``r``."""
        point = np.repeat(np.arange(len(self.counts)), self.counts)
        return self.from_pairs(point, unit[self.rows], len(self.counts))

    def take(self, points: Ints) -> Self:
        """Keep only these points, in this order."""
        counts = self.counts[points]
        first = np.concatenate([[0], np.cumsum(counts)])
        shift = np.repeat(self.first[points] - first[:-1], counts)
        return type(self)(first, self.rows[np.arange(first[-1]) + shift])

    def merged(self) -> tuple[Self, Ints]:
        """Keep one of the points that see the same rows, and count how many it stands for."""
        raw, ends = self.rows.tobytes(), (self.first * self.rows.itemsize).tolist()
        keys = np.array([raw[start:stop] for start, stop in pairwise(ends)], object)
        _, kept, weight = np.unique(pd.factorize(keys)[0], return_index=True, return_counts=True)
        return self.take(kept), weight

    def reduce(self, values: Floats, how: np.ufunc = np.maximum) -> Floats:
        """Give each point the largest of its rows of ``values``, or NaN if it sees none."""
        seeing = self.counts > 0
        found = np.full((len(seeing), *values.shape[1:]), np.nan)
        found[seeing] = how.reduceat(values[self.rows], self.first[:-1][seeing], axis=0)
        return found


def validate(
    evidence: gpd.GeoDataFrame,
    alpha: Floats,
    *,
    lines: Shapes,
    sites: Floats,
    boundaries: tuple[int, ...],
    measure: Measure,
    radius_km: float,
) -> tuple[gpd.GeoDataFrame, dict[str, Any]]:
    """Give each item, per period, the largest alpha among the segments within ``radius_km``.

    Parameters
    ----------
    evidence
        Points with a ``period``, which is missing for an undated item and the number of periods
        for one dated after the last boundary.
    alpha, lines
        Each segment's probability per period, and its geometry.
    sites
        Longitude and latitude of the roots and children.

    Returns
    -------
    evidence
        A copy with ``probability`` (the value in the item's own period), ``reason`` (why it has
        none), ``site_km`` (to the nearest site) and ``p_*``.
    summary
        The number of items ``scored``; of those, how many are ``above_0_8`` and how many are
        ``near_site`` (within the radius); and their ``mean_probability``.
    """
    points = coordinates(evidence)
    nearby = Nearby.find(points, lines, measure, radius_km)
    values = nearby.reduce(alpha)
    period = evidence["period"].to_numpy(np.int64, na_value=-1)
    kind = np.asarray(evidence.get("kind", "in use"))
    unscored = {
        "says that its road was not yet built": kind == "not yet",
        "says that its road had closed": kind == "closed",
        "no date": period < 0,
        "dated after the last period": period >= len(boundaries),
        f"no road within {radius_km:g} km": nearby.counts == 0,
    }
    reason = np.select(list(unscored.values()), list(unscored), "")
    scored = reason == ""
    probability = np.full(len(points), np.nan)
    probability[scored] = values[scored, period[scored]]
    site_km = measure.nearest(points, sites)[1] if len(sites) else np.full(len(points), np.nan)

    table = evidence.assign(
        probability=probability,
        reason=pd.Series(reason, evidence.index, "string").mask(scored),
        site_km=site_km,
    ).join(pd.DataFrame(values, evidence.index, period_columns("p", boundaries)))
    if not scored.any():
        causes = "; ".join(f"{why}: {n}" for why, n in table["reason"].value_counts().items())
        return table, {"reason": f"No item of evidence can be scored ({causes or 'none given'})."}
    return table, {
        "scored": int(scored.sum()),
        "above_0_8": int((probability > 0.8).sum()),
        "mean_probability": float(probability[scored].mean()),
        "near_site": int((site_km[scored] <= radius_km).sum()),
    }
