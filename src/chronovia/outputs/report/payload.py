"""Everything that the page's script draws, gathered from a result."""

from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chronovia.basics.arrays import Ints
from chronovia.basics.years import period_columns, year_label
from chronovia.outputs.report import dates, routes, simplify
from chronovia.outputs.report.columns import DECIMALS, fixed, listed, site_rows
from chronovia.outputs.report.layers import floats, looks, spread_layers
from chronovia.outputs.report.plane import Plane
from chronovia.outputs.spots import find_spots
from chronovia.outputs.thinning import Lines, merge_lines, smooth
from chronovia.results.result import Result

_PLACE = ("id", "name", "year_from", "year_to", "period")
_SITE = (*_PLACE, "rank", "role", "link_km", "expected_children", "expected_descendants")
_EVIDENCE = (*_PLACE, "kind", "dating", "reason", "site_km", "percentile", "baseline_percentile")
_STABILITY = ("max_squared_change", "squared_change_km")


def gather(result: Result) -> tuple[dict[str, Any], list[str]]:
    """Give the page's data, and a sentence for each way in which it was simplified."""
    segments, boundaries, notes = result.segments, result.boundaries, list[str]()
    lines = _lines(result, notes)
    shapes, moved_km = smooth(lines.shapes, simplify.VERTICES)
    if moved_km:
        notes.append(f"Bends of up to {moved_km * 1000:,.0f} m are drawn straight.")

    tables = {"p": segments, "mse": result.sensitivity, "mean": result.ensemble}
    tables = {name: t for name, t in (tables | {"sd": result.ensemble}).items() if t is not None}
    chances = dates.probabilities(result)
    tables |= chances
    n_evidence = 0 if result.evidence is None else len(result.evidence)
    shown = simplify.choose_periods(len(boundaries), len(shapes) * len(tables) + n_evidence)
    if len(shown) < len(boundaries):
        notes.append(f"The map and its curves show {len(shown)} of the {len(boundaries)} periods.")
    years = [boundaries[period] for period in shown]
    values = {
        name: floats(table[period_columns(name, years)], lines.segment)
        for name, table in tables.items()
    }

    plane = Plane.around(segments["lon0"].to_numpy())
    roads = plane.paths(shapes)
    is_component = result.repairs["kind"] == "component"
    data = {
        "decimals": DECIMALS,
        "boundaries": list(boundaries),
        "labels": {year: year_label(year) for year in _years(result)},
        "shown": shown,
        "map": plane.backdrop(roads["x"], roads["y"]),
        "roads": roads | _road_facts(result, lines.segment),
        "values": {
            name: fixed(matrix, 2 if name in chances else DECIMALS)
            for name, matrix in values.items()
        },
        "layers": dates.date_layers(result, lines.segment, years, values)
        | spread_layers(result, lines.segment, years, values),
        "looks": looks(),
        "routes": routes.site_routes(result, lines, notes),
        "parents": routes.parents(result, lines),
        "costed": bool(result.study.roads.cost or result.study.waterways),
        "sites": _sites(result.sites, plane),
        "stability": _stability(result),
        "evidence": _evidence(result, years, plane),
        "waterways": _outline(result.waterways, plane),
        "repairs": listed(result.repairs, ("kind", "road", "length_km", "note")),
        "mended": _outline(result.repairs[~is_component], plane, merge=False),
        "components": _outline(result.repairs[is_component], plane),
        "words": result.model.words._asdict(),
    }
    return data | dates.date_tables(result, lines, plane), notes


def _lines(result: Result, notes: list[str]) -> Lines:
    segments = result.segments
    if result.dates is None:
        priority = segments[period_columns("p", result.boundaries)[-1]]
        chosen = "the segment with the highest final probability"
    else:
        priority, chosen = -result.dates["order"], "the earliest segment"
    lines = merge_lines(segments.geometry.to_numpy(), priority.to_numpy(), simplify.LINES)
    if len(lines.segment) < len(segments):
        notes.append(
            f"The {len(segments):,} segments are drawn as {len(lines.segment):,} lines. Each shows "
            f"{chosen} of those that it stands for, and follows their course only roughly."
        )
    return lines


def _years(result: Result) -> list[int]:
    """List every year that the page may have to write."""
    tables = [table for table in (result.sites, result.evidence) if table is not None]
    columns = [table[end] for table in tables for end in ("year_from", "year_to")]
    columns += [result.segments["built"], pd.Series(result.boundaries)]
    years = {int(year) for column in columns for year in column.dropna().unique()}
    return sorted(years.union(dates.years_shown(result)))


def _road_facts(result: Result, drawn: Ints) -> dict[str, Any]:
    segments = result.segments
    name = next((column for column in segments if str(column).lower() == "name"), None)
    facts = listed(
        segments[["road", "active_by", "built", "cost"]].iloc[drawn],
        ("road", "active_by", "built", "cost"),
    )
    if name:
        facts["name"] = listed(segments[[name]].iloc[drawn].astype("string"), [name])[name]
    if result.ensemble is not None:
        facts |= listed(result.ensemble.iloc[drawn], ("reaches_10", "reaches_50", "reaches_90"))
    return facts | {
        "segment": segments["segment"].to_numpy(dtype=np.int64)[drawn],
        "informed": segments["informed"].to_numpy(dtype=np.int8)[drawn],
        "metres": np.rint(segments["length_km"].to_numpy()[drawn] * 1000).astype(np.int64),
    }


def _places(table: gpd.GeoDataFrame, names: tuple[str, ...], plane: Plane) -> dict[str, Any]:
    return {**listed(table, names), **plane.points(table.geometry.to_numpy())}


def _sites(table: gpd.GeoDataFrame, plane: Plane) -> dict[str, Any]:
    """List each site once, with the numbers of all its ``rows`` in the user's file."""
    rows: dict[str, list[int]] = {}
    for site, row in zip(table["id"], table["row"].tolist(), strict=True):
        rows.setdefault(site, []).append(row)
    return _places(table.drop_duplicates("id"), _SITE, plane) | {"rows": list(rows.values())}


def _stability(result: Result) -> dict[str, Any] | None:
    if result.stability is None:
        return None
    return {**listed(result.stability, _STABILITY), "site": site_rows(result, result.stability.id)}


def _evidence(result: Result, years: list[int], plane: Plane) -> dict[str, Any] | None:
    if (table := result.evidence) is None:
        return None
    evidence = _places(table, _EVIDENCE, plane) | {"rows": table[["row"]].to_numpy().tolist()}
    if "probability" in table:
        evidence["spot"] = find_spots(result)
        evidence["probability"] = fixed(table["probability"])
        evidence["curves"] = fixed(table[period_columns("p", years)])
    return evidence


def _outline(table: gpd.GeoDataFrame, plane: Plane, *, merge: bool = True) -> dict[str, Ints]:
    """Give the paths of a layer that has no values, and the ``row`` that each belongs to."""
    parts, owner = shapely.get_parts(table.geometry.to_numpy(), return_index=True)
    if merge:
        lines = merge_lines(parts, shapely.length(parts), simplify.LINES)
        parts, owner = lines.shapes, owner[lines.segment]
    parts, _ = smooth(parts, simplify.VERTICES)
    return {**plane.paths(parts), "row": table.index.to_numpy()[owner]}
