"""Everything before the first step: the inputs, their network, and the sites' roles on it."""

from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.basics.arrays import Bools, Floats
from chronovia.basics.errors import refusal
from chronovia.basics.progress import Tracker
from chronovia.engine import Routing
from chronovia.engine.graph import contract
from chronovia.engine.influence import EXPONENTIAL, POWER, Law, rank_weights
from chronovia.engine.routes import route_size, spacing_km
from chronovia.inputs.data import Inputs
from chronovia.inputs.read import read_inputs
from chronovia.models import MODELS
from chronovia.network import Network, build_network
from chronovia.network.measure import Measure
from chronovia.network.paths import Paths
from chronovia.pipeline.compiling import compile_once
from chronovia.pipeline.defaults import choose_periods, latest_year, scale_lengths
from chronovia.pipeline.effort import limit_effort, require_short_routes
from chronovia.pipeline.gather import Frames
from chronovia.pipeline.memory import require_room
from chronovia.pipeline.own_influence import Influence, with_own_influence
from chronovia.pipeline.steps import wanted_steps
from chronovia.results.summary import Counts, Parameters
from chronovia.study.settings import Study

_ROLES = ("root", "child", "never", "undated", "unattached")


@dataclass(frozen=True)
class Prepared:
    """A study that has been read and can be run.

    Attributes
    ----------
    sites
        ``inputs.sites``, one row per site, with ``role``, ``link_km`` and ``nearest_road_km``.
    """

    inputs: Inputs
    network: Network
    measure: Measure
    sites: gpd.GeoDataFrame
    routing: Routing
    counts: Counts
    parameters: Parameters

    @property
    def length_km(self) -> Floats:
        """Each segment's length."""
        return np.asarray(self.network.segments["length_km"])


def prepare(
    study: Study, frames: Frames, influence: Influence | None, tracker: Tracker
) -> Prepared:
    """Read a study's inputs and build its network."""
    if "ensemble" in (study.steps or ()) and study.ensemble is None:
        fix = "Add one, even an empty one, to the study."
        raise refusal("The ensemble step needs an [ensemble] table.", fix)
    with tracker.step("read"):
        inputs = scale_lengths(read_inputs(study, frames))
    compile_once(tracker)
    with tracker.step("network"):
        network, measure = build_network(inputs), Measure(study.roads.measure_crs)
        inputs = choose_periods(inputs, network)
        steps = [step for step in wanted_steps(study) if step != "ensemble" or study.ensemble]
        shape = len(network.segments), len(inputs.sites), len(inputs.boundaries)
        require_room(steps, *shape)
        if "dating" in steps:
            latest_year(inputs, network)  # refuses now what the last step would
        link_km = np.full(len(inputs.sites), np.nan)
        np.fmin.at(link_km, network.link_site, network.link_km)
        unattached = np.isnan(link_km)
        routing = _routing(inputs, network, unattached)
        parameters = _parameters(inputs.study, routing, has_own_influence=influence is not None)
        routing = routing.with_rho(parameters.rho or 0)
        road_km = link_km.copy()
        road_km[unattached] = _nearest_road_km(inputs.sites[unattached], network, measure)
        sites = inputs.sites.assign(
            role=_roles(inputs.sites, routing, unattached), link_km=link_km, nearest_road_km=road_km
        )
        if influence is not None:
            routing = with_own_influence(routing, sites, influence)
        counts, size = _counts(inputs, network, sites), route_size(routing)
        require_short_routes(routing, size)
        require_room(steps, *shape, size)
        inputs = limit_effort(inputs, routing, size, counts.roles["never"])
    return Prepared(inputs, network, measure, sites, routing, counts, parameters)


def _routing(inputs: Inputs, network: Network, unattached: Bools) -> Routing:
    """Put the sites on the engine's graph, as yet with a rho of 0."""
    settings, n_periods = inputs.study.model, len(inputs.boundaries)
    period = inputs.sites["period"].to_numpy(np.int32, na_value=n_periods, copy=True)
    period[unattached] = n_periods
    graph, stretch_of = contract(
        n_nodes=network.n_nodes,
        ends=network.ends,
        length_km=network.length_km,
        cost=network.cost,
        n_sites=len(period),
        link_site=network.link_site,
        link_node=network.link_node,
        link_km=network.link_km,
        keep_dead_ends=MODELS[settings.kind].needs_dead_ends,
    )
    law = Law.of(
        POWER if settings.decay == "power" else EXPONENTIAL,
        rank_weights(inputs.study.sites.ranks, settings.rank_weights or {}, inputs.ranks),
    )
    return Routing(graph, stretch_of[: len(network.segments)], period, law, 0.0, inputs.ranks)


def _parameters(study: Study, routing: Routing, *, has_own_influence: bool) -> Parameters:
    settings = study.model
    km = spacing_km(routing, np.flatnonzero(routing.period < routing.n_periods))
    spacing_rho = 1 / km if km else None
    rho = spacing_rho if settings.rho == "spacing" else settings.rho
    if rho is None:
        cause = 'rho = "spacing" needs dated sites at different places with a road between them.'
        raise refusal(cause, "Give rho as a number.", place="[model] rho")
    decay = "own" if has_own_influence else settings.decay
    return Parameters(
        kind=settings.kind,
        decay=decay,
        rho=None if has_own_influence else rho,
        spacing_rho=spacing_rho,
        half_distance_km=np.log(2) / rho if decay == "exponential" and rho else None,
        rank_weights=settings.rank_weights,
    )


def _nearest_road_km(sites: gpd.GeoDataFrame, network: Network, measure: Measure) -> Floats:
    if not len(sites):
        return np.empty(0)
    points = sites.get_coordinates().to_numpy()
    roads = Paths.of(network.segments.geometry.to_numpy())
    km = measure.nearest(points, roads.xy)[1]  # a road may pass nearer than any of its vertices
    feet, to_feet = measure.feet(points, roads, km.max(), nearest_by=0)
    np.minimum.at(km, feet.point, to_feet)
    return km


def _roles(sites: pd.DataFrame, routing: Routing, unattached: Bools) -> list[str]:
    cases = {
        "unattached": unattached,
        "undated": sites["period"].isna().to_numpy(),
        "never": routing.period == routing.n_periods,
        "child": routing.has_parent,
    }
    return list(np.select(list(cases.values()), list(cases), "root").tolist())


def _counts(inputs: Inputs, network: Network, sites: pd.DataFrame) -> Counts:
    repairs = network.repairs["kind"]
    return Counts(
        segments=len(network.segments),
        links=len(network.link_site),
        sites=len(sites),
        site_rows=len(inputs.site_rows),
        evidence=0 if inputs.evidence is None else len(inputs.evidence),
        roles={role: int((sites["role"] == role).sum()) for role in _ROLES},
        joins=int((repairs == "join").sum()),
        components=max(int((repairs == "component").sum()), 1),
        road_km=network.segments["length_km"].sum(),
    )
