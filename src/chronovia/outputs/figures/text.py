"""Lettering that shows users' names as they are, in whichever installed fonts have them."""

import textwrap
import unicodedata
from functools import cache, lru_cache
from typing import Any, cast

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from chronovia.outputs.theme import INK, LAND

FONT = "DejaVu Sans"
TITLE, BODY, SMALL = 9.0, 8.0, 6.5
"""Sizes in points."""
HALO_WIDTH = 2.5
_GLYPHS: dict[str, Any] = {}
"""The vertices and codes of each letter that has been drawn."""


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


@lru_cache(maxsize=2_000)
def printable(text: str) -> str:
    """Put the replacement character for each that no installed font can show."""
    return "".join(
        c if c == "\n" or (unicodedata.category(c) != "Cc" and _family_with(c)) else "\ufffd"
        for c in text
    )


@cache
def _font(fallbacks: frozenset[str], size: float) -> FontProperties:
    families = [FONT, *sorted(fallbacks), "sans-serif"]
    return FontProperties(family=families, style="normal", weight="normal", size=size)


def _font_for(text: str, size: float) -> FontProperties:
    return _font(
        frozenset({_family_with(c) or FONT for c in text if not c.isascii()}) - {FONT}, size
    )


def lettering(text: str, size: float = BODY, colour: str = INK) -> dict[str, Any]:
    """Give the properties with which matplotlib shows printable text literally."""
    font = _font_for(text, size)
    return {"fontproperties": font, "color": colour, "parse_math": False, "usetex": False}


@cache
def _files_of(font: FontProperties) -> list[str]:
    """Find the file of each of a font's families. The later ones supply letters that it lacks."""
    one_family = [font.copy() for _ in font.get_family()]
    for each, family in zip(one_family, font.get_family(), strict=True):
        each.set_family(family)
    return list(dict.fromkeys(map(findfont, one_family)))


@lru_cache(maxsize=2_000)
def outline(text: str, font: FontProperties) -> Path:
    """Give the outline of a line of text, in points. The font must not be changed afterwards."""
    faces = get_font(_files_of(font))
    faces.set_size(text_to_path.FONT_SCALE, text_to_path.DPI)
    letters = text_to_path.get_glyphs_with_font(faces, text, _GLYPHS)[0]
    vertices = [np.empty((0, 2)), *(_GLYPHS[glyph][0] + (x, y) for glyph, x, y, _ in letters)]
    codes = [np.empty(0, np.uint8), *(_GLYPHS[glyph][1] for glyph, *_ in letters)]
    scale = font.get_size_in_points() / text_to_path.FONT_SCALE
    return Path(scale * np.concatenate(vertices), np.concatenate(codes))


@lru_cache(maxsize=2_000)
def width_of(text: str, size: float = BODY) -> float:
    """Measure a line of text in points."""
    text = printable(text)
    return float(np.asarray(outline(text, _font_for(text, size)).vertices)[:, 0].max(initial=0))


def shortened(name: object, room: float, size: float = BODY) -> str:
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
    count = len(text)
    while count > 1 and any(width_of(line, size) > room for line in textwrap.wrap(text, count)):
        longest = max(textwrap.wrap(text, count), key=lambda line: width_of(line, size))
        count = int(len(longest) * room / width_of(longest, size))
    return textwrap.wrap(text, max(count, 1))


class Label(Text):
    """One line of literal text, which starts at its position. On a map it has a pale halo.

    It is drawn without matplotlib's layout of text, which takes longer than the drawing.
    """

    def __init__(
        self,
        xy: tuple[float, float],
        text: str,
        size: float = BODY,
        colour: str = INK,
        *,
        angle: float = 0,
        halo: bool = False,
    ) -> None:
        text = printable(text)
        look = lettering(text, size, colour)
        super().__init__(*xy, text, rotation=angle, rotation_mode="anchor", **look)
        self.set_clip_on(False)
        self.set_zorder(7)
        self._has_halo = halo

    def draw(self, renderer: RendererBase) -> None:
        """Draw the halo, and the text over it."""
        text, font, angle = self.get_text(), self.get_fontproperties(), self.get_rotation()
        alignment = self.get_horizontalalignment(), self.get_verticalalignment()
        if "\n" in text or alignment != ("left", "baseline") or not self.get_visible():
            super().draw(renderer)  # the user has changed it
            return
        x, y = self.get_transform().transform(self.get_unitless_position())
        pen = renderer.new_gc()
        if self._has_halo:
            pen.set_foreground(LAND)
            pen.set_linewidth(HALO_WIDTH)
            pen.set_joinstyle("round")
            place = Affine2D().scale(cast(float, renderer.points_to_pixels(1))).rotate_deg(angle)
            renderer.draw_path(pen, outline(text, font.copy()), place.translate(x, y))
        pen.set_foreground(self.get_color())
        y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
        renderer.draw_text(pen, x, y, text, font, angle, mtext=self)
        pen.restore()
