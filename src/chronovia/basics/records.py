"""The base of every record in a run's summary."""

from typing import Any

from pydantic import BaseModel, ValidationInfo, field_validator


class Record(BaseModel, frozen=True, extra="forbid"):
    """A typed part of ``summary.json``. A field that has its default is left out of the file."""

    @field_validator("*", mode="before")
    @classmethod
    def _read_null_as_nan(cls, value: Any, info: ValidationInfo) -> Any:
        """JSON has no NaN, so a figure that is not a number is stored as null."""
        is_figure = cls.model_fields[str(info.field_name)].annotation is float
        return float("nan") if value is None and is_figure else value
