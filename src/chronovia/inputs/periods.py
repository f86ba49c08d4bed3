"""Periods, and the period of each site, rank and item of evidence."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.words import counted
from chronovia.basics.years import year_label
from chronovia.inputs.data import Inputs
from chronovia.inputs.ranks import NO_RANK

_MOST_DEFAULT_PERIODS = 12


def default_boundaries(earliest: int, latest: int) -> tuple[int, ...]:
    """Cover the years with the smallest step of 1, 2 or 5 x 10^k that gives at most 12 periods."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    spans = (range(-(-earliest // step) * step, latest + step, step) for step in steps)
    return tuple(next(span for span in spans if len(span) <= _MOST_DEFAULT_PERIODS))


def periods_of(years: pd.Series, boundaries: Sequence[int]) -> Floats:
    """Give each year's period: NaN for no year, and the number of periods for a late one."""
    known = years.to_numpy(float, na_value=np.nan)
    return np.where(np.isnan(known), np.nan, np.searchsorted(boundaries, known))


def describe_periods(boundaries: Sequence[int], origin: str) -> str:
    """Say where the periods end, and where that comes from."""
    if len(boundaries) == 1:
        return f"1 period, {origin}, ends in {year_label(boundaries[0])}."
    verb, ends = "ends" if len(boundaries) == 1 else "end", ", ".join(map(year_label, boundaries))
    return f"{counted(len(boundaries), 'period')}, {origin}, {verb} in {ends}."


def ranks_by_period(held: pd.DataFrame, sites: int, boundaries: Sequence[int]) -> Ints:
    """Turn the ``rank`` that a ``site`` held from a ``year`` into a rank for every period."""
    periods = len(boundaries)
    held = held.assign(period=periods_of(held["year"], boundaries))
    ranks = np.full((sites, periods + 1), NO_RANK, dtype=np.int16)
    held = held.sort_values(["year", "rank"], ascending=[True, False])
    first = held.drop_duplicates("site")
    ranks[first["site"], 0] = first["rank"]
    dated = held.dropna().drop_duplicates(["site", "year"])
    last = dated.drop_duplicates(["site", "period"], keep="last")
    ranks[last["site"], last["period"].astype(int)] = last["rank"]
    for period in range(1, periods):
        np.copyto(ranks[:, period], ranks[:, period - 1], where=ranks[:, period] == NO_RANK)
    return ranks[:, :periods].astype(np.int32)


def with_periods(inputs: Inputs, boundaries: tuple[int, ...]) -> Inputs:
    """Sort the dated sites, their ranks and the evidence into default periods."""
    sites, evidence = (
        None
        if places is None
        else places.assign(period=pd.array(periods_of(places["year"], boundaries), "Int64"))
        for places in (inputs.sites, inputs.evidence)
    )
    time = inputs.study.time.model_copy(update={"boundaries": boundaries})
    return replace(
        inputs,
        study=inputs.study.model_copy(update={"time": time}),
        sites=sites,
        ranks=ranks_by_period(inputs.held_ranks, len(inputs.sites), boundaries),
        evidence=evidence,
        boundaries=boundaries,
        understood=(*inputs.understood, describe_periods(boundaries, "by default")),
        has_default_periods=False,
    )
