"""The tables of a study that name an input file.

Each description is shown to users as it stands, in forms and in the manual.
"""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, StrictStr, model_validator

from chronovia.study.values import Box, Encoding, File, Files, List, NotNegative, Positive, Section

PAPER_WEIGHTS = {"civitas": 1.0, "municipium": 2.0, "colonia": 2.5}
SCALED = "(on a town plan, the default is scaled to the map)."
KINDS = ("in use", "built", "not yet", "closed")
"""What an item of evidence can say of its road."""


class Source(Section, frozen=True):
    """What every input file has."""

    path: Files = Field(description="The file to read, or a list of files to read as one.")
    layer: str | None = Field(
        None, description="The layer, the file in a zip or the KML folder, if several could fit."
    )
    where: str | None = Field(
        None, description="A condition that rows must meet, such as type = 'Main Road'."
    )
    crs: str | None = Field(
        None, description="The coordinate system of a file that states none, such as EPSG:32632."
    )
    encoding: Encoding | None = Field(
        None, description="The encoding of text that is not UTF-8 or Windows-1252, such as cp1250."
    )
    id: str | None = Field(None, description="The column that identifies a row in the results.")
    missing: List[int | float | str] = Field(
        (), description="Codes that mean 'no value' among dates, ranks and costs, such as 9999."
    )
    sha256: str | None = Field(
        None, description="The checksum that the file must have, so that a change is noticed."
    )

    @property
    def files(self) -> tuple[Path, ...]:
        """The files under ``path``."""
        return self.path if isinstance(self.path, tuple) else (self.path,)


class Area(Source, frozen=True):
    """Polygons that make the study area, such as one province out of a file of them."""


class Roads(Source, frozen=True):
    """The road map: lines or an image."""

    area: Box | File | Area | None = Field(
        None,
        description="The part of the map to use: [west, south, east, north], a file of polygons, "
        'or some of them, as { path = "provinces.gpkg", where = "name = \'Africa\'" }.',
    )
    bounds: Box | None = Field(
        None, description="The outer edges of an image, as [west, south, east, north]."
    )
    cell_km: Positive | None = Field(
        None, description="The width in km of the cells into which an image's pixels are merged."
    )
    measure_crs: str | None = Field(
        None, description="A projected coordinate system to measure in, in place of the ellipsoid."
    )
    gap_km: Annotated[NotNegative, Field(le=100)] = Field(
        1.0, description="A loose end within this many km of another road is joined to it " + SCALED
    )
    cost: str | None = Field(
        None, description="The column that multiplies a road's length, where travel was slower."
    )
    name: str | None = Field(
        None,
        description="The column of road names, such as Via Appia, with commas between several.",
    )
    built: str | None = Field(
        None, description="The column that says when a road opened, as a year or a range."
    )
    closed: str | None = Field(
        None, description="The column that says when a road fell out of use, as a year or a range."
    )

    @property
    def area_source(self) -> Area | None:
        """The file of polygons under ``area``, if that is one."""
        if isinstance(self.area, Path):
            return Area.model_construct(path=self.area)
        return self.area if isinstance(self.area, Area) else None


class Waterways(Source, frozen=True):
    """Lines that carry influence and are not roads."""

    cost: Positive | StrictStr = Field(
        1.0, description="A number, or a column, that multiplies a waterway's length."
    )


class Regions(Source, frozen=True):
    """Polygons, each with the earliest date of its roads."""

    date: str = Field(
        description="The column that holds the date before which a region had no road."
    )


class Places(Source, frozen=True):
    """A table of dated points."""

    sheet: str | None = Field(None, description="The sheet of a workbook, if several could fit.")
    name: str | None = Field(None, description="The column of names, which label the figures.")
    x: str | None = Field(None, description="The column of longitudes or eastings.")
    y: str | None = Field(None, description="The column of latitudes or northings.")
    date: str | None = Field(
        None, description="The column of dates, or of the earliest that each date could be."
    )
    date_to: str | None = Field(
        None, description="The column that holds the latest that each date could be."
    )


class Sites(Places, frozen=True):
    """The dated settlements."""

    ended: str | None = Field(
        None,
        description="The column of a site's last year. It does not date the closing of roads.",
    )
    rank: str | None = Field(None, description="The column of ranks, such as colonia.")
    status: tuple[str, ...] = Field(
        (), description="The columns that give a site's rank in each period, in place of a date."
    )
    ranks: tuple[str, ...] = Field(
        tuple(PAPER_WEIGHTS), description="The words for ranks, lowest first."
    )
    unranked: List[str] = Field((), description="The words that mean that a site has no rank.")
    reach_km: Annotated[Positive, Field(le=500)] = Field(
        8.0, description="A site more than this many km from every road takes no part " + SCALED
    )

    @model_validator(mode="after")
    def _ranks_agree(self) -> Self:
        words = [word.casefold() for word in (*self.ranks, *self.unranked)]
        if len(set(words)) < len(words):
            raise ValueError("a word may appear only once among ranks and unranked")
        if self.status and (self.rank or (self.date_to and not self.date)):
            raise ValueError("status columns go with neither rank nor a date_to alone")
        return self


class Evidence(Places, frozen=True):
    """Dated finds that say something of the road beside them."""

    kind: str | None = Field(
        None,
        description="What each item says of its road: a column, or one of "
        "'in use' (the default), 'built', 'not yet' and 'closed'.",
    )
    radius_km: Annotated[Positive, Field(le=100)] = Field(
        4.0, description="An item speaks only for roads within this many km of it " + SCALED
    )
