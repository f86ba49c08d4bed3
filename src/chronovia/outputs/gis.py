"""results.gpkg: the layers, their QGIS styles, and a timeline to animate."""

import sqlite3
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import MAXYEAR, date
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from chronovia.basics.words import distinct
from chronovia.basics.years import period_columns
from chronovia.outputs import styles
from chronovia.outputs.tables import as_wkb, plain_columns
from chronovia.results.result import Result


def write_geopackage(result: Result, file: Path) -> None:
    """Write every layer with its style, and the segments' style as a .qml beside it."""
    layers = {
        "segments": (result.segments, "LineString", styles.segments_style(result.boundaries)),
        "sites": (result.sites, "Point", styles.sites_style()),
        "repairs": (result.repairs, "MultiLineString", styles.repairs_style()),
    }
    if result.evidence is not None:
        layers["evidence"] = result.evidence, "Point", styles.evidence_style()
    if len(result.waterways):
        layers["waterways"] = result.waterways, "LineString", styles.waterways_style()
    for name, (layer, shape, _) in layers.items():
        write_layer(layer, file, name, shape)
    qml = {name: style for name, (_, _, style) in layers.items()}
    with _as_os_error(), closing(sqlite3.connect(file)) as database, database:
        if years := [year for year in result.boundaries if 1 <= year <= MAXYEAR]:
            _add_timeline(database, years, result.boundaries)
            qml["timeline"] = styles.timeline_style(years)
        _add_styles(database, qml)
    file.with_name("segments.qml").write_text(qml["segments"], encoding="utf-8")


def write_layer(layer: gpd.GeoDataFrame, file: Path, name: str, shape: str = "Unknown") -> None:
    """Add a layer to a GeoPackage. ``shape`` is its geometry type, as GDAL names it."""
    table, geometry = plain_columns(layer), layer.geometry.to_numpy()
    fid, geom = distinct([*table.column_names, "fid", "geom"], "{}_{}")[-2:]
    if shape == "MultiLineString":
        single = np.flatnonzero(shapely.get_type_id(geometry) == shapely.GeometryType.LINESTRING)
        geometry = geometry.copy()
        geometry[single] = shapely.multilinestrings(geometry[single], indices=range(len(single)))
    with _as_os_error(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        pyogrio.write_arrow(
            table.append_column(geom, as_wkb(geometry)),
            file,
            layer=name,
            driver="GPKG",
            geometry_name=geom,
            geometry_type=shape,
            crs=layer.crs.to_wkt() if layer.crs else None,
            dataset_options={"VERSION": "1.2"},  # older QGIS warns about later versions
            layer_options={"FID": fid, "GEOMETRY_NAME": geom},
        )


@contextmanager
def _as_os_error() -> Iterator[None]:
    """GDAL and SQLite each have their own errors for a full disk."""
    try:
        yield
    except (DataLayerError, DataSourceError, sqlite3.DatabaseError) as error:
        raise OSError(f"{error!s:.200}") from error


def _add_timeline(
    database: sqlite3.Connection, years: Sequence[int], boundaries: Sequence[int]
) -> None:
    """Add a view that dates each segment from the first AD period in which it is not unlikely.

    A view stores no geometry again. Its dates come from a table, as only there do they have a type.
    """
    database.execute(
        "CREATE TABLE timeline_periods (year INTEGER PRIMARY KEY, begins DATE, ends DATE)"
    )
    # The first period has no beginning, so it is shown from its last year.
    before = dict(zip(boundaries, (boundaries[0] - 1, *boundaries), strict=False))
    end = str(date(years[-1], 12, 31))
    rows = [(year, str(date(max(before[year] + 1, 1), 1, 1)), end) for year in years]
    database.executemany("INSERT INTO timeline_periods VALUES (?, ?, ?)", rows)
    _register_table(database, "timeline_periods")
    columns = period_columns("p", years)
    cases = " ".join(
        f"WHEN round(s.{column}, {styles.DIGITS}) >= {styles.UNLIKELY} THEN {year}"
        for column, year in zip(columns, years, strict=True)
    )
    fields = ", ".join(f"s.{name} AS {name}" for name in ("geom", "segment", "active_by", *columns))
    database.execute(
        f"CREATE VIEW timeline AS SELECT s.fid AS OGC_FID, t.begins AS begins, t.ends AS ends,"
        f" {fields} FROM segments s CROSS JOIN timeline_periods t ON t.year = CASE {cases} END"
    )
    database.execute(
        "INSERT INTO gpkg_contents"
        " (table_name, identifier, data_type, min_x, min_y, max_x, max_y, srs_id)"
        " SELECT 'timeline', 'timeline', data_type, min_x, min_y, max_x, max_y, srs_id"
        " FROM gpkg_contents WHERE table_name = 'segments'"
    )
    database.execute(
        "INSERT INTO gpkg_geometry_columns"
        " SELECT 'timeline', column_name, geometry_type_name, srs_id, z, m"
        " FROM gpkg_geometry_columns WHERE table_name = 'segments'"
    )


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
    _register_table(database, "layer_styles")


def _register_table(database: sqlite3.Connection, name: str) -> None:
    """QGIS offers every table as a layer, and can open only those that are listed."""
    database.execute(
        "INSERT INTO gpkg_contents (table_name, identifier, data_type, srs_id)"
        " VALUES (?, ?, 'attributes', 0)",
        (name, name),
    )
