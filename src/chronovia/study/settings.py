"""The settings of a study: validated, frozen, and stored as TOML."""

import tomllib
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import pydantic
from pydantic import (
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from chronovia.basics import limits
from chronovia.basics.errors import InputError, Problem, refusal
from chronovia.study.mistakes import explain
from chronovia.study.sources import Evidence, Roads, Sites, Waterways
from chronovia.study.values import Chance, Count, List, NotNegative, Positive, Section, Year

PAPER_RHO = 0.08

Step = Literal[
    "activation",
    "validation",
    "fit",
    "calibration",
    "sensitivity",
    "stability",
    "ensemble",
    "figures",
    "report",
]
STEPS: tuple[Step, ...] = get_args(Step)


class Time(Section, frozen=True):
    """The last year of each period."""

    boundaries: (
        Annotated[tuple[Year, ...], Field(min_length=1, max_length=limits.PERIODS)] | None
    ) = None

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if any(a >= b for a, b in pairwise(self.boundaries or ())):
            raise ValueError("boundaries must rise, with years BC negative: [-100, -50, 0, 50]")
        return self


class ModelSettings(Section, frozen=True):
    """How influence falls with distance and grows with rank."""

    kind: Literal["cascade", "extended"] = "cascade"
    decay: Literal["exponential", "power"] = "exponential"
    rho: NotNegative | Literal["spacing"] = PAPER_RHO
    rank_weights: dict[str, Positive] | None = None

    @model_validator(mode="after")
    def _power_has_exponent(self) -> Self:
        if self.decay == "power" and ("rho" not in self.model_fields_set or self.rho == "spacing"):
            raise ValueError("power decay needs its exponent as a number, such as rho = 2")
        return self


class Extended(Section, frozen=True):
    """The parameters of ``kind = "extended"``."""

    route_weight: Chance = 0.5
    trunk: Annotated[NotNegative, Field(le=2)] = 0.5
    local: Chance = 0.25
    first_weight: Chance = 0.5


class Fit(Section, frozen=True):
    """The permutation test."""

    shuffles: Count = 999


class Sensitivity(Section, frozen=True):
    """The paper's perturbation of dates."""

    draws: Count = 1000
    shift_probability: Chance = 0.2


class Ensemble(Section, frozen=True):
    """The sources of uncertainty that are drawn together."""

    draws: Annotated[Count, Field(ge=2)] = 1000
    rho: tuple[Positive, Positive] | None = None
    route_noise: NotNegative = 0.0
    site_loss: Annotated[Chance, Field(lt=1)] = 0.0

    @model_validator(mode="after")
    def _low_first(self) -> Self:
        if self.rho and self.rho[0] > self.rho[1]:
            raise ValueError("rho must give the lower end first, such as [0.04, 0.16]")
        return self


class Figures(Section, frozen=True):
    """The files that each figure is saved as."""

    formats: List[Literal["png", "pdf", "svg", "gif"]] = ("png",)


class Study(Section, frozen=True):
    """Every setting of a run. Each field that is not a plain value is a table of the study file."""

    title: str | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    steps: List[Step] | None = None
    roads: Roads
    waterways: List[Waterways] = ()
    sites: Sites
    evidence: Evidence | None = None
    time: Time = Time()
    model: ModelSettings = ModelSettings()
    extended: Extended = Extended()
    fit: Fit = Fit()
    sensitivity: Sensitivity = Sensitivity()
    ensemble: Ensemble | None = None
    figures: Figures = Figures()

    @field_validator("ensemble")
    @classmethod
    def _exponents(cls, ensemble: Ensemble | None, info: ValidationInfo) -> Ensemble | None:
        model, drawn = info.data.get("model"), ensemble and ensemble.rho
        if model and model.decay == "power" and drawn and not drawn[0] <= model.rho <= drawn[1]:
            raise ValueError(
                "under power decay rho is a range of exponents; give one that holds the model's"
            )
        return ensemble


def parse_study(settings: Mapping[str, Any], file: Path | None = None) -> Study:
    """Validate settings. Paths are relative to ``file``, or else to the working folder."""
    try:
        return Study.model_validate(settings, context={"file": file and file.absolute()})
    except pydantic.ValidationError as error:
        # A key that takes several types fails once for each, and our own reason says most.
        problems: dict[str, Problem] = {}
        for details in sorted(error.errors(), key=lambda found: found["type"] != "value_error"):
            problem = explain(details, Study, file or "settings")
            problems.setdefault(problem.place, problem)
        raise InputError(*problems.values()) from None


def read_settings(file: Path) -> dict[str, Any]:
    """Read a study file as it is written, with no defaults filled in."""
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise refusal(f"{error.strerror}.", "Check the study file's path.", file) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        fix = "Save it as UTF-8, put text in straight quotes, and write paths with / not \\."
        raise refusal(f"This is not a TOML study file: {error}.", fix, file) from None


def read_study(file: str | Path) -> Study:
    """Read and validate a study file."""
    return parse_study(read_settings(Path(file)), Path(file))
