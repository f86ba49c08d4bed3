"""Rows from any kind of file, with what is needed to point the user at one of them."""

import difflib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chronovia.basics.arrays import Bools, Floats, Ints, Shapes
from chronovia.basics.errors import Problems, refusal
from chronovia.basics.words import distinct
from chronovia.inputs import cells
from chronovia.inputs.cells import CellError

_SHOWN = 6
"""The rows that share a problem are listed up to this many, and then counted."""


class Findings(Problems):
    """The problems found so far, and what was understood."""

    def __init__(self) -> None:
        super().__init__()
        self.understood: list[str] = []
        self.warnings: list[str] = []

    def note(self, file: Path, sentence: str) -> None:
        """Record something that was recognised, assumed or ignored."""
        self.understood.append(f"{file.name}: {sentence}")


def quoted(names: Iterable[object], most: int = 30) -> str:
    """List numbers, or quoted names, for a message."""
    shown = [str(name) if isinstance(name, int) else f"'{name!s:.80}'" for name in names]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


@dataclass(frozen=True)
class Table:
    """Cells indexed by the number that the user's program gives each row.

    ``chosen`` holds the study's keys that reading settled, such as the sheet or the layer.
    ``above`` holds the text that stands over each header, as in a header of two rows.
    ``number_names`` are what GIS programs call the rows' numbers, such as ``fid``.
    ``files`` gives each row's file, if there are several.
    """

    file: Path
    cells: pd.DataFrame
    findings: Findings
    shapes: Shapes | None = None
    crs: str | None = None
    unit: str = "row"
    chosen: Mapping[str, Any] = field(default_factory=dict)
    above: Mapping[str, str] = field(default_factory=dict)
    number_names: tuple[str, ...] = ()
    files: NDArray[np.object_] | None = None
    days_from_1904: bool = False

    def select(self, keep: Bools | Ints) -> Self:
        """Keep some of the rows."""
        shapes = None if self.shapes is None else self.shapes[keep]
        files = None if self.files is None else self.files[keep]
        return replace(self, cells=self.cells.iloc[keep], shapes=shapes, files=files)

    def note(self, sentence: str) -> None:
        """Record something that was understood about this table."""
        self.findings.note(self.file, sentence)

    def warn(self, sentence: str) -> None:
        """Record something about this table that its user may not have meant."""
        self.findings.warnings.append(f"{self.file.name}: {sentence}")

    def column(self, name: str, key: str) -> str:
        """Find the column that the study names under ``key``, in any letter case."""
        headers = list(self.cells.columns)
        for header in (name, *headers):
            if header in headers and cells.fold(header) == cells.fold(name):
                return str(header)
        close = difflib.get_close_matches(name, headers, n=1)
        fix = f"Did you mean '{close[0]}'?" if close else f"The columns are {quoted(headers)}."
        raise refusal(f"There is no column '{name}', which {key} names.", fix, self.file)

    def labels(self) -> list[str]:
        """Give each row its number, with its file's name if there are several files."""
        numbers = list(map(str, self.cells.index.tolist()))
        if self.files is None:
            return numbers
        return [f"{n} of {file.name}" for n, file in zip(numbers, self.files, strict=True)]

    def place(self, rows: Bools | Ints, column: str = "") -> str:
        """Name some rows: the first few, and how many more there are."""
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        first, *others = (f"{self.unit} {n}" for n in self.select(positions[:_SHOWN]).labels())
        first += column and f", column '{column}'"
        more = ", ".join([*others, "..."] if len(positions) > _SHOWN else others)
        return f"{first}, and {len(positions) - 1:,} more ({more})" if others else first

    def refuse(
        self, rows: Bools | Ints, cause: str | Callable[[int], str], fix: str, column: str = ""
    ) -> None:
        """Note one problem, however many rows have it.

        A ``cause`` that is a function is given the position of the first of them.
        """
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        if len(positions):
            first = int(positions[0])
            file = self.file if self.files is None else self.files[first]
            place = self.place(positions, column)
            self.findings.add(cause if isinstance(cause, str) else cause(first), fix, file, place)

    def refuse_cells(self, rows: Bools | Ints, column: str, error: CellError) -> None:
        """Note one problem in some cells of a column, quoting the first few that differ."""
        shown = dict.fromkeys(map(cells.text, self.cells[column].iloc[rows].tolist()))
        if shown:
            first, *others = shown
            cause = f"'{first:.80}' {error.cause}." if first else f"The empty cell {error.cause}."
            also = f" The same goes for {quoted(others, _SHOWN)}." if others else ""
            self.refuse(rows, cause + also, error.fix, column)

    def texts(self, column: str) -> pd.Series:
        """Give a column as the text that the user sees."""
        shown = [cells.text(cell) for cell in self.cells[column].tolist()]
        return pd.Series(shown, dtype=object)

    def parse(
        self,
        column: str,
        parser: Callable[[str], float | Sequence[float]],
        blanks: Iterable[str],
        width: int = 1,
    ) -> tuple[Floats, Bools]:
        """Read each distinct cell once, folded. Give the values, and which rows were refused.

        The values have ``width`` columns, and are NaN where the cell is blank or refused.
        """
        values = self.cells[column]
        codes, uniques = pd.factorize(self.texts(column) if values.dtype == object else values)
        parsed = np.full((len(uniques) + 1, width), np.nan)
        faults: dict[tuple[str, str], list[int]] = {}
        for code, cell in enumerate(map(cells.fold, uniques.tolist())):
            try:
                if cell not in blanks:
                    parsed[code] = parser(cell)
            except CellError as error:
                faults.setdefault((error.cause, error.fix), []).append(code)
        refused = np.zeros(len(codes), dtype=bool)
        for fault, wrong in faults.items():
            rows = np.isin(codes, wrong)
            self.refuse_cells(rows, column, CellError(*fault))
            refused |= rows
        return parsed[codes], refused


def merge_namesakes(table: pd.DataFrame) -> pd.DataFrame:
    """Make one column of those whose names differ only in letter case, if no row fills two."""
    first: dict[str, str] = {}
    for name in list(table.columns) if table.columns.is_unique else ():
        kept = first.setdefault(name.casefold(), name)
        if kept != name and not (table[kept].notna() & table[name].notna()).any():
            values = np.where(
                table[kept].notna(), table[kept].astype(object), table[name].astype(object)
            )
            table = table.drop(columns=name).assign(
                **{kept: pd.Series(values).convert_dtypes().array}
            )
    return table.set_axis(distinct(table.columns), axis=1)
