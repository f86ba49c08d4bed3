"""Figures as files. Nothing here uses pyplot, so no window opens and no backend is chosen."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image

from chronovia.basics.progress import Advance
from chronovia.basics.years import period_columns
from chronovia.outputs.figure_process import Stage
from chronovia.outputs.figures import (
    cascades,
    charts,
    curves,
    dating,
    maps,
    periods,
    road_chart,
    sites,
)
from chronovia.outputs.figures.canvas import DPI, Canvas, FileFigure, write_png
from chronovia.outputs.figures.data import NothingToDrawError, modelled_sites
from chronovia.outputs.figures.panels import MOST_PANELS, evenly_spaced, most_panels
from chronovia.results.result import Result

Draw = Callable[..., object]

GIF_DPI = 110
MOST_FRAMES = 200
DATING_FIGURES: tuple[Draw, ...] = (
    dating.dates,
    dating.network_by_period,
    road_chart.named_roads,
    dating.survey,
)
FIRST_FIGURES: tuple[Draw, ...] = (
    maps.network,
    maps.active_by,
    periods.activation,
)
"""These are drawn beside the other steps of a run. More would take a core that those can use."""
SPREAD_FIGURES: tuple[Draw, ...] = (
    charts.fit,
    charts.truth,
    charts.reliability,
    charts.calibration,
    charts.rho_sweep,  # the charts come first, since the report waits for them
    maps.input_map,
    cascades.cascade_growth,
    cascades.cascade_on_roads,
    sites.site_routes,
    periods.rank_shift,
    periods.activation_with_evidence,
    curves.evidence_curves,
    periods.sensitivity,
    sites.least_stable,
    periods.ensemble_mean,
    periods.ensemble_deviation,
    maps.ensemble_dates,
)
FIGURES = DATING_FIGURES + FIRST_FIGURES + SPREAD_FIGURES
ANIMATED: tuple[Draw, ...] = (dating.network_by_period, periods.activation, cascades.cascade_growth)
_SETTINGS = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "chronovia"}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


class Plan(NamedTuple):
    """What draws a figure, the years of its frames if it is animated, and the stage it needs."""

    draw: Draw
    frames: Sequence[int]
    needs: Stage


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
    figure = FileFigure(dpi=dpi)
    draw(ax=figure)
    return figure


def _write_still(
    draw: Draw, stem: str | Path, formats: Sequence[str], canvas: Canvas
) -> list[Path]:
    files = {kind: Path(f"{stem}.{kind}") for kind in formats if kind != "gif"}
    if files:
        with _own_settings():
            figure = _drawn(draw, DPI)
            for kind, file in files.items():
                if kind == "png":
                    write_png(canvas.paint(figure), file)
                else:
                    figure.savefig(file, metadata=_UNDATED.get(kind))
    return list(files.values())


def _write_animation(draw: Draw, years: Sequence[int], file: Path) -> Path:
    frames, canvas = [], Canvas((800, 1_100), GIF_DPI)
    for period in evenly_spaced(len(years), MOST_FRAMES):
        with _own_settings():
            pixels = canvas.paint(_drawn(partial(draw, years=years[period]), GIF_DPI))
        frames.append(Image.fromarray(pixels[..., :3]).quantize(method=Image.Quantize.MAXCOVERAGE))
    # A key lists only what its frame shows, so some frames are taller than others.
    size = max(frame.width for frame in frames), max(frame.height for frame in frames)
    for index, frame in enumerate(frames):
        frames[index] = Image.new("P", size, frame.getpixel((0, 0)))
        frames[index].putpalette(frame.getpalette() or [])
        frames[index].paste(frame)
    times = [max(100, min(900, 20_000 // len(frames)))] * (len(frames) - 1) + [2_500]
    frames[0].save(file, save_all=True, append_images=frames[1:], duration=times, loop=0)
    return file


def write_figure(draw: Draw, stem: str | Path, formats: Sequence[str] = ("png",)) -> list[Path]:
    """Save what ``draw(ax=...)`` draws as ``stem.png`` and so on. A still figure has no GIF."""
    return _write_still(draw, stem, formats, Canvas())


def plan_figures(result: Result) -> dict[str, Plan]:
    """Say what to draw under each file's name. What can be drawn earliest comes first.

    Where the maps are too crowded for all periods to share a page, each also gets its own.
    """
    years = result.boundaries

    def planned(figures: Sequence[Draw], needs: Stage) -> dict[str, Plan]:
        return {
            f.__name__: Plan(partial(f, result), years if f in ANIMATED else (), needs)
            for f in figures
        }

    plans = planned(FIRST_FIGURES, Stage.ACTIVATED) | planned(SPREAD_FIGURES, Stage.JUDGED)
    if most_panels(len(years), len(modelled_sites(result))) < len(years) <= MOST_PANELS:
        for year, name in zip(years, period_columns("activation", years), strict=True):
            plans[name] = Plan(partial(periods.activation, result, year), (), Stage.JUDGED)
    return plans | planned(DATING_FIGURES, Stage.DATED)


def write_planned(
    plans: dict[str, Plan],
    folder: Path,
    formats: Sequence[str],
    advance: Advance = lambda done, total: None,
) -> list[Path]:
    """Write each figure that has something to draw, and report after each."""
    folder.mkdir(parents=True, exist_ok=True)
    files: list[Path] = []
    canvas = Canvas()
    for done, (name, (draw, frames, _)) in enumerate(plans.items(), 1):
        with suppress(NothingToDrawError):
            files += _write_still(draw, folder / name, formats, canvas)
            if "gif" in formats and frames:
                files.append(_write_animation(draw, frames, folder / f"{name}.gif"))
        advance(done, len(plans))
    return files


def write_figures(
    result: Result, folder: str | Path, formats: Sequence[str] | None = None
) -> list[Path]:
    """Write every figure that the result supports, by default in the study's formats."""
    formats = result.study.figures.formats if formats is None else formats
    return write_planned(plan_figures(result), Path(folder), formats)
