"""How a command speaks: in sentences to a person, or in lines of JSON to a program."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import typer

from chronovia.basics.errors import InputError, Problem
from chronovia.basics.words import WARNING

if TYPE_CHECKING:
    from collections.abc import Callable

    from chronovia import Progress

STEPS = {
    "read": "Reading the inputs",
    "compiling": "Compiling the engine",
    "network": "Joining the roads",
    "activation": "Tracing the spread of the towns' status",
    "validation": "Scoring the evidence",
    "fit": "Testing the fit",
    "calibration": "Estimating how far influence reached",
    "sensitivity": "Trying earlier dates",
    "stability": "Leaving each site out",
    "ensemble": "Drawing the ensemble",
    "dating": "Dating the roads",
    "writing": "Writing the tables",
    "figures": "Drawing the figures",
    "report": "Writing the report",
}
"""What each step is called in a progress event, in the order in which a run takes them."""


class Voice:
    """Sentences on a terminal."""

    def progress(self, steps: Sequence[str]) -> "bool | Callable[[Progress], None]":
        """Give the ``progress`` argument of a command that may take these steps."""
        return True

    def say(self, sentences: Iterable[str]) -> None:
        """Tell what was understood or found."""
        _print(sentences, sys.stdout)

    def refuse(self, problems: Iterable[Problem]) -> None:
        """Tell why the command stops."""
        _print(map(str, problems), sys.stderr)

    def finish(self, sentence: str, **files: Path | None) -> None:
        """Tell that the command has succeeded, and what it wrote."""
        self.say([sentence])


class JsonVoice(Voice):
    """One object to a line on standard output, each with an ``event`` and a ``text``."""

    def progress(self, steps: Sequence[str]) -> "Callable[[Progress], None]":
        """Give a callback that tells each new step, and each further hundredth of the whole."""
        told, share = "", 0.0

        def tell(now: "Progress") -> None:
            nonlocal told, share
            if now.note:
                _emit("message", now.note)
                return
            within = now.done / now.total if now.total else 0
            before = steps.index(now.step) if now.step in steps else 0
            reached = round((before + within) / len(steps), 2)
            if now.step != told or reached > share:
                told, share = now.step, max(share, reached)
                _emit("progress", STEPS.get(now.step, now.step), step=now.step, fraction=share)

        return tell

    def say(self, sentences: Iterable[str]) -> None:
        """Tell what was understood or found."""
        for sentence in sentences:
            _emit("warning" if sentence.startswith(WARNING) else "message", sentence)

    def refuse(self, problems: Iterable[Problem]) -> None:
        """Tell why the command stops."""
        for x in problems:
            _emit("problem", str(x), cause=x.cause, fix=x.fix, file=str(x.file), place=x.place)

    def finish(self, sentence: str, **files: Path | None) -> None:
        """Tell that the command has succeeded, and what it wrote."""
        _emit("done", sentence, **{key: x and str(x.absolute()) for key, x in files.items()})


@contextmanager
def speaking(as_json: bool = False) -> Iterator[Voice]:
    """Give a command its voice. Bad input ends the command with its problems and status 2."""
    voice = JsonVoice() if as_json else Voice()
    try:
        yield voice
    except InputError as error:
        problems = error.problems
    except MemoryError:
        fix = "Use fewer periods or steps, or a smaller area."
        problems = (Problem("The study does not fit in memory.", fix),)
    except OSError as error:
        fix = "Check the path, its permissions and the free space on its disk."
        problems = (Problem(f"{error}.", fix),)
    else:
        return
    voice.refuse(problems)
    raise typer.Exit(2)


def _emit(event: str, text: str, **details: Any) -> None:
    _write(json.dumps({"event": event, "text": text, **details}), sys.stdout)


def _write(line: str, file: TextIO) -> None:
    """Write a line. If its reader has gone, as ``head`` does, the command goes on in silence."""
    try:
        file.write(line + "\n")
        file.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), file.fileno())


def _print(sentences: Iterable[str], file: TextIO) -> None:
    """Print sentences, wrapped on a terminal. Control characters in users' text stay inert."""
    width = min(shutil.get_terminal_size().columns - 1, 110)
    for line in (line for sentence in sentences for line in sentence.split("\n")):
        text = "".join(c if c.isprintable() else " " for c in line)
        if file.isatty():
            text = textwrap.fill(
                text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
            )
        _write(text, file)
