"""The settings of a study: validated, frozen, and stored as TOML."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

import pydantic
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    StrictStr,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from chronovia.basics import limits
from chronovia.basics.errors import InputError, Problem, refusal

PAPER_RHO = 0.08
PAPER_WEIGHTS = {"civitas": 1.0, "municipium": 2.0, "colonia": 2.5}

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


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    """Anchor a path. Merely looking at one on another machine would send it the user's login."""
    written, file = str(path), (info.context or {}).get("file")
    if re.match(r"[a-z][a-z0-9+.-]+:[/\\]|[/\\]vsi[a-z0-9_]+[/\\?]", written, re.IGNORECASE):
        raise ValueError("only local files are read; download this one and give its path")
    if re.search(r"[\0-\x1f]", written):
        raise ValueError("this holds a control character; write paths with / and not with \\")
    if file is None:
        return path.absolute()
    share = PureWindowsPath(written).drive.lower()
    if re.match(r"[/\\]([/\\]|\?\?)", written) and not (
        re.match(r"\\\\[^?.]", share) and share == PureWindowsPath(file).drive.lower()
    ):
        raise ValueError("a study file cannot name another machine; copy the file beside it")
    return Path(file).parent / written.replace("\\", "/")


def _west_first(box: tuple[float, ...]) -> tuple[float, ...]:
    if box[0] >= box[2] or box[1] >= box[3]:
        raise ValueError("give the edges in the order [west, south, east, north]")
    return box


def _listed(value: object) -> object:
    """Take a lone value for a list of one."""
    return (value,) if isinstance(value, str | int | float | dict) else value


Item = TypeVar("Item")
List = Annotated[tuple[Item, ...], BeforeValidator(_listed)]
File = Annotated[Path, AfterValidator(_beside_study)]
Number = Annotated[float, Field(strict=True)]
Positive = Annotated[Number, Field(gt=0)]
NotNegative = Annotated[Number, Field(ge=0)]
Chance = Annotated[Number, Field(ge=0, le=1)]
Count = Annotated[int, Field(strict=True, ge=1, le=limits.DRAWS)]
Year = Annotated[int, Field(ge=-limits.YEAR, le=limits.YEAR)]
Box = Annotated[tuple[Number, Number, Number, Number], AfterValidator(_west_first)]


class Section(
    BaseModel, frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
):
    """One table of the study file."""


class Source(Section, frozen=True):
    """What every input file has."""

    path: File
    layer: str | None = None
    where: str | None = None
    crs: str | None = None
    id: str | None = None
    missing: List[int | float | str] = ()
    sha256: str | None = None


class Roads(Source, frozen=True):
    """The road map: lines or an image."""

    area: Box | File | None = None
    bounds: Box | None = None
    cell_km: Positive | None = None
    measure_crs: str | None = None
    gap_km: Annotated[NotNegative, Field(le=100)] = 1.0
    cost: str | None = None
    built: str | None = None


class Waterways(Source, frozen=True):
    """Lines that carry influence and are not roads."""

    cost: Positive | StrictStr = 1.0


class Places(Source, frozen=True):
    """A table of dated points."""

    sheet: str | None = None
    name: str | None = None
    x: str | None = None
    y: str | None = None
    date: str | None = None
    date_to: str | None = None


class Sites(Places, frozen=True):
    """The dated settlements."""

    rank: str | None = None
    status: tuple[str, ...] = ()
    ranks: tuple[str, ...] = tuple(PAPER_WEIGHTS)
    unranked: List[str] = ()
    reach_km: Annotated[Positive, Field(le=500)] = 8.0

    @model_validator(mode="after")
    def _ranks_agree(self) -> Self:
        words = [word.casefold() for word in (*self.ranks, *self.unranked)]
        if len(set(words)) < len(words):
            raise ValueError("a word may appear only once among ranks and unranked")
        if self.status and (self.rank or (self.date_to and not self.date)):
            raise ValueError("status columns go with neither rank nor a date_to alone")
        return self


class Evidence(Places, frozen=True):
    """Dated finds that the result is scored against."""

    radius_km: Annotated[Positive, Field(le=100)] = 4.0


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
            problem = _explain(details, file or "settings")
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


def _section(annotation: Any) -> type[Section] | None:
    options = (annotation, *get_args(annotation))
    return next((x for x in options if isinstance(x, type) and issubclass(x, Section)), None)


def _suggest(key: str, known: list[str]) -> str:
    tables = {name: _section(field.annotation) for name, field in Study.model_fields.items()}
    homes = [
        f"under [{name}]" for name, held in tables.items() if held and key in held.model_fields
    ]
    if key in tables and not tables[key]:
        homes = ["at the top, before any table"]
    advice = [f"It belongs {' or '.join(homes)}."] if homes and key not in known else []
    for nearest in difflib.get_close_matches(key, known, n=1, cutoff=0.7 if advice else 0.5):
        advice.insert(0, f"Did you mean '{nearest}'?")
    return " ".join(advice) or f"Use one of: {', '.join(known)}."


def _explain(error: ErrorDetails, file: str | Path) -> Problem:
    table, *rest = (part for part in error["loc"] if isinstance(part, str))
    field = Study.model_fields.get(table)
    section = _section(field.annotation) if field else None
    if section and rest:
        key, place, known = rest[0], f"[{table}] {rest[0]}", section.model_fields
    else:
        key, place, known = table, f"[{table}]" if section else table, Study.model_fields
    if error["type"] == "extra_forbidden":
        return Problem("This key is unknown.", _suggest(key.lower(), list(known)), file, place)
    if error["type"] == "missing" and error["loc"][-1] == key:
        return Problem("This is required.", "Add it to the study.", file, place)
    if error["type"] == "value_error":
        cause, _, fix = str(error["ctx"]["error"]).partition("; ")
        cause, fix = (f"{words[0].upper()}{words[1:]}." for words in (cause, fix or "correct it"))
        return Problem(cause, fix, file, place)
    if key == "boundaries" and error["type"] == "int_parsing":
        return Problem(f"{error['input']!r:.60} is no number.", "Write 27 BC as -27.", file, place)
    return Problem(f"{error['input']!r:.60} is not allowed.", f"{error['msg']}.", file, place)
