"""The result of a run, and the questions that it can answer."""

from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from chronovia.analysis.stability import without
from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.errors import refusal
from chronovia.basics.years import period_columns
from chronovia.engine import Model
from chronovia.engine.influence import rank_weights
from chronovia.models import cascade
from chronovia.results.describe import describe
from chronovia.study.settings import Study
from chronovia.study.sources import PAPER_WEIGHTS


def pairs_table(
    ids: pd.Index, parent: Ints, child: Ints, km: Floats, theta: Floats
) -> pd.DataFrame:
    """Make the rows of ``parents`` from positions in ``ids``."""
    return pd.DataFrame(
        {
            "parent": pd.Categorical.from_codes(parent, ids),
            "child": pd.Categorical.from_codes(child, ids),
            "distance_km": km,
            "probability": theta,
        }
    )


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The tables of a run, which have the columns of the files in a results folder.

    A table is ``None`` if its step did not run. Geometry is in longitude and latitude.

    Attributes
    ----------
    summary
        What ``summary.json`` holds.
    tables
        The small tables behind the fit and calibration figures.
    frames
        The inputs that were given as data frames and not as files.
    """

    study: Study
    summary: dict[str, Any]
    segments: gpd.GeoDataFrame
    sites: gpd.GeoDataFrame
    parents: pd.DataFrame
    repairs: gpd.GeoDataFrame
    waterways: gpd.GeoDataFrame
    model: Model
    evidence: gpd.GeoDataFrame | None = None
    sensitivity: pd.DataFrame | None = None
    stability: pd.DataFrame | None = None
    ensemble: pd.DataFrame | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def boundaries(self) -> tuple[int, ...]:
        """The last year of each period."""
        return tuple(self.summary["boundaries"])

    def describe(self) -> list[str]:
        """Sum the run up in a few sentences."""
        return describe(self.summary, self.stability)

    def __repr__(self) -> str:
        return "\n".join(self.describe())

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(sentence)}</li>" for sentence in self.describe())
        return f'<ul class="tex2jax_ignore mathjax_ignore">{items}</ul>'

    def explain(self, segment: int) -> pd.DataFrame:
        """List the sites whose routes activate a segment, the most important first.

        ``probability`` is phi (equation 5): the chance that the site was reached by this segment.
        ``share`` is the site's part of the sum of those.
        """
        if not 0 <= segment < len(self.segments):
            last = len(self.segments) - 1
            raise refusal(f"There is no segment {segment}.", f"Give one from 0 to {last}.")
        phi = cascade.users(self.model, int(self.model.unit[segment]))
        order = np.argsort(-phi, kind="stable")[: np.count_nonzero(phi)]
        table = self._sites.iloc[order].drop(columns="role").reset_index(drop=True)
        table = table.rename(columns={"id": "site"})
        return table.assign(probability=phi[order], share=phi[order] / phi.sum())

    def contributions(self, at_least: float = 0.01) -> pd.DataFrame:
        """List phi for every segment and site where it is at least that large."""
        site, segment, phi = self._on_segments(cascade.contributions(self.model, at_least))
        ids = pd.Categorical.from_codes(site, self._ids)
        return pd.DataFrame({"segment": segment, "site": ids, "probability": phi})

    def site_routes(self, site: str) -> pd.Series:
        """Give, for each segment, the chance that this site was reached by it (phi)."""
        child = np.intersect1d(self._positions([site]), self.model.children)
        phi = cascade.contributions(self.model, 0, child).sum(axis=0)
        return pd.Series(phi[self.model.unit], self.segments.index, name="probability")

    def routes(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """List the segments between each ``parent`` and ``child``.

        ``share`` is the part of their equally short paths that takes the segment.
        """
        shares = cascade.route_shares(self.model, *self._pair_positions(pairs))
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
        children = np.flatnonzero(self._sites["role"] == "child")
        is_whole = np.array_equal(np.sort(child), children)
        with np.errstate(divide="ignore"):
            total = np.log(cascade.pair_theta(self.model, parent, child) if is_whole else 0).sum()
        return float(total if log else np.exp(total))

    def project(self, pairs: pd.DataFrame, seed: int = 0) -> gpd.GeoDataFrame:
        """Give the segments that a cascade uses, with the ``period`` in which it first does.

        Of equally short paths, one is taken at random.
        """
        model, rng = self.model, np.random.default_rng([seed, 1])
        first = np.full(model.n_units, model.n_periods)
        parent, child = self._pair_positions(pairs)
        for site, route in zip(
            child, cascade.sample_routes(model, parent, child, rng), strict=True
        ):
            first[route] = np.minimum(first[route], model.period[site])
        period = first[model.unit]
        return self.segments.assign(period=period)[period < model.n_periods]

    def without(self, site: str) -> pd.DataFrame:
        """Give alpha with one site left out."""
        return self._by_period(without(self.model, self._positions([site])[0]).alpha())

    def rank_shift(self) -> pd.DataFrame | None:
        """Give alpha with rank weights (Model 2) minus alpha with none (Model 1).

        The weights are the study's, or else the paper's. It is ``None`` if neither fits the sites.
        """
        model, names = self.model, self.study.sites.ranks
        weights = self.study.model.rank_weights
        if weights is None and {name.casefold() for name in names} <= PAPER_WEIGHTS.keys():
            weights = PAPER_WEIGHTS
        if weights is None or not (model.rank >= 0).any():
            return None
        with_ranks, with_none = (
            model.with_weights(rank_weights(names, each, model.rank)).alpha()
            for each in (weights, {})
        )
        return self._by_period(with_ranks - with_none)

    @cached_property
    def _sites(self) -> pd.DataFrame:
        """One row per site, in the model's order."""
        return pd.DataFrame(self.sites[["id", "name", "period", "role"]]).drop_duplicates("id")

    @cached_property
    def _ids(self) -> pd.Index:
        return pd.Index(self._sites["id"].to_numpy())

    def _positions(self, ids: Any) -> Ints:
        ids = pd.Index(ids).astype(str)
        positions = np.asarray(self._ids.get_indexer(ids))
        if (positions < 0).any():
            names = self._sites["name"].reset_index(drop=True).drop_duplicates(keep=False)
            named = np.append(names.index, -1)[pd.Index(names.to_numpy()).get_indexer(ids)]
            positions = np.where(positions < 0, named, positions)
        if (positions < 0).any():
            cause = f"No site has the id '{ids[positions < 0][0]}', nor one alone that name."
            raise refusal(cause, "Take it from the id column of the result's sites.")
        return positions

    def _pair_positions(self, pairs: pd.DataFrame) -> tuple[Ints, Ints]:
        return self._positions(pairs["parent"]), self._positions(pairs["child"])

    def _cascade(self, rng: np.random.Generator | None) -> pd.DataFrame:
        parent, child, km, theta = cascade.choose_parents(self.model, rng)
        table = pairs_table(self._ids, parent, child, km, theta)
        return table.assign(period=self.model.period[child])

    def _on_segments(self, by_stretch: csr_array) -> tuple[Ints, Ints, Floats]:
        """Give the rows, segments and values of a matrix whose columns are stretches."""
        unit = self.model.unit
        where = (unit, np.arange(len(unit)))
        members = csr_array((np.ones(len(unit)), where), shape=(self.model.n_units, len(unit)))
        spread = (by_stretch @ members).sorted_indices().tocoo()
        return spread.row, spread.col, spread.data

    def _by_period(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, self.segments.index, period_columns("p", self.boundaries))
