"""From a source's files, or the frame that stands in for them, to one table of selected rows."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Bools
from chronovia.basics.errors import refusal
from chronovia.basics.words import distinct
from chronovia.inputs import files, headers, sheets
from chronovia.inputs.cells import fold, is_wkt_point, text
from chronovia.inputs.columns import read_coordinates
from chronovia.inputs.crs import LONLAT, choose_crs, locate
from chronovia.inputs.table import Findings, Table, merge_namesakes, quoted
from chronovia.inputs.vector import ARCHIVES, FORMATS, Kind, read_vector
from chronovia.inputs.where import select_where
from chronovia.study.sources import Area, Places, Regions, Roads, Source

S = TypeVar("S", bound=Source)


def frame_table(frame: pd.DataFrame, file: Path, findings: Findings) -> Table:
    """Take a frame as it is. Rows go by its index if that is whole numbers, else by position."""
    shapes = crs = None
    if isinstance(frame, gpd.GeoDataFrame) and frame.active_geometry_name in frame:
        shapes = shapely.force_2d(frame.geometry.to_numpy())
        crs = frame.crs.to_wkt() if frame.crs else None
    cells = pd.DataFrame(frame.loc[:, [dtype.name != "geometry" for dtype in frame.dtypes]])
    numbered = frame.index.dtype.kind == "i" and frame.index.is_unique
    if any(name is not None and name not in cells for name in frame.index.names):
        cells = cells.reset_index(allow_duplicates=True)
    cells.columns = distinct(text(name) for name in cells.columns)
    cells.index = frame.index.to_numpy() if numbered else np.arange(len(cells))
    return Table(file, cells, findings, shapes, crs)


def area_files(source: Source) -> tuple[Path, ...]:
    """Give the files of a road map's ``area``, which its checksum covers too."""
    return source.area_source.files if isinstance(source, Roads) and source.area_source else ()


def verified(source: S, findings: Findings) -> S:
    """Fill in a source's checksum, which must match any that is stated."""
    paths = [*source.files, *area_files(source)]
    for path in paths:
        files.check_file(path)
    sha256 = files.checksum(paths)
    if source.sha256 and source.sha256.lower() != sha256:
        cause = "This, or a file that is read with it, has changed since its sha256 was recorded."
        fix = "Restore the original, or remove the sha256 line from the study to use it as it is."
        findings.add(cause, fix, paths[0])
    return source.model_copy(update={"sha256": sha256})


def _read_file(source: Source, file: Path, findings: Findings) -> Table:
    suffix = file.suffix.lower()
    if not isinstance(source, Places):
        kind: Kind = "Polygon" if isinstance(source, Area | Regions) else "LineString"
        return read_vector(file, source, kind, findings)
    if suffix in (*FORMATS, *ARCHIVES):
        table = read_vector(file, source, "Point", findings)
    elif suffix in (*sheets.TEXTS, *sheets.WORKBOOKS):
        table = sheets.read_sheet(source, file, findings)
    else:
        fix = "Save the table as CSV, xlsx, xls or ods, or as a GIS layer of points."
        raise refusal(f"Files that end in '{suffix}' are not read here.", fix, file)
    if source.sheet and suffix not in sheets.WORKBOOKS:
        table.note("sheet is ignored, since this is not a workbook.")
    return table


def _with_numbers(table: Table, source: Source) -> Table:
    """Make a column of the features' numbers, if the study calls for it as QGIS names it."""
    asked = {fold(source.id), *re.findall(r"\w+", fold(source.where))}
    absent = asked - set(map(fold, table.cells))
    added = {name: table.cells.index for name in table.number_names if fold(name) in absent}
    return replace(table, cells=table.cells.assign(**added)) if added else table


def _with_points(table: Table, source: Places) -> Table:
    """Take a table's points from its WKT if it has no others, and leave out any lines."""
    if source.x or source.y:
        return table
    if table.shapes is None or shapely.is_missing(table.shapes).all():
        table = replace(table, shapes=None)
        if all(headers.fitting(key, table.cells) for key in "xy"):
            return table
        columns = [name for name, cells in table.cells.items() if any(map(is_wkt_point, cells))]
        return _from_wkt(table, columns) if columns else table
    dimensions = shapely.get_dimensions(table.shapes)
    if (dimensions == 1).any() and (dimensions == 0).any():
        table.note(f"left out as lines, not places: {table.place(dimensions == 1)}.")
        return table.select(dimensions != 1)
    return table


def _from_wkt(table: Table, columns: list[str]) -> Table:
    if len(columns) > 1:
        cause = f"The columns {quoted(columns)} could each give the points."
        raise refusal(cause, "Remove all but one.", table.file)
    parts = table.texts(columns[0]).str.extract(r"(?is)^(?:srid=([0-9]+);)?(.*)")
    with np.errstate(all="ignore"):
        shapes = shapely.force_2d(shapely.from_wkt(parts[1].to_numpy(object), on_invalid="ignore"))
    codes = parts[0].dropna().unique()
    if len(codes) > 1:
        raise refusal("The points have different SRIDs.", "Save them in one CRS.", table.file)
    table.note(f"the points are in '{columns[0]}'.")
    crs = f"EPSG:{codes[0]}" if len(codes) else None
    return replace(table, cells=table.cells.drop(columns=columns), shapes=shapes, crs=crs)


def _together(tables: list[Table], source: Source) -> Table:
    """Put the rows of several files under one another, matching columns in any letter case."""
    first, shapes, crs = tables[0], None, tables[0].crs
    placed = [table for table in tables if table.shapes is not None]
    if placed and len(placed) < len(tables):
        cause = "This has geometry, and another file of the list has none."
        raise refusal(cause, "Save them all in the same form.", placed[0].file)
    if placed:
        if any(table.crs != crs for table in tables):
            tables, crs = [_in_lonlat(table, source) for table in tables], LONLAT
        shapes = np.concatenate([table.shapes for table in tables if table.shapes is not None])
    cells = merge_namesakes(pd.concat([table.cells for table in tables]))
    for table in tables:
        own = set(map(fold, table.cells))
        if lacking := [name for name in cells if fold(name) not in own]:
            table.warn(f"unlike another file of the list, it has no {quoted(lacking)}.")
    return replace(
        first,
        file=first.file.with_name(f"{first.file.name} and {len(tables) - 1} more"),
        cells=cells,
        shapes=shapes,
        crs=crs,
        chosen={},
        files=np.repeat(np.array([t.file for t in tables]), [len(t.cells) for t in tables]),
        days_from_1904=any(table.days_from_1904 for table in tables),
    )


def _in_lonlat(table: Table, source: Source) -> Table:
    crs = choose_crs(table.crs, source.crs, table.file, table.findings)
    shapes = shapely.transform(table.shapes, lambda points: locate(points, crs, table.file))
    return replace(table, shapes=shapes)


def _unplaced(table: Table, source: Source) -> dict[str, Bools]:
    """Mark the rows that have no position or lie at (0, 0), under each name for the position."""
    marks = {}
    if table.shapes is not None and "geometry" not in map(fold, table.cells):
        marks["geometry"] = ~(np.abs(shapely.bounds(table.shapes)) > 0).any(axis=1)
    if isinstance(source, Places):
        x, y = (
            [name for name in table.cells if fold(name) == fold(stated)]
            if stated
            else headers.fitting(key, table.cells)
            for key, stated in (("x", source.x), ("y", source.y))
        )
        if x and y:
            points, refused = read_coordinates(replace(table, findings=Findings()), x[0], y[0])
            absent = (np.isnan(points).any(axis=1) & ~refused) | (points == 0).all(axis=1)
            marks |= {x[0]: absent, y[0]: absent}
    return marks


def open_source(source: S, frame: pd.DataFrame | None, findings: Findings) -> tuple[Table, S]:
    """Give the rows that meet ``where``, and the source with its checksum, layer or sheet."""
    if frame is not None:
        tables = [frame_table(frame, Path(source.files[0].name), findings)]
    else:
        source = verified(source, findings)
        if len(set(source.files)) < len(source.files):
            raise refusal("A file is listed twice.", "List each once.", source.files[0])
        tables = [_with_numbers(_read_file(source, f, findings), source) for f in source.files]
    if isinstance(source, Places):
        tables = [_with_points(table, source) for table in tables]
    table = _together(tables, source) if tables[1:] else tables[0]
    if source.where and len(table.cells):
        table = select_where(table, source.where, _unplaced(table, source))
    return table, source.model_copy(update=table.chosen)
