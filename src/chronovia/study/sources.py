"""The tables of a study that name an input file."""

from typing import Annotated, Self

from pydantic import Field, StrictStr, model_validator

from chronovia.study.values import Box, File, List, NotNegative, Positive, Section

PAPER_WEIGHTS = {"civitas": 1.0, "municipium": 2.0, "colonia": 2.5}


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
