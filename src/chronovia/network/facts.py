"""The names and known dates of each segment, from every line that was drawn over it."""

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Ints
from chronovia.inputs.data import ROAD_YEARS
from chronovia.network.ways import Ways


def no_facts(count: int) -> pd.DataFrame:
    """Give the facts of segments about which nothing is known."""
    facts = pd.DataFrame(index=range(count), columns=ROAD_YEARS, dtype="Int64")
    facts.insert(0, "names", pd.Series([()] * count, dtype=object))
    return facts


def stretch_facts(lines: pd.DataFrame, kept: Ways, duplicates: Ways) -> pd.DataFrame:
    """Give a row for each ``kept`` stretch, from the facts of the ``lines`` that it lies on.

    A stretch that was drawn twice has the names of both lines. It opened with the earlier, and
    closed with the later, so not at all unless both did.
    """
    facts = lines.iloc[kept.source].reset_index(drop=True)
    if not len(duplicates.source) or lines.equals(no_facts(len(lines))):
        return facts
    shared = np.unique(duplicates.original)
    copies = lines.iloc[np.concatenate([kept.source[shared], duplicates.source])]
    copies = copies.set_axis(np.concatenate([shared, duplicates.original]))
    for key, keep in (("built", "first"), ("closed", "last")):
        span = copies[[f"{key}_from", f"{key}_to"]]
        span = span.assign(middle=span.sum(axis=1, skipna=False))
        span = span.sort_values(["middle", f"{key}_to"], na_position="last")
        chosen = span[~span.index.duplicated(keep)].drop(columns="middle")
        for column, years in chosen.items():  # all at once, pandas fails if some are missing
            facts.loc[chosen.index, column] = years.array
    names = facts["names"].to_numpy(object, copy=True)
    for stretch, more in copies["names"].items():
        names[stretch] = tuple(sorted({*names[stretch], *more}))
    return facts.assign(names=names)


def segment_facts(stretches: pd.DataFrame, original: Ints) -> pd.DataFrame:
    """Give each segment the facts of its ``original``, or none where that is -1."""
    return pd.concat([stretches, no_facts(1)]).iloc[original].reset_index(drop=True)
