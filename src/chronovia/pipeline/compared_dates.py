"""The dates of several runs, side by side. They do not depend on the runs' periods."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from chronovia.analysis.matching import Pieces
from chronovia.basics.arrays import Floats
from chronovia.basics.words import counted
from chronovia.pipeline.comparable import Runs
from chronovia.results.history import YEARS


def compare_dates(runs: Runs, pieces: Pieces, km: Floats) -> tuple[dict[str, Any], pd.DataFrame]:
    """Give columns for the pieces of road, and a row of figures for each run. All have dates."""
    columns: dict[str, Any] = {}
    rows, first = [], None
    for number, (run, segment) in enumerate(zip(runs.values(), pieces.segment, strict=True), 1):
        assert run.dates is not None
        assert run.record.dating is not None
        dates = run.dates.set_index("segment").loc[segment, ["order", *YEARS]]
        columns |= {f"{name}_{number}": column.array for name, column in dates.items()}
        order, early, year, late = dates.to_numpy(float, na_value=np.nan).T
        first = first or (order, early, year, late)
        if number > 1:
            columns[f"year_diff{number}"] = pd.array(year - first[2], "Int64")
        overlap = np.where(
            np.isnan(year - first[2]), np.nan, (early <= first[3]) & (first[1] <= late)
        )
        changes = {
            "order_change": abs(order - first[0]),
            "year_change": abs(year - first[2]),
            "year_shift": year - first[2],
            "ranges_overlap": overlap,
        }
        own = run.record.dating.model_dump(
            include={"median_year", "median_range", "years_off", "coverage"}
        )
        rows.append(
            own | {name: np.average(values, weights=km) for name, values in changes.items()}
        )
    return columns, pd.DataFrame(rows)


def describe_dates(runs: pd.DataFrame) -> Iterator[str]:
    """Say how each run's dates differ from those of the first."""
    first = runs["run"].iloc[0]
    for run in runs.iloc[1:].itertuples():
        if np.isnan(run.year_change):
            undated = first if pd.isna(runs["median_year"].iloc[0]) else run.run
            yield (
                f"{undated} has no years, so only the order of the roads is compared. On a scale "
                f"from 0 to 1, {run.run} differs from {first} by {run.order_change:.2f} on average."
            )
            continue
        shift, side = abs(round(run.year_shift)), "later" if run.year_shift > 0 else "earlier"
        way = f", and are {counted(shift, 'year')} {side} on the whole" if shift else ""
        yield (
            f"The likely years of {run.run} differ from those of {first} by "
            f"{counted(round(run.year_change), 'year')} on average{way}. The 80% ranges overlap on "
            f"{run.ranges_overlap:.0%} of the road."
        )
