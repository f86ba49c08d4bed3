"""How dated evidence ranks against ordinary road: the AUC, and the baseline that it must beat."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import geopandas as gpd
import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from chronovia.analysis.auc import wins
from chronovia.analysis.blocks import FEWEST_BLOCKS, Blocks, Estimate, against_baseline, too_thin
from chronovia.analysis.records import EvidenceScores
from chronovia.analysis.validation import (
    best_nearby,
    coordinates,
    lines_near,
    pairs_near,
    spots_and_periods,
)
from chronovia.basics.arrays import Bools, Floats, Ints, Shapes
from chronovia.network.measure import Measure

BACKGROUND_KM = 100.0

POINTS = 15_000
"""About this many points stand for the roads."""

PAIRS = 4_000_000
FEWEST_POINTS = 1_000
"""On a very fine map, or with a wide radius, points are thinned to stay within ``PAIRS`` of point
and segment, but not below this many."""


def spacing_for(road_km: float, points: int = POINTS) -> float:
    """Space about ``points`` points, by a power of two so that a small edit does not move them."""
    return float(2 ** np.round(np.log2(road_km / points)))


def baseline_scores(
    points: Floats, sites: Floats, site_period: Ints, periods: Ints, measure: Measure
) -> Iterator[Floats]:
    """Yield the baseline's score in each of the rising ``periods``.

    It is minus the straight distance from each point to the nearest site dated by then.
    """
    embedded, done = measure.embed(points), -1
    km, chord = np.full((2, len(points)), np.inf)
    for period in periods:
        new = sites[(site_period > done) & (site_period <= period)]
        if len(new):
            apart, site = KDTree(measure.embed(new)).query(embedded)
            nearer = np.flatnonzero(apart < chord)
            chord[nearer] = apart[nearer]
            km[nearer] = measure.between(points[nearer], new[site[nearer]])
        done = period
        yield -km


@dataclass(frozen=True)
class Items:
    """The evidence that the fit counts: scored, after period 0, and once per spot and period.

    ``of_row`` is the item of each row of the evidence, or -1, and ``row`` a row of each item.
    """

    points: Floats
    period: Ints
    of_row: Ints
    row: Ints

    @classmethod
    def of(cls, evidence: gpd.GeoDataFrame) -> Self:
        """Pick the items from validated evidence."""
        period = evidence["period"].to_numpy(np.int64, na_value=-1)
        rows = np.flatnonzero(evidence["probability"].notna().to_numpy() & (period > 0))
        points = coordinates(evidence)
        keys = spots_and_periods(evidence)[rows]
        _, first, item = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        of_row = np.full(len(evidence), -1)
        of_row[rows] = item.ravel()
        return cls(points[rows[first]], period[rows[first]], of_row, rows[first])

    def __len__(self) -> int:
        return len(self.period)

    def per_row(self, values: Floats) -> Floats:
        """Spread one value per item over the rows of the evidence, with NaN for the rest."""
        return np.append(values, np.nan)[self.of_row]

    def only(self, kept: Bools) -> Self:
        """Keep some of the items."""
        number = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
        return type(self)(self.points[kept], self.period[kept], number[self.of_row], self.row[kept])

    def too_few(self) -> str | None:
        """Say why these items are too few, or in too few places, to judge by."""
        if len(self) < FEWEST_BLOCKS:
            return (
                f"The evidence is too thin to tell: the fit needs {FEWEST_BLOCKS} items that lie "
                f"beside a road, date from after the first period and differ in place or period, "
                f"and has {len(self)}."
            )
        blocks = len(Blocks.around(self.points))
        return too_thin(blocks) if blocks < FEWEST_BLOCKS else None


@dataclass(frozen=True)
class Background:
    """Ordinary road around the evidence, prepared once for any number of models.

    ``points`` holds the items and then the background, and ``nearby`` the segments of each.

    The paired difference of two models is ``background.auc(alpha) - background.auc(rival)``.
    """

    items: Items
    points: Floats
    nearby: csr_array
    measure: Measure
    seed: int = 0

    @classmethod
    def prepare(
        cls,
        evidence: gpd.GeoDataFrame,
        lines: Shapes,
        measure: Measure,
        radius_km: float,
        count: int = POINTS,
        seed: int = 0,
    ) -> Self:
        """Space about ``count`` points along the roads within 100 km of any scored item."""
        scored = coordinates(evidence[evidence["probability"].notna()])

        def around_evidence(spacing_km: float) -> Floats:
            points = measure.along(lines, spacing_km)[1]
            return points[measure.nearest(points, scored)[1] <= BACKGROUND_KM]

        # A first pass shows how much of the network is near, which may be a small part.
        whole = spacing_for(measure.lengths(lines).sum(), count)
        road = around_evidence(whole)
        finer = max(spacing_for(max(len(road), 1) * whole, count), whole / 64)
        if finer < whole:
            road = around_evidence(finer)
        pairs = pairs_near(road, lines, measure, radius_km)
        road = road[:: max(min(pairs // PAIRS + 1, len(road) // FEWEST_POINTS), 1)]
        items = Items.of(evidence)
        points = np.vstack([items.points, road])
        return cls(items, points, lines_near(points, lines, measure, radius_km), measure, seed)

    def only(self, kept: Bools) -> Self:
        """Keep some of the ``points``, items and background alike."""
        items, nearby = self.items.only(kept[: len(self.items)]), self.nearby[kept]
        return replace(self, items=items, points=self.points[kept], nearby=nearby)

    def away_from(self, sites: Floats, km: float) -> Self:
        """Leave out whatever lies within ``km`` of a site.

        The background goes too: left in, it would outrank the remaining items by nearness alone,
        and put the baseline below chance.
        """
        return self.only(self.measure.nearest(self.points, sites)[1] > km)

    @cached_property
    def blocks(self) -> Blocks:
        """The squares of the map that the intervals resample."""
        return Blocks.around(self.items.points, self.seed)

    @property
    def periods(self) -> Ints:
        """The periods that have items."""
        return np.unique(self.items.period)

    def percentiles(self, alpha: Floats) -> Floats:
        """Give each item the share of the background that has a lower alpha in the item's period.

        The AUC is their mean.
        """
        return self.rank(best_nearby(self.nearby, alpha[:, period]) for period in self.periods)

    def baseline(self, sites: Floats, site_period: Ints) -> Floats:
        """Give the percentiles of nearness to a site that is dated by the item's period."""
        scores = baseline_scores(self.points, sites, site_period, self.periods, self.measure)
        return self.rank(scores)

    def rank(self, scores: Iterator[Floats]) -> Floats:
        """Give the percentiles of any score of the ``points``, given for each of ``periods``."""
        percentiles = np.empty(len(self.items))
        for period, score in zip(self.periods, scores, strict=True):
            items, road = np.split(score, [len(self.items)])
            now = self.items.period == period
            percentiles[now] = wins(items[now], road)
        return percentiles

    def auc(self, alpha: Floats) -> Estimate:
        """Give a model's AUC, with its resamples."""
        return self.blocks.mean(self.percentiles(alpha))

    def baseline_auc(self, sites: Floats, site_period: Ints) -> Estimate:
        """Give the baseline's AUC, with its resamples."""
        return self.blocks.mean(self.baseline(sites, site_period))

    def summarise(self, percentiles: Floats, baseline: Floats) -> EvidenceScores:
        """Set a model's percentiles against those of the baseline."""
        blocks = self.blocks
        scores = against_baseline(blocks.mean(percentiles), blocks.mean(baseline), blocks)
        return EvidenceScores(**dict(scores), items=len(self.items))
