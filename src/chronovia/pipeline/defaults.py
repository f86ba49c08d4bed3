"""The defaults that depend on the map: its lengths, and the periods."""

from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Bools, Floats
from chronovia.basics.errors import refusal
from chronovia.basics.years import year_label
from chronovia.inputs.data import Inputs
from chronovia.inputs.periods import default_boundaries, with_periods
from chronovia.network.data import Network
from chronovia.network.measure import Measure
from chronovia.network.mesh import mesh_km
from chronovia.network.paths import Paths

TOWN_MESH_KM = 2
"""A map whose roads run closer together than this is a town plan."""
REGION_MESH_KM = 10
"""The mesh for which the default lengths stand as they are."""
_FACTORS = np.outer([1e-3, 1e-2, 1e-1], [1, 2, 5]).ravel()
_LENGTHS = {"roads": "gap_km", "sites": "reach_km", "evidence": "radius_km", "model": "rho"}


def scale_lengths(inputs: Inputs) -> Inputs:
    """On a town plan, shrink the lengths that the study does not give, all by one factor.

    The factor is the mesh over 10 km, rounded to 1, 2 or 5 x 10^k.
    """
    tables = {name: getattr(inputs.study, name) for name in _LENGTHS}
    unset = [
        name
        for name, table in tables.items()
        if table and _LENGTHS[name] not in table.model_fields_set
    ]
    mesh = mesh_km(inputs.roads) if unset else np.inf
    if mesh >= TOWN_MESH_KM:
        return inputs
    factor = _FACTORS[np.abs(np.log(_FACTORS * REGION_MESH_KM / mesh)).argmin()]
    scaled, said = {}, []
    for name in unset:
        key, table = _LENGTHS[name], tables[name]
        value = round(float(getattr(table, key) * (1 / factor if key == "rho" else factor)), 9)
        scaled[name] = table.model_copy(update={key: value})
        said.append(f"{key} = {value:g}")
    note = (
        f"The roads run about {float(f'{mesh * 1000:.2g}'):,g} m apart, as in a town, "
        f"so the default lengths are scaled to the map: {', '.join(said)}."
    )
    study = inputs.study.model_copy(update=scaled)
    return replace(inputs, study=study, notes=(*inputs.notes, note))


def choose_periods(inputs: Inputs, network: Network) -> Inputs:
    """Where the study leaves the periods open, take them from the dates that take part.

    They start at the earliest attached site. They run on to the last of those sites, of the
    evidence beside a road, of the known building and closing years and of ``latest``.
    """
    if not inputs.has_default_periods:
        return inputs
    attached = inputs.sites["year"].iloc[np.unique(network.link_site)].dropna()
    if attached.empty:
        return with_periods(inputs, inputs.boundaries)
    closed = (network.facts["closed_from"] + network.facts["closed_to"]) // 2
    years = [attached, network.segments["built"], closed, pd.Series([inputs.latest], dtype="Int64")]
    items = pd.DataFrame({"year": pd.Series(dtype="Int64"), "kind": ""})
    if inputs.evidence is not None:
        items = inputs.evidence.assign(
            year=inputs.evidence["year"] + (inputs.evidence["kind"] == "not yet")
        )
        items = items[(items["year"] > attached.max()).fillna(False)]
        items = items[is_beside_a_road(items, inputs, network)]
    last = pd.concat([*years, items["year"]]).max()
    if inputs.latest is None:
        inputs = _with_latest(inputs, network, int(attached.max()), items)
    return with_periods(inputs, default_boundaries(int(attached.min()), int(last)))


def _with_latest(inputs: Inputs, network: Network, last_site: int, items: pd.DataFrame) -> Inputs:
    """End the building of roads with the last signs of life, and not with the default periods.

    Those are rounded up and run on to the very last stone, which would make every road late. So the
    latest fifth of the stones' years does not count, and nor do the last two.
    """
    stones = sorted(set(items["year"][items["kind"] == "in use"]))
    stones = stones[: -max(2, len(stones) // 5)]
    not_yet = items["year"][items["kind"] == "not yet"]
    latest, start = (
        max([last_site, *building_years(inputs, network), *not_yet, *stones]),
        inputs.earliest,
    )
    if isinstance(start, pd.DataFrame):
        start = start["year"].max()
    if start is not None and latest <= start:
        return inputs
    latest = int(latest) or 1  # the calendar has no year 0
    time = inputs.study.time.model_copy(update={"latest": latest})
    return replace(inputs, latest=latest, study=inputs.study.model_copy(update={"time": time}))


def latest_year(inputs: Inputs, network: Network) -> int:
    """Give the year by which every road had opened: by default the last boundary or building year.

    Raises
    ------
    InputError
        If that leaves no time after ``earliest``.
    """
    latest, first, where = inputs.latest, inputs.earliest, ""
    if latest is None:
        latest = int(max([inputs.boundaries[-1], *building_years(inputs, network)]))
    if isinstance(first, pd.DataFrame):
        could_reach, where = first["year"].max() >= latest, " in a region with roads"
        first = int(earliest_by_region(first, network).max()) if could_reach else None
    if first is not None and first >= latest:
        end = "the last period's end" if inputs.latest is None else "latest"
        cause = f"earliest{where} ({year_label(first)}) is not before {end} ({year_label(latest)})."
        fix = "Give latest a later year, by which every road had opened."
        fix += ' A year BC needs its era, as in "350 BC".' if first > 0 else ""
        raise refusal(cause, fix, place="[time]")
    return latest


def earliest_by_region(regions: gpd.GeoDataFrame, network: Network) -> Floats:
    """Give each segment the later year of its ends: that of an end's oldest or nearest region."""
    ends = network.segments[["lon0", "lat0", "lon1", "lat1"]].to_numpy().reshape(-1, 2)
    points, shapes = shapely.points(ends), regions.geometry.to_numpy()
    year, at_end = regions["year"].to_numpy(float), np.full(len(ends), np.inf)
    region, point = shapely.STRtree(points).query(shapes, "intersects")
    np.minimum.at(at_end, point, year[region])
    outside = np.flatnonzero(np.isinf(at_end))
    point, region = shapely.STRtree(shapes).query_nearest(points[outside])
    np.minimum.at(at_end, outside[point], year[region])
    return np.asarray(at_end.reshape(-1, 2).max(axis=1))


def building_years(inputs: Inputs, network: Network) -> pd.Series:
    """Give the last year of each known building date, on the map or in evidence beside it."""
    years = [network.facts["built_to"]]
    if (items := inputs.evidence) is not None:
        built = items[items["kind"] == "built"]
        years.append(built["year_to"][is_beside_a_road(built, inputs, network)])
    return pd.concat(years).dropna().drop_duplicates()


def is_beside_a_road(items: gpd.GeoDataFrame, inputs: Inputs, network: Network) -> Bools:
    """Mark the items of evidence that have a segment within ``radius_km``."""
    assert inputs.study.evidence is not None
    near, _ = Measure(inputs.study.roads.measure_crs).feet(
        shapely.get_coordinates(items.geometry.to_numpy()),
        Paths.of(network.segments.geometry.to_numpy()),
        inputs.study.evidence.radius_km,
        nearest_by=0,
    )
    return np.isin(np.arange(len(items)), near.point)
