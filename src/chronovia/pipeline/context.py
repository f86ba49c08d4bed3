"""What the steps of a run share."""

from dataclasses import dataclass, field
from typing import Any

import geopandas as gpd
import pandas as pd

from chronovia.basics.arrays import Floats
from chronovia.engine import Model
from chronovia.engine.executor import Advance, Executor
from chronovia.inputs.data import Inputs
from chronovia.network.data import Network
from chronovia.network.measure import Measure


class NotApplicableError(Exception):
    """A step lacks its inputs. The message says which, as a sentence for the user."""


@dataclass
class Context:
    """A run in progress. A step is a function that takes one and adds to it.

    Attributes
    ----------
    sites
        ``inputs.sites``, one row per site, with its ``role``.
    alpha
        A (segments, periods) array.
    asked
        Whether the user named the steps. A step that would take very long runs only then.
    advance
        Moves the current step's progress bar.
    evidence, summary, tables
        They become the result's. So do the tables ``sensitivity``, ``stability`` and ``ensemble``.
    """

    inputs: Inputs
    network: Network
    measure: Measure
    model: Model
    sites: gpd.GeoDataFrame
    alpha: Floats
    executor: Executor
    asked: bool
    advance: Advance
    evidence: gpd.GeoDataFrame | None
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
