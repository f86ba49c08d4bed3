"""Intervals from resampling square blocks of the map.

Finds cluster, and neighbours score alike, so resampling single items would give intervals that
are far too narrow.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyproj

from chronovia.analysis.records import Scores
from chronovia.basics.arrays import Floats, Ints

FEWEST_BLOCKS = 8
"""With fewer occupied blocks than this there is no interval."""

ACROSS = 5
LARGEST_SIDE_KM = 200.0
RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """A figure, and its value in each resample of the blocks (none, if they are too few).

    Subtracting two estimates from the same blocks gives their paired difference.
    """

    value: float
    resampled: Floats

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.value - other.value, self.resampled - other.resampled)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The middle 95% of the resamples."""
        if not len(self.resampled):
            return None
        low, high = np.nanquantile(self.resampled, [0.025, 0.975])
        return float(low), float(high)

    def named(self, name: str) -> dict[str, float]:
        """Give the value as ``name``, and any interval as ``name_low`` and ``name_high``."""
        keys = (name, f"{name}_low", f"{name}_high")
        return dict(zip(keys, (self.value, *(self.interval or ())), strict=False))


@dataclass(frozen=True)
class Blocks:
    """The block of each point, and how often each resample draws each block.

    The first row of ``drawn`` is the data as it is: every block once.
    """

    block: Ints
    drawn: Floats

    @classmethod
    def around(cls, points: Floats, seed: int = 0) -> Self:
        """Cover points with squares a fifth of their longer extent wide, and at most 200 km."""
        km = _on_a_plane(points)
        km -= km.min(axis=0)
        side = min(km.max() / ACROSS, LARGEST_SIDE_KM) or 1.0
        # The margin keeps the farthest point in the last block and out of one of its own.
        cells = (km / (side * (1 + 1e-9))).astype(np.int64)
        block = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
        count = int(block.max()) + 1
        resamples = RESAMPLES if count >= FEWEST_BLOCKS else 0
        drawn = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), resamples)
        return cls(block, np.vstack([np.ones(count), drawn]))

    def __len__(self) -> int:
        return int(self.drawn.shape[1])

    def total(self, values: Any) -> Floats:
        """Sum one value per point, for the data and then for each resample."""
        return self.drawn @ np.bincount(self.block, values, len(self))

    def mean(self, values: Floats) -> Estimate:
        """Average one value per point."""
        return Estimate(float(values.mean()), (self.total(values) / self.total(None))[1:])


def too_thin(blocks: int) -> str:
    """Say why evidence in this many blocks gives no interval."""
    return (
        f"The evidence is too thin to tell: it covers {blocks} of the map's square blocks, "
        f"and an interval needs {FEWEST_BLOCKS}."
    )


def against_baseline(model: Estimate, baseline: Estimate, blocks: Blocks) -> Scores:
    """Sum up a model's AUC, the baseline's, and their paired difference."""
    figures: dict[str, Any] = model.named("auc") | (model - baseline).named("difference")
    return Scores(**figures, baseline_auc=baseline.value, blocks=len(blocks))


def _on_a_plane(points: Floats) -> Floats:
    """Project to km on an equal-area map that is centred on the points."""
    middle = np.angle(np.exp(1j * np.radians(points[:, 0])).sum(), deg=True)
    plane = pyproj.Proj(proj="laea", lon_0=middle, lat_0=points[:, 1].mean(), ellps="WGS84")
    return np.asarray(np.column_stack(plane(*points.T)) / 1000)
