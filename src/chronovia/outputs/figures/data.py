"""What several figures take from a result."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.analysis.records import Unjudged
from chronovia.basics.arrays import Bools, Floats, Ints, Shapes
from chronovia.basics.errors import InputError, Problem
from chronovia.basics.thresholds import INFORMED
from chronovia.basics.words import counted
from chronovia.basics.years import period_columns
from chronovia.outputs.dated import segments_by_name
from chronovia.outputs.figures.map_page import MapPage
from chronovia.outputs.figures.names import Names, chief_first
from chronovia.outputs.figures.page import Target
from chronovia.outputs.figures.view import MapView, corners
from chronovia.results.describe import NOTHING_TO_DRAW
from chronovia.results.result import Result, by_segment

Kept = TypeVar("Kept")


class NothingToDrawError(InputError):
    """The result lacks what a figure shows."""


def nothing_to_draw(cause: str, fix: str) -> NothingToDrawError:
    """Make the error for a figure that this result cannot have."""
    return NothingToDrawError(Problem(cause, fix))


def without_step(result: Result, step: str) -> NothingToDrawError:
    """Make the error for a step that did not run, or could not judge."""
    record = getattr(result.record, step, None)
    reason = record.reason if isinstance(record, Unjudged) else result.record.skipped.get(step)
    fix = reason or "Run the study with that step and its inputs."
    return nothing_to_draw(f"This result has nothing to draw for the step '{step}'.", fix)


def _once_per_result(function: Callable[[Result], Kept]) -> Callable[[Result], Kept]:
    """Keep what a function gives for as long as the result is kept."""
    kept: WeakKeyDictionary[Result, Kept] = WeakKeyDictionary()

    @wraps(function)
    def get(result: Result) -> Kept:
        if result not in kept:
            kept[result] = function(result)
        return kept[result]

    return get


def shapes(frame: gpd.GeoDataFrame) -> Shapes:
    """Give a table's geometry as an array."""
    return np.asarray(frame.geometry.array)


def places(frame: gpd.GeoDataFrame) -> Floats:
    """Give the longitude and latitude of a table's points."""
    return np.asarray(shapely.get_coordinates(shapes(frame)))


def numbers(column: pd.Series) -> Floats:
    """Give a column as floats, with NaN for what is missing."""
    return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))


def period_of(frame: pd.DataFrame) -> Ints:
    """Give each row's period, or -1."""
    return np.asarray(frame["period"].to_numpy(dtype=np.int64, na_value=-1))


def per_period(table: pd.DataFrame, prefix: str, result: Result) -> Floats:
    """Take a table's columns for the periods, as one row for each period."""
    return np.array([numbers(table[name]) for name in period_columns(prefix, result.boundaries)])


@_once_per_result
def all_sites(result: Result) -> gpd.GeoDataFrame:
    """Give one row per site, indexed by its id as text."""
    sites = result.sites[["id", "name", "period", "rank", "role", "geometry"]].drop_duplicates("id")
    return sites.set_index(sites["id"].astype(str).rename(None))


@_once_per_result
def modelled_sites(result: Result) -> gpd.GeoDataFrame:
    """Give the roots and children, which alone take part in the paper's model."""
    sites = all_sites(result)
    return sites[sites["role"].isin(["root", "child"])]


def name_of(row: pd.Series) -> str:
    """Give a row's name, or its id if it has none."""
    return str(row["id"] if pd.isna(row["name"]) or row["name"] == "" else row["name"])


@_once_per_result
def whole_view(result: Result) -> MapView:
    """Give the view of all the roads and their sites."""
    roads = shapes(by_segment(result.segments))
    linked = result.sites.geometry[result.sites["link_km"].notna()]
    return MapView(roads, np.vstack([corners(roads), places(linked)]))


@_once_per_result
def names_of(result: Result) -> Names:
    """List the towns that have a name and a road, the chief ones first, and the named roads."""
    sites, view = all_sites(result), whole_view(result)
    name = sites["name"].astype("string").fillna("")
    sites = sites[(name != "") & (name != sites.index) & (sites["role"] != "unattached")]
    if len(sites):
        ends = result.segments[["lon0", "lat0", "lon1", "lat1"]].to_numpy().reshape(-1, 2)
        xy, ends = view.project(places(sites)), view.project(ends).reshape(-1, 2, 2)
        sites = sites.iloc[chief_first(sites, list(result.study.sites.ranks), xy, ends)]
    # A map has no need of what gazetteers add in brackets to tell namesakes apart.
    towns = sites["name"].astype(str).str.replace(r" \(.*\)$", "", regex=True)
    return Names(towns.tolist(), places(sites), segments_by_name(result))


def whole_maps(
    result: Result, titles: Sequence[str | None], ax: Target, heading: str = "", sites: int = 0
) -> MapPage:
    """Start a page with a map of the whole study for each title."""
    names = names_of(result)
    return MapPage(whole_view(result), titles, ax, names=names, heading=heading, sites=sites)


def informed(result: Result) -> Bools:
    """Tell which segments some site informs."""
    return np.asarray(by_segment(result.segments)["informed"], dtype=bool)


def ensemble_of(result: Result) -> tuple[pd.DataFrame, Bools, str]:
    """Give the ensemble's table, the segments that its draws inform, and a note on the draws."""
    record = result.record.ensemble
    if result.ensemble is None or record is None:
        raise without_step(result, "ensemble")
    note = f"{counted(record.draws, 'draw')}; Monte Carlo error at most {record.max_se:.2g}."
    if not record.varied:
        note = NOTHING_TO_DRAW
    if record.stress_test:
        note += " This is a stress test: sites were left out at random."
    table = by_segment(result.ensemble)
    last_mean = table[period_columns("mean", result.boundaries)[-1]]
    return table, numbers(last_mean) >= INFORMED, note
