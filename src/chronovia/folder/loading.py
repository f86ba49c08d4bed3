"""Reading a results folder back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from chronovia.basics.errors import refusal
from chronovia.folder.store import STORE, read_store
from chronovia.results.result import Result
from chronovia.results.summary import FORMAT


def load(folder: str | Path) -> Result:
    """Read a results folder back. The input files are not needed.

    Raises
    ------
    InputError
        If the folder holds no results, is damaged, or comes from a later chronovia.
    """
    folder = Path(folder)
    file = folder / "summary.json"
    if not file.is_file():
        fix = "Give the folder that `chronovia run` wrote, which holds summary.json."
        raise refusal("There are no results here.", fix, folder)
    with _refusing_damage(folder):
        summary: dict[str, Any] = json.loads(file.read_bytes())
        later = summary["format"] > FORMAT
    if later:
        cause = f"These results are in format {summary['format']}, and this chronovia reads"
        raise refusal(f"{cause} up to format {FORMAT}.", "Upgrade chronovia.", file)
    with _refusing_damage(folder):
        return read_store(folder, summary)


@contextmanager
def _refusing_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        BadZipFile,
    ) as error:
        cause = f"These results are incomplete or damaged ({error!s:.200})."
        fix = f"Copy the whole folder, {STORE}/ included, or run the study again."
        raise refusal(cause, fix, folder) from error
