"""Lettering that shows users' names as they are, in whichever installed fonts have them."""

import unicodedata
from functools import cache, lru_cache
from typing import Any

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from chronovia.outputs.theme import INK

FONT = "DejaVu Sans"
TITLE, BODY, SMALL = 9.0, 8.0, 6.5
"""Sizes in points."""


@cache
def _families() -> list[str]:
    names = {f.name for f in fontManager.ttflist if f.style == "normal" and f.weight == 400}
    # The Last Resort font has a placeholder for every character, and the others are for formulas.
    names = {name for name in names if not name.startswith(("Last Resort", "cm", "STIX"))}
    return sorted(names, key=lambda name: (name != FONT, "Sans" not in name, name))


@cache
def _font_file(family: str) -> str:
    return findfont(FontProperties(family=[family], style="normal", weight=400))


@cache
def _family_with(character: str) -> str | None:
    code = ord(character)
    return next((f for f in _families() if get_font(_font_file(f)).get_char_index(code)), None)


@lru_cache(maxsize=1_000)
def width_of(text: str, size: float = BODY) -> float:
    """Measure a line of text in points, with what hinting may add to it on a screen."""
    text = printable(text)
    families = lettering(text)["fontfamily"]
    font = FontProperties(family=families, style="normal", weight="normal", size=size)
    return 1.06 * text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def label(name: object, room: float, size: float = BODY) -> str:
    """Put a user's name on one line of at most ``room`` points, fit to stand among other words."""
    line = kept = " ".join(str(name).split())[:200]
    while len(kept) > 1 and (width := width_of(line, size)) > room:
        kept = kept[: max(min(len(kept) - 1, int(len(kept) * room / width)), 1)]
        line = f"{kept.rstrip()}…"
    if any(unicodedata.bidirectional(c) in ("R", "AL") for c in line):
        return f"\u200e{line}\u200e"  # or a number beside it would change sides
    return line


def wrap(text: str, room: float, size: float) -> list[str]:
    """Break text into lines of at most ``room`` points."""
    if text and width_of(text, size) <= room:
        return [text]
    lines: list[str] = []
    for word in text.split():
        if lines and width_of(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def printable(text: str) -> str:
    """Put the replacement character for each that no installed font can show."""
    return "".join(
        c if c == "\n" or (unicodedata.category(c) != "Cc" and _family_with(c)) else "\ufffd"
        for c in text
    )


def lettering(text: str, size: float = BODY) -> dict[str, Any]:
    """Give the properties with which matplotlib shows printable text literally."""
    others = {_family_with(c) or FONT for c in text if not c.isascii()} - {FONT}
    return {
        "fontfamily": [FONT, *sorted(others), "sans-serif"],
        "fontsize": size,
        "color": INK,
        "fontweight": "normal",
        "fontstyle": "normal",
        "parse_math": False,
        "usetex": False,
    }
