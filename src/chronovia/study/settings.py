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
from chronovia.basics.errors import InputError, refusal
from chronovia.study.mistakes import explain, explain_syntax
from chronovia.study.sources import SCALED, Evidence, Regions, Roads, Sites, Waterways
from chronovia.study.values import Chance, Count, Date, List, NotNegative, Positive, Section

PAPER_RHO = 0.08

Step = Literal[
    "activation",
    "dating",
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
    """The periods, and the span in which the roads were built."""

    boundaries: Annotated[List[Date], Field(min_length=1, max_length=limits.PERIODS)] | None = (
        Field(None, description="The last year of each period, rising, such as -27 or '27 BC'.")
    )
    earliest: Date | Regions | None = Field(
        None,
        description="No road is older than this date, such as 350 BC, "
        "which a file of polygons may give region by region.",
    )
    latest: Date | None = Field(None, description="Every road on the map had opened by this date.")

    @model_validator(mode="after")
    def _rising(self) -> Self:
        years = [year for year in self.boundaries or () if isinstance(year, int)]
        if any(a >= b for a, b in pairwise(years)):
            raise ValueError("boundaries must rise, with years BC negative: [-100, -50, 0, 50]")
        return self


class ModelSettings(Section, frozen=True):
    """How influence falls with distance and grows with rank."""

    kind: Literal["cascade", "extended"] = Field(
        "cascade",
        description="The paper's model (cascade), or the extended one, which also favours roads "
        "near sites.",
    )
    decay: Literal["exponential", "power"] = Field(
        "exponential", description="The way in which a site's influence falls with distance."
    )
    rho: NotNegative | Literal["spacing"] = Field(
        PAPER_RHO,
        description="How fast influence falls: a rate per km, 'spacing' to take it from the "
        "sites, or the exponent of power decay " + SCALED,
    )
    rank_weights: dict[str, Positive] | None = Field(
        None, description="How much more influence a site of each rank has."
    )

    @model_validator(mode="after")
    def _power_has_exponent(self) -> Self:
        if self.decay == "power" and ("rho" not in self.model_fields_set or self.rho == "spacing"):
            raise ValueError("power decay needs its exponent as a number, such as rho = 2")
        return self


class Extended(Section, frozen=True):
    """The parameters of ``kind = "extended"``."""

    route_weight: Chance = Field(
        0.5, description="How far the paper's routes are believed, from 0 to 1."
    )
    trunk: Annotated[NotNegative, Field(le=2)] = Field(
        0.5, description="How much through traffic raises a road's odds, from 0 to 2."
    )
    local: Chance = Field(
        0.25, description="How far distances are scaled to the local spacing of sites, from 0 to 1."
    )
    first_weight: Chance = Field(
        0.5, description="What a site of the first period counts for, from 0 to 1."
    )


class Fit(Section, frozen=True):
    """The permutation test."""

    shuffles: Count = Field(
        999,
        description="How often the sites' dates are shuffled, to test the fit against chance. "
        "A large study has fewer by default.",
    )


class Calibration(Section, frozen=True):
    """The estimate of rho from the sites' dates."""

    sites: Count | None = Field(
        None,
        description="How many sites' dates rho is estimated from. By default all, or a sample in a "
        "large study.",
    )


class Sensitivity(Section, frozen=True):
    """The paper's perturbation of dates."""

    draws: Count = Field(
        1000,
        description="How often the model is run with some sites dated earlier. "
        "A large study has fewer by default.",
    )
    shift_probability: Chance = Field(
        0.2, description="The chance that a site moves one period earlier in a draw."
    )


class Ensemble(Section, frozen=True):
    """The sources of uncertainty that are drawn together."""

    draws: Annotated[Count, Field(ge=2)] = Field(
        1000, description="How often the model is run with every date drawn from its range."
    )
    rho: tuple[Positive, Positive] | None = Field(
        None, description="The range from which rho is drawn, such as [0.04, 0.16]."
    )
    route_noise: NotNegative = Field(
        0.0, description="The relative error in the cost of 10 km of road."
    )
    site_loss: Annotated[Chance, Field(lt=1)] = Field(
        0.0, description="The chance that a site is left out of a draw, as a stress test."
    )

    @model_validator(mode="after")
    def _low_first(self) -> Self:
        if self.rho and self.rho[0] > self.rho[1]:
            raise ValueError("rho must give the lower end first, such as [0.04, 0.16]")
        return self


class Figures(Section, frozen=True):
    """The files that each figure is saved as."""

    formats: List[Literal["png", "pdf", "svg", "gif"]] = Field(
        ("png",), description="The formats in which figures are saved."
    )


class Study(Section, frozen=True):
    """Every setting of a run. Each field that is not a plain value is a table of the study file."""

    title: str | None = Field(None, description="The study's title in the report.")
    seed: Annotated[int, Field(ge=0, lt=2**63)] = Field(
        0, description="The number that fixes every random draw, so that a run can be repeated."
    )
    steps: List[Step] | None = Field(
        None, description="The steps to run, if not all for which the study has inputs."
    )
    roads: Roads = Field(description="The road map, as lines or an image.")
    waterways: List[Waterways] = Field(
        (), description="Rivers and sea lanes, which carry travel and are not dated."
    )
    sites: Sites = Field(description="The dated settlements.")
    evidence: Evidence | None = Field(
        None, description="Dated finds beside the roads, such as milestones."
    )
    time: Time = Field(
        Time(), description="The periods, and the span in which the roads were built."
    )
    model: ModelSettings = Field(
        ModelSettings(), description="How influence spreads between sites."
    )
    extended: Extended = Field(Extended(), description="The parameters of the extended model.")
    fit: Fit = Field(Fit(), description="The test of the result against chance.")
    calibration: Calibration = Field(
        Calibration(), description="The estimate of rho from the sites' dates."
    )
    sensitivity: Sensitivity = Field(
        Sensitivity(), description="The test of what changes if some sites are older."
    )
    ensemble: Ensemble | None = Field(
        None,
        description="The uncertainties to draw together, which are drawn only if this table is "
        "present.",
    )
    figures: Figures = Field(Figures(), description="How the figures are saved.")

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
        raise InputError(*explain(error.errors(), Study, file or "settings")) from None


def read_settings(file: Path) -> dict[str, Any]:
    """Read a study file as it is written, with no defaults filled in."""
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        cause = (
            "This cannot be opened."
            if isinstance(error, PermissionError)
            else "There is no such file."
        )
        raise refusal(cause, "Check the study file's path.", file) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(explain_syntax(error, file)) from None


def read_study(file: str | Path) -> Study:
    """Read and validate a study file."""
    return parse_study(read_settings(Path(file)), Path(file))
