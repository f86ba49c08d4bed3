"""From inputs and their network to the model."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from chronovia.basics import limits
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.errors import refusal
from chronovia.engine import Model
from chronovia.engine.graph import Graph, contract, has_parent
from chronovia.engine.influence import EXPONENTIAL, POWER, TABLE, Law, rank_weights
from chronovia.engine.routes import distances, spacing_km
from chronovia.inputs.data import Inputs
from chronovia.models.extended import extend
from chronovia.network.data import Network

Influence = Callable[..., ArrayLike]
"""Takes an array of distances in km and, if it names them, ``parent`` and ``child`` tables."""


def link_km(network: Network, n_sites: int) -> Floats:
    """Give the length of each site's shortest link; NaN for an unattached site."""
    km = np.full(n_sites, np.nan)
    np.fmin.at(km, network.link_site, network.link_km)
    return km


def build_model(inputs: Inputs, network: Network) -> tuple[Model, float | None]:
    """Give the paper's model, and the rho of its spacing rule where that has a value."""
    settings, n_periods = inputs.study.model, len(inputs.boundaries)
    period = inputs.sites["period"].to_numpy(np.int32, na_value=n_periods, copy=True)
    period[np.isnan(link_km(network, len(period)))] = n_periods
    law = Law.of(
        POWER if settings.decay == "power" else EXPONENTIAL,
        rank_weights(inputs.study.sites.ranks, settings.rank_weights or {}, inputs.ranks),
    )
    model = Model(*_contract(network, len(period)), period, law, 0.0, inputs.ranks)
    km = spacing_km(model, np.flatnonzero(period < n_periods))
    spacing = 1 / km if km else None
    rho = spacing if settings.rho == "spacing" else settings.rho
    if rho is None:
        cause = 'rho = "spacing" needs dated sites at different places with a road between them.'
        raise refusal(cause, "Give rho as a number.", place="[model] rho")
    return model.with_rho(rho), spacing


def extended(model: Model, inputs: Inputs, network: Network) -> Model:
    """Give the extended model that has this one as its route part."""
    n_sites = len(model.period)
    counts = inputs.sites["period"].notna().to_numpy() & ~np.isnan(link_km(network, n_sites))
    spots = inputs.sites.get_coordinates().to_numpy()[counts].round(7)
    place = np.full(n_sites, n_sites)
    place[counts] = np.unique(spots @ [1, 1j], return_inverse=True)[1]
    graph, unit = _contract(network, n_sites, keep_dead_ends=True)
    parameters = inputs.study.extended.model_dump()
    return extend(replace(model, graph=graph, unit=unit), place, **parameters)


def _contract(network: Network, n_sites: int, keep_dead_ends: bool = False) -> tuple[Graph, Ints]:
    graph, stretch = contract(
        n_nodes=network.n_nodes,
        ends=network.ends,
        length_km=network.length_km,
        cost=network.cost,
        n_sites=n_sites,
        link_site=network.link_site,
        link_node=network.link_node,
        link_km=network.link_km,
        keep_dead_ends=keep_dead_ends,
    )
    return graph, stretch[: len(network.segments)]


def roles(inputs: Inputs, network: Network, model: Model) -> list[str]:
    """Give each site's role."""
    cases = {
        "unattached": np.isnan(link_km(network, len(model.period))),
        "undated": inputs.sites["period"].isna().to_numpy(),
        "never": model.period == model.n_periods,
        "child": has_parent(model.graph, model.period),
    }
    return list(np.select(list(cases.values()), list(cases), "root").tolist())


def with_own_influence(model: Model, sites: pd.DataFrame, influence: Influence) -> Model:
    """Put a user's function in place of the decay, by tabulating it for all pairs of sites."""
    n_sites = len(sites)
    if n_sites > limits.SITES_WITH_OWN_INFLUENCE:
        cause = f"Your own influence function can serve {limits.SITES_WITH_OWN_INFLUENCE:,} sites."
        raise refusal(cause, f"Use a built-in decay for these {n_sites:,}.")
    table = distances(model, np.arange(n_sites))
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
    for site in np.flatnonzero(has_parent(model.graph, model.period)):
        strongest = table[site, model.period < model.period[site]].max()
        if strongest == 0 and model.period[site] < model.n_periods:
            cause = f"The influence function gives 0 for every parent of {sites['id'].iloc[site]}."
            raise refusal(cause, "Let it stay above 0 at long distances.")
    table /= np.maximum(table.max(axis=1, keepdims=True), 1e-300)
    return replace(model, law=Law.of(TABLE, model.law.weight, table))


def _parameters(function: Any) -> set[str]:
    try:
        return set(inspect.signature(function).parameters)
    except ValueError:  # compiled functions may have no signature
        return set()
