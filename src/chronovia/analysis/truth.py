"""How alpha agrees with the known building years of roads."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import geopandas as gpd
import numpy as np
import pandas as pd

from chronovia.analysis.auc import DECIMALS, wins, wins_by_block
from chronovia.analysis.blocks import Blocks, Estimate, against_baseline
from chronovia.analysis.fit import baseline_scores, spacing_for
from chronovia.analysis.records import TruthScores
from chronovia.basics.arrays import Bools, Floats, Ints
from chronovia.network.measure import Measure

RELIABILITY_BINS = 10

NOTHING_TO_TELL_APART = (
    "No period after the first ends with some of the dated roads built and others not."
)


@dataclass(frozen=True)
class Truth:
    """Evenly spaced points on the dated roads, prepared once for any number of models.

    Attributes
    ----------
    segment, built
        Each point's segment, and the year in which that was built.
    periods
        Those that are judged: after period 0, and with both built and unbuilt points.
    """

    points: Floats
    segment: Ints
    built: Ints
    boundaries: tuple[int, ...]
    periods: Ints
    blocks: Blocks
    measure: Measure

    @classmethod
    def prepare(
        cls,
        segments: gpd.GeoDataFrame,
        boundaries: tuple[int, ...],
        measure: Measure,
        seed: int = 0,
    ) -> Self | None:
        """Space points along the segments that have ``built``; None if no period can be judged."""
        dated = np.flatnonzero(segments["built"].notna())
        if not len(dated):
            return None
        spacing_km = spacing_for(segments["length_km"].iloc[dated].sum())
        line, points = measure.along(segments.geometry.to_numpy()[dated], spacing_km)
        built = segments["built"].iloc[dated].to_numpy(np.int64)[line]
        return cls._of(points, dated[line], built, boundaries, measure, seed)

    @classmethod
    def _of(
        cls,
        points: Floats,
        segment: Ints,
        built: Ints,
        boundaries: tuple[int, ...],
        measure: Measure,
        seed: int,
    ) -> Self | None:
        if not len(built):
            return None
        later = np.array(boundaries[1:])
        periods = 1 + np.flatnonzero((built.min() <= later) & (later < built.max()))
        if not len(periods):
            return None
        blocks = Blocks.around(points, seed)
        return cls(points, segment, built, boundaries, periods, blocks, measure)

    def only(self, kept: Bools, seed: int = 0) -> Self | None:
        """Keep some of the points, with blocks of their own."""
        chosen = self.points[kept], self.segment[kept], self.built[kept]
        return self._of(*chosen, self.boundaries, self.measure, seed)

    def is_built(self, period: int) -> Bools:
        """Tell which points were built by the end of a period."""
        return np.asarray(self.built <= self.boundaries[period])

    def scores(self, alpha: Floats) -> list[Floats]:
        """Give alpha at the points in each of ``periods``."""
        return [alpha[self.segment, period] for period in self.periods]

    def baseline(self, sites: Floats, site_period: Ints) -> list[Floats]:
        """Give the nearness of the points to a dated site in each of ``periods``."""
        return list(baseline_scores(self.points, sites, site_period, self.periods, self.measure))

    def by_period(self, scores: Iterable[Floats]) -> Floats:
        """Give the AUC in each period: the chance that a built point outscores an unbuilt one."""
        pairs = zip(scores, map(self.is_built, self.periods), strict=True)
        return np.array([wins(score[built], score[~built]).mean() for score, built in pairs])

    def brier(self, scores: Iterable[Floats]) -> Floats:
        """Give the mean squared error in each period."""
        pairs = zip(scores, map(self.is_built, self.periods), strict=True)
        return np.array([np.mean((score - built) ** 2) for score, built in pairs])

    def auc(self, alpha: Floats) -> Estimate:
        """Give a model's AUC, with its resamples."""
        return self.estimate(self.scores(alpha))

    def baseline_auc(self, sites: Floats, site_period: Ints) -> Estimate:
        """Give the baseline's AUC, with its resamples."""
        return self.estimate(self.baseline(sites, site_period))

    def estimate(self, scores: Iterable[Floats]) -> Estimate:
        """Give the mean AUC over the periods, with its resamples."""
        labels = map(self.is_built, self.periods)
        aucs = [self._resample(score, built) for score, built in zip(scores, labels, strict=True)]
        means = np.ma.masked_invalid(aucs).mean(axis=0).filled(np.nan)
        return Estimate(float(means[0]), means[1:])

    def _resample(self, score: Floats, built: Bools) -> Floats:
        """Count the wins of each block's built points over each block's unbuilt ones, and weigh."""
        drawn = self.blocks.drawn
        counts = wins_by_block(score, built, self.blocks.block, len(self.blocks))
        pairs = self.blocks.total(built) * self.blocks.total(~built)
        with np.errstate(invalid="ignore"):  # a resample may lack built or unbuilt road
            return np.asarray(((drawn @ counts) * drawn).sum(axis=1) / pairs)


def summarise_truth(
    truth: Truth, alpha: Floats, baseline: list[Floats]
) -> tuple[TruthScores, dict[str, pd.DataFrame]]:
    """Score a model and the baseline.

    Returns
    -------
    summary
        The AUCs and the Brier scores, as means over the periods that are judged.
    tables
        ``truth``, with the same per period, and ``reliability``: how much of the road with a
        given alpha was in fact built.
    """
    scores = truth.scores(alpha)
    predicted, built = np.array(scores), np.array([truth.is_built(t) for t in truth.periods])
    share = built.mean(axis=1)
    periods = pd.DataFrame(
        {
            "year": np.array(truth.boundaries)[truth.periods],
            "auc": truth.by_period(scores),
            "baseline_auc": truth.by_period(baseline),
            "brier": truth.brier(scores),
            "share_brier": share * (1 - share),
            "built_share": share,
        }
    )
    summary = TruthScores(
        **dict(against_baseline(truth.estimate(scores), truth.estimate(baseline), truth.blocks)),
        brier=periods["brier"].mean(),
        share_brier=periods["share_brier"].mean(),
    )
    return summary, {"truth": periods, "reliability": _reliability(predicted, built)}


def _reliability(predicted: Floats, built: Bools) -> pd.DataFrame:
    tenth = np.minimum(predicted.round(DECIMALS) * RELIABILITY_BINS, RELIABILITY_BINS - 1)
    bins = tenth.astype(np.int64).ravel()
    points = np.bincount(bins)
    used = points > 0
    return pd.DataFrame(
        {
            "predicted": np.bincount(bins, predicted.ravel())[used] / points[used],
            "observed": np.bincount(bins, built.ravel())[used] / points[used],
            "points": points[used],
        }
    )
