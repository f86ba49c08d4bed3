"""How the fit and the map change with rho."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Floats
from chronovia.engine import ACTIVE, Model

WIDE_SWEEP = 50_000_000
"""Up to this many children times stretches, a search of the whole network takes a few seconds."""


def rhos_around(rho: float, model: Model) -> Floats:
    """Give 0, and doublings from a sixteenth of ``rho`` to eight times it.

    A small rho makes every site search the whole network, so a large study starts at a half.
    """
    if len(model.children) * model.n_units > WIDE_SWEEP:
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
    model: Model, rhos: Floats, length_km: Floats, auc: Callable[[Floats], float] | None = None
) -> pd.DataFrame:
    """Activate the network with each rho.

    Returns
    -------
    DataFrame
        ``rho``; the ``auc`` that the given function finds for its alpha; the ``correlation`` with
        the model's own map and the ``mean_change`` from it; and ``active_km``, the road whose alpha
        ends at 0.5 or more.
    """
    own = model.alpha()

    def row(rho: float) -> dict[str, float]:
        alpha = own if rho == model.rho else model.with_rho(rho).alpha()
        return {
            "rho": rho,
            "auc": auc(alpha) if auc else np.nan,
            **map_change(own, alpha, length_km),
            "active_km": length_km[alpha[:, -1] >= ACTIVE].sum(),
        }

    return pd.DataFrame(map(row, rhos))


def summarise_sweep(table: pd.DataFrame, rho: float) -> dict[str, float | None]:
    """Give the most that the map changes when rho is halved or doubled."""
    near = table[table["rho"].between(rho / 2, rho * 2)]
    least = near["correlation"].min(skipna=False)
    return {
        "least_correlation": None if np.isnan(least) else float(least),
        "most_change": float(near["mean_change"].max()),
        "least_active_km": float(near["active_km"].min()),
        "most_active_km": float(near["active_km"].max()),
    }
