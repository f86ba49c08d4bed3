"""What a result holds, and how a site or segment is found in it."""

from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.basics.arrays import Ints
from chronovia.basics.errors import refusal
from chronovia.models.protocol import Model
from chronovia.results.describe import describe
from chronovia.results.history import History
from chronovia.results.look_up import matches, suggestion
from chronovia.results.summary import Summary
from chronovia.study.settings import Study


@dataclass(frozen=True, eq=False, repr=False)
class Contents:
    """The fields of a `Result`, which describes them."""

    study: Study
    record: Summary
    segments: gpd.GeoDataFrame
    sites: gpd.GeoDataFrame
    parents: pd.DataFrame
    repairs: gpd.GeoDataFrame
    waterways: gpd.GeoDataFrame
    model: Model
    model_sites: pd.DataFrame
    road_names: pd.DataFrame | None = None
    dates: pd.DataFrame | None = None
    roads: pd.DataFrame | None = None
    survey: pd.DataFrame | None = None
    contradictions: pd.DataFrame | None = None
    evidence: gpd.GeoDataFrame | None = None
    sensitivity: pd.DataFrame | None = None
    stability: pd.DataFrame | None = None
    ensemble: pd.DataFrame | None = None
    history: History | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def summary(self) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        return self.record.to_dict()

    @property
    def boundaries(self) -> tuple[int, ...]:
        """The last year of each period."""
        return self.record.boundaries

    def describe(self) -> list[str]:
        """Sum the run up in a few sentences."""
        return describe(self.record, self.stability)

    def __repr__(self) -> str:
        return "\n".join(self.describe())

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(sentence)}</li>" for sentence in self.describe())
        return f'<ul class="tex2jax_ignore mathjax_ignore">{items}</ul>'

    def _segment(self, segment: int) -> int:
        if not 0 <= segment <= (last := self.record.counts.segments - 1):
            raise refusal(f"There is no segment {segment}.", f"Give one from 0 to {last}.")
        return segment

    def site_id(self, site: object) -> str:
        """Give the id of the site that has this id, or else this name."""
        return str(self._ids[self._positions([site])[0]])

    @cached_property
    def _ids(self) -> pd.Index:
        return pd.Index(self.model_sites["id"].to_numpy())

    def _positions(self, sites: Any) -> Ints:
        """Find sites, given by id or by name, in the model's order."""
        wanted = pd.Index(sites).astype(str)
        positions = np.array(self._ids.get_indexer(wanted))
        for name in wanted[positions < 0].unique():
            names = self.model_sites["name"].fillna("").tolist()
            named = matches(name, names)
            if len(named) > 1:
                fix = f"Use an id: {', '.join(self._ids[named])}."
                raise refusal(f"Several sites are named '{name}'.", fix)
            if not len(named):
                fix = suggestion(name, names, "Take it from the id column of the result's sites.")
                raise refusal(f"No site has the id '{name}', nor that name.", fix)
            positions[wanted == name] = named[0]
        return positions
