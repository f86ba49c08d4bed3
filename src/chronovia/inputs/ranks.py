"""Ranks in the study's own vocabulary, and the headers of a status column per period."""

import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from chronovia.basics.arrays import Ints
from chronovia.basics.errors import refusal
from chronovia.inputs import cells
from chronovia.inputs.cells import CellError, fold
from chronovia.inputs.dates import Span, eras_in, is_bc, parse_span
from chronovia.inputs.table import Table, quoted
from chronovia.study.sources import Sites

NO_RANK = -1
_SEPARATOR = re.compile(r"[][()/,;|+&→]|-?>| - | (?:or|and|then|later) ")
_STATUS = r"\b(?:civic |legal )?(?:status|statut|rank|rang)(?=\b|[0-9]|bc|ad)"


def _bare(cell: object) -> str:
    return " ".join(re.sub(r"\(\)|\[\]", "", re.sub(r"[?*]", "", fold(cell))).split())


class Vocabulary:
    """The words for ranks, lowest first, and those that mean "no rank"."""

    def __init__(self, source: Sites) -> None:
        self.words = dict.fromkeys(map(_bare, source.unranked), NO_RANK)
        self.words |= {_bare(word): rank for rank, word in enumerate(source.ranks)}
        self.blanks = cells.blanks(source.missing) - set(self.words)
        self.unknown = CellError(
            f"is not one of the ranks {quoted(source.ranks)}",
            "Correct it, or add the word to ranks (lowest first) or to unranked in [sites].",
        )

    def parse(self, cell: object) -> int:
        """Give the highest rank that a cell names."""
        words = _bare(cell)
        parts = [words] if words in self.words or words in self.blanks else _SEPARATOR.split(words)
        return max(self._word(part.strip()) for part in parts)

    def _word(self, word: str) -> int:
        if word in self.words or word in self.blanks:
            return self.words.get(word, NO_RANK)
        # Without its point, a longer stem may be a word of its own: "villa" is no "village".
        if len(word) == 3 or (word.endswith(".") and len(word) > 3):
            stem = word.removesuffix(".")
            meant = {rank for full, rank in self.words.items() if full.startswith(stem)}
            if len(meant) == 1:
                return meant.pop()
        if min(ranks := [self.words.get(part, NO_RANK) for part in re.split("[- ]", word)]) >= 0:
            return max(ranks)
        raise self.unknown

    def read(self, table: Table, column: str) -> Ints:
        """Give the rank in each row of a column."""
        ranks = table.parse(column, self.parse, self.blanks)[0][:, 0]
        return np.nan_to_num(ranks, nan=NO_RANK).astype(np.int32)


def _period(words: str) -> Span:
    words = re.sub(r"^(by|in|until|up to|to|before) ", "", words.strip(" :()[]"))
    if is_bc(words):
        return 0, 0
    return parse_span(re.sub(r"(?<=[0-9]) (?=[0-9])", "-", words))


def _spaced(header: str) -> str:
    return fold(header).replace("_", " ")


def _is_period(header: str) -> bool:
    try:
        _period(_spaced(header))
    except CellError:
        return False
    return True


def status_headers(headers: Iterable[str], *, unlabelled: bool) -> list[str]:
    """Find the headers such as "Status 0-50" or else, if ``unlabelled``, those that are dates."""
    spaced = {header: _spaced(header) for header in headers}
    found = [
        header
        for header, words in spaced.items()
        if re.search(_STATUS, words) and (re.search("[0-9]|bc|centur", words) or eras_in(words))
    ]
    if len(found) < 2 and unlabelled:
        found += filter(_is_period, spaced)
    return found if len(found) > 1 else []


def refuse_stray_status(table: Table, source: Sites, status: list[str]) -> None:
    """Refuse a column such as "Status Republic", whose ranks would otherwise be left out."""
    for header in table.cells.columns.difference(status):
        if (re.match(rf"{_STATUS}\W+\w", _spaced(header)) or _is_period(header)) and (
            table.texts(header).map(_bare).isin(map(_bare, source.ranks)).any()
        ):
            cause = f"The column '{header}' holds ranks, but is not headed like '{status[-1]}'."
            fix = f"Head it so, or leave it out with status = {status} in [sites]."
            table.findings.add(cause, fix, table.file)


def status_periods(table: Table, headers: Iterable[str]) -> dict[str, Span]:
    """Give the years that each status column covers, in time order."""
    spans: dict[str, Span] = {}
    for header in headers:
        words = re.sub(_STATUS, "", _spaced(header))
        if not re.search(_STATUS, _spaced(header)):
            words = re.sub(r"^(?!bc|ad|ce)[^\W\d]{3,} ", "", words)
        try:
            spans[header] = _period(words)
        except CellError as error:
            cause = f"The period in the header '{header}' {error.cause}."
            fix = "Write it like 'Status 50 BC - 0', or list the right columns under status."
            raise refusal(cause, fix, table.file) from None
    ordered = sorted(spans, key=lambda header: spans[header][1])
    for before, after in pairwise(ordered):
        if spans[after][0] < spans[before][1] or spans[after][1] == spans[before][1]:
            cause = f"The periods of the columns '{before}' and '{after}' overlap."
            raise refusal(cause, "Give each period one column.", table.file)
    return {header: spans[header] for header in ordered}
