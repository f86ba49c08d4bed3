"""What several figures take from a result: its ground, its sites and the periods to show."""

import weakref
from collections.abc import Sequence

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Bools, Floats, Ints, Shapes
from chronovia.basics.errors import refusal
from chronovia.basics.thresholds import INFORMED
from chronovia.basics.words import counted
from chronovia.basics.years import period_columns, year_label
from chronovia.outputs.figures.ground import Ground, corners
from chronovia.outputs.figures.page import NothingToDrawError, Target, given_axes, lacking
from chronovia.results.result import Result

Years = int | Sequence[int] | None
"""The last years of the periods to show."""

MOST_PANELS = 16
PANELS_OF_MANY = 12
CROWDED_SITES, PANELS_OF_CROWDED = 600, 6
_GROUNDS: dict[int, Ground] = {}


def shapes(frame: gpd.GeoDataFrame) -> Shapes:
    """Give a table's geometry as an array."""
    return np.asarray(frame.geometry.array)


def places(frame: gpd.GeoDataFrame) -> Floats:
    """Give the longitude and latitude of a table's points."""
    return np.asarray(shapely.get_coordinates(shapes(frame)))


def period_of(frame: pd.DataFrame) -> Ints:
    """Give each row's period, or -1."""
    return np.asarray(frame["period"].fillna(-1), dtype=np.int64)


def all_sites(result: Result) -> gpd.GeoDataFrame:
    """Give one row per site, indexed by its id as text."""
    sites = result.sites.drop_duplicates("id")
    return sites.set_index(sites["id"].astype(str).rename(None))


def modelled_sites(result: Result) -> gpd.GeoDataFrame:
    """Give the roots and children, which alone take part in the model."""
    sites = all_sites(result)
    return sites[sites["role"].isin(["root", "child"])]


def find_site(result: Result, site: object) -> str:
    """Find the id of a root or child, from its id or its name."""
    sites = modelled_sites(result)
    if str(site) in sites.index:
        return str(site)
    named = sites.index[sites["name"].isin([site])]
    if len(named) == 1:
        return str(named[0])
    if len(named):
        raise refusal(f"Several sites are named {site!r}.", f"Use an id: {', '.join(named)}.")
    raise refusal(f"No root or child has the id or name {site!r}.", "See result.sites.")


def name_of(row: pd.Series) -> str:
    """Give a row's name, or its id if it has none."""
    return str(row["id"] if pd.isna(row["name"]) or row["name"] == "" else row["name"])


def route_note(result: Result) -> str:
    """Say that parents and cascades are not the whole model, where they are not."""
    is_whole = result.summary["model"]["kind"] == "cascade"
    return "" if is_whole else "This shows only the route part of the model."


def whole_ground(result: Result) -> Ground:
    """Give the ground of the roads and their sites. It is kept as long as the result is."""
    if id(result) not in _GROUNDS:
        roads = shapes(result.segments)
        linked = result.sites[result.sites["link_km"].notna()]
        _GROUNDS[id(result)] = Ground(roads, np.vstack([corners(roads), places(linked)]))
        weakref.finalize(result, _GROUNDS.pop, id(result), None)
    return _GROUNDS[id(result)]


def spread(count: int, most: int) -> list[int]:
    """Choose at most ``most`` evenly spread positions, always with the last."""
    return sorted(np.linspace(count - 1, 0, min(count, most)).round().astype(int).tolist())


def most_panels(periods: int, sites: int) -> int:
    """Give the number of maps that stay legible on one page."""
    if sites > CROWDED_SITES:
        return min(periods, PANELS_OF_CROWDED)
    return periods if periods <= MOST_PANELS else PANELS_OF_MANY


def choose_periods(
    boundaries: Sequence[int], years: Years, ax: Target, sites: int = 0, first: int = 0
) -> tuple[list[int], str]:
    """Find the periods to show, and a note for the reader if some were left out unasked.

    Where not all fit, the spread starts at ``first``.
    """
    if years is None:
        count = len(boundaries)
        most = len(given_axes(ax) or ()) or most_panels(count, sites)
        if most >= count:
            return list(range(count)), ""
        periods = [first + step for step in spread(count - first, most)]
        return periods, f"{most} of the {count} periods are shown." if most > 1 else ""
    asked = np.atleast_1d(years).tolist()
    if not asked or not set(asked) <= set(boundaries):
        fix = f"Choose from the last years of the periods: {', '.join(map(str, boundaries))}."
        raise refusal(f"years={years!r} does not name periods of this result.", fix)
    return [list(boundaries).index(year) for year in asked], ""


def periods_of(result: Result, years: Years, ax: Target) -> tuple[list[int], str]:
    """Choose among the periods of a result."""
    first = 0 if per_period(result.segments, "p", result, [0]).any() else 1
    return choose_periods(result.boundaries, years, ax, len(modelled_sites(result)), first)


def period_titles(boundaries: Sequence[int], periods: Sequence[int]) -> list[str]:
    """Name panels after the ends of their periods."""
    return [f"By {year_label(boundaries[period])}" for period in periods]


def per_period(table: pd.DataFrame, prefix: str, result: Result, periods: Sequence[int]) -> Floats:
    """Take a table's columns for some periods, as one row for each period."""
    columns = period_columns(prefix, [result.boundaries[period] for period in periods])
    return np.array([table[name].to_numpy(dtype=float, na_value=np.nan) for name in columns])


def without_step(result: Result, step: str) -> NothingToDrawError:
    """Make the error for a step that did not run, or could not judge."""
    summary = result.summary
    reason = (summary.get(step) or {}).get("reason") or summary.get("skipped", {}).get(step)
    fix = str(reason or "Run the study with that step and its inputs.")
    return lacking(f"This result has nothing to draw for the step '{step}'.", fix)


def informed(result: Result) -> Bools:
    """Tell which segments some site informs."""
    return np.asarray(result.segments["informed"], dtype=bool)


def ensemble_of(result: Result) -> tuple[pd.DataFrame, Bools, str]:
    """Give the ensemble's table, the segments that its draws inform, and a note on the draws."""
    if result.ensemble is None:
        raise without_step(result, "ensemble")
    facts = result.summary["ensemble"]
    note = f"{counted(facts['draws'], 'draw')}; Monte Carlo error at most {facts['max_se']:.2g}."
    if facts["stress_test"]:
        note += " This is a stress test: sites were left out at random."
    return result.ensemble, per_period(result.ensemble, "mean", result, [-1])[0] >= INFORMED, note
