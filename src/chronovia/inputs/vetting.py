"""Checks on a GIS file before GDAL opens it."""

import json
import re
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

from chronovia.basics import limits
from chronovia.basics.errors import refusal
from chronovia.inputs.files import UnsoundError, size

# Each holds a NUL, at which GDAL's search for the marks of other formats stops.
_SIGNATURES = {
    ".gpkg": rb"SQLite format 3\0.{52}GP(KG|1[01])",
    ".shp": rb"\0\0\x27\x0a",
    ".fgb": rb"fgb\x03fgb[\0\x01]...\0",
}
# GDAL also takes single quotes, comments and any letter case, and ends a key at a NUL.
_CRS_KEY = re.compile(r"""["']crs(?:\\u0000|["']\s*(?=[:/]):?\s*)""", re.IGNORECASE)
_ESCAPED_LETTER = re.compile(r"\\u00([46]3|[57][23])")
_GEOMETRY = re.compile(
    r'"geometry"\s*:\s*\{(?![^{}]{0,60}"coordinates"\s*:\s*(?:null|\[[][\s,]*\]\s*[,}])|\s*\})'
)
_PLAIN_LINES = 3
"""The Shapefile type of lines with neither Z nor M."""


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(100)


def check_signature(copy: Path) -> None:
    """Refuse a file that is not of the format that its name claims."""
    if copy.suffix == ".gdb" and not copy.is_dir():
        raise UnsoundError("it is a single file, and a geodatabase is a folder")
    if copy.suffix in _SIGNATURES and not re.match(
        _SIGNATURES[copy.suffix], _head(copy), re.DOTALL
    ):
        raise UnsoundError("it does not start as one does")


def check_vertices(file: Path, count: int) -> None:
    """Refuse a map that has ``count`` vertices or more, if that is too many."""
    if count > limits.VERTICES:
        cause = f"This has at least {count:,} vertices, and the limit is {limits.VERTICES:,}."
        raise refusal(cause, "Simplify the lines, or save a smaller region.", file)


def check_shapefile(copy: Path, file: Path) -> None:
    """Refuse a Shapefile that is cut short, where GDAL would read the rest as empty features."""
    index, table = copy.with_suffix(".shx"), copy.with_suffix(".dbf")
    if not index.exists():
        fix = "Keep the .shp, .shx, .dbf and .prj files together."
        raise refusal("The Shapefile's .shx file is missing.", fix, file)
    lengths = {part: 2 * int.from_bytes(_head(part)[24:28]) for part in (copy, index)}
    features = (lengths[index] - 100) // 8
    if table.exists():
        records, start, width = struct.unpack_from("<IHH", _head(table), 4)
        lengths[table] = start + records * width
        if records != features:
            raise UnsoundError("its .dbf and .shx files have different numbers of features")
    for part, length in lengths.items():
        if size(part) < max(length, 32):
            raise UnsoundError(f"its {part.suffix} file ends early")
    vertex_bytes = 16 if _head(copy)[32] == _PLAIN_LINES else 32
    check_vertices(file, (lengths[copy] - 100 * (features + 1)) // vertex_bytes)


def drop_views(copy: Path) -> list[str]:
    """Remove from a GeoPackage the views, which are its author's SQL, and give their names."""
    with closing(sqlite3.connect(copy)) as database:
        found = database.execute("SELECT name FROM sqlite_master WHERE type LIKE 'view'")
        views = [name for (name,) in found]
        for name in views:
            database.execute('DROP VIEW "{}"'.format(name.replace('"', '""')))
    return views


def scan_geojson(copy: Path, file: Path) -> tuple[bool, int]:
    """Tell whether GeoJSON names a CRS, and how many geometries GDAL must find in it.

    A CRS that GDAL would fetch from a link is refused.
    """
    content = copy.read_text(encoding="latin-1")
    content = _ESCAPED_LETTER.sub(lambda escape: chr(int(escape[1], 16)), content)
    decoder, stated = json.JSONDecoder(object_pairs_hook=tuple), False
    for key in _CRS_KEY.finditer(content):
        if key[0].endswith("0"):
            raise UnsoundError("a key holds a NUL character")
        if not content.startswith(("{", "/"), key.end()):
            continue  # Only an object, perhaps after a comment, can hold a link.
        members = decoder.raw_decode(content, key.end())[0]
        if isinstance(members, tuple):
            kinds = {str(kind).lower() for name, kind in members if name.lower().startswith("type")}
            if not kinds <= {"name", "epsg"}:
                fix = 'Remove its "crs" member and state crs in the study, or save it from QGIS.'
                raise refusal("Its CRS is a link, and links are not followed.", fix, file)
            stated = True
    geometries = sum(1 for _ in _GEOMETRY.finditer(content))
    check_vertices(file, content.count("[") - 3 * geometries)
    return stated, geometries


def check_geometries(copy: Path, found: int) -> None:
    """Refuse GeoJSON in which GDAL has passed over a geometry.

    This parses the whole file, so it is for when the quick count, which properties can inflate,
    is higher than what was ``found``.
    """
    content = json.loads(
        copy.read_bytes().decode("latin-1").removeprefix("\xef\xbb\xbf"), strict=False
    )
    shapes = (feature.get("geometry") or {} for feature in content.get("features", [content]))
    given = sum(
        bool(
            shape.get("geometries")
            or str(shape.get("coordinates", shape or None)).strip("[], ") not in ("", "None")
        )
        for shape in shapes
    )
    if given > found:
        raise UnsoundError(f"{given - found:,} of its features have a faulty type or coordinates")
