"""A user's own influence function, in place of the decay."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from chronovia.basics import limits
from chronovia.basics.errors import refusal
from chronovia.engine import Routing
from chronovia.engine.influence import TABLE, Law
from chronovia.engine.routes import distances

Influence = Callable[..., ArrayLike]
"""Takes an array of distances in km and, if it names them, ``parent`` and ``child`` tables."""


def with_own_influence(routing: Routing, sites: pd.DataFrame, influence: Influence) -> Routing:
    """Put a user's function in place of the decay, by tabulating it for all pairs of sites."""
    n_sites = len(sites)
    if n_sites > limits.SITES_WITH_OWN_INFLUENCE:
        cause = f"Your own influence function can serve {limits.SITES_WITH_OWN_INFLUENCE:,} sites."
        raise refusal(cause, f"Use a built-in decay for these {n_sites:,}.")
    table = distances(routing, np.arange(n_sites))
    joined = np.isfinite(table)
    wanted = {"parent", "child"} & _parameters(influence)
    for rows in np.array_split(np.arange(n_sites), n_sites**2 // 1_000_000 + 1):
        child, parent = np.nonzero(joined[rows])
        pair = {"child": rows[child], "parent": parent}
        km = table[pair["child"], parent]
        extra = {name: sites.iloc[pair[name]].reset_index(drop=True) for name in wanted}
        values = np.asarray(influence(km, **extra), float)
        if values.shape not in (km.shape, ()):
            cause = f"The influence function gave shape {values.shape} for {len(km)} distances."
            raise refusal(cause, "Return one number for each distance.")
        values = np.broadcast_to(values, km.shape)
        if len(bad := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))):
            cause = f"The influence function gave {values[bad[0]]} at {km[bad[0]]:g} km."
            raise refusal(cause, "Return finite numbers that are 0 or more.")
        table[pair["child"], parent] = values
    table[~joined] = 0
    for site in np.flatnonzero(routing.has_parent):
        strongest = table[site, routing.period < routing.period[site]].max()
        if strongest == 0 and routing.period[site] < routing.n_periods:
            cause = f"The influence function gives 0 for every parent of {sites['id'].iloc[site]}."
            raise refusal(cause, "Let it stay above 0 at long distances.")
    table /= np.maximum(table.max(axis=1, keepdims=True), 1e-300)
    return replace(routing, law=Law.of(TABLE, routing.law.weight, table))


def _parameters(function: Any) -> set[str]:
    try:
        return set(inspect.signature(function).parameters)
    except ValueError:  # compiled functions may have no signature
        return set()
