"""The probability of the roads beside each item of evidence (section 4.2)."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy.sparse import csr_array, vstack

from chronovia.analysis.records import Unjudged, Validation
from chronovia.basics import limits
from chronovia.basics.arrays import Floats, Ints, Shapes
from chronovia.basics.errors import refusal
from chronovia.basics.jit import tight_kernel
from chronovia.basics.threads import in_threads
from chronovia.basics.years import period_columns
from chronovia.network.measure import Measure

_PAIRS_AT_ONCE = 500_000


def coordinates(places: gpd.GeoDataFrame) -> Floats:
    """Give the longitude and latitude of each point as an (n, 2) array."""
    points = places.geometry.to_numpy()
    return np.column_stack([shapely.get_x(points), shapely.get_y(points)])


def spots_and_periods(evidence: gpd.GeoDataFrame) -> Floats:
    """Give each item's period (or -1) and position, which are equal for items that count as one."""
    period = evidence["period"].to_numpy(np.int64, na_value=-1)
    return np.column_stack([period, coordinates(evidence).round(7)])


def dated_sites(sites: gpd.GeoDataFrame) -> tuple[Floats, Ints]:
    """Give the place and period of each root and child."""
    dated = sites[sites["role"].isin(["root", "child"])]
    return coordinates(dated), dated["period"].to_numpy(np.int64)


def pairs_near(points: Floats, lines: Shapes, measure: Measure, radius_km: float) -> int:
    """Estimate from a sample how many pairs of a point and a line lie within ``radius_km``."""
    sample = points[:: len(points) // 64 + 1]
    return len(measure.within(sample, lines, radius_km)[0]) * len(points) // max(len(sample), 1)


def lines_near(points: Floats, lines: Shapes, measure: Measure, radius_km: float) -> csr_array:
    """Mark, in a (points, lines) matrix, the lines that pass within ``radius_km`` of each point."""
    pairs = pairs_near(points, lines, measure, radius_km)
    if pairs > limits.EVIDENCE_PAIRS:
        cause = (
            f"About {pairs // len(points):,} segments lie within {radius_km:g} km of each item of "
            f"evidence, and the limit for all items together is {limits.EVIDENCE_PAIRS:,}."
        )
        raise refusal(cause, "Give a smaller radius.", place="[evidence] radius_km")

    def mark(some: Floats) -> csr_array:
        point, line, _ = measure.within(some, lines, radius_km)
        where = point.astype(np.int32), line.astype(np.int32)
        return csr_array((np.ones(len(point), bool), where), (len(some), len(lines)))

    return vstack(list(in_threads(mark, np.array_split(points, pairs // _PAIRS_AT_ONCE + 1))))


def best_nearby(nearby: csr_array, values: Floats, sign: float = 1.0) -> Floats:
    """Give each point the largest of the ``values`` of the lines near it, or NaN if there is none.

    With a ``sign`` of -1 it is the least.
    """
    columns = np.require(values.reshape(len(values), -1), float, ["C", "W"])
    found = np.full((nearby.shape[0], columns.shape[1]), -np.inf)
    first, rows = (x.astype(np.int32, copy=False) for x in (nearby.indptr, nearby.indices))
    _raise_to_best(first, rows, columns, sign, found)
    found[np.diff(first) == 0] = np.nan
    return sign * found.reshape(len(found), *values.shape[1:])


@tight_kernel
def _raise_to_best(first: Ints, rows: Ints, values: Floats, sign: float, best: Floats) -> None:
    for point in range(len(best)):
        for i in range(first[point], first[point + 1]):
            row = np.uint32(rows[i])
            for column in range(best.shape[1]):
                best[point, column] = max(best[point, column], sign * values[row, column])


def validate(
    evidence: gpd.GeoDataFrame,
    alpha: Floats,
    *,
    lines: Shapes,
    sites: Floats,
    boundaries: tuple[int, ...],
    measure: Measure,
    radius_km: float,
) -> tuple[gpd.GeoDataFrame, Validation | Unjudged]:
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
        The counts, or why no item can be scored.
    """
    points = coordinates(evidence)
    nearby = lines_near(points, lines, measure, radius_km)
    values = best_nearby(nearby, alpha)
    period = evidence["period"].to_numpy(np.int64, na_value=-1)
    kind = np.asarray(evidence.get("kind", "in use"))
    unscored = {
        "says that its road was not yet built": kind == "not yet",
        "says that its road had closed": kind == "closed",
        "no date": period < 0,
        "dated after the last period": period >= len(boundaries),
        f"no road within {radius_km:g} km": np.diff(nearby.indptr) == 0,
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
        cause = f"No item of evidence can be scored ({causes or 'none given'})."
        return table, Unjudged(reason=cause)
    return table, Validation(
        scored=int(scored.sum()),
        above_0_8=int((probability > 0.8).sum()),
        mean_probability=probability[scored].mean(),
        near_site=int((site_km[scored] <= radius_km).sum()),
    )
