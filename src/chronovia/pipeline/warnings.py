"""Studies that can be run, but whose answer would mean less than their user thinks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import shapely

from chronovia.basics.words import WARNING, counted
from chronovia.basics.years import year_label
from chronovia.pipeline.defaults import building_years, is_beside_a_road, latest_year
from chronovia.pipeline.preparation import Prepared
from chronovia.pipeline.steps import wanted_steps

_FEWEST_TO_JUDGE = 10
"""Fewer dates than this may share a year by chance."""


def notices(prepared: Prepared) -> list[str]:
    """Give what the user must hear before any result: the warnings, and then the other notes."""
    inputs = prepared.inputs
    taking_part = prepared.sites[prepared.sites["role"].isin(["root", "child"])]
    found = [
        *inputs.warnings,
        *_unattached(prepared),
        *_undated(prepared),
        *_no_child(prepared, taking_part),
        *_rho_out_of_range(prepared),
        *_ancient_roots(taking_part),
        *_code_year(taking_part["year"], "sites that take part", "sites"),
    ]
    if inputs.evidence is not None:
        found += _code_year(inputs.evidence["year"], "dated items of evidence", "evidence")
        found += _unscored(prepared)
    if "dating" in wanted_steps(inputs.study):
        found += [*_outside_the_regions(prepared), *_unfounded_latest(prepared)]
        found += _built_before_earliest(prepared)
    return [*(WARNING + sentence for sentence in found), *inputs.notes]


def _outside_the_regions(prepared: Prepared) -> Iterator[str]:
    regions, segments = prepared.inputs.earliest, prepared.network.segments
    if not isinstance(regions, pd.DataFrame):
        return
    tree = shapely.STRtree(segments.geometry.to_numpy())
    inside = np.unique(tree.query(regions.geometry.to_numpy(), "intersects")[1])
    km = segments["length_km"].to_numpy()
    if (share := 1 - km[inside].sum() / km.sum()) > 0.1:
        yield (
            f"{share:.0%} of the road lies in no region that has a date for earliest, and takes "
            "the date of the nearest that has. Give every region a date, or cut the roads with "
            "area in [roads]."
        )


def _built_before_earliest(prepared: Prepared) -> Iterator[str]:
    if not isinstance(earliest := prepared.inputs.earliest, int):
        return
    built = building_years(prepared.inputs, prepared.network)
    if 4 * (before := (built < earliest).sum()) > len(built):
        yield (
            f"earliest is {year_label(earliest)}, after {before:,} of the "
            f"{counted(len(built), 'known building year')}, which the dating must then set aside. "
            f"The first is {year_label(built.min())}. Check earliest, and its era."
        )


def _unfounded_latest(prepared: Prepared) -> Iterator[str]:
    """Name a default ``latest`` that lies far past all that shows the network growing."""
    inputs, sites = prepared.inputs, prepared.sites
    if inputs.latest is not None:
        return
    built, earliest = building_years(inputs, prepared.network), inputs.earliest
    if earliest is None and built.empty:
        return
    if isinstance(earliest, pd.DataFrame):
        earliest = earliest["year"].min()
    first, latest = (
        built.min() if earliest is None else earliest,
        latest_year(inputs, prepared.network),
    )
    last = pd.concat([built, sites.loc[sites["role"] != "unattached", "year"]]).max()
    if pd.notna(last) and latest - last > (latest - first) / 4:
        yield (
            f"The roads are taken to have gone on opening until {year_label(latest)}, where the "
            f"periods end, though no site or known building year is later than {year_label(last)}. "
            "That may make every road too late. Give the year by which all had opened, as "
            "--latest or latest in [time]."
        )


def _unattached(prepared: Prepared) -> Iterator[str]:
    sites = prepared.sites
    km = sites.loc[sites["role"] == "unattached", "nearest_road_km"]
    if 2 * len(km) > len(sites):
        yield (
            f"{len(km):,} of {len(sites):,} sites are unattached and take no part: they lie over "
            f"{prepared.inputs.study.sites.reach_km:g} km from every road, and half of them over "
            f"{km.median():,.1f} km. Check that both files cover the same region, "
            "or raise reach_km in [sites]."
        )


def _undated(prepared: Prepared) -> Iterator[str]:
    roles, inputs = prepared.counts.roles, prepared.inputs
    attached = prepared.counts.sites - roles["unattached"]
    if 2 * roles["undated"] > attached:
        yield (
            f"{roles['undated']:,} of the {attached:,} sites by a road have no date in "
            f"'{inputs.study.sites.date}', and take no part. Check date in [sites]."
        )


def _no_child(prepared: Prepared, taking_part: pd.DataFrame) -> Iterator[str]:
    if prepared.counts.roles["child"]:
        return
    if len(taking_part) < 2:
        why = "Fewer than two sites are both dated within the periods and by a road."
    elif taking_part["year"].nunique() == 1:
        why = "All the sites that take part have the same date. Check date in [sites]."
    elif taking_part["period"].nunique() == 1:
        why = "All the sites fall in one period. Set boundaries in [time] that part them."
    else:
        why = (
            "No road leads from an earlier site to a later one. "
            "If the map has gaps, raise gap_km in [roads]."
        )
    yield f"No site is a child, so every probability of the paper's model is 0. {why}"


def _rho_out_of_range(prepared: Prepared) -> Iterator[str]:
    ensemble, rho = prepared.inputs.study.ensemble, prepared.parameters.rho
    if ensemble and ensemble.rho and rho and not ensemble.rho[0] <= rho <= ensemble.rho[1]:
        low, high = ensemble.rho
        yield (
            f"The ensemble draws rho from {low:g} to {high:g} per km, and the map uses {rho:.3g}. "
            "To see how sure the map is, give rho in [ensemble] a range that holds its value."
        )


def _ancient_roots(taking_part: pd.DataFrame) -> Iterator[str]:
    """Name a few sites that are older than the rest by over twice all that the rest span."""
    dated = taking_part.dropna(subset="year").sort_values("year")
    years = dated["year"].to_numpy(int)
    if len(years) < _FEWEST_TO_JUDGE:
        return
    few = np.arange(1, max(len(years) // 20, 1) + 1)
    gaps = years[few] - years[few - 1]
    apart = few[(gaps > 2 * (years[-1] - years[few])) & (gaps > 100)]
    if len(apart):
        count, first = apart[-1], dated.iloc[0]
        others = f" and {counted(count - 1, 'other site')} are" if count > 1 else " is"
        yield (
            f"'{first['name']}' ({year_label(years[0])}){others} {gaps[count - 1]:,} years older "
            f"than the other {len(years) - count:,} sites, so the spread starts from that root. "
            "If it does not belong to this network, leave it out with where in [sites]."
        )


def _code_year(years: pd.Series, what: str, table: str) -> Iterator[str]:
    counts = years.value_counts()
    if counts.sum() >= _FEWEST_TO_JUDGE and 2 * counts.iloc[0] > counts.sum():
        yield (
            f"{counts.iloc[0]:,} of the {counts.sum():,} {what} count at the same year, "
            f"{year_label(counts.index[0])}. If that is a code for a whole period, it cannot put "
            f"them in order: date them more closely, or list what the cells say under missing "
            f"in [{table}]."
        )


def _unscored(prepared: Prepared) -> Iterator[str]:
    inputs = prepared.inputs
    items, settings = inputs.evidence, inputs.study.evidence
    assert items is not None
    assert settings is not None
    undated = items["year"].isna().to_numpy()
    far = ~undated & ~is_beside_a_road(items, inputs, prepared.network)
    late = ~undated & ~far & items["period"].isin([len(inputs.boundaries)]).to_numpy(bool)
    late &= items["kind"].isin(["in use", "built"]).to_numpy()
    causes = {
        "with no date": undated,
        f"over {settings.radius_km:g} km from every road (see radius_km in [evidence])": far,
        "dated after the last period (see boundaries in [time])": late,
    }
    lost = sum(rows.sum() for rows in causes.values())
    if 2 * lost > len(items):
        why = "; ".join(f"{rows.sum():,} {cause}" for cause, rows in causes.items() if rows.any())
        yield f"{lost:,} of {len(items):,} items of evidence cannot be scored: {why}."
