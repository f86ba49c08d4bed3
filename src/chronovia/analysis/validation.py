"""The probability of the roads beside each item of evidence (section 4.2)."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy.sparse import csr_array

from chronovia.analysis.records import Unjudged, Validation
from chronovia.basics.arrays import Floats, Ints, Shapes
from chronovia.basics.years import period_columns
from chronovia.network.measure import Measure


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


def lines_near(points: Floats, lines: Shapes, measure: Measure, radius_km: float) -> csr_array:
    """Mark, in a (points, lines) matrix, the lines that pass within ``radius_km`` of each point."""
    point, line, _ = measure.within(points, lines, radius_km)
    return csr_array((np.ones(len(point), bool), (point, line)), (len(points), len(lines)))


def best_nearby(nearby: csr_array, values: Floats, best: np.ufunc = np.maximum) -> Floats:
    """Give each point the best of the ``values`` of the lines near it, or NaN if there is none."""
    has_any = np.diff(nearby.indptr) > 0
    found = np.full((len(has_any), *values.shape[1:]), np.nan)
    found[has_any] = best.reduceat(values[nearby.indices], nearby.indptr[:-1][has_any], axis=0)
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
