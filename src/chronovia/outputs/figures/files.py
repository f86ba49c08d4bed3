"""Figures as files. Nothing here uses pyplot, so no window opens and no backend is chosen."""

import gc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
import pyarrow as pa
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from chronovia.basics.years import period_columns
from chronovia.outputs.figures import cascades, charts, curves, maps, periods, sites
from chronovia.outputs.figures.page import NothingToDrawError
from chronovia.outputs.figures.subject import MOST_PANELS, periods_of, spread
from chronovia.results.result import Result

Draw = Callable[..., object]

DPI, GIF_DPI = 300, 110
MOST_FRAMES = 200
FIGURES: tuple[Draw, ...] = (
    maps.input_map,
    cascades.cascade_growth,
    maps.network,
    cascades.cascade_on_roads,
    sites.site_routes,
    periods.activation,
    periods.rank_shift,
    periods.activation_with_evidence,
    curves.evidence_curves,
    periods.sensitivity,
    sites.least_stable,
    maps.active_by,
    charts.fit,
    charts.truth,
    charts.reliability,
    charts.calibration,
    charts.rho_sweep,
    periods.ensemble_mean,
    periods.ensemble_deviation,
    maps.ensemble_dates,
)
ANIMATED: tuple[Draw, ...] = (periods.activation, cascades.cascade_growth)
_SETTINGS = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "chronovia"}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@contextmanager
def _own_settings() -> Iterator[None]:
    """Set the user's matplotlib settings aside, and free the figures made meanwhile.

    A figure is thousands of objects in cycles. With the collector paused they all stay young, so
    one pass over the young frees them, and none goes through everything else in memory.
    """
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with matplotlib.style.context(["default", _SETTINGS]):
            yield
    finally:
        if was_collecting:
            gc.collect(0)
            gc.enable()


def _drawn(draw: Draw, dpi: int) -> Figure:
    figure = Figure(dpi=dpi)
    draw(ax=figure)
    return figure


def _pixels(figure: Figure) -> Image.Image:
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())
    # Through Arrow, Pillow reads the canvas as RGB in place. A copy would take 20 MB.
    return Image.fromarrow(pa.array(pixels.view(np.uint32).ravel()), "RGB", pixels.shape[1::-1])


class _Writer(ThreadPoolExecutor):
    """Saves figures. Each PNG is compressed on a thread while the next figure is laid out."""

    def __init__(self, formats: Sequence[str]) -> None:
        super().__init__(1)
        self._stills = [kind for kind in dict.fromkeys(formats) if kind != "gif"]
        self._pending: Future[None] | None = None
        self._files: list[Path] = []

    def still(self, draw: Draw, stem: str | Path) -> None:
        if self._stills:
            with _own_settings():
                self._save(_drawn(draw, DPI), stem)

    def _save(self, figure: Figure, stem: str | Path) -> None:
        for kind in self._stills:
            file = Path(f"{stem}.{kind}")
            if kind == "png":
                self.files()  # so that one picture at a time is in memory
                save = _pixels(figure).save
                self._pending = self.submit(save, file, dpi=(DPI, DPI), compress_level=2)
            else:
                figure.savefig(file, metadata=_UNDATED.get(kind))
            self._files.append(file)

    def animation(self, draw: Draw, years: Sequence[int], file: Path) -> None:
        def frame(period: int) -> Image.Image:
            with _own_settings():
                picture = _pixels(_drawn(partial(draw, years=years[period]), GIF_DPI))
            return picture.quantize(method=Image.Quantize.MAXCOVERAGE)

        first, *rest = map(frame, spread(len(years), MOST_FRAMES))
        times = [max(100, min(900, 20_000 // (len(rest) + 1)))] * len(rest) + [2_500]
        first.save(file, save_all=True, append_images=rest, duration=times, loop=0)
        self._files.append(file)

    def files(self) -> list[Path]:
        """Wait until all is written, and list it."""
        if self._pending:
            self._pending.result()
        return self._files


def write_figure(draw: Draw, stem: str | Path, formats: Sequence[str] = ("png",)) -> list[Path]:
    """Save what ``draw(ax=...)`` draws as ``stem.png`` and so on. A still figure has no GIF."""
    with _Writer(formats) as writer:
        writer.still(draw, stem)
        return writer.files()


def write_figures(
    result: Result, folder: str | Path, formats: Sequence[str] | None = None
) -> list[Path]:
    """Write every figure that the result supports into a folder, by default in the study's formats.

    Where the maps are too crowded for all periods to share a page, each also gets its own.
    """
    folder, years = Path(folder), result.boundaries
    formats = result.study.figures.formats if formats is None else formats
    folder.mkdir(parents=True, exist_ok=True)
    with _Writer(formats) as writer:
        for figure in FIGURES:
            draw, stem = partial(figure, result), folder / figure.__name__
            with suppress(NothingToDrawError):
                writer.still(draw, stem)
                if "gif" in formats and figure in ANIMATED:
                    writer.animation(draw, years, stem.with_suffix(".gif"))
        if len(periods_of(result, None, None)[0]) < len(years) <= MOST_PANELS:
            for year, name in zip(years, period_columns("activation", years), strict=True):
                writer.still(partial(periods.activation, result, year), folder / name)
        return writer.files()
