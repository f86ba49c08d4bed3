"""The activation's arrays as the tables of a result."""

from collections.abc import Sequence

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.basics.arrays import Floats
from chronovia.basics.years import period_columns
from chronovia.engine import ACTIVE, INFORMED
from chronovia.inputs.data import Inputs
from chronovia.models.cascade import Family


def by_period(prefix: str, boundaries: Sequence[int], values: Floats) -> pd.DataFrame:
    """Name the columns of a (rows, periods) array."""
    return pd.DataFrame(values, columns=period_columns(prefix, boundaries), copy=False)


def first_reaching(values: Floats, level: float, boundaries: Sequence[int]) -> pd.Series:
    """Give the last year of the first period in which each row reaches a level, if it does."""
    reached = values >= level
    years = pd.Series(np.array(boundaries)[reached.argmax(axis=1)], dtype="Int64")
    return years.where(reached.any(axis=1))


def segments_table(
    segments: gpd.GeoDataFrame, alpha: Floats, boundaries: Sequence[int]
) -> gpd.GeoDataFrame:
    """Put the probabilities between the segments' own columns and their sources' attributes."""
    split = segments.columns.get_loc("length_km") + 1
    columns = [
        segments.iloc[:, :split],
        first_reaching(alpha, ACTIVE, boundaries).rename("active_by"),
        pd.Series(alpha[:, -1] >= INFORMED, name="informed"),
        by_period("p", boundaries, alpha),
        segments.iloc[:, split:],
    ]
    return gpd.GeoDataFrame(pd.concat(columns, axis=1), crs=segments.crs)


def public_periods(places: gpd.GeoDataFrame, n_periods: int) -> gpd.GeoDataFrame:
    """Leave the period empty for what comes after the last one."""
    return places.assign(
        period=places["period"].where(places["period"].lt(n_periods).fillna(False))
    )


def sites_table(inputs: Inputs, sites: gpd.GeoDataFrame, family: Family) -> gpd.GeoDataFrame:
    """Give one row per input row."""
    names = np.array([*inputs.study.sites.ranks, None], object)
    table = public_periods(sites, len(inputs.boundaries)).assign(
        rank=pd.array(names[inputs.ranks[:, -1]], dtype="string"),
        expected_children=family.children,
        expected_descendants=family.descendants,
    )
    table = table.iloc[inputs.site_rows["site"]].reset_index(drop=True)
    table["row"] = inputs.site_rows["row"].to_numpy()
    return table[
        [
            *("row", "id", "name", "year_from", "year_to", "year", "period", "rank", "role"),
            *("link_km", "expected_children", "expected_descendants", "geometry"),
        ]
    ]
