"""What the readers hand on: clean tables and geometry in longitude and latitude on WGS84."""

from dataclasses import dataclass, field

import geopandas as gpd
import pandas as pd

from chronovia.basics.arrays import Bools, Ints
from chronovia.study.settings import Study

ROAD_YEARS = ["built_from", "built_to", "closed_from", "closed_to"]


@dataclass(frozen=True)
class RoadImage:
    """The road pixels of an image.

    ``transform`` is (a, b, c, d, e, f): the point ``col`` pixels right of the image's top left
    corner and ``row`` pixels below it lies at x = a col + b row + c, y = d col + e row + f in
    ``crs``.
    """

    mask: Bools
    transform: tuple[float, float, float, float, float, float]
    crs: str


@dataclass(frozen=True)
class Inputs:
    """Everything that a study's files hold.

    Attributes
    ----------
    study
        The study with what was recognised filled in: columns, boundaries and checksums.
    roads
        An image, or one flat LineString a row with ``road`` (its feature's id, as text), ``cost``,
        ``built`` (Int64), and then the feature's own attributes under names that clash with none
        of ours.
    dropped
        Features that gave no line: ``road``, ``note`` and a geometry, which may be missing.
    waterways
        One LineString a row, with ``road`` and ``cost``. It may be empty.
    sites
        One point per site: ``id``, ``name``, and as Int64 ``year_from``, ``year_to``, ``year``
        (all missing in a status table), ``ended`` and ``period``. ``period`` is the number of
        periods for a site that is never reached, and missing for an undated one.
    site_rows
        One row per input row: ``row`` (as the user's program numbers it) and ``site`` (a position
        in ``sites``).
    ranks
        Per site and period, an index into ``study.sites.ranks``, or -1 for a site with no rank.
        Periods before a site's first rank hold that rank.
    evidence
        One point per input row, with ``row``, the columns of ``sites`` but ``ended``, and ``kind``.
        An item with only its latest year has no ``year_from``, and counts at that year.
    understood
        Sentences for the user: the columns, CRS and periods in use, and what was ignored.
    road_facts
        A row for each of ``roads``, with the columns of ``Network.facts``. None for an image.
    earliest
        The year before which there was no road, or polygons, each with its ``year`` (Int64).
    latest
        The year by which every road had opened, if the study gives it.
    has_default_periods
        Whether the periods are only a first guess from all the sites, which the network settles.
    held_ranks
        Each ``rank`` that a ``site`` held, and the ``year`` from which it did.
    warnings
        Sentences on what was read, but may not be what the user meant.
    notes
        Sentences that the user must not miss, since they change what the results mean.
    """

    study: Study
    roads: gpd.GeoDataFrame | RoadImage
    dropped: gpd.GeoDataFrame
    waterways: gpd.GeoDataFrame
    sites: gpd.GeoDataFrame
    site_rows: pd.DataFrame
    ranks: Ints
    evidence: gpd.GeoDataFrame | None
    boundaries: tuple[int, ...]
    understood: tuple[str, ...]
    road_facts: pd.DataFrame | None = None
    earliest: int | gpd.GeoDataFrame | None = None
    latest: int | None = None
    has_default_periods: bool = False
    held_ranks: pd.DataFrame = field(default_factory=pd.DataFrame)
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
