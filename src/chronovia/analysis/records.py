"""What each analysis finds. docs/results.md says what every field means."""

from math import inf
from typing import Literal

from chronovia.basics.records import Record

Uncertain = Literal["dates", "rho", "route_noise", "site_loss"]


class Unjudged(Record, frozen=True):
    """Stands for the record of a step that ran and had too little to go on."""

    reason: str


class Validation(Record, frozen=True):
    """The probabilities of the roads beside the evidence."""

    scored: int
    above_0_8: int
    mean_probability: float
    near_site: int


class Scores(Record, frozen=True):
    """A model's AUC, the baseline's, and their paired difference. Few blocks give no interval."""

    auc: float
    auc_low: float | None = None
    auc_high: float | None = None
    baseline_auc: float
    difference: float
    difference_low: float | None = None
    difference_high: float | None = None
    blocks: int
    extended: dict[str, float | None] | None = None
    """The extended model's scores, which results of format 1 hold."""

    @property
    def difference_interval(self) -> tuple[float, float]:
        """The 95% interval of the difference, which is endless if the blocks are too few."""
        low, high = self.difference_low, self.difference_high
        return (-inf, inf) if low is None or high is None else (low, high)


class EvidenceScores(Scores, frozen=True):
    """The scores on some items of dated evidence."""

    items: int


class Fit(EvidenceScores, frozen=True):
    """The scores on all the evidence, with the test against shuffled dates."""

    p_value: float | None = None
    shuffles: int | None = None
    away_from_sites: EvidenceScores | None = None


class TruthScores(Scores, frozen=True):
    """The scores on known building years, as means over the periods that are judged."""

    brier: float
    share_brier: float


class Sweep(Record, frozen=True):
    """The most that the map changes when rho is halved or doubled."""

    least_correlation: float | None
    most_change: float
    least_active_km: float
    most_active_km: float


class Calibration(Record, frozen=True):
    """The rho that fits the sites' dates best, and its 95% interval."""

    rho: float
    low: float
    high: float
    probably_too_low: bool


class Sensitivity(Record, frozen=True):
    """The squared change in alpha when sites are dated earlier."""

    draws: int
    mean_mse: float
    max_mse: float


class Ensemble(Record, frozen=True):
    """The draws of all that is uncertain. With nothing ``varied``, they are all the same."""

    draws: int
    max_se: float
    stress_test: bool
    varied: tuple[Uncertain, ...]


class Dating(Record, frozen=True):
    """The dates, and how they did on the study's own. Without an anchor, no year is given."""

    earliest: int | None
    latest: int | None
    median_year: int | None
    median_range: int | None
    years_off: float | None
    nearest_years_off: float | None
    coverage: float | None
    dated_roads: int
    bounds: int
    stones_tested: int
    stones_open: int | None
    repeated_sites: int
    contradictions: int
    set_aside: int
    closing: str
