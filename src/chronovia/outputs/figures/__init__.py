"""Figures of a result.

Each function draws on ``ax`` (axes, one for each panel) or on a new figure, and returns the axes.
"""

from chronovia.outputs.figures.cascades import cascade_growth, cascade_on_roads
from chronovia.outputs.figures.charts import calibration, fit, reliability, rho_sweep, truth
from chronovia.outputs.figures.curves import evidence_curves
from chronovia.outputs.figures.data import NothingToDrawError
from chronovia.outputs.figures.dating import dates, network_by_period, survey
from chronovia.outputs.figures.files import write_figure, write_figures
from chronovia.outputs.figures.frame import map_crs
from chronovia.outputs.figures.maps import active_by, ensemble_dates, input_map, network
from chronovia.outputs.figures.periods import (
    activation,
    activation_with_evidence,
    difference_map,
    ensemble_deviation,
    ensemble_mean,
    rank_shift,
    sensitivity,
)
from chronovia.outputs.figures.road_chart import named_roads
from chronovia.outputs.figures.sites import least_stable, site_routes

__all__ = [
    "NothingToDrawError",
    "activation",
    "activation_with_evidence",
    "active_by",
    "calibration",
    "cascade_growth",
    "cascade_on_roads",
    "dates",
    "difference_map",
    "ensemble_dates",
    "ensemble_deviation",
    "ensemble_mean",
    "evidence_curves",
    "fit",
    "input_map",
    "least_stable",
    "map_crs",
    "named_roads",
    "network",
    "network_by_period",
    "rank_shift",
    "reliability",
    "rho_sweep",
    "sensitivity",
    "site_routes",
    "survey",
    "truth",
    "write_figure",
    "write_figures",
]
