"""What each item of evidence says of its road: in use, built, not yet or closed."""

import re

import pandas as pd

from chronovia.basics.errors import InputError, refusal
from chronovia.inputs import cells, headers
from chronovia.inputs.cells import CellError
from chronovia.inputs.table import Table, quoted
from chronovia.study.sources import KINDS

_WORDS = {kind: kind for kind in KINDS} | {
    "inuse": "in use",
    "opened": "built",
    "notyet": "not yet",
    "not yet built": "not yet",
    "not built": "not yet",
    "abandoned": "closed",
}
_LAST_WORD = re.compile("|".join(words.split()[-1] for words in _WORDS), re.IGNORECASE)
"""A quick test that spares most cells the full one."""


def kind_of(cell: object) -> str | None:
    """Give the kind that a text names, in any letter case."""
    return _WORDS.get(re.sub(r"[-_ ]+", " ", cells.fold(cell)))


def _held(table: Table, column: str) -> set[str]:
    """Give the kinds that a column holds."""
    values = table.cells[column]
    texts = () if values.dtype.kind in "fiub" else set(map(str, values.tolist()))
    return set(filter(None, map(kind_of, filter(_LAST_WORD.search, texts))))


def find_kind(table: Table, stated: str | None, taken: set[str]) -> str | None:
    """Give the column of kinds, or the kind of every row, or None if nothing gives either.

    Rows that say "closed" must never pass for "in use", so a doubtful column is refused.
    """
    if stated and not kind_of(stated):
        try:
            return table.column(stated, "kind")
        except InputError:
            cause = f"kind = '{stated}' is neither a column nor one of {quoted(KINDS)}."
            fix = f"The columns are {quoted(table.cells.columns)}."
            raise refusal(cause, fix, table.file) from None
    held = {name: _held(table, name) for name in table.cells if name not in taken}
    found = [name for name in headers.fitting("kind", held) if held[name]]
    if kind := kind_of(stated):
        for name in (name for name in found if held[name] != {kind}):
            table.warn(
                f"every item counts as '{kind}', as the study states, whatever '{name}' says."
            )
        return kind
    if len(found) == 1:
        return found[0]
    if doubtful := [name for name, kinds in held.items() if kinds - {KINDS[0]}]:
        cause = f"The column '{doubtful[0]}' holds {quoted(sorted(held[doubtful[0]]))}."
        fix = (
            f'If that is said of the road, set kind = "{doubtful[0]}" in [evidence]. '
            'If not, set kind = "in use".'
        )
        raise refusal(cause, fix, table.file)
    table.note(f"every item counts as '{KINDS[0]}'; kind in [evidence] can change that.")
    return None


def read_kinds(table: Table, kind: str) -> pd.Series:
    """Give each row's kind. ``kind`` is a column, or one of the kinds."""
    if kind in KINDS:
        return pd.Series([kind] * len(table.cells))
    words = table.texts(kind).map(cells.fold)
    kinds, is_blank = words.map(kind_of), words.isin(cells.blanks())
    error = CellError(f"is not one of {quoted(KINDS)}", "Write one; a milestone is 'in use'.")
    table.refuse_cells((kinds.isna() & ~is_blank).to_numpy(), kind, error)
    if is_blank.any():
        table.note(f"{is_blank.sum():,} {table.unit}s with no kind count as 'in use'.")
    return kinds.fillna(KINDS[0]).astype(str)
