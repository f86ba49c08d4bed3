"""The known dates and items that disagree with everything around them."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from chronovia.analysis.held_out import RANGE, HeldOut
from chronovia.basics.arrays import Bools, Ints, evenly
from chronovia.basics.years import year_label, year_span
from chronovia.models.dating.estimate import MOST_SHARED, Curves, Estimate
from chronovia.pipeline.known import Known
from chronovia.results.history import YEARS, whole_years

IMPROBABLE = 0.02
"""An item is listed if the other roads give it less than this chance."""
FAR_OUT, UNLIKELY = 0.4, 0.2
"""So is one that lies this share of the span from the likely year, with less than this chance."""
FEWEST_SOURCES = 5
"""With fewer, an item has too little around it to be called improbable."""

Tested = Mapping[str, tuple[Estimate, HeldOut]]
"""The estimates of "opening" and perhaps "closing", each with its held-out test."""


def contradictions(
    tested: Tested, sources: pd.DataFrame, place: Callable[[Ints], pd.DataFrame]
) -> pd.DataFrame:
    """List the sources that the rest makes improbable, those that may do most harm first."""
    rows = pd.concat(_suspects(*pair).assign(about=about) for about, pair in tested.items())
    rows = rows.sort_values("harm", ascending=False, kind="stable").drop_duplicates("source")
    rows, named = rows.reset_index(), sources.iloc[rows["source"]].reset_index()
    columns = [
        pd.DataFrame({"item": _names(named), "row": named["row"], "says": _statements(named)}),
        rows["about"].astype("string"),
        whole_years(rows[list(YEARS)].to_numpy(), ("expected_early", "expected", "expected_late")),
        rows[["chance", "set_aside"]],
        place(rows["stretch"].to_numpy()),
    ]
    return pd.concat(columns, axis=1)


def _suspects(estimate: Estimate, found: HeldOut) -> pd.DataFrame:
    """Judge each source by its middling stretch, and any part that is in doubt by itself.

    Its harm is the years by which it is off, times the road that it dates, times a doubt that falls
    as its chance rises. An item of evidence counts as one typical run of road.
    """
    items, prior, stretches = estimate.items, estimate.chances.prior, estimate.chances.map.stretches
    years, chance = found.years.copy(), found.chance.copy()
    aside = evenly(np.flatnonzero(estimate.is_set_aside), MOST_SHARED)
    without_them = Curves.unheld(estimate.chances, items.stretch[aside])
    years[aside], chance[aside] = without_them.year_at(RANGE), without_them.chance_of(items[aside])
    off = np.maximum(items.first - years[:, 1], years[:, 1] - items.last).clip(1)
    table = pd.DataFrame(np.where(years > prior.last_year, np.nan, years), columns=YEARS).assign(
        source=items.source,
        stretch=items.stretch,
        chance=chance,
        doubted=estimate.is_set_aside | _clashes(estimate),
        set_aside=estimate.is_set_aside & ~(items.is_drawn & prior.allows(items)),
        off=off,
        km=np.where(items.is_drawn, stretches.km[items.stretch], stretches.typical_km),
    )
    table = table.dropna(subset="chance").sort_values("chance", kind="stable")
    parts = table.groupby(["source", "doubted"])
    table["harm"] = table["off"] * parts["km"].transform("sum") / (1 + table["chance"] / IMPROBABLE)
    table = table[parts.cumcount() == parts["km"].transform("size") // 2]
    is_far = (table["chance"] < UNLIKELY) & (table["off"] > FAR_OUT * np.ptp(prior.years))
    has_company = len(np.unique(items.source)) >= FEWEST_SOURCES
    return table[table["doubted"] | ((is_far | (table["chance"] < IMPROBABLE)) & has_company)]


def _clashes(estimate: Estimate) -> Bools:
    """Mark the items that another on the same stretch rules out, by more than a little."""
    items, own = estimate.items, estimate.own
    first, last = np.full(len(estimate.first), -np.inf), np.full(len(estimate.first), np.inf)
    np.maximum.at(first, own.stretch, own.first)
    np.minimum.at(last, own.stretch, own.last)
    gap = np.maximum(first[items.stretch] - items.last, items.first - last[items.stretch])
    return np.asarray(items.is_placed & (gap > 1 + 0.02 * np.ptp(estimate.chances.prior.years)))


def evidence_use(known: Known, tested: Tested, evidence: pd.DataFrame | None) -> pd.Series:
    """Say of each row of the evidence whether it was used, or why not."""
    use = known.unplaced.replace("", "used")
    if evidence is not None:
        for estimate, _ in tested.values():
            rows = known.sources["row"].iloc[estimate.items.source[estimate.is_set_aside]]
            use[evidence["row"].isin(rows.dropna())] = "set aside as a contradiction"
    return use


def described(sources: pd.DataFrame) -> list[str]:
    """Name each source, with what it says."""
    return list(_names(sources) + " (" + _statements(sources) + ")")


def _names(sources: pd.DataFrame) -> pd.Series:
    return sources["name"].fillna("item " + sources["id"]).fillna("a road").str[:80]


def _statements(sources: pd.DataFrame) -> pd.Series:
    def statement(kind: str, first: float, last: float) -> str:
        if np.isinf(first):
            return kind if np.isinf(last) else f"{kind} by {year_label(int(last))}"
        return f"{kind.replace('not yet', 'not yet open')} {year_span(int(first), int(last))}"

    said = map(statement, sources["kind"], sources["first"], sources["last"])
    return pd.Series(list(said), sources.index, "string")
