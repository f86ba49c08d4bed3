"""Coordinate systems, and the way from any of them to longitude and latitude."""

import re
from pathlib import Path

import numpy as np
import pyproj
from pyproj.exceptions import ProjError

from chronovia.basics.arrays import Bools, Floats
from chronovia.basics.errors import refusal
from chronovia.basics.threads import in_threads
from chronovia.inputs.table import Findings

LONLAT = "EPSG:4326"
STATE_CRS = 'State the coordinate system in the study, such as crs = "EPSG:32632".'
_BATCH = 2**18

# PROJ opens the files that a definition names, and they may be on another machine.
_NAMES_FILE = re.compile(
    r"grids\s*=(?!@null(?![^\s\"]))|init\s*=(?!epsg:[0-9]+(?!\S))|(file|model)\s*="
    r"|parameterfile|proj4_grids|geoidmodel|^\s*\{",
    re.IGNORECASE,
)


def parse_crs(definition: str, file: str | Path, place: str = "") -> pyproj.CRS:
    """Read a coordinate system that needs no other file."""
    fix = 'State its code in the study, such as "EPSG:32632"; QGIS shows it in Layer Properties.'
    if _NAMES_FILE.search(definition):
        raise refusal(
            "A CRS in JSON, or one that names other files, is not read.", fix, file, place
        )
    unknown = refusal(f"The CRS '{definition:.60}' is not known.", fix, file, place)
    try:
        crs = pyproj.CRS.from_user_input(definition)
    except ProjError:
        raise unknown from None
    # PROJ takes any other words for the nearest name in its list: "foo" would be Amersfoort.
    named = [re.sub(r"\W", "", name).lower() for name in (definition, crs.name)]
    if not re.search(r"^\s*[0-9]+\s*$|[:=\[]", definition) and named[0] != named[1]:
        raise unknown
    if not (crs.is_geographic or crs.is_projected):
        raise refusal(f"The CRS '{crs.name}' is not one of a map of the earth.", fix, file, place)
    return crs


def choose_crs(own: str | None, stated: str | None, file: Path, findings: Findings) -> pyproj.CRS:
    """Take the file's own CRS, or else the study's, or else longitude and latitude."""
    if own and re.match(r'(LOCAL_CS|ENGCRS)\[|\w+\["Undefined', own):
        own = None
    if own and stated and _NAMES_FILE.search(own):
        own = None
    crs = parse_crs(own or stated or LONLAT, file)
    source = "as the file states" if own else "as the study states" if stated else "by default"
    findings.note(file, f"coordinates are in {crs.name}, {source}.")
    if own and stated and not crs.equals(parse_crs(stated, file), ignore_axis_order=True):
        findings.note(file, "the study's crs is ignored, since the file has its own.")
    return crs


def to_lonlat(points: Floats, crs: pyproj.CRS, file: Path) -> Floats:
    """Convert (n, 2) coordinates, east first, without fetching any datum grid."""
    if crs.equals(LONLAT, ignore_axis_order=True):
        return points
    online = pyproj.network.is_network_enabled()  # type: ignore[attr-defined]
    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        transformer = pyproj.Transformer.from_crs(crs, LONLAT, always_xy=True)
        lonlat, starts = np.empty_like(points), range(0, len(points), _BATCH)

        def convert(start: int) -> None:
            batch = np.s_[start : start + _BATCH]
            lonlat[batch, 0], lonlat[batch, 1] = transformer.transform(*points[batch].T)

        # Each thread sets the conversion up anew, which one batch does not repay.
        list(in_threads(convert, starts, threads=None if starts[1:] else 1))
        return lonlat
    except ProjError:
        cause = f"The CRS '{crs.name}' cannot be converted to longitude and latitude."
        raise refusal(cause, "Save the file in EPSG:4326.", file) from None
    finally:
        pyproj.network.set_network_enabled(online)  # type: ignore[attr-defined]


def off_earth(lonlat: Floats) -> Bools:
    """Mark the points that are not a longitude and a latitude."""
    return ~((np.abs(lonlat[:, 0]) <= 180 + 1e-9) & (np.abs(lonlat[:, 1]) <= 90 + 1e-9))


def locate(points: Floats, crs: pyproj.CRS, file: Path) -> Floats:
    """Convert to longitude and latitude, refusing a file that is as a whole something else."""
    lonlat = to_lonlat(points, crs, file)
    wrong = off_earth(lonlat)
    wrong[wrong] = np.isfinite(points[wrong]).all(axis=1)
    if not wrong.any():
        return lonlat
    example = "({:.10g}, {:.10g})".format(*points[wrong][0])
    most = 2 * wrong.sum() > np.isfinite(points).all(axis=1).sum()
    if most and not off_earth(to_lonlat(points[wrong, ::-1], crs, file)).any():
        cause = f"Coordinates such as {example} seem to have their axes swapped."
        raise refusal(cause, "Swap them, so that x is the longitude or easting.", file)
    if most and crs.is_geographic and np.abs(points[wrong]).max() > 360:
        cause = f"Coordinates such as {example} look like metres, but there is no CRS in metres."
        raise refusal(cause, f"{STATE_CRS} If the file states a wrong one, correct that.", file)
    return lonlat
