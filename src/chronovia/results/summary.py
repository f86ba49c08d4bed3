"""The summary of a run. ``summary.json`` is its serialised form: see docs/results.md."""

import json
from typing import Any

from chronovia.analysis.records import (
    Calibration,
    Dating,
    Ensemble,
    Fit,
    Sensitivity,
    Sweep,
    TruthScores,
    Unjudged,
    Validation,
)
from chronovia.basics.records import Record

FORMAT = 2
"""The version of the results folder's layout."""


class Counts(Record, frozen=True):
    """How much went into a run."""

    segments: int
    links: int
    sites: int
    site_rows: int
    evidence: int
    roles: dict[str, int]
    joins: int
    components: int
    road_km: float


class ResultCounts(Counts, frozen=True):
    """Those counts, with the road that the model speaks of and the road that reaches 0.5."""

    informed_km: float
    active_km: float


class Parameters(Record, frozen=True):
    """The model's settings as they were used."""

    kind: str
    decay: str
    rho: float | None
    spacing_rho: float | None
    half_distance_km: float | None
    rank_weights: dict[str, float] | None

    @property
    def weights_text(self) -> str:
        """The rank weights as ``civitas 1, colonia 2.5``; empty if there are none."""
        return ", ".join(f"{rank} {weight:g}" for rank, weight in (self.rank_weights or {}).items())


class Summary(Record, frozen=True):
    """What went into a run, and what each step found. A step that did not run has None."""

    format: int
    title: str | None
    versions: dict[str, str]
    seed: int
    inputs: dict[str, str | None]
    boundaries: tuple[int, ...]
    understood: tuple[str, ...]
    counts: ResultCounts
    model: Parameters
    steps: tuple[str, ...]
    skipped: dict[str, str]
    notes: tuple[str, ...]
    seconds: dict[str, float]
    dating: Dating | None = None
    validation: Validation | Unjudged | None = None
    fit: Fit | Unjudged | None = None
    truth: TruthScores | Unjudged | None = None
    sweep: Sweep | None = None
    calibration: Calibration | Unjudged | None = None
    sensitivity: Sensitivity | None = None
    ensemble: Ensemble | None = None
    verdict: tuple[str, ...]

    def to_json(self) -> str:
        """Give the text of ``summary.json``."""
        return self.model_dump_json(indent=2, exclude_defaults=True)

    def to_dict(self) -> dict[str, Any]:
        """Give what ``summary.json`` holds."""
        return dict(json.loads(self.to_json()))
