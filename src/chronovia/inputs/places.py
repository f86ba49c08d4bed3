"""What sites and evidence share: columns, positions, names and dates."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
import shapely

from chronovia.basics import limits
from chronovia.basics.arrays import Floats
from chronovia.basics.errors import Problems, refusal
from chronovia.inputs import headers
from chronovia.inputs.cells import CellError, blanks, fold
from chronovia.inputs.columns import read_coordinates
from chronovia.inputs.crs import choose_crs, locate, off_earth, to_lonlat
from chronovia.inputs.date_columns import check_direction, check_era_columns, read_dates
from chronovia.inputs.dates import eras_in
from chronovia.inputs.kinds import find_kind, read_kinds
from chronovia.inputs.ranks import refuse_stray_status, status_headers
from chronovia.inputs.table import Findings, Table, quoted
from chronovia.study.sources import KINDS, Evidence, Places, Sites

P = TypeVar("P", bound=Places)
_NO_ID = ("null", "-", "?", "n/a", "#n/a")


@dataclass(frozen=True)
class PlaceRows(Generic[P]):
    """A table of places, read row by row.

    ``rows`` has ``id`` and ``name`` (empty for none), ``lon``, ``lat``, and ``year_from``,
    ``year_to`` and ``year`` (NaN for none). Sites also have ``ended``, and evidence ``kind``.
    ``swapped`` is where each row would lie with its two coordinates exchanged.
    """

    table: Table
    source: P
    rows: pd.DataFrame
    swapped: Floats


def _status_columns(table: Table, source: Sites, found: dict[str, Any]) -> tuple[str, ...]:
    if source.status:
        return tuple(table.column(name, "status") for name in source.status)
    if source.date or source.date_to or source.rank:
        return ()
    dates = headers.fitting("date", table.cells.columns)
    free = (name for name in table.cells if name not in found.values())
    status = status_headers(free, unlabelled=not dates)
    words = {word for name in status for word in table.texts(name).map(fold)} - blanks()
    if words and all(re.fullmatch(r"[0-9., ]+", word) for word in words):
        status = status if words & set(source.ranks) else []  # a census, say
    if status and dates:
        cause = f"Either '{dates[0]}' or the columns {quoted(status)} could date the sites."
        fix = f'Say which in [sites]: date = "{dates[0]}", or status = {status}.'
        raise refusal(cause, fix, table.file)
    if status:
        refuse_stray_status(table, source, status)
    return tuple(status)


def _columns(table: Table, source: Places) -> dict[str, Any]:
    """Find the column for each key of the study, leaving out those that cannot be settled."""
    problems, found = Problems(), dict[str, Any]()
    for key in ("id", "name", "x", "y", "date", "date_to", "ended", "rank"):
        if stated := getattr(source, key, None):
            with problems.gather():
                found[key] = table.column(stated, key)
    wanted = {"id": False, "name": False}
    if table.shapes is None or source.x or source.y:
        wanted |= {"x": True, "y": True}
    if isinstance(source, Sites):
        with problems.gather():
            if status := _status_columns(table, source, found):
                found["status"] = status
            else:
                wanted["date"] = True
    else:
        wanted |= {"date": True, "date_to": False}
    for key, required in wanted.items():
        if getattr(source, key) is None or (required and getattr(source, key) == ""):
            with problems.gather():
                if name := headers.recognise(table, key, found, required):
                    found[key] = name
    if isinstance(source, Evidence):
        with problems.gather():
            if kind := find_kind(table, source.kind, set(found.values())):
                found["kind"] = kind
    table.findings.found += problems.found
    return found


def _describe(table: Table, found: dict[str, Any]) -> None:
    used = {key: value if key == "status" else (value,) for key, value in found.items()}
    said = "; ".join(f"{key} is {quoted(names)}" for key, names in used.items())
    table.note(f"{len(table.cells):,} {table.unit}s; {said}.")
    if ignored := [n for n in table.cells if not any(n in names for names in used.values())]:
        table.note(f"ignored columns: {quoted(ignored, 100)}.")


def _coordinates(table: Table, source: Places) -> Floats:
    condition = f'"{source.x}" IS NOT NULL' if source.x else "geometry IS NOT NULL"
    if source.where:
        condition = f"({source.where}) AND {condition}"
    written = json.dumps(condition, ensure_ascii=False) if "'" in condition else f"'{condition}'"
    fix = f"Fill it in, or leave such rows out with where = {written}"
    if source.x and source.y:
        points, refused = read_coordinates(table, source.x, source.y)
    else:
        shapes = table.shapes
        refused = (shapely.get_num_coordinates(shapes) > 1) | (shapely.get_dimensions(shapes) > 0)
        table.refuse(refused, "This is not a single point.", "Use a layer of points, or centroids.")
        points = np.full((len(refused), 2), np.nan)
        given, owner = shapely.get_coordinates(shapes, return_index=True)
        points[owner] = given
    absent = np.isnan(points).any(axis=1) | (points == 0).all(axis=1)
    table.refuse(absent & ~refused, "The position is missing, or is (0, 0).", f"{fix}.")
    points[absent | refused] = np.nan
    return points


def _positions(table: Table, source: Places) -> tuple[Floats, Floats]:
    points = _coordinates(table, source)
    own = None if source.x else table.crs
    crs = choose_crs(own, source.crs, table.file, table.findings)
    lonlat, swapped = locate(points, crs, table.file), to_lonlat(points[:, ::-1], crs, table.file)
    table.refuse(
        off_earth(lonlat) & ~np.isnan(points[:, 0]),
        lambda n: f"({points[n, 0]:.10g}, {points[n, 1]:.10g}) is not on the earth in {crs.name}.",
        "Look for swapped axes, a lost decimal point, or a wrong crs in the study.",
    )
    return np.where(off_earth(lonlat)[:, None], np.nan, lonlat), swapped


def _years(table: Table, source: Places) -> Floats:
    if not source.date:
        return np.full((len(table.cells), 2), np.nan)
    years, refused = read_dates(table, source.date, source.missing)
    check_era_columns(table, source.date, years[:, 0])
    if source.date_to:
        latest = read_dates(table, source.date_to, source.missing)[0]
        alone = np.isnan(years[:, 0]) & ~np.isnan(latest[:, 1]) & ~refused
        if isinstance(source, Sites):
            fix = f"Give the earliest possible year in '{source.date}', or empty both cells."
            table.refuse_cells(alone, source.date_to, CellError("ends a range with no start", fix))
        fix = "Put the earlier year first, and write years BC as -50 or 50 BC."
        error = CellError(f"is earlier than the date in '{source.date}'", fix)
        table.refuse_cells(latest[:, 1] < years[:, 0], source.date_to, error)
        eras = [table.texts(name).map(fold).map(eras_in) for name in (source.date, source.date_to)]
        could_be_bc = (latest[:, 1] > 0) & (latest[:, 1] <= -years[:, 0])
        doubtful = could_be_bc & (eras[0] == {"BC"}).to_numpy() & (eras[1] == set()).to_numpy()
        error = CellError("gives no era for the end of a range that starts BC", "Add BC or AD.")
        table.refuse_cells(doubtful, source.date_to, error)
        years[:, 1] = np.where(np.isnan(latest[:, 1]), years[:, 1], latest[:, 1])
    elif not getattr(source, "ended", None):
        # An end that is not used may still show that the years have lost their sign.
        for column in headers.fitting("date_to", table.cells.columns.drop(source.date))[:1]:
            ends = read_dates(replace(table, findings=Findings()), column, source.missing)[0]
            check_direction(table, source.date, years[:, 0], column, ends[:, 1])
    return years


def read_places(table: Table, source: P) -> PlaceRows[P]:
    """Read all that can be read. What cannot is left as NaN, and noted as a problem."""
    count = len(table.cells)
    if not 0 < count <= limits.SITES:
        cause = f"This has {count:,} rows of data"
        cause += f", and the limit is {limits.SITES:,}." if count else "."
        raise refusal(cause, "Give one row for each place in the region.", table.file)
    found = _columns(table, source)
    _describe(table, found)
    # An empty name records that there is no such column, so a repeated run does not look for one.
    unsettled: dict[str, Any] = dict.fromkeys(("id", "name", "date_to"), "")
    unsettled |= dict.fromkeys(("x", "y", "date"))
    if isinstance(source, Sites):
        unsettled |= {"ended": None, "rank": None, "status": ()}
    source = source.model_copy(update=unsettled | found)
    lonlat = swapped = np.full((count, 2), np.nan)
    if (source.x and source.y) or (table.shapes is not None and not (source.x or source.y)):
        with table.findings.gather():
            lonlat, swapped = _positions(table, source)
    years = _years(table, source)
    rows = pd.DataFrame(np.hstack([lonlat, years]), columns=["lon", "lat", "year_from", "year_to"])
    rows["year"] = np.where(np.isnan(years[:, 0]), years[:, 1], years.sum(axis=1) // 2)
    if isinstance(source, Evidence):
        rows["kind"] = read_kinds(table, found.get("kind", KINDS[0]))
    elif "ended" in found:
        ended = read_dates(table, found["ended"], source.missing)[0]
        rows["ended"] = ended.sum(axis=1) // 2
        check_direction(table, source.date or "", years[:, 0], found["ended"], ended[:, 1])
    else:
        rows["ended"] = np.nan
    for key in ("id", "name"):
        rows[key] = table.texts(found[key]) if key in found else ""
    rows.loc[rows["id"].map(fold).isin(_NO_ID), "id"] = ""
    return PlaceRows(table, source, rows, swapped)
