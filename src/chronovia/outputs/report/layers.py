"""What the roads can be coloured by. The classes and their looks are the theme's."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from chronovia.basics.arrays import Bools, Floats, Ints
from chronovia.outputs import theme
from chronovia.results.result import Result

Layer = dict[str, Any]

_LINES = {"waterway": theme.WATERWAY, "repair": theme.REPAIR, "component": theme.COMPONENT}
_MARKS = {  # from the bottom up
    "otherEvidence": replace(theme.EVIDENCE, label="Later or undated evidence", fill="", size=0.9),
    **theme.ROLES,
    "later": theme.MarkerStyle("Later site", "circle", "", 0.6, theme.GREY),
    "distant": replace(theme.ROLES["unattached"], fill=theme.GREY, size=1),
    "site": replace(theme.SITE, size=0.8),
    "evidence": theme.EVIDENCE,
    "repair": theme.MarkerStyle("Repair", "circle", "", 1.6, theme.REPAIR.colour),
    "unstable": theme.MarkerStyle(
        "Change without the site", "circle", f"{theme.BLUE}26", 2, theme.BLUE
    ),
    "contradiction": theme.CONTRADICTION,
    "survey": theme.SURVEY,
}


def looks() -> dict[str, Any]:
    """Give the colours, lines and marks of all that is not a road."""
    colours = "INK", "GREY", "WHITE", "SEA", "LAND", "COAST", "BLUE", "ORANGE", "TEAL"
    return {
        "colours": {name.lower(): getattr(theme, name) for name in colours},
        "lines": {name: asdict(style) for name, style in _LINES.items()},
        "marks": {name: asdict(style) for name, style in _MARKS.items()},
    }


def layer(
    name: str,
    about: str,
    scale: theme.Scale,
    values: Floats,
    *exceptions: tuple[theme.LineStyle, Bools],
    shows: str | None = None,
) -> Layer:
    """Class the lines by their values, of which each has one, or else one per period shown.

    Each exception takes the lines that it marks out of the scale. ``shows`` names the numbers
    that the tooltip gives.
    """
    classes = scale.classify(values)
    styles = list(scale.styles)
    for style, where in exceptions:
        classes = np.where(where, len(styles), classes)
        styles.append(style)
    is_used = np.bincount(classes[classes >= 0], minlength=len(styles)) > 0
    is_used[: len(scale.styles)] |= scale.breaks == theme.PROBABILITY_BREAKS
    return {
        "name": name,
        "about": about,
        "title": scale.title,
        "styles": [asdict(style) for style in styles],
        "onScale": len(scale.styles),
        "used": np.flatnonzero(is_used),
        "timed": classes.ndim == 2,
        "classes": classes.astype(np.int8),
        "shows": shows,
    }


def answering(question: str, layers: dict[str, Layer]) -> dict[str, Layer]:
    """Tell each layer its key, and the question that it answers."""
    shared = {"question": question, "spread": question == theme.SPREAD_QUESTION}
    return {key: each | shared | {"key": key} for key, each in layers.items()}


def floats(column: pd.Series | pd.DataFrame, rows: Ints) -> Floats:
    """Take some rows as numbers, with NaN for the missing."""
    return np.asarray(column.iloc[rows].to_numpy(dtype=float, na_value=np.nan))


def spread_layers(
    result: Result, drawn: Ints, years: list[int], values: dict[str, Floats]
) -> dict[str, Layer]:
    """Make the layers of the paper's model, from the ``values`` of the segments ``drawn``."""
    uninformed = ~result.segments["informed"].to_numpy(dtype=bool)[drawn, None]

    def of_values(shows: str, name: str, about: str, scale: theme.Scale) -> Layer:
        # A road on no route is coloured only where the draws give it more than the lowest class.
        silent = uninformed & (scale.classify(values[shows]) == 0)
        return layer(name, about, scale, values[shows], (theme.NOT_INFORMED, silent), shows=shows)

    def of_years(column: pd.Series, name: str, subject: str, level: float) -> Layer:
        reached = floats(column, drawn)[:, None]
        waiting = ~(reached <= years)
        return layer(
            name,
            f"The period by whose end {subject} first reaches {level}. The darker, the earlier.",
            theme.period_scale(f"{subject.capitalize()} reaches {level} by", reached),
            reached,
            (replace(theme.UNDER_HALF, label=f"Under {level} by then"), waiting),
            (theme.NOT_INFORMED, uninformed & np.isnan(reached)),
        )

    about = "The darker a road, the likelier it is that the towns’ status had spread along it."
    layers = {"p": of_values("p", "Activation", about, theme.probability_scale(theme.SPREAD))}
    layers["active_by"] = of_years(
        result.segments["active_by"], "Active by", "the probability of spread", 0.5
    )
    if result.sensitivity is not None:
        about = "The darker a road, the more it changes when sites are dated earlier at random."
        scale = theme.size_scale("Mean squared change", values["mse"])
        layers["mse"] = of_values("mse", "Sensitivity", about, scale)
    if result.stability is not None:
        about = "The larger a site’s ring, the more the map changes when that site is left out."
        layers["stability"] = layers["p"] | {"name": "Stability", "about": about}
    if result.ensemble is not None and result.record.ensemble:
        stress = " (stress test)" if result.record.ensemble.stress_test else ""
        about = "The darker a road, the higher its probability of spread, averaged over the draws."
        scale = theme.probability_scale(f"Mean probability of spread{stress}")
        layers["mean"] = of_values("mean", f"Ensemble mean{stress}", about, scale)
        about = "The darker a road, the more its probability differs between the draws."
        scale = theme.size_scale(f"Standard deviation{stress}", values["sd"])
        layers["sd"] = of_values("sd", f"Ensemble deviation{stress}", about, scale)
        for percent in (10, 50, 90):
            key, name = f"reaches_{percent}", f"Ensemble reaches {percent / 100}{stress}"
            layers[key] = of_years(result.ensemble[key], name, "the ensemble’s mean", percent / 100)
    return answering(theme.SPREAD_QUESTION, layers)
