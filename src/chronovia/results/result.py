"""The result of a run, and its questions about the spread of the towns' status."""

from dataclasses import replace
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.years import period_columns
from chronovia.engine import Routing, cascades
from chronovia.engine.influence import rank_weights
from chronovia.models.protocol import Explains, Redraws, with_ability
from chronovia.results.dated import DateQuestions
from chronovia.study.sources import PAPER_WEIGHTS

PER_SEGMENT = ("dates", "segments", "sensitivity", "ensemble")


def pairs_table(sites: pd.DataFrame, pairs: cascades.Pairs) -> pd.DataFrame:
    """Make the rows of ``parents`` from positions in ``sites``."""
    parent, child, km, theta = pairs
    ids, names = pd.Index(sites["id"].to_numpy()), pd.Categorical(sites["name"].to_numpy())
    return pd.DataFrame(
        {
            "parent": pd.Categorical.from_codes(parent, ids),
            "child": pd.Categorical.from_codes(child, ids),
            "distance_km": km,
            "probability": theta,
            "parent_name": names[parent],
            "child_name": names[child],
        }
    )


class Result(DateQuestions):
    """The tables of a run, which have the columns of the files in a results folder.

    A table is ``None`` if its step did not run. Geometry is in longitude and latitude.

    Attributes
    ----------
    record
        The summary, as typed records.
    model, model_sites
        The model, and the ``id``, ``name``, ``period`` and ``role`` of its sites in its own order.
        They are internal, so the public tables can be sorted or cut without misleading a method.
    road_names
        A row for each ``segment`` and the ``name`` of each road that it is a part of.
    history
        Internal too: the joint draws and the reasons behind ``dates``.
    tables
        The small tables behind the fit and calibration figures.
    frames
        The inputs that were given as data frames and not as files.
    """

    def explain(self, segment: int) -> pd.DataFrame:
        """List the sites whose status may have come by a segment, the most important first.

        ``probability`` is phi (equation 5): the chance that the site was reached by this segment.
        ``share`` is the site's part of the sum of those.
        """
        stretch = self.model.routing.stretch_of[self._segment(segment)]
        phi = with_ability(self.model, Explains).sites_using(int(stretch))
        order = np.argsort(-phi, kind="stable")[: np.count_nonzero(phi)]
        table = self.model_sites.iloc[order].drop(columns="role").reset_index(drop=True)
        table = table.rename(columns={"id": "site"})
        return table.assign(probability=phi[order], share=phi[order] / phi.sum())

    def contributions(self, at_least: float = 0.01) -> pd.DataFrame:
        """List phi for every segment and site where it is at least that large."""
        by_stretch = with_ability(self.model, Explains).contributions(at_least)
        site, segment, phi = self._on_segments(by_stretch)
        ids = pd.Categorical.from_codes(site, self._ids)
        return pd.DataFrame({"segment": segment, "site": ids, "probability": phi})

    def site_routes(self, site: str) -> pd.Series:
        """Give, for each segment, the chance that this site was reached by it (phi)."""
        child = np.intersect1d(self._positions([site]), self.model.routing.children)
        phi = with_ability(self.model, Explains).contributions(0, child).sum(axis=0)
        return pd.Series(phi[self.model.routing.stretch_of], name="probability")

    def routes(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """List the segments between each ``parent`` and ``child``.

        ``share`` is the part of their equally short paths that takes the segment.
        """
        shares = cascades.route_shares(self.model.routing, *self._pair_positions(pairs))
        pair, segment, share = self._on_segments(shares)
        table = pairs[["parent", "child"]].iloc[pair].reset_index(drop=True)
        return table.assign(segment=segment, share=share)

    def sample_cascade(self, seed: int = 0) -> pd.DataFrame:
        """Draw one parent for each child, each with its probability theta."""
        return self._cascade(np.random.default_rng([seed, 0]))

    def most_probable_cascade(self) -> pd.DataFrame:
        """Give each child its likeliest parent."""
        return self._cascade(None)

    def cascade_probability(self, pairs: pd.DataFrame, *, log: bool = False) -> float:
        """Give the probability of a cascade (equation 4), or its natural logarithm.

        It is 0 unless every child has exactly one parent. With many sites, ask for the logarithm:
        the probability itself is too small for floating point.
        """
        parent, child = self._pair_positions(pairs)
        children = np.flatnonzero(self.model_sites["role"] == "child")
        is_whole = np.array_equal(np.sort(child), children)
        theta = cascades.pair_theta(self.model.routing, parent, child) if is_whole else 0
        with np.errstate(divide="ignore"):
            total = np.log(theta).sum()
        return float(total if log else np.exp(total))

    def project(self, pairs: pd.DataFrame, seed: int = 0) -> gpd.GeoDataFrame:
        """Give the segments that a cascade uses, with the ``period`` in which it first does.

        Of equally short paths, one is taken at random.
        """
        routing, rng = self.model.routing, np.random.default_rng([seed, 1])
        first = np.full(routing.n_stretches, routing.n_periods)
        parent, child = self._pair_positions(pairs)
        routes = cascades.sample_routes(routing, parent, child, rng)
        for site, route in zip(child, routes, strict=True):
            first[route] = np.minimum(first[route], routing.period[site])
        period = first[routing.stretch_of[self.segments["segment"]]]
        return self.segments.assign(period=period)[period < routing.n_periods]

    def without(self, site: str) -> pd.DataFrame:
        """Give alpha with one site left out."""
        return self._alpha_with(self.model.routing.without(self._positions([site])[0]))

    def rank_shift(self) -> pd.DataFrame | None:
        """Give alpha with rank weights (Model 2) minus alpha with none (Model 1).

        The weights are the study's, or else the paper's. It is ``None`` if neither fits the sites.
        """
        routing, names = self.model.routing, self.study.sites.ranks
        weights = self.study.model.rank_weights
        if weights is None and {name.casefold() for name in names} <= PAPER_WEIGHTS.keys():
            weights = PAPER_WEIGHTS
        if weights is None or not (routing.rank >= 0).any():
            return None
        with_ranks, with_none = (
            self._alpha_with(routing.with_weights(rank_weights(names, each, routing.rank)))
            for each in (weights, {})
        )
        return with_ranks - with_none

    def _pair_positions(self, pairs: pd.DataFrame) -> tuple[Ints, Ints]:
        return self._positions(pairs["parent"]), self._positions(pairs["child"])

    def _cascade(self, rng: np.random.Generator | None) -> pd.DataFrame:
        pairs = cascades.choose_parents(self.model.routing, rng)
        table = pairs_table(self.model_sites, pairs)
        table.insert(4, "period", self.model.routing.period[pairs[1]])
        return table

    def _on_segments(self, by_stretch: csr_array) -> tuple[Ints, Ints, Floats]:
        """Give the rows, segments and values of a matrix whose columns are stretches."""
        spread = (by_stretch @ self.model.routing.segment_stretches.T).sorted_indices().tocoo()
        return spread.row, spread.col, spread.data

    def _alpha_with(self, routing: Routing) -> pd.DataFrame:
        alpha = with_ability(self.model, Redraws).with_routing(routing).alpha()
        return pd.DataFrame(alpha, columns=period_columns("p", self.boundaries))


def by_segment(table: pd.DataFrame) -> Any:
    """Undo any sorting by the user of a table that the maps match row by row."""
    is_in_order = table["segment"].is_monotonic_increasing
    return table if is_in_order else table.sort_values("segment", ignore_index=True)


def in_segment_order(result: Result) -> Result:
    """Give a result whose tables of segments are all in the order of their numbers."""
    tables = {name: getattr(result, name) for name in PER_SEGMENT}
    return replace(result, **{n: by_segment(t) for n, t in tables.items() if t is not None})
