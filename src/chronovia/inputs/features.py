"""The features of one layer, read by GDAL from a private copy."""

import codecs
import re
import sqlite3
import struct
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyogrio
import shapely

from chronovia.basics.arrays import Shapes
from chronovia.inputs import vetting
from chronovia.inputs.files import UnsoundError
from chronovia.inputs.table import Findings, Table, merge_namesakes
from chronovia.inputs.text import choose_encoding

_WKB_MULTILINE = struct.pack("<BI", 1, 5)
_AS_BYTES = "ISO-8859-1"
"""Read in this encoding, each byte is one character, so nothing is lost or refused."""
_NO_CODE_PAGE = (0, 0x57)
"""What programs put in a .dbf file's header whatever its encoding is."""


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


def _dates_as_text(copy: Path, layer: str) -> None:
    """Call a GeoPackage's dates text, which they are. GDAL would drop those BC."""
    with closing(sqlite3.connect(copy)) as database:
        fields = database.execute("SELECT name, type FROM pragma_table_info(?)", [layer]).fetchall()
        if any(kind.upper() in ("DATE", "DATETIME") for _, kind in fields):
            query = "SELECT sql FROM sqlite_master WHERE type = 'table' AND name = ?"
            (sql,) = database.execute(query, [layer]).fetchone()
            name = r"""([(,]\s*(?:"(?:[^"]|"")*"|'[^']*'|`[^`]*`|\[[^]]*\]|\w+)\s+)"""
            sql = re.sub(rf"{name}DATE(TIME)?\b", r"\1TEXT", sql, flags=re.IGNORECASE)
            database.execute("PRAGMA writable_schema = ON")
            database.execute(
                "UPDATE sqlite_master SET sql = ? WHERE type = 'table' AND name = ?", [sql, layer]
            )
            database.commit()


def _dbf_dates_as_text(table: Path) -> list[int]:
    """Call a .dbf file's dates text, and give their positions. One BC would stop the reading."""
    if not table.exists():
        return []
    with table.open("r+b") as stream:
        length = int.from_bytes(stream.read(10)[8:], "little")
        stream.seek(0)
        kinds = stream.read(length)[43::32]
        positions = [position for position, kind in enumerate(kinds) if kind == ord("D")]
        for position in positions:
            stream.seek(43 + 32 * position)
            stream.write(b"C")
    return positions


def _iso_day(cell: str | None) -> str | None:
    """Write a .dbf file's day, such as 19050601, with hyphens."""
    if not (cell and cell.strip("0 ")):
        return None
    return re.sub(
        r"^(-?)([0-9]{3,4})([0-9]{2})([0-9]{2})$", lambda m: f"{m[1]}{m[2]:0>4}-{m[3]}-{m[4]}", cell
    )


def _shapefile_encoding(
    copy: Path, file: Path, stated: str | None, findings: Findings
) -> str | None:
    """Give the encoding of a Shapefile's text, or None if GDAL knows it from the .dbf's header."""
    table, page = copy.with_suffix(".dbf"), copy.with_suffix(".cpg")
    if not table.exists():
        return None
    if page.exists() and not stated:
        name = page.read_text("latin-1").removeprefix("\xef\xbb\xbf").strip()
        with suppress(LookupError, ValueError):
            name = re.sub(
                r"(?i)^(?:ansi |oem )?(?=[0-9]+$)", "cp", re.sub("^8859-?", "iso8859-", name)
            )
            b"a".decode(name, "replace")
            findings.note(file, f"text is in {codecs.lookup(name).name}, as its .cpg file states.")
            return name
    data = table.read_bytes()
    if data[29] not in _NO_CODE_PAGE and not stated:
        findings.note(file, "text is in the code page that its .dbf file states.")
        page.unlink(missing_ok=True)
        return None
    start = int.from_bytes(data[8:10], "little")
    names = b" ".join(data[at : at + 11].split(b"\0")[0] for at in range(32, start - 31, 32))
    return choose_encoding(b" ".join([b"", names, data[start:]]), stated, file, findings)


def _decoded(values: Any, encoding: str | None) -> Any:
    """Turn text that was read byte by byte into its real letters."""
    if encoding is None or values.dtype != object:
        return values
    for position, cell in enumerate(values.tolist()):
        if isinstance(cell, str) and not cell.isascii():
            values[position] = cell.encode(_AS_BYTES).decode(encoding, "replace")
    return values


def read_features(
    copy: Path, file: Path, layer: str | None, stated: str | None, findings: Findings
) -> Table:
    """Read a layer whose format has been checked. ``stated`` is the study's encoding."""
    source, has_crs, expected, days = str(copy), True, 0, []
    options: dict[str, Any] = {"layer": layer}
    encoding: str | None = stated or "utf-8"
    if is_geojson := copy.suffix in (".geojson", ".json"):
        source, options = f"GeoJSON:{copy}", {"DATE_AS_STRING": "YES"}
        data = copy.read_bytes()
        if (encoding := choose_encoding(data, stated, file, findings)) != "utf-8" or stated:
            copy.write_bytes(data.decode(encoding, "replace").encode())
        del data
        encoding = "utf-8"
        has_crs, expected = vetting.scan_geojson(copy, file)
    elif copy.suffix == ".shp":
        vetting.check_shapefile(copy, file)
        encoding = _shapefile_encoding(copy, file, stated, findings)
        days = _dbf_dates_as_text(copy.with_suffix(".dbf"))
    else:
        findings.note(file, f"text is in {stated or 'UTF-8'}.")
    if copy.suffix == ".gpkg" and layer:
        _dates_as_text(copy, layer)
    meta, numbers, shapes, fields = pyogrio.raw.read(
        source,
        encoding=encoding and _AS_BYTES,
        force_2d=True,
        return_fids=True,
        datetime_as_string=True,
        **options,
    )
    shapes = np.full(len(numbers), None) if shapes is None else shapes
    if copy.suffix == ".fgb" and pyogrio.read_info(source)["features"] > len(numbers):
        raise UnsoundError("it ends early")
    if expected > (found := np.count_nonzero(pd.notna(shapes))):
        vetting.check_geometries(copy, int(found))
    fields = [_decoded(values, encoding) for values in fields]
    for position in days:
        fields[position] = np.array(list(map(_iso_day, fields[position])), object)
    columns = map(_attribute, fields, meta["dtypes"], meta["ogr_types"])
    cells = pd.DataFrame(dict(enumerate(columns))).reindex(range(len(numbers)))
    cells = merge_namesakes(cells.set_axis(_decoded(meta["fields"], encoding), axis=1))
    cells.index = numbers
    # QGIS shows a layer's key as a column, and GDAL gives it as the feature's number.
    key = pyogrio.read_info(source, layer=layer)["fid_column"] if layer else ""
    if key not in ("", "fid"):
        cells[key] = numbers
    crs = meta["crs"] if has_crs else None
    names = ("fid", "id") if is_geojson else ("fid",)
    return Table(file, cells, findings, _shapes(shapes), crs, "feature", number_names=names)
