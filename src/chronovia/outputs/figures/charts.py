"""Charts of how well the model fits, and of what rho does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from chronovia.analysis.records import Calibration, Fit, Scores, TruthScores
from chronovia.analysis.verdict import signed_interval
from chronovia.basics.thresholds import LIKELIHOOD_DROP
from chronovia.basics.words import counted
from chronovia.basics.years import year_label
from chronovia.outputs.figures.data import without_step
from chronovia.outputs.figures.page import Page, Target, set_title
from chronovia.outputs.figures.panels import evenly_spaced
from chronovia.outputs.figures.text import BODY, lettering, width_of
from chronovia.outputs.theme import BLUE, GREY, INK, ORANGE, PALE, ROUND_NUMBERS
from chronovia.results.result import Result

MODEL: dict[str, Any] = {"color": BLUE, "marker": "o", "ms": 4, "lw": 1.3}
RIVAL: dict[str, Any] = {"color": ORANGE, "marker": "s", "ms": 4, "lw": 1.3, "ls": "--"}
GUIDE: dict[str, Any] = {"color": GREY, "lw": 0.8, "ls": ":"}
BASELINE = "Nearest dated site"


def year_ticks(first: float, last: float, room: float, size: float) -> list[int]:
    """Choose as many round years as have room for their labels on an axis ``room`` points long."""
    widest = max(width_of(year_label(round(year)), size) for year in (first, last))
    step = (widest + size / 2) * (last - first) / room
    step = next(number for number in ROUND_NUMBERS if number >= step)
    return [year or 1 for year in range(-int(-first // step) * step, int(last // 1) + 1, step)]


def _table(result: Result, name: str, step: str) -> pd.DataFrame:
    if name not in result.tables or result.tables[name].empty:
        raise without_step(result, step)
    return result.tables[name]


def _chart(
    ax: Target, title: str, x: str, y: str, *, aspect: float = 0.62, left: float = 40
) -> tuple[Page, Axes]:
    page = Page(ax, 1, aspect, has_ticks=True, width=370, left=left, below=30)
    axes = page.axes[0]
    set_title(axes, title)
    axes.set_facecolor("white")
    axes.set_xlabel(x, **lettering(x))
    axes.set_ylabel(y, **lettering(y))
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=BODY, length=3, colors=INK)
    return page, axes


def _finish(page: Page, *notes: str) -> Axes:
    handles = [line for line in page.axes[0].lines if not str(line.get_label()).startswith("_")]
    page.key(handles)
    return page.finish(*notes)[0]


def _difference(facts: Scores) -> str:
    if facts.difference_low is None or facts.difference_high is None:
        return "The data are too thin for an interval."
    low, high = facts.difference_low, facts.difference_high
    text = f"{facts.difference:+.2f} ({signed_interval(low, high)})"
    return f"Model minus nearest dated site: {text.replace('-', '−')}."


def fit(result: Result, *, ax: Target = None) -> Axes:
    """Plot the model's AUC on the evidence, beside the baseline's and those of shuffled dates."""
    facts = result.record.fit
    if not isinstance(facts, Fit):
        raise without_step(result, "fit")
    title = f"The spread against {counted(facts.items, 'item')} of evidence"
    page, axes = _chart(ax, title, "AUC (0.5 is chance)", "", aspect=0.6, left=84)
    shown = [0.45, facts.auc, facts.baseline_auc]
    axes.axvline(0.5, **GUIDE)
    if facts.auc_low is not None and facts.auc_high is not None:
        ends = [facts.auc_low, facts.auc_high]
        axes.plot(ends, [2, 2], color=BLUE, lw=1.3, marker="|", label="95% interval")
        shown += ends
    for y, name, auc, look in (
        (2, "auc", facts.auc, MODEL),
        (1.3, "baseline_auc", facts.baseline_auc, RIVAL),
    ):
        axes.plot(auc, y, **look, label=f"_{name}", clip_on=False)[0].set_markersize(6)
        axes.text(auc, y + 0.14, f"{auc:.2f}", ha="center", **lettering(""))
    rows, test = {2: "Model", 1.3: BASELINE}, ""
    if "shuffles" in result.tables and facts.p_value is not None:
        shuffled = result.tables["shuffles"]["auc"].dropna().to_numpy()
        counts, edges = np.histogram(shuffled, np.linspace(0, 1, 101))
        axes.stairs(0.9 * counts / counts.max(), edges, fill=True, fc="#aaaaaa", label="Shuffles")
        axes.plot([facts.auc] * 2, [0, 1], color=BLUE, lw=1, ls="--", label="The model's AUC")
        rows[0.4] = "Shuffled dates"
        shown.append(shuffled.min())
        test = f"Against {counted(len(shuffled), 'shuffle')}, p = {facts.p_value:.2g}."
    axes.set_yticks(list(rows), list(rows.values()))
    axes.tick_params(axis="y", length=0)
    axes.set_xlim(max(min(shown) - 0.05, 0), 1)
    axes.spines["left"].set_visible(False)
    axes.set_ylim(0 if test else 0.9, 2.5)
    return _finish(page, _difference(facts), test)


def truth(result: Result, *, ax: Target = None) -> Axes:
    """Plot, by period, how well the model and the baseline tell built roads from unbuilt."""
    table, facts = _table(result, "truth", "truth"), result.record.truth
    assert isinstance(facts, TruthScores)
    page, axes = _chart(ax, "The spread against known building years", "End of the period", "AUC")
    marked = evenly_spaced(len(table), 20)
    axes.plot(table["year"], table["auc"], label="Model", markevery=marked, **MODEL)
    axes.plot(table["year"], table["baseline_auc"], label=BASELINE, markevery=marked, **RIVAL)
    axes.axhline(0.5, label="Chance", **GUIDE)
    ticks = year_ticks(*axes.get_xlim(), page.size[0] / 2, BODY)
    axes.set_xticks(ticks, map(year_label, ticks))
    axes.set_ylim(top=1.02)
    return _finish(page, _difference(facts))


def reliability(result: Result, *, ax: Target = None) -> Axes:
    """Plot the share of road that was built against the probability that the model gave it."""
    table = _table(result, "reliability", "truth")
    page, axes = _chart(
        ax,
        "The probability of spread against the share built",
        "Probability of spread along the road",
        "Share built",
        aspect=1,
    )
    axes.plot([0, 1], [0, 1], label="Perfectly reliable", **GUIDE)
    axes.plot(
        table["predicted"], table["observed"], label="Model", color=BLUE, lw=1.3, marker=".", ms=4
    )
    areas = 300 * table["points"] / table["points"].max()
    axes.scatter(table["predicted"], table["observed"], areas, BLUE, alpha=0.4, lw=0, clip_on=False)
    axes.set_xlim(-0.03, 1.03)
    axes.set_ylim(-0.03, 1.03)
    facts = result.record.truth
    assert isinstance(facts, TruthScores)
    brier = f"{facts.brier:.3f}, against {facts.share_brier:.3f} for the built share alone"
    return _finish(page, f"A disc's area shows the amount of road. Brier score {brier}.")


def _rho_axis(axes: Axes, result: Result, values: Sequence[float]) -> None:
    """Make the axis of rho logarithmic, with room for 0, and mark the value in use."""
    model, rho = result.record.model, result.record.model.rho or 0
    axes.axvline(rho, label=f"In use: {rho:.3g}", color=INK, lw=0.8, ls="-.")
    values = [*values, rho]
    positive = [value for value in values if value > 0] or [1.0]
    first, last = np.floor(np.log10([min(positive), max(positive)])).astype(int)
    steps = (1, 3) if last - first < 3 else (1,)
    ticks = [0, *(float(f"{s}e{power}") for power in range(first, last + 1) for s in steps)]
    axes.set_xscale("symlog", linthresh=ticks[1], linscale=0.45)
    labels = [np.format_float_positional(tick, trim="-") for tick in ticks]
    axes.set_xticks(ticks, labels)
    axes.minorticks_off()
    axes.set_xlim(0.85 * min(values), 1.2 * max(positive))
    unit = "per km" if model.decay == "exponential" else "exponent"
    axes.set_xlabel(f"rho ({unit})")


def calibration(result: Result, *, ax: Target = None) -> Axes:
    """Plot the profile likelihood of rho, with the estimate and its interval."""
    table = _table(result, "profile", "calibration").sort_values("rho")
    facts = result.record.calibration
    assert isinstance(facts, Calibration)
    page, axes = _chart(ax, "What the sites' dates say of rho", "", "Log-likelihood below the best")
    drop = table["log_likelihood"] - table["log_likelihood"].max()
    axes.plot(table["rho"], drop, label="Profile", color=BLUE, lw=1.3)
    low, high = facts.low, facts.high
    axes.axvspan(low, high, color=PALE, lw=0)
    axes.add_line(
        Line2D([], [], color=PALE, lw=6, label=f"95% interval: {low:.2g} to {high:.2g}")
    ).set_solid_capstyle("butt")
    axes.axhline(-LIKELIHOOD_DROP, **GUIDE)
    label = f"Estimate: {facts.rho:.2g}"
    axes.plot(facts.rho, 0, label=label, clip_on=False, color=ORANGE, marker="s", ms=4, ls="")
    _rho_axis(axes, result, [0, high / 2, table["rho"].max()])
    depth = float(np.clip(-1.05 * drop.min(), 3, 20))
    axes.set_ylim(-depth, 0.06 * depth)
    caveat = "The estimate is probably too low, since no site that was never reached takes part."
    in_use = -np.interp(result.record.model.rho or 0, table["rho"], drop, right=np.nan)
    beyond = f"The rho in use lies {in_use:,.0f} below the best." if in_use > depth else ""
    return _finish(page, beyond, caveat if facts.probably_too_low else "")


def rho_sweep(result: Result, *, ax: Target = None) -> Axes:
    """Plot how the fit and the map change with rho."""
    table = _table(result, "sweep", "fit").sort_values("rho").astype(float)
    page, axes = _chart(ax, "How much rho matters", "", "")
    change = {"color": GREY, "marker": "^", "ms": 4, "lw": 1}
    for column, label, look in (
        ("auc", "AUC", MODEL),
        ("correlation", "Correlation with the map in use", RIVAL),
        ("mean_change", "Mean change in probability", change),
    ):
        if column in table and table[column].notna().any():
            axes.plot(table["rho"], table[column], label=label, clip_on=False, **look)
    _rho_axis(axes, result, table["rho"].tolist())
    axes.set_ylim(min(0, table["correlation"].fillna(0).min()), 1.03)
    return _finish(page)
