"""Figures that are made only to be saved, and so can leave out what makes matplotlib slow."""

import struct
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import Affine2D, BboxBase
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import putchunk

from chronovia.outputs.figures.text import outline

DPI = 300
KEPT_BACKGROUNDS = 4
LARGEST_PAGE = 2_200, 3_000
ROWS_AT_ONCE = 32


class FileFigure(Figure):
    """A figure that no user will handle."""


class Canvas(RendererAgg):
    """A renderer for one figure after another, since fresh memory costs more than most drawing.

    It draws text from outlines that are kept. At the resolution of print, text needs no hinting.

    Attributes
    ----------
    backgrounds
        The pixels of the backgrounds that were drawn last.
    """

    def __init__(self, size: tuple[int, int] = LARGEST_PAGE, dpi: float = DPI) -> None:
        super().__init__(*size, dpi)  # type: ignore[no-untyped-call]
        self.backgrounds: dict[Hashable, NDArray[np.uint8]] = {}

    def pixels(self, box: BboxBase) -> NDArray[np.uint8]:
        """Give the RGBA pixels in a box, without copying them."""
        left, bottom, right, top = np.round(box.extents).astype(int)
        page = np.asarray(self.buffer_rgba())  # type: ignore[no-untyped-call]
        return page[len(page) - top : len(page) - bottom, left:right]

    def paint(self, figure: Figure) -> NDArray[np.uint8]:
        """Draw a figure, and give its pixels. The next figure overwrites them."""
        width, height = np.round(figure.bbox.size).astype(int)
        fits = width <= self.width and height <= self.height and figure.dpi == self.dpi
        canvas = self if fits else Canvas((width, height), figure.dpi)
        pixels = canvas.pixels(figure.bbox)
        pixels.fill(255)
        figure.patch.set_visible(figure.get_facecolor() != (1, 1, 1, 1))
        figure.draw(canvas)
        figure.patch.set_visible(True)
        return pixels

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        """Measure a line of text in pixels."""
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)  # type: ignore
        x, y = np.asarray(outline(s, prop.copy()).vertices).T * self.dpi / 72
        return x.max(initial=0), y.max(initial=0) - y.min(initial=0), -y.min(initial=0)

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        """Draw a line of text. ``y`` runs downwards."""
        if ismath:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)  # type: ignore
            return
        gc.set_linewidth(0)
        gc.set_snap(False)
        place = Affine2D().scale(self.dpi / 72).rotate_deg(angle).translate(x, self.height - y)
        self.draw_path(gc, outline(s, prop.copy()), place, gc.get_rgb())  # type: ignore


class _NoTicks:
    majorTicks = minorTicks = ()  # noqa: N815

    def get_major_ticks(self, numticks: int | None = None) -> list[Any]:
        return []

    get_minor_ticks = get_major_ticks


class _BareXAxis(_NoTicks, XAxis):  # type: ignore[misc]
    pass


class _BareYAxis(_NoTicks, YAxis):  # type: ignore[misc]
    pass


class BareAxes(Axes):
    """Axes with no ticks or spines, which are most of the cost of making axes.

    Attributes
    ----------
    background
        Artists that lie under all others, with a key that is equal wherever they look the same.
        They are drawn once, and their pixels are copied to each later panel with that key.
    """

    background: tuple[Hashable, list[Artist]] | None = None

    def _gen_axes_spines(self) -> dict[str, Any]:
        return {}

    def _init_axis(self) -> None:
        self.xaxis, self.yaxis = _BareXAxis(self, clear=False), _BareYAxis(self, clear=False)

    def tick_params(self, axis: Any = "both", **kwargs: Any) -> None:
        """Do nothing, as there are no ticks."""

    def grid(self, visible: Any = None, which: Any = "major", axis: Any = "both", **_: Any) -> None:
        """Do nothing, as there are no ticks."""

    def draw(self, renderer: RendererBase) -> None:
        """Draw or copy the background, then draw the rest."""
        if self.background is None or not isinstance(renderer, Canvas):
            super().draw(renderer)
            return
        key, artists = self.background
        panel = renderer.pixels(self.bbox)
        key = key, panel.shape
        if (pixels := renderer.backgrounds.pop(key, None)) is None:
            for artist in artists:
                artist.draw(renderer)
            pixels = panel.copy()
        else:
            panel[:] = pixels
        renderer.backgrounds[key] = pixels
        if len(renderer.backgrounds) > KEPT_BACKGROUNDS:
            del renderer.backgrounds[next(iter(renderer.backgrounds))]
        for artist in artists:
            artist.set_visible(False)
        super().draw(renderer)
        for artist in artists:
            artist.set_visible(True)


def write_png(pixels: NDArray[np.uint8], file: Path) -> None:
    """Save RGBA pixels as RGB at ``DPI``, in an eighth of the time that Pillow takes.

    Pillow tries each of PNG's filters on every row. Flat colours are smaller with none.
    """
    height, width, _ = pixels.shape
    packer = isal_zlib.compressobj(2)
    # Each row starts with the number of its filter, 0. That is the padding of the row before.
    packed = [packer.compress(b"\0")]
    for top in range(0, height, ROWS_AT_ONCE):
        strip = np.ascontiguousarray(pixels[top : top + ROWS_AT_ONCE])
        image = Image.frombuffer("RGBX", (width, len(strip)), strip, "raw", "RGBX", 0, 1)
        rows = image.tobytes("raw", "RGB", 3 * width + 1)
        packed.append(packer.compress(rows if top + ROWS_AT_ONCE < height else rows[:-1]))
    dots_per_metre = round(DPI / 0.0254)
    with file.open("wb") as png:
        png.write(b"\x89PNG\r\n\x1a\n")
        putchunk(png, b"IHDR", struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0))  # 8-bit RGB
        putchunk(png, b"pHYs", struct.pack(">2IB", dots_per_metre, dots_per_metre, 1))
        putchunk(png, b"IDAT", *packed, packer.flush())
        putchunk(png, b"IEND")
