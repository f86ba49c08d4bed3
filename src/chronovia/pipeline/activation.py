"""The step that every run has: the model's probabilities, parents and sites."""

from collections.abc import Sequence
from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.basics import limits
from chronovia.basics.arrays import Floats
from chronovia.basics.progress import Advance
from chronovia.basics.thresholds import ACTIVE, INFORMED
from chronovia.engine.cascades import Parentage
from chronovia.inputs.data import Inputs
from chronovia.models import MODELS
from chronovia.models.protocol import Model
from chronovia.pipeline.preparation import Prepared
from chronovia.pipeline.tables import by_period, first_reaching, public_periods
from chronovia.results.result import pairs_table
from chronovia.results.summary import ResultCounts

_PARENTS_CUT = (
    f"To stay within {limits.PARENT_PAIRS:,} rows, the table of parents lists only each site's "
    "likeliest ones. Every other figure uses them all."
)


@dataclass(frozen=True)
class Activated:
    """A model with its (segments, periods) alpha, and the tables of a result that come of it."""

    model: Model
    alpha: Floats
    segments: gpd.GeoDataFrame
    sites: gpd.GeoDataFrame
    parents: pd.DataFrame
    counts: ResultCounts
    notes: tuple[str, ...]


def activation(prepared: Prepared, advance: Advance) -> Activated:
    """Build the study's model, and compute it for the inputs as they are."""
    inputs, sites = prepared.inputs, prepared.sites
    has_place = ~sites["role"].isin(["unattached", "undated"]).to_numpy()
    spots = sites.get_coordinates().to_numpy()[has_place].round(7)
    place = np.full(len(sites), len(sites))
    place[has_place] = np.unique(spots @ [1, 1j], return_inverse=True)[1]
    model = MODELS[inputs.study.model.kind].build(prepared.routing, place, inputs.study)

    parentage = Parentage.of(model.routing, advance)
    alpha = model.alpha(parentage.inactive)
    segments = _segments_table(prepared.network.segments, alpha, inputs.boundaries)
    length = segments["length_km"]
    return Activated(
        model=model,
        alpha=alpha,
        segments=segments,
        sites=_sites_table(inputs, sites, parentage),
        parents=pairs_table(sites, parentage.pairs),
        counts=ResultCounts(
            **dict(prepared.counts),
            informed_km=length[segments["informed"]].sum(),
            active_km=length[segments["active_by"].notna()].sum(),
        ),
        notes=(_PARENTS_CUT,) if parentage.is_cut else (),
    )


def _segments_table(
    segments: gpd.GeoDataFrame, alpha: Floats, boundaries: Sequence[int]
) -> gpd.GeoDataFrame:
    """Put the probabilities between the segments' own columns and their sources' attributes."""
    split = segments.columns.get_loc("length_km") + 1
    columns = [
        segments.iloc[:, :split],
        first_reaching(alpha, ACTIVE, boundaries).rename("active_by"),
        pd.Series(alpha[:, -1] >= INFORMED, name="informed"),
        by_period("p", boundaries, alpha),
        segments.iloc[:, split:],
    ]
    return gpd.GeoDataFrame(pd.concat(columns, axis=1), crs=segments.crs)


def _sites_table(inputs: Inputs, sites: gpd.GeoDataFrame, parentage: Parentage) -> gpd.GeoDataFrame:
    """Give one row per input row."""
    names = np.array([*inputs.study.sites.ranks, None], object)
    table = public_periods(sites, len(inputs.boundaries)).assign(
        rank=pd.array(names[inputs.ranks[:, -1]], dtype="string"),
        expected_children=parentage.children,
        expected_descendants=parentage.descendants,
    )
    table = table.iloc[inputs.site_rows["site"]].reset_index(drop=True)
    table["row"] = inputs.site_rows["row"].to_numpy()
    return table[
        [
            *("row", "id", "name", "year_from", "year_to", "year", "period", "rank", "role"),
            *("link_km", "expected_children", "expected_descendants", "nearest_road_km"),
            "geometry",
        ]
    ]
