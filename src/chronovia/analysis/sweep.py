"""How the fit and the map change with rho."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from chronovia.analysis.records import Sweep
from chronovia.basics.arrays import Floats
from chronovia.basics.progress import Advance
from chronovia.basics.thresholds import ACTIVE
from chronovia.engine import Routing
from chronovia.models.protocol import Redraws

WIDE_SWEEP = 50_000_000
"""Up to this many children times stretches, a search of the whole network takes a few seconds."""


def rhos_around(rho: float, routing: Routing) -> Floats:
    """Give 0, and doublings from a sixteenth of ``rho`` to eight times it.

    A small rho makes every site search the whole network, so a large study starts at a half.
    """
    if len(routing.children) * routing.n_stretches > WIDE_SWEEP:
        return rho * 2.0 ** np.arange(-1, 4)
    return np.append(0.0, rho * 2.0 ** np.arange(-4, 4))


def map_change(alpha: Floats, other: Floats, length_km: Floats) -> dict[str, float]:
    """Compare two maps over the periods after 0, with each segment weighted by its length.

    The ``correlation`` is NaN if either map is the same everywhere; ``mean_change`` is the mean
    absolute difference.
    """
    weight = length_km / length_km.sum()
    periods = range(min(1, alpha.shape[1] - 1), alpha.shape[1])
    moments = np.zeros(6)
    for period in periods:
        a, b = alpha[:, period], other[:, period]
        moments += [(weight * x).sum() for x in (a, b, a * a, b * b, a * b, abs(a - b))]
    a, b, aa, bb, ab, change = moments / len(periods)
    variances = np.array([aa - a * a, bb - b * b])
    varied = variances.min() > 1e-14
    correlation = np.clip((ab - a * b) / np.sqrt(variances.prod()), -1, 1) if varied else np.nan
    return {"correlation": float(correlation), "mean_change": float(change)}


def sweep(
    model: Redraws,
    rhos: Floats,
    length_km: Floats,
    auc: Callable[[Floats], float] | None = None,
    advance: Advance | None = None,
) -> pd.DataFrame:
    """Activate the network with each rho.

    Returns
    -------
    DataFrame
        ``rho``; the ``auc`` that the given function finds for its alpha; the ``correlation`` with
        the model's own map and the ``mean_change`` from it; and ``active_km``, the road whose alpha
        ends at 0.5 or more.
    """
    own, routing = model.alpha(), model.routing
    rows = []
    for rho in rhos:
        alpha = own if rho == routing.rho else model.with_routing(routing.with_rho(rho)).alpha()
        scores = {"auc": auc(alpha) if auc else np.nan, **map_change(own, alpha, length_km)}
        rows.append({"rho": rho, **scores, "active_km": length_km[alpha[:, -1] >= ACTIVE].sum()})
        if advance:
            advance(len(rows), len(rhos))
    return pd.DataFrame(rows)


def summarise_sweep(table: pd.DataFrame, rho: float) -> Sweep:
    """Give the most that the map changes when rho is halved or doubled."""
    near = table[table["rho"].between(rho / 2, rho * 2)]
    least = near["correlation"].min(skipna=False)
    return Sweep(
        least_correlation=None if np.isnan(least) else least,
        most_change=near["mean_change"].max(),
        least_active_km=near["active_km"].min(),
        most_active_km=near["active_km"].max(),
    )
