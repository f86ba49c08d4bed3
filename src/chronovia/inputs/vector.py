"""GIS files: Shapefile, GeoPackage, geodatabase, FlatGeobuf, GeoJSON and KML, also in a zip.

GDAL chooses a driver by a file's content and name, and some drivers open whatever a file points
to. So it is shown only a private copy, under a plain name, whose format has been checked.
"""

import re
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal

import pyogrio

from chronovia.basics import limits
from chronovia.basics.errors import refusal
from chronovia.inputs import files, vetting
from chronovia.inputs.features import read_features
from chronovia.inputs.kml import read_kml
from chronovia.inputs.table import Findings, Table, quoted
from chronovia.study.sources import Source

Kind = Literal["LineString", "Point", "Polygon"]

FORMATS = {
    ".gpkg": "a GeoPackage",
    ".shp": "a Shapefile",
    ".geojson": "GeoJSON",
    ".json": "GeoJSON",
    ".kml": "KML",
    ".fgb": "FlatGeobuf",
    ".gdb": "a file geodatabase",
}
ARCHIVES = (".zip", ".kmz")
_ANY = "Unknown|Curve|Collection"
_SHAPEFILE_TYPES = {"Point": (1, 8), "LineString": (3,), "Polygon": (5,)}
_LAYERED = (".gpkg", ".gdb", ".kml")
_SAVE_AS = "Use a GeoPackage, Shapefile, GeoJSON, KML, FlatGeobuf or file geodatabase."


def _choose(
    names: list[str], fitting: list[str], layer: str | None, file: Path, within: str = ""
) -> str:
    """Pick the layer that is named, or else the only one that can be meant.

    ``within`` is what the study must write before the name: its file, in a zip of several.
    """
    if layer is not None:
        fitting = [name for name in names if name == layer] or _called(names, layer)
    if len(fitting) == 1 or (layer is None and len(names) == 1):
        return (fitting or names)[0]
    if not names:
        raise refusal("This holds no map layer.", _SAVE_AS, file)
    cause = "There are several layers" if layer is None else f"'{layer}' is not one of its layers"
    fix = f'Name one in the study, such as layer = "{within}{(fitting or names)[0]}".'
    raise refusal(f"{cause}: {quoted(names)}.", fix, file)


def _called(names: list[str], layer: str) -> list[str]:
    return [name for name in names if layer.lower() in (name.lower(), Path(name).stem.lower())]


def _may_hold(archive: zipfile.ZipFile, member: str | None, kind: Kind) -> bool:
    if not (member and member.lower().endswith(".shp")):
        return True
    with archive.open(member) as stream:
        return stream.read(33)[-1] % 10 in _SHAPEFILE_TYPES[kind]


def _datasets(members: Iterable[str]) -> list[str]:
    """List the maps among the members of a zip. A geodatabase is a folder of them."""
    names = dict.fromkeys(
        re.sub(r"(?i)(?<=\.gdb)/.*", "", name)
        for name in members
        if not re.search(r"(^|/)(\._|__MACOSX/)", name)
    )
    maps = [name for name in names if PurePosixPath(name).suffix.lower() in FORMATS]
    return [name for name in maps if not name.lower().endswith(".json")] or maps


def _split_layer(names: list[str], layer: str | None) -> tuple[str | None, str | None]:
    """Tell which part of ``layer`` names a file in a zip, and which a layer in that file."""
    if layer is None or layer in names:
        return layer, None
    for name in names:
        if layer.startswith(f"{name}/"):
            return name, layer.removeprefix(f"{name}/")
    layered = [name for name in names if name.lower().endswith(_LAYERED)]
    if len(names) == 1 and layered:
        return None, layer
    return (layered[0], layer) if len(layered) == 1 and not _called(names, layer) else (layer, None)


def _unpack(
    file: Path, folder: Path, layer: str | None, kind: Kind
) -> tuple[Path, str, str | None]:
    """Copy one map out of a zip. Give the copy, its name if there are others, and its layer."""
    with files.open_archive(file, limits.UNPACKED_BYTES) as archive:
        members = {name.replace("\\", "/"): name for name in archive.namelist()}
        names = _datasets(members)
        fitting = [name for name in names if _may_hold(archive, members.get(name), kind)]
        member, inner = _split_layer(names, layer)
        chosen = _choose(names, fitting, member, file)
        stem, suffix = chosen.lower().rsplit(".", 1)
        for name, original in members.items():
            ending, part = name.lower().removeprefix(stem), name.removeprefix(f"{chosen}/")
            if name == chosen or (name.lower() != ending and ending in files.SHAPEFILE_PARTS):
                target = folder / f"data{ending}"
            elif suffix == "gdb" and part != name and files.GDB_PART.fullmatch(part):
                target = folder / "data.gdb" / part.lower()
            else:
                continue
            target.parent.mkdir(exist_ok=True)
            with archive.open(original) as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
    return folder / f"data.{suffix}", chosen if names[1:] else "", inner


def _copy(file: Path, folder: Path) -> Path:
    copy = folder / f"data{file.suffix.lower()}"
    if files.is_geodatabase(file):
        copy.mkdir()
        targets = {copy / part.name.lower(): part for part in files.parts(file)}
    else:
        targets = {copy: file} | {folder / f"data{e}": p for e, p in files.sidecars(file).items()}
    for target, part in targets.items():
        shutil.copyfile(part, target)
    return copy


def _layer(
    copy: Path, file: Path, layer: str | None, kind: Kind, within: str, findings: Findings
) -> str:
    """Choose among the layers of a GeoPackage or a geodatabase."""
    if copy.suffix == ".gpkg" and (views := vetting.drop_views(copy)):
        findings.note(file, f"SQL views are not run, so these are ignored: {quoted(views)}.")
    # A table of places may have its coordinates in columns, and no geometry.
    layers = {
        name: held or ""
        for name, held in pyogrio.list_layers(str(copy))
        if held or (kind == "Point" and name != "layer_styles")
    }
    fitting = [name for name, held in layers.items() if re.search(f"{kind}|{_ANY}", held)]
    layer = _choose(list(layers), fitting, layer, file, within)
    if others := [name for name in layers if name != layer]:
        findings.note(file, f"layer '{layer}' is read, and not {quoted(others)}.")
    return layer


def read_vector(file: Path, source: Source, kind: Kind, findings: Findings) -> Table:
    """Read one layer. Among several, the only one that holds ``kind`` needs no naming."""
    suffix, member, layer = file.suffix.lower(), "", source.layer
    if suffix not in (*FORMATS, *ARCHIVES):
        raise refusal(f"Files that end in '{suffix}' are not read here.", _SAVE_AS, file)
    with files.reading(file, "a zip file"), tempfile.TemporaryDirectory() as folder:
        if suffix in ARCHIVES:
            copy, member, layer = _unpack(file, Path(folder), layer, kind)
        else:
            copy = _copy(file, Path(folder))
        with files.reading(file, FORMATS[copy.suffix]), warnings.catch_warnings(action="ignore"):
            vetting.check_signature(copy)
            if copy.suffix == ".kml":
                table = read_kml(copy, file, layer, source.encoding, findings)
            elif copy.suffix in _LAYERED:
                layer = _layer(copy, file, layer, kind, member and f"{member}/", findings)
                table = read_features(copy, file, layer, source.encoding, findings)
            else:
                table = read_features(copy, file, None, source.encoding, findings)
                if layer and not _called([file.name], layer):
                    cause = f"This holds a single layer, and it is not called '{layer}'."
                    raise refusal(cause, "Remove layer. To pick some of its rows, use where.", file)
    if member:
        findings.note(file, f"'{member}' is read, and no other file.")
    chosen = "/".join(filter(None, (member, layer)))
    return replace(table, chosen={"layer": chosen}) if chosen else table
