"""What the road map and the evidence say of single roads, as items for the dating model."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import shapely
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from chronovia.basics import limits
from chronovia.basics.arrays import Bools, Floats, Ints
from chronovia.models.dating.items import Items
from chronovia.network.paths import Paths
from chronovia.network.stretches import Stretches
from chronovia.pipeline.preparation import Prepared

_SAME_SPOT_KM = 0.02


@dataclass(frozen=True)
class Names:
    """The roads' names, and a matrix with a 1 for each name that a stretch bears."""

    names: list[str]
    borne: csr_array

    @classmethod
    def of(cls, names: pd.Series) -> Self:
        """Take each stretch's tuple of names."""
        each = names.reset_index(drop=True).explode().dropna()
        code, distinct = pd.factorize(each, sort=True)
        cells = np.ones(len(each)), (each.index.to_numpy(int), code)
        return cls(list(distinct), csr_array(cells, shape=(len(names), max(len(distinct), 1))))

    def roads(self, km: Floats, unnamed: Ints) -> Ints:
        """Give each stretch's road: the shortest named road that it is part of, if any."""
        stretch, name = self.borne.nonzero()
        longest_first = np.argsort(-(km @ self.borne)[name], kind="stable")
        road = unnamed + len(self.names)
        road[stretch[longest_first]] = name[longest_first]
        return road


@dataclass(frozen=True)
class Known:
    """Every statement about a stretch.

    Attributes
    ----------
    table
        A row each: ``stretch``, ``kind``, the years ``first`` and ``last`` (infinite if not given),
        ``is_drawn`` (whether it is from the road map), ``is_site`` (whether it repeats a site), and
        ``source``, a position in ``sources``. A road with a building year and none of closing has
        the kind "not closed".
    guessed
        Each row's stretch in each guess of the campaigns.
    sources
        ``kind``, ``first``, ``last``, ``name``, and for evidence its ``row`` and ``id``. The
        stretches of one road that have the same years are one source.
    unplaced
        For each row of the evidence, why it says nothing; or an empty text.
    """

    table: pd.DataFrame
    guessed: Ints
    sources: pd.DataFrame
    unplaced: pd.Series

    @classmethod
    def of(
        cls, prepared: Prepared, stretches: Stretches, facts: pd.DataFrame, guesses: int
    ) -> Self:
        """Gather the statements. ``facts`` has a row for each stretch."""
        drawn = _drawn(facts, has_closed=prepared.inputs.study.roads.closed is not None)
        found, guessed, unplaced = _found(prepared, stretches, guesses)
        table = pd.concat([drawn, found], ignore_index=True)
        guessed = np.vstack([np.repeat(drawn[["stretch"]].to_numpy(np.int32), guesses, 1), guessed])
        keys = ["kind", "first", "last", "name", "row", "id"]
        table["source"] = table.groupby(keys, dropna=False, sort=False).ngroup()
        sources = table.drop_duplicates("source")[keys].reset_index(drop=True)
        order = np.lexsort([table[key].to_numpy(float) for key in ("last", "first", "stretch")])
        return cls(table.iloc[order].reset_index(drop=True), guessed[order], sources, unplaced)

    def years(self, *kinds: str) -> Floats:
        """List the years that statements of these kinds name."""
        ends = self.table.loc[self.table["kind"].isin(kinds), ["first", "last"]].to_numpy(float)
        return np.asarray(ends[np.isfinite(ends)])

    def opening(self, widest: float) -> Items:
        """Give what is known of opening. A range of over ``widest`` years is only a bound."""
        kind, first, last = (self.table[key].to_numpy() for key in ("kind", "first", "last"))
        is_built, is_not_yet = kind == "built", kind == "not yet"
        after = np.select([is_built, is_not_yet], [first, first + 1], -np.inf)
        by = np.where(is_not_yet, np.inf, last)
        return self._items(after, by, is_built & (last - first <= widest))

    def closing(self) -> Items:
        """Give what is known of closing.

        A road in use after the last known closing has a known fate, as a closed one has. Without
        any such road, closed ones cannot show how common closing was, and are only bounds.
        """
        kind, first, last = (self.table[key].to_numpy() for key in ("kind", "first", "last"))
        is_closed, end = kind == "closed", self.years("closed").max(initial=-np.inf)
        cases = [is_closed, kind == "in use", (kind == "not closed") & np.isfinite(end)]
        after = np.select(cases, [first, first + 0.5, limits.YEAR], -np.inf)
        stayed_open = np.isfinite(end) & (after > end)
        is_date = stayed_open | (is_closed & np.isfinite(first) & stayed_open.any())
        return self._items(after, np.where(is_closed, last, np.inf), is_date)

    def _items(self, first: Floats, last: Floats, is_date: Bools) -> Items:
        stretch, is_drawn, source = (
            self.table[key].to_numpy() for key in ("stretch", "is_drawn", "source")
        )
        items = Items(stretch, self.guessed, first, last, is_date, is_drawn, source)
        return items[np.isfinite(first) | np.isfinite(last)]


def _statements(
    stretch: Ints, kind: object, first: Floats, last: Floats, **more: object
) -> pd.DataFrame:
    columns = {"stretch": stretch, "kind": kind, "first": first, "last": last}
    table = pd.DataFrame(
        columns | {"is_drawn": False, "is_site": False, "row": pd.NA, "id": pd.NA} | more
    )
    return table.astype(
        {"stretch": int, "kind": object, "name": "string", "row": "Int64", "id": "string"}
    )


def _years(table: pd.DataFrame, prefix: str) -> tuple[Floats, Floats]:
    first = table[f"{prefix}_from"].to_numpy(float, na_value=-np.inf)
    return first, table[f"{prefix}_to"].to_numpy(float, na_value=np.inf)


def _drawn(facts: pd.DataFrame, *, has_closed: bool) -> pd.DataFrame:
    is_built, is_closed = facts["built_to"].notna(), facts["closed_to"].notna()
    tables = []
    for kind, rows in (
        ("built", facts[is_built]),
        ("closed", facts[is_closed]),
        ("not closed", facts[is_built & ~is_closed & has_closed]),
    ):
        years = _years(rows, "built" if kind == "built" else "closed")
        name = rows["label"].to_numpy()
        tables.append(_statements(rows.index.to_numpy(), kind, *years, is_drawn=True, name=name))
    return pd.concat(tables)


def _found(
    prepared: Prepared, stretches: Stretches, guesses: int
) -> tuple[pd.DataFrame, Ints, pd.Series]:
    """Put the evidence on the roads."""
    evidence, settings = prepared.inputs.evidence, prepared.inputs.study.evidence
    if evidence is None or settings is None:
        nothing = _statements(np.empty(0, int), "", np.empty(0), np.empty(0), name="")
        return nothing, np.empty((0, guesses), np.int32), pd.Series(dtype="string")
    first, last = _years(evidence, "year")
    is_dated = np.isfinite(first) | (np.isfinite(last) & (evidence["kind"] != "not yet").to_numpy())
    points, row = shapely.get_coordinates(evidence.geometry.to_numpy(), return_index=True)
    points, row = points[is_dated[row]], row[is_dated[row]]
    near, stretch, guessed = _place(prepared, stretches, points, settings.radius_km, guesses)
    points, row = points[near], row[near]

    unplaced = np.where(is_dated, f"no road within {settings.radius_km:g} km", "no date").astype(
        object
    )
    unplaced[is_dated & ~evidence.geometry.notna().to_numpy()], unplaced[row] = "no position", ""
    rows = evidence.iloc[row]
    more = {key: rows[key].to_numpy() for key in ("name", "row", "id")}
    more["is_site"] = _repeats_a_site(prepared, points, first[row], last[row])
    table = _statements(stretch, rows["kind"].to_numpy(), first[row], last[row], **more)
    return table, guessed, pd.Series(unplaced, evidence.index, "string")


def _place(
    prepared: Prepared, stretches: Stretches, points: Floats, radius_km: float, guesses: int
) -> tuple[Ints, Ints, Ints]:
    """Give the points near a road, the nearest stretch of each, and its stretch in each guess.

    A point is taken to be uncertain by half its distance from the road, so a stretch that is
    hardly further than the nearest gets a share of the guesses.
    """
    paths = Paths.of(prepared.network.segments.geometry.to_numpy())
    feet, km = prepared.measure.feet(points, paths, radius_km, nearest_by=radius_km / 2)
    pairs = pd.DataFrame(
        {
            "point": feet.point,
            "km": km.round(5),
            "stretch": stretches.of_segment[paths.line[feet.piece]],
        }
    )
    pairs = pairs.sort_values(list(pairs)).drop_duplicates(["point", "stretch"])
    near, nearest, owner = np.unique(pairs["point"], return_index=True, return_inverse=True)
    km, stretch = pairs["km"].to_numpy(), pairs["stretch"].to_numpy(np.int32)
    least = km[nearest][owner]
    weight = np.exp(-(km**2 - least**2) / (2 * np.maximum(least / 2, radius_km / 100) ** 2))
    shares = np.cumsum(weight / np.bincount(owner, weight)[owner])
    marks = np.arange(len(near))[:, None] + (np.arange(guesses) + 0.5) / guesses
    return near, stretch[nearest], stretch[np.searchsorted(shares, marks)]


def _repeats_a_site(prepared: Prepared, points: Floats, first: Floats, last: Floats) -> Bools:
    """Mark the items that have the place and the date of a site."""
    sites = prepared.sites[prepared.sites["year"].notna() & ~prepared.sites.is_empty]
    places, row = shapely.get_coordinates(sites.geometry.to_numpy(), return_index=True)
    if not (len(places) and len(points)):
        return np.zeros(len(points), bool)
    embed, year = prepared.measure.embed, np.floor((first.clip(-1e9) + last) / 2)
    dated = np.column_stack([embed(places), sites["year"].to_numpy(float)[row]])
    away = KDTree(dated).query(np.column_stack([embed(points), year]))[0]
    return np.asarray(away <= _SAME_SPOT_KM)
