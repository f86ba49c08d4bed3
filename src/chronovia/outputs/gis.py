"""results.gpkg: the layers, their QGIS styles, and a timeline to animate."""

import sqlite3
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from chronovia.basics.arrays import Shapes
from chronovia.basics.words import distinct
from chronovia.outputs import styles, theme
from chronovia.outputs.dated import has_closing, has_years, in_words, segments_by_name
from chronovia.outputs.tables import as_wkb, plain_columns
from chronovia.outputs.timeline import (
    PERIODS,
    Animated,
    Calendar,
    add_timeline,
    caption_style,
    timeline_style,
)
from chronovia.results.result import Result

Layer = tuple[str, gpd.GeoDataFrame, str, str]
"""A name, a table, its geometry type as GDAL names it, and its QGIS style."""


def write_geopackage(result: Result, file: Path) -> None:
    """Write every layer with its style, and the segments' style as a .qml beside it."""
    qml = {}
    for name, layer, shape, style in (*_dating_layers(result), *_other_layers(result)):
        write_layer(layer, file, name, shape)
        qml[name] = style
    calendar = Calendar(result.boundaries)
    frames = np.full(len(calendar.years), shapely.box(*result.segments.total_bounds))
    _write(calendar.table(), frames, result.segments.crs.to_wkt(), file, PERIODS, "Polygon")
    qml[PERIODS] = caption_style()
    with _as_os_error(), closing(sqlite3.connect(file)) as database, database:
        for name, animated in _timelines(result).items():
            add_timeline(database, name, calendar, animated)
            qml[name] = timeline_style(calendar, animated)
        _add_styles(database, qml)
    file.with_name("segments.qml").write_text(qml["segments"], encoding="utf-8")


def _dating_layers(result: Result) -> Iterator[Layer]:
    if (dates := result.dates) is None:
        return
    lines, crs = result.segments.geometry.to_numpy(), result.segments.crs

    def labelled(table: pd.DataFrame, geometry: Shapes) -> gpd.GeoDataFrame:
        return gpd.GeoDataFrame(table.assign(label=in_words(table)), geometry=geometry, crs=crs)

    def points(table: pd.DataFrame) -> gpd.GeoDataFrame:
        return gpd.GeoDataFrame(table, geometry=gpd.points_from_xy(table.lon, table.lat), crs=crs)

    yield "dates", labelled(dates, lines[dates["segment"]]), "LineString", styles.dates_style(dates)
    if (roads := result.roads) is not None and len(roads):
        segments = segments_by_name(result)
        whole = [shapely.multilinestrings(lines[segments[name]]) for name in roads["name"]]
        layer = labelled(roads, shapely.line_merge(whole))
        yield "roads", layer, "MultiLineString", styles.roads_style()
    if result.survey is not None:
        yield "survey", points(result.survey), "Point", styles.survey_style()
    if result.contradictions is not None and len(result.contradictions):
        yield (
            "contradictions",
            points(result.contradictions),
            "Point",
            styles.contradictions_style(),
        )


def _other_layers(result: Result) -> Iterator[Layer]:
    yield "segments", result.segments, "LineString", styles.segments_style(result.boundaries)
    yield "sites", result.sites, "Point", styles.sites_style()
    yield "repairs", result.repairs, "MultiLineString", styles.repairs_style()
    if result.evidence is not None:
        yield "evidence", result.evidence, "Point", styles.evidence_style()
    if len(result.waterways):
        yield "waterways", result.waterways, "LineString", styles.waterways_style()


def _timelines(result: Result) -> dict[str, Animated]:
    """Animate the roads' dates where they have years, and the spread of the towns' status."""
    spread = Animated("segments", "p", theme.SPREAD, ("active_by",))
    if result.dates is None or not has_years(result.dates):
        return {"timeline": spread}
    shown = ("in_use", theme.IN_USE) if has_closing(result.dates) else ("opened", theme.OPENED)
    return {"timeline": Animated("dates", *shown, ("year",)), "spread_timeline": spread}


def write_layer(layer: gpd.GeoDataFrame, file: Path, name: str, shape: str = "Unknown") -> None:
    """Add a layer to a GeoPackage. ``shape`` is its geometry type, as GDAL names it."""
    geometry = layer.geometry.to_numpy()
    if shape == "MultiLineString":
        single = np.flatnonzero(shapely.get_type_id(geometry) == shapely.GeometryType.LINESTRING)
        geometry = geometry.copy()
        geometry[single] = shapely.multilinestrings(geometry[single], indices=range(len(single)))
    crs = layer.crs.to_wkt() if layer.crs else None
    _write(plain_columns(layer), geometry, crs, file, name, shape)


def _write(
    table: pa.Table, geometry: Shapes, crs: str | None, file: Path, name: str, shape: str
) -> None:
    fid, geom = distinct([*table.column_names, "fid", "geom"], "{}_{}")[-2:]
    with _as_os_error(), _without_syncing(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        pyogrio.write_arrow(
            table.append_column(geom, as_wkb(geometry)),
            file,
            layer=name,
            driver="GPKG",
            geometry_name=geom,
            geometry_type=shape,
            crs=crs,
            dataset_options={"VERSION": "1.2"},  # older QGIS warns about later versions
            layer_options={"FID": fid, "GEOMETRY_NAME": geom},
        )


@contextmanager
def _without_syncing() -> Iterator[None]:
    """Spare each layer several waits for the disk. No one sees the file until it is whole."""
    option = "OGR_SQLITE_SYNCHRONOUS"
    before = pyogrio.get_gdal_config_option(option)
    pyogrio.set_gdal_config_options({option: False})
    try:
        yield
    finally:
        pyogrio.set_gdal_config_options({option: before})


@contextmanager
def _as_os_error() -> Iterator[None]:
    """GDAL and SQLite each have their own errors for a full disk."""
    try:
        yield
    except (DataLayerError, DataSourceError, sqlite3.DatabaseError) as error:
        raise OSError(f"{error!s:.200}") from error


def _add_styles(database: sqlite3.Connection, qml: dict[str, str]) -> None:
    """Add the table in which QGIS looks for each layer's default style."""
    database.execute(
        "CREATE TABLE layer_styles (id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,"
        " f_table_catalog TEXT DEFAULT '', f_table_schema TEXT DEFAULT '', f_table_name TEXT,"
        " f_geometry_column TEXT DEFAULT 'geom', styleName TEXT DEFAULT 'chronovia',"
        " styleQML TEXT, styleSLD TEXT, useAsDefault BOOLEAN DEFAULT 1, description TEXT,"
        " owner TEXT, ui TEXT, update_time DATETIME)"
    )
    database.executemany(
        "INSERT INTO layer_styles (f_table_name, styleQML) VALUES (?, ?)", qml.items()
    )
    database.execute(  # QGIS offers every table as a layer, and can open only those that are listed
        "INSERT INTO gpkg_contents (table_name, identifier, data_type, srs_id)"
        " VALUES ('layer_styles', 'layer_styles', 'attributes', 0)"
    )
