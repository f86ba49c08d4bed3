"""KML placemarks from every folder.

GDAL picks among its XML drivers by content, and some of them follow links, so it never sees these.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Floats
from chronovia.basics.errors import refusal
from chronovia.inputs.cells import text
from chronovia.inputs.crs import LONLAT
from chronovia.inputs.files import UnsoundError
from chronovia.inputs.table import Findings, Table, merge_namesakes, quoted


def _points(element: Element) -> Floats:
    if element.tag == "Track":
        rows = [(point.text or "").split() for point in element.iter("coord")]
    else:
        written = re.sub(r"\s*,\s*", ",", " ".join(element.findtext(".//coordinates", "").split()))
        rows = [point.split(",") for point in written.split()]
    return np.array([(x, y) for x, y, *_ in rows], dtype=float).reshape(-1, 2)


def _shapes(parent: Element) -> Iterator[shapely.Geometry]:
    for element in parent:
        if element.tag in ("MultiGeometry", "MultiTrack"):
            yield from _shapes(element)
        elif element.tag == "Polygon":
            rings = [_points(ring) for ring in element.iter("LinearRing")]
            yield shapely.Polygon(rings[0], rings[1:])
        elif element.tag in ("Point", "LineString", "LinearRing", "Track"):
            points = _points(element)
            if len(points):
                yield shapely.LineString(points) if len(points) > 1 else shapely.Point(points[0])


def _placemarks(parent: Element, folders: list[str]) -> Iterator[tuple[Element, list[str]]]:
    for element in parent:
        if element.tag == "Placemark":
            yield element, folders
        elif element.tag in ("Document", "Folder"):
            yield from _placemarks(element, [*folders, text(element.findtext("name"))])


def _attributes(placemark: Element, folders: list[str]) -> dict[str, str | None]:
    found = {tag: placemark.findtext(tag) for tag in ("name", "description")}
    found["folder"] = folders[-1] if folders else None
    found["begin"] = placemark.findtext("TimeSpan/begin") or placemark.findtext("TimeStamp/when")
    found["end"] = placemark.findtext("TimeSpan/end")
    found |= {data.get("name", ""): data.findtext("value") for data in placemark.iter("Data")}
    found |= {data.get("name", ""): data.text for data in placemark.iter("SimpleData")}
    return {key: value for key, value in found.items() if value}


def read_kml(
    copy: Path, file: Path, layer: str | None, encoding: str | None, findings: Findings
) -> Table:
    """Read all placemarks, or those under the folder called ``layer``. Links are not followed."""
    root = ElementTree.parse(copy, ElementTree.XMLParser(encoding=encoding)).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag not in ("kml", "Document"):
        raise UnsoundError(f"it starts with <{root.tag}>")
    everything = dict(enumerate(_placemarks(root, []), start=1))
    kept = {n: mark for n, mark in everything.items() if layer is None or layer in mark[1]}
    if layer is not None and not kept:
        names = dict.fromkeys(name for _, folders in everything.values() for name in folders)
        raise refusal(f"There is no folder '{layer}'.", f"Choose from {quoted(names)}.", file)
    if len(folders := {"/".join(filter(None, mark[1])) for mark in kept.values()}) > 1:
        findings.note(file, f"the folders {quoted(sorted(folders))} are read together.")
    if root.find(".//NetworkLink") is not None:
        findings.note(file, "its network links are ignored.")
    shapes = np.full(len(kept), None, dtype=object)
    for position, (placemark, _) in enumerate(kept.values()):
        if parts := list(_shapes(placemark)):
            shapes[position] = shapely.GeometryCollection(parts) if parts[1:] else parts[0]
    cells = pd.DataFrame([_attributes(*mark) for mark in kept.values()], index=list(kept))
    return Table(file, merge_namesakes(cells), findings, shapes, LONLAT, "placemark")
