"""Bad input, described so that the user can put it right."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Problem:
    """One fault in the input: its cause, its fix, and where it is (such as ``"row 7"``)."""

    cause: str
    fix: str
    file: str | Path = ""
    place: str = ""

    def __str__(self) -> str:
        where = ", ".join(str(part) for part in (self.file, self.place) if part)
        return f"{where}{': ' if where else ''}{self.cause} {self.fix}"


class InputError(ValueError):
    """The input cannot be used as it is. ``problems`` lists every fault that was found."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refusal(cause: str, fix: str, file: str | Path = "", place: str = "") -> InputError:
    """Make the error for a single problem."""
    return InputError(Problem(cause, fix, file, place))


class Problems:
    """Gathers problems, so that the user hears of all of them at once."""

    def __init__(self, found: Iterable[Problem] = ()) -> None:
        self.found = list(found)

    def add(self, cause: str, fix: str, file: str | Path = "", place: str = "") -> None:
        """Note a problem and go on."""
        self.found.append(Problem(cause, fix, file, place))

    @contextmanager
    def gather(self) -> Iterator[None]:
        """Note the problems that end a block, and go on after it."""
        try:
            yield
        except InputError as error:
            self.found.extend(error.problems)

    def raise_any(self) -> None:
        """Raise everything noted so far, if there is anything."""
        if self.found:
            raise InputError(*dict.fromkeys(self.found))


class NotApplicableError(Exception):
    """A step cannot run on this study. The message says why, as a sentence for the user."""
