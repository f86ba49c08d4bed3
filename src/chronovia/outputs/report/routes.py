"""What a click explains: the sites behind a road, and the parents and routes of a site."""

from typing import Any

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Ints
from chronovia.outputs.report import simplify
from chronovia.outputs.report.columns import fixed, site_rows
from chronovia.outputs.thinning import Lines
from chronovia.results.result import Result

LEAST = 0.01
"""Sites and parents with a lower probability are not listed."""

_PARENTS_OF_A_SITE = 5


def site_routes(result: Result, lines: Lines, notes: list[str]) -> dict[str, Any]:
    """List, for each site, the lines by which it may have been reached.

    ``probability`` is the highest phi among the segments that a line stands for, so that a route
    has no holes. The phi of the line's own segment is lower by ``shortfall``.
    """
    table = result.contributions(at_least=LEAST)
    segment, phi = table["segment"].to_numpy(), fixed(table["probability"])
    line = lines.of_segment[segment]
    steps = pd.DataFrame(
        {
            "site": site_rows(result, table["site"]),
            "line": line,
            "phi": phi,
            "own": phi * (lines.segment[line] == segment),
        }
    )
    steps = steps[line >= 0].groupby(["site", "line"], as_index=False).max()
    is_complete = len(steps) <= simplify.ROUTE_STEPS
    if not is_complete:
        steps = steps.nlargest(simplify.ROUTE_STEPS, "phi").sort_index()
        notes.append("The least likely parts of the sites’ routes are left out.")
    return {
        "least": LEAST,
        "complete": is_complete,
        "start": _starts(steps["site"], result.sites["id"].nunique()),
        "line": steps["line"].to_numpy(),
        "probability": steps["phi"].to_numpy(),
        "shortfall": (steps["phi"] - steps["own"]).to_numpy(),
    }


def parents(result: Result, lines: Lines) -> dict[str, Any]:
    """List each site's likeliest parents and, if there is room, the route from each."""
    pairs = result.parents
    best = pairs.groupby("child", observed=True)["probability"].idxmax()
    pairs = pairs[(pairs["probability"] >= LEAST) | pairs.index.isin(best)]
    pairs = pairs.assign(row=site_rows(result, pairs["child"]))
    pairs = pairs.sort_values(["row", "probability"], ascending=[True, False])
    pairs = pairs.groupby("row").head(_PARENTS_OF_A_SITE)
    return {
        "start": _starts(pairs["row"], result.sites["id"].nunique()),
        "site": site_rows(result, pairs["parent"]),
        "probability": fixed(pairs["probability"]),
        "km": pairs["distance_km"].round(1).tolist(),
        "route": _pair_routes(result, lines, pairs[["parent", "child"]]),
    }


def _pair_routes(result: Result, lines: Lines, pairs: pd.DataFrame) -> dict[str, Ints] | None:
    if len(result.sites) > simplify.PARENT_SEARCH:
        return None
    steps = result.routes(pairs)
    keys = pd.MultiIndex.from_frame(steps[["parent", "child"]])
    steps = steps.assign(
        pair=pd.MultiIndex.from_frame(pairs).get_indexer(keys),
        line=lines.of_segment[steps["segment"].to_numpy(dtype=np.int64)],
    )
    steps = steps[steps["line"] >= 0].groupby(["pair", "line"], as_index=False)["share"].max()
    if len(steps) > simplify.ROUTE_STEPS:
        return None
    return {
        "start": _starts(steps["pair"], len(pairs)),
        "line": steps["line"].to_numpy(dtype=np.int64),
        "probability": fixed(steps["share"]),
    }


def _starts(groups: pd.Series, n_groups: int) -> Ints:
    return np.searchsorted(groups.to_numpy(), np.arange(n_groups + 1))
