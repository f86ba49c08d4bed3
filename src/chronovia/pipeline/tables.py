"""Columns that several tables of a result share."""

from collections.abc import Sequence

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.basics.arrays import Floats
from chronovia.basics.years import period_columns
from chronovia.network import Network


def by_period(prefix: str, boundaries: Sequence[int], values: Floats) -> pd.DataFrame:
    """Name the columns of a (rows, periods) array."""
    return pd.DataFrame(values, columns=period_columns(prefix, boundaries), copy=False)


def first_reaching(values: Floats, level: float, boundaries: Sequence[int]) -> pd.Series:
    """Give the last year of the first period in which each row reaches a level, if it does."""
    reached = values >= level
    years = pd.Series(np.array(boundaries)[reached.argmax(axis=1)], dtype="Int64")
    return years.where(reached.any(axis=1))


def public_periods(places: gpd.GeoDataFrame, n_periods: int) -> gpd.GeoDataFrame:
    """Leave the period empty for what comes after the last one."""
    return places.assign(
        period=places["period"].where(places["period"].lt(n_periods).fillna(False))
    )


def road_names(network: Network) -> pd.DataFrame:
    """List each ``segment`` with the ``name`` of each road that it is a part of."""
    names = network.facts["names"].reset_index(drop=True).explode().dropna()
    return pd.DataFrame({"segment": names.index, "name": names.astype("string").array})
