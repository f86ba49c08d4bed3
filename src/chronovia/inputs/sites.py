"""Rows gathered into sites, each with its period and its rank in every period."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.basics import limits
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.errors import refusal
from chronovia.basics.years import year_label
from chronovia.inputs.crs import LONLAT
from chronovia.inputs.dates import Span
from chronovia.inputs.periods import (
    default_boundaries,
    describe_periods,
    periods_of,
    ranks_by_period,
)
from chronovia.inputs.places import PlaceRows
from chronovia.inputs.ranks import NO_RANK, Vocabulary, status_periods
from chronovia.inputs.span import stated_boundaries
from chronovia.inputs.table import Table, quoted
from chronovia.study.settings import Study
from chronovia.study.sources import Evidence, Sites

_YEARS = ["year_from", "year_to", "year"]


@dataclass(frozen=True)
class SiteTables:
    """The fields of ``Inputs`` that come from the table of sites."""

    sites: gpd.GeoDataFrame
    site_rows: pd.DataFrame
    ranks: Ints
    held_ranks: pd.DataFrame
    boundaries: tuple[int, ...]


def _labels(table: Table, rows: pd.DataFrame) -> pd.Series:
    """Give each row its id, or else its name, or else its number."""
    labels = rows["id"].where(rows["id"] != "", rows["name"])
    prefix = f"{table.unit} " if (labels != "").any() else ""
    return labels.where(labels != "", [f"{prefix}{number}" for number in table.labels()])


def _points(rows: pd.DataFrame, period: Floats) -> gpd.GeoDataFrame:
    frame = rows[["id", "name", *_YEARS]].assign(period=period).reset_index(drop=True)
    frame["name"] = frame["name"].where(frame["name"] != "", frame["id"])
    frame = frame.astype(dict.fromkeys([*_YEARS, "period"], "Int64"))
    return gpd.GeoDataFrame(frame, geometry=gpd.points_from_xy(rows.lon, rows.lat, crs=LONLAT))


def _rows_to_sites(places: PlaceRows[Sites]) -> tuple[pd.DataFrame, Ints]:
    """Give the earliest row of each site, under an id of its own, and the site of each row."""
    table = places.table
    rows = places.rows.assign(id=_labels(table, places.rows), stated=places.rows["id"] != "")
    spot = [rows["id"], rows["lon"].round(7), rows["lat"].round(7)]
    rows["site"] = site = rows.groupby(spot, sort=False, dropna=False).ngroup().to_numpy()
    first = rows.sort_values(["site", *reversed(_YEARS), "name"]).drop_duplicates("site")

    stated = first[first["stated"] & first["lon"].notna()]
    origin = stated.index.to_series().groupby(stated["id"]).transform("first")
    table.refuse(
        origin.index[origin.index != origin].to_numpy(),
        lambda n: (
            f"The id '{rows['id'][n]}' is also in {table.unit} {table.labels()[origin[n]]}, "
            "at another position."
        ),
        'Give the rows of one site the same position, and other sites other ids; or set id = "".',
    )
    namesakes = first[first["id"].duplicated(keep=False)].sort_values(["lon", "lat"])
    taken, numbers, ids = set(first["id"]), dict[str, int](), []
    for label in namesakes["id"]:
        numbers[label] = next(
            n for n in count(numbers.get(label, 0) + 1) if f"{label} ({n})" not in taken
        )
        ids.append(f"{label} ({numbers[label]})")
    if ids:
        first.loc[namesakes.index, "id"] = ids
        table.note(f"sites that share a name are numbered from west to east: {quoted(numbers, 5)}.")
    if len(first) < len(rows):
        table.note(f"rows that share an id and a position are one site, making {len(first):,}.")
    return first, site


def _refuse_running_ids(table: Table, first: pd.DataFrame) -> None:
    """Refuse what looks like one site's rows of ranks, told apart only by a guessed id column."""
    keys = first[first["name"] != ""][["name", "lon", "lat"]].round(7)
    table.refuse(
        keys.index[keys.duplicated()].to_numpy(),
        lambda n: f"'{keys['name'][n]}' is also in another {table.unit}, here but with another id.",
        'If they are one site, set id = "" in [sites]. If they are two, name the id column there.',
    )


def _boundaries(
    table: Table, study: Study, status: dict[str, Span], years: pd.Series
) -> tuple[int, ...]:
    if boundaries := stated_boundaries(study.time.boundaries):
        table.findings.understood.append(describe_periods(boundaries, "as the study states"))
    elif status:
        boundaries = tuple(end for _, end in status.values())
        table.findings.understood.append(describe_periods(boundaries, "from the headers"))
    elif years.notna().any():
        boundaries = default_boundaries(int(years.min()), int(years.max()))
    else:
        boundaries = (0,)
    if len(boundaries) > limits.PERIODS:
        cause = f"There are {len(boundaries):,} periods, and the limit is {limits.PERIODS:,}."
        raise refusal(cause, "Give fewer boundaries in [time].", table.file)
    for header, (start, end) in status.items():
        if cutting := [year for year in boundaries if start < year < end]:
            cause = f"The boundary {cutting[0]} falls within the period of the column '{header}'."
            table.findings.add(cause, "Remove it, or leave [time] to the headers.", table.file)
    return boundaries


def _check_weights(
    places: PlaceRows[Sites], weights: dict[str, float], ranks: Ints, unranked: Ints
) -> None:
    """Refuse what Model 2 cannot weigh among the sites that are reached."""
    table, source = places.table, places.source
    if not (source.rank or source.status):
        fix = 'Name the column of ranks in [sites], such as rank = "status".'
        raise refusal("rank_weights is set, but no column gives ranks.", fix, table.file)
    fix = "Give it one of the ranks, or remove rank_weights."
    table.refuse(unranked, "This site has no rank.", fix, source.rank or "")
    used = [source.ranks[rank] for rank in np.unique(ranks) if rank != NO_RANK]
    weighted = {word.casefold() for word in weights}
    if unweighted := [rank for rank in used if rank.casefold() not in weighted]:
        cause = f"rank_weights has no weight for {quoted(unweighted)}."
        table.findings.add(cause, "Give one for every rank in use.", table.file)


def build_sites(places: PlaceRows[Sites], study: Study) -> SiteTables:
    """Gather rows into sites, and date and rank them."""
    table, source, rows = places.table, places.source, places.rows
    known = len(table.findings.found)
    first, site = _rows_to_sites(places)
    if source.rank and not study.sites.id:
        _refuse_running_ids(table, first)
    status = status_periods(table, source.status)
    boundaries = _boundaries(table, study, status, first["year"])

    vocabulary = Vocabulary(source)
    years: dict[str, float | pd.Series] = {header: end for header, (_, end) in status.items()}
    if source.rank:
        years[source.rank] = rows["year"]
    columns = [(vocabulary.read(table, header), year) for header, year in years.items()]
    held = pd.concat(
        pd.DataFrame({"site": site, "rank": rank, "year": year}).loc[rank != NO_RANK]
        for rank, year in columns or [(np.full(len(site), NO_RANK), np.nan)]
    )
    if study.model.rank_weights:
        undated = held["year"].isna() & held["site"].isin(held.dropna()["site"])
        cause = "This rank has no date, and the site has another that does."
        table.refuse(held.index[undated].to_numpy(), cause, "Date it, or remove the row.")
    ranks = ranks_by_period(held, len(first), boundaries)
    if status and not source.date:
        earliest = held.groupby("site")["year"].min().astype(float)
        period = periods_of(earliest.reindex(range(len(first)), fill_value=np.inf), boundaries)
    else:
        period = periods_of(first["year"], boundaries)

    reached = period < len(boundaries)
    if study.model.rank_weights and len(table.findings.found) == known:
        # Default periods may yet grow, and take in any later rank.
        in_use = ranks[reached] if study.time.boundaries or status else held["rank"].to_numpy()
        unranked = first.index[reached & (ranks[:, 0] == NO_RANK)].to_numpy()
        _check_weights(places, study.model.rank_weights, in_use, unranked)
    if not reached.any() and not table.findings.found:
        last = "" if np.isnan(period).all() else f" to {year_label(boundaries[-1])} or earlier"
        cause = f"No site is dated{last}."
        raise refusal(cause, "Check the dates, and the boundaries in [time].", table.file)
    site_rows = pd.DataFrame({"row": table.cells.index, "site": site})
    sites = _points(first, period)
    sites.insert(5, "ended", rows["ended"].groupby(site).max().astype("Int64"))
    return SiteTables(sites, site_rows, ranks, held, boundaries)


def build_evidence(places: PlaceRows[Evidence], boundaries: Sequence[int]) -> gpd.GeoDataFrame:
    """Give one point for each row of evidence."""
    rows = places.rows.assign(id=_labels(places.table, places.rows))
    evidence = _points(rows, periods_of(rows["year"], boundaries))
    evidence.insert(0, "row", places.table.cells.index)
    evidence.insert(3, "kind", rows["kind"])
    return evidence
