"""GIS files: Shapefile, GeoPackage, FlatGeobuf, GeoJSON and KML, also inside a zip.

GDAL chooses a driver by a file's content and name, and some drivers open whatever a file points
to. So it is shown only a private copy, under a plain name, whose format has been checked.
"""

import re
import shutil
import struct
import tempfile
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal

import numpy as np
import pandas as pd
import pyogrio
import shapely

from chronovia.basics import limits
from chronovia.basics.arrays import Shapes
from chronovia.basics.errors import refusal
from chronovia.basics.words import distinct
from chronovia.inputs import files, vetting
from chronovia.inputs.kml import read_kml
from chronovia.inputs.table import Findings, Table, listing

Kind = Literal["LineString", "Point", "Polygon"]

FORMATS = {
    ".gpkg": "a GeoPackage",
    ".shp": "a Shapefile",
    ".geojson": "GeoJSON",
    ".json": "GeoJSON",
    ".kml": "KML",
    ".fgb": "FlatGeobuf",
}
ARCHIVES = (".zip", ".kmz")
_ANY = "Unknown|Curve|Collection"
_SHAPEFILE_TYPES = {"Point": (1, 8), "LineString": (3,), "Polygon": (5,)}
_WKB_MULTILINE = struct.pack("<BI", 1, 5)


def _choose(names: list[str], fitting: list[str], layer: str | None, file: Path) -> str:
    """Pick the layer that is named, or else the only one that can be meant."""
    if layer is not None:
        fitting = [name for name in names if name == layer] or [
            name for name in names if layer.lower() in (name.lower(), Path(name).stem.lower())
        ]
    if len(fitting) == 1 or (layer is None and len(names) == 1):
        return (fitting or names)[0]
    if not names:
        fix = "Use a GeoPackage, Shapefile, GeoJSON, KML or FlatGeobuf file."
        raise refusal("This holds no map layer.", fix, file)
    cause = "There are several layers" if layer is None else f"'{layer}' is not one of its layers"
    fix = f'Name one in the study, such as layer = "{(fitting or names)[0]}".'
    raise refusal(f"{cause}: {listing(names)}.", fix, file)


def _may_hold(archive: zipfile.ZipFile, member: str, kind: Kind) -> bool:
    if not member.lower().endswith(".shp"):
        return True
    with archive.open(member) as stream:
        return stream.read(33)[-1] % 10 in _SHAPEFILE_TYPES[kind]


def _unpack(file: Path, folder: Path, layer: str | None, kind: Kind) -> tuple[Path, str | None]:
    """Copy one dataset out of a zip. Give the copy, and its name if it had to be chosen."""
    with files.open_archive(file, limits.UNPACKED_BYTES) as archive:
        members = {name.replace("\\", "/"): name for name in archive.namelist()}
        names = [
            name
            for name in members
            if PurePosixPath(name).suffix.lower() in FORMATS
            and not PurePosixPath(name).name.startswith("._")
        ]
        names = [name for name in names if not name.lower().endswith(".json")] or names
        fitting = [name for name in names if _may_hold(archive, members[name], kind)]
        chosen = _choose(names, fitting, layer if names[1:] else None, file)
        stem, suffix = chosen.lower().rsplit(".", 1)
        for name, member in members.items():
            ending = name.lower().removeprefix(stem)
            if name == chosen or (name.lower() != ending and ending in files.SHAPEFILE_PARTS):
                with archive.open(member) as source, (folder / f"data{ending}").open("wb") as copy:
                    shutil.copyfileobj(source, copy)
    return folder / f"data.{suffix}", chosen if names[1:] else None


def _copy(file: Path, folder: Path) -> Path:
    for ending, part in {file.suffix.lower(): file, **files.sidecars(file)}.items():
        shutil.copyfile(part, folder / f"data{ending}")
    return folder / f"data{file.suffix.lower()}"


def _attribute(values: np.typing.NDArray[np.generic], dtype: str, field_type: str) -> pd.Series:
    if dtype.startswith(("int", "bool")) and values.dtype.kind == "f":
        return pd.Series(values).astype("boolean" if dtype == "bool" else "Int64")
    if field_type.endswith(("List", "Binary", "Time")):
        shown = [None if v is None else str(np.asarray(v).tolist()) for v in values]
        return pd.Series(shown, dtype=object)
    return pd.Series(values, dtype=values.dtype)


def _shapes(wkb: Shapes) -> Shapes:
    """Decode geometry. GEOS rejects a whole multi-line for one part with a single point."""
    shapes: Shapes = shapely.from_wkb(wkb, on_invalid="ignore")
    for position in np.flatnonzero(shapely.is_missing(shapes) & pd.notna(wkb)):
        if (data := wkb[position]).startswith(_WKB_MULTILINE):
            parts, start = [], 9
            while start < len(data):
                (count,) = struct.unpack_from("<I", data, start + 5)
                points = np.frombuffer(data, "<f8", 2 * count, start + 9).reshape(-1, 2)
                parts.append(points if count > 1 else points.repeat(2, axis=0))
                start += 9 + 16 * count
            shapes[position] = shapely.MultiLineString([part for part in parts if len(part)])
    return shapes


def _geopackage_layer(
    copy: Path, file: Path, layer: str | None, kind: Kind, findings: Findings
) -> str:
    if views := vetting.drop_views(copy):
        findings.note(file, f"SQL views are not run, so these are ignored: {listing(views)}.")
    layers = {name: held for name, held in pyogrio.list_layers(str(copy)) if held}
    fitting = [name for name, held in layers.items() if re.search(f"{kind}|{_ANY}", held)]
    layer = _choose(list(layers), fitting, layer, file)
    if others := [name for name in layers if name != layer]:
        findings.note(file, f"layer '{layer}' is read, and not {listing(others)}.")
    return layer


def _read_gdal(copy: Path, file: Path, layer: str | None, kind: Kind, findings: Findings) -> Table:
    source, has_crs, expected, chosen, options = str(copy), True, 0, {}, {}
    if FORMATS[copy.suffix] == "GeoJSON":
        source, options = f"GeoJSON:{copy}", {"DATE_AS_STRING": "YES"}
        has_crs, expected = vetting.scan_geojson(copy, file)
    else:
        vetting.check_signature(copy)
    if copy.suffix == ".shp":
        vetting.check_shapefile(copy, file)
    if copy.suffix == ".gpkg":
        chosen = {"layer": _geopackage_layer(copy, file, layer, kind, findings)}
    meta, numbers, shapes, fields = pyogrio.raw.read(
        source, force_2d=True, return_fids=True, datetime_as_string=True, **chosen, **options
    )
    shapes = np.full(len(numbers), None) if shapes is None else shapes
    if copy.suffix == ".fgb" and pyogrio.read_info(source)["features"] > len(numbers):
        raise ValueError("it ends early")
    if (lost := expected - np.count_nonzero(pd.notna(shapes))) > 0:
        raise ValueError(f"{lost:,} of its features have a faulty type or coordinates")
    columns = map(_attribute, fields, meta["dtypes"], meta["ogr_types"])
    cells = pd.DataFrame(dict(zip(distinct(meta["fields"]), columns, strict=True)))
    cells = cells.reindex(range(len(numbers))).set_axis(numbers)
    # QGIS shows a GeoPackage's key as a column, and GDAL gives it as the feature's number.
    if chosen and (key := pyogrio.read_info(source, **chosen)["fid_column"]) not in ("", "fid"):
        cells[key] = numbers
    crs = meta["crs"] if has_crs else None
    return Table(file, cells, findings, _shapes(shapes), crs, "feature", chosen)


def read_vector(file: Path, layer: str | None, kind: Kind, findings: Findings) -> Table:
    """Read one layer. Among several, the only one that holds ``kind`` needs no naming."""
    suffix, member = file.suffix.lower(), None
    if suffix not in (*FORMATS, *ARCHIVES):
        fix = "Save it as a GeoPackage, Shapefile, GeoJSON, KML or FlatGeobuf file."
        raise refusal(f"Files that end in '{suffix}' are not read here.", fix, file)
    with files.reading(file, "a zip file"), tempfile.TemporaryDirectory() as folder:
        if suffix in ARCHIVES:
            copy, member = _unpack(file, Path(folder), layer, kind)
        else:
            copy = _copy(file, Path(folder))
        inner = None if member else layer
        with files.reading(file, FORMATS[copy.suffix]), warnings.catch_warnings(action="ignore"):
            if copy.suffix == ".kml":
                table = read_kml(copy, file, inner, findings)
            else:
                table = _read_gdal(copy, file, inner, kind, findings)
    if member:
        findings.note(file, f"'{member}' is read, and no other layer.")
    return replace(table, chosen={"layer": member}) if member else table
