"""The kinds of value that a setting may hold, each with its checks."""

import re
from datetime import date
from pathlib import Path, PureWindowsPath
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictStr, ValidationInfo

from chronovia.basics import limits


def is_local(path: str | Path) -> bool:
    """Tell a file's path from a web address, or from one of GDAL's own."""
    return not re.match(
        r"[a-z][a-z0-9+.-]+:[/\\]|[/\\]vsi[a-z0-9_]+[/\\?]", str(path), re.IGNORECASE
    )


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    """Anchor a path. Merely looking at one on another machine would send it the user's login."""
    written, file = str(path), (info.context or {}).get("file")
    if not is_local(path):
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


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        raise ValueError('this encoding is not known; give one such as "cp1250"') from None
    return name


def _day_as_text(value: object) -> object:
    """Give a day that TOML has read, or a true or false, as it was written."""
    return str(value) if isinstance(value, date | bool) else value


def _listed(value: object) -> object:
    """Take a lone value for a list of one."""
    return (value,) if isinstance(value, str | int | float | dict) else value


Item = TypeVar("Item")
List = Annotated[tuple[Item, ...], BeforeValidator(_listed)]
File = Annotated[Path, AfterValidator(_beside_study)]
Files = File | Annotated[tuple[File, ...], Field(min_length=1)]
Encoding = Annotated[str, AfterValidator(_known_encoding)]
Number = Annotated[float, Field(strict=True)]
Positive = Annotated[Number, Field(gt=0)]
NotNegative = Annotated[Number, Field(ge=0)]
Chance = Annotated[Number, Field(ge=0, le=1)]
Count = Annotated[int, Field(strict=True, ge=1, le=limits.DRAWS)]
Year = Annotated[int, Field(ge=-limits.YEAR, le=limits.YEAR)]
Date = Annotated[Year | StrictStr, Field(union_mode="left_to_right"), BeforeValidator(_day_as_text)]
"""A year, or words such as "350 BC", which are read along with the inputs."""
Box = Annotated[tuple[Number, Number, Number, Number], AfterValidator(_west_first)]


class Section(
    BaseModel, frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
):
    """One table of the study file."""
