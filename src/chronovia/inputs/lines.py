"""Roads and waterways as plain lines in longitude and latitude."""

import re
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from shapely import GeometryType

from chronovia.basics.arrays import Floats, Ints, Shapes
from chronovia.basics.errors import refusal
from chronovia.basics.words import distinct
from chronovia.inputs.columns import read_costs
from chronovia.inputs.crs import LONLAT, STATE_CRS, choose_crs, locate, off_earth
from chronovia.inputs.road_facts import read_road_facts
from chronovia.inputs.table import Table
from chronovia.inputs.vetting import check_vertices
from chronovia.study.sources import Roads, Waterways

_RESULT_COLUMNS = re.compile(
    r"segment|road|l(on|at)[01]|length_km|cost|built|active_by|informed|fid|geom|geometry"
    r"|(p|mse|mean|sd|se|reaches)_.*",
    re.IGNORECASE | re.DOTALL,
)


def single_parts(shapes: Shapes) -> tuple[Shapes, Ints]:
    """Take multi-part shapes apart. Give the parts, and the position of each one's shape."""
    owner = np.arange(len(shapes))
    while (multiple := shapely.get_type_id(shapes) >= GeometryType.MULTIPOINT).any():
        parts, whole = shapely.get_parts(shapes[multiple], return_index=True)
        shapes = np.concatenate([shapes[~multiple], parts])
        owner = np.concatenate([owner[~multiple], owner[multiple][whole]])
    order = np.argsort(owner, kind="stable")
    return shapes[order], owner[order]


def _lonlat_shapes(table: Table, stated: str | None) -> Shapes:
    assert table.shapes is not None
    check_vertices(table.file, shapely.get_num_coordinates(table.shapes).sum())
    crs = choose_crs(table.crs, stated, table.file, table.findings)
    points = shapely.get_coordinates(table.shapes)
    lonlat = locate(points, crs, table.file)
    if (wrong := off_earth(lonlat)).any():
        owner = shapely.get_coordinates(table.shapes, return_index=True)[1]
        cause = f"This has a point that is not on the earth in {crs.name}."
        table.refuse(np.unique(owner[wrong]), cause, f"Correct or remove it. {STATE_CRS}")
        lonlat = np.where(wrong[:, None], 0.0, lonlat)
    if lonlat is points:
        return table.shapes
    return np.asarray(shapely.set_coordinates(table.shapes.copy(), lonlat))


def read_polygons(table: Table, crs: str | None) -> Shapes:
    """Give each row as one valid shape in longitude and latitude, which is empty if no polygon."""
    if table.shapes is None:
        raise refusal("This has no geometry.", "Give a GIS layer of polygons.", table.file)
    shapes = _lonlat_shapes(table, crs)
    shapes = np.where(shapely.area(shapes) > 0, shapes, shapely.Polygon())
    if shapely.is_empty(shapes).all():
        raise refusal("This holds no polygon.", "Choose a file or layer of polygons.", table.file)
    return np.asarray(shapely.make_valid(shapes, method="structure", keep_collapsed=False))


def _is_line(parts: Shapes) -> np.typing.NDArray[np.bool_]:
    lines = np.isin(shapely.get_type_id(parts), (GeometryType.LINESTRING, GeometryType.LINEARRING))
    return np.asarray(lines & (shapely.length(parts) > 0))


def crosses_180(lines: Shapes) -> np.typing.NDArray[np.bool_]:
    """Mark the lines that cross the antimeridian, which polygons would meet the long way round."""
    west, _, east, _ = shapely.bounds(lines).T
    return np.asarray(east - west > 180)


def _clip(lines: Shapes, area: shapely.Geometry) -> tuple[Shapes, Ints]:
    shapely.prepare(area)
    touching = np.flatnonzero(shapely.intersects(area, lines))
    lines = lines[touching]
    crossing = ~shapely.covers(area, lines)
    lines[crossing] = shapely.intersection(lines[crossing], area)
    parts, owner = single_parts(lines)
    keep = _is_line(parts)
    return parts[keep], touching[owner[keep]]


def _names(table: Table, column: str | None) -> np.typing.NDArray[np.object_]:
    numbers = np.array(table.labels(), dtype=object)
    if not column:
        return numbers
    given = table.texts(table.column(column, "id")).to_numpy()
    return np.asarray(np.where(given == "", f"{table.unit} " + numbers, given))


def _costs(table: Table, source: Roads | Waterways) -> Floats:
    if not isinstance(source.cost, str):
        return np.full(len(table.cells), source.cost or 1.0)
    column = table.column(source.cost, "cost")
    table.note(f"cost is '{column}'.")
    return read_costs(table, column, source.missing)


def _attributes(table: Table) -> pd.DataFrame:
    old = list(table.cells.columns)
    order = sorted(old, key=lambda name: bool(_RESULT_COLUMNS.fullmatch(name)))
    new = distinct((f"source_{n}" if _RESULT_COLUMNS.fullmatch(n) else n for n in order), "{}_{}")
    renamed = {before: after for before, after in zip(order, new, strict=True) if before != after}
    if renamed:
        changes = ", ".join(f"'{before}' is '{after}'" for before, after in renamed.items())
        table.note(f"in the results, {changes}.")
    return table.cells.rename(columns=renamed).reset_index(drop=True)


def _dropped(shapes: Shapes, names: np.typing.NDArray[np.object_]) -> gpd.GeoDataFrame:
    absent = shapely.is_missing(shapes) | shapely.is_empty(shapes)
    notes = np.select(
        [absent, shapely.get_dimensions(shapes) == 1],
        ["no geometry", "a line of no length"],
        "not a line",
    )
    geometry = gpd.array.from_shapely(shapes, crs=LONLAT)
    geometry[absent] = None
    return gpd.GeoDataFrame({"road": names, "note": notes}, geometry=geometry)


class Lines(NamedTuple):
    """The lines, the features or parts that are no line, and for roads each line's facts."""

    lines: gpd.GeoDataFrame
    dropped: gpd.GeoDataFrame
    facts: pd.DataFrame | None = None


def read_lines(
    table: Table, source: Roads | Waterways, area: shapely.Geometry | None = None
) -> Lines:
    """Take a table's features apart into single lines, within the area if there is one."""
    if table.shapes is None:
        raise refusal("This has no geometry.", "Give the lines as a GeoDataFrame.", table.file)
    parts, owner = single_parts(_lonlat_shapes(table, source.crs))
    names, keep = _names(table, source.id), _is_line(parts)
    no_parts = np.flatnonzero(np.bincount(owner, minlength=len(names)) == 0)
    dropped = _dropped(
        np.concatenate([parts[~keep], np.full(len(no_parts), None)]),
        names[np.concatenate([owner[~keep], no_parts])],
    )
    lines, owner = parts[keep], owner[keep]
    if not len(lines):
        fix = "Choose a file or layer of lines. The roads come first, and then the sites."
        raise refusal("This holds no lines.", fix, table.file)
    if area is not None:
        if shapely.intersects(area, lines[crosses_180(lines)]).any():
            cause = "area cannot cut a line that crosses longitude 180."
            raise refusal(cause, "Choose the roads with where, or clip them in QGIS.", table.file)
        lines, inside = _clip(lines, area)
        owner = owner[inside]
        if not len(lines):
            fix = "Give area as [west, south, east, north] in degrees, or as a file of polygons."
            raise refusal("No line lies in the study area.", fix, table.file)

    used = np.bincount(owner, minlength=len(names)) > 0
    table.note(
        f"{len(lines):,} lines from {used.sum():,} of {len(used):,} {table.unit}s"
        f"{'' if area is None else ', cut to the study area'}."
    )
    table = table.select(used)
    features = pd.DataFrame({"road": names[used], "cost": _costs(table, source)})
    feature, facts = np.cumsum(used)[owner] - 1, None
    if isinstance(source, Roads):
        facts = read_road_facts(table, source)
        features["built"] = (facts["built_from"] + facts["built_to"]) // 2
        features = pd.concat([features, _attributes(table)], axis=1)
        facts = facts.iloc[feature].reset_index(drop=True)
    rows = features.iloc[feature].reset_index(drop=True)
    geometry = gpd.array.from_shapely(lines, crs=LONLAT)
    return Lines(gpd.GeoDataFrame(rows, geometry=geometry), dropped, facts)
