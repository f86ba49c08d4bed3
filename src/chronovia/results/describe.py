"""A run's summary as a few sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from chronovia.basics.years import year_label

Figures = Mapping[str, Any]

_ROLES = {
    "root": ("root", "roots"),
    "child": ("child", "children"),
    "never": ("never reached", "never reached"),
    "undated": ("undated", "undated"),
    "unattached": ("unattached (too far from a road)", "unattached (too far from a road)"),
}


def counted(number: int, one: str, many: str = "") -> str:
    """Write ``1 site`` or ``1,388 sites``."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def describe_inputs(summary: Figures) -> list[str]:
    """Say what the network, periods, sites and model are."""
    counts, years = summary["counts"], [year_label(year) for year in summary["boundaries"]]
    ends = ", ".join(years if len(years) <= 16 else [*years[:3], "...", years[-1]])
    roles = (
        counted(n, *_ROLES[role]) for role, n in counts["roles"].items() if n or role == "root"
    )
    rows = f" in {counts['site_rows']:,} rows" if counts["site_rows"] != counts["sites"] else ""
    return [
        f"Roads: {counts['road_km']:,.0f} km in {counted(counts['segments'], 'segment')} and "
        f"{counted(counts['components'], 'component')}, with {counted(counts['joins'], 'gap')} "
        f"closed and {counted(counts['links'], 'link')} to sites.",
        f"Periods: {len(years)}, ending in {ends}.",
        f"Sites: {counts['sites']:,}{rows}: {', '.join(roles)}.",
        _model(summary["model"]),
    ]


def _model(model: Figures) -> str:
    text = f"Model: {model['kind']}, "
    if model["decay"] == "own":
        text += "with your own influence function"
    elif model["decay"] == "power":
        text += f"power decay with rho = {model['rho']:.3g}"
    else:
        text += f"exponential decay with rho = {model['rho']:.3g} per km"
        if model["half_distance_km"]:
            text += f", so influence halves every {model['half_distance_km']:,.1f} km"
        if model["spacing_rho"]:
            text += f" (the spacing of the sites suggests {model['spacing_rho']:.2g})"
    weights = ", ".join(f"{rank} {w:g}" for rank, w in (model["rank_weights"] or {}).items())
    return f"{text}; rank weights {weights}." if weights else f"{text}."


def _findings(summary: Figures, stability: pd.DataFrame | None) -> Iterator[str]:
    counts = summary["counts"]
    idle = counts["road_km"] - counts["informed_km"]
    silent = f"; {idle:,.0f} km are not informed by any site, which is not the same as unlikely"
    yield (
        f"By {year_label(summary['boundaries'][-1])}, {counts['active_km']:,.0f} km have a "
        f"probability of 0.5 or more{silent if idle > 0.5 else ''}."
    )
    if "scored" in (validation := summary.get("validation", {})):
        yield (
            f"Evidence: {validation['scored']:,} of {counts['evidence']:,} items scored, "
            f"{validation['above_0_8']:,} above 0.8 in their own period."
        )
    if sensitivity := summary.get("sensitivity"):
        yield (
            f"Sensitivity to earlier dates: mean squared difference {sensitivity['mean_mse']:.2g}, "
            f"at most {sensitivity['max_mse']:.2g} ({counted(sensitivity['draws'], 'draw')})."
        )
    if stability is not None and len(least := stability[stability["squared_change_km"] > 0][:3]):
        yield f"Least stable sites: {', '.join(least['name'].fillna(least['id']))}."
    if ensemble := summary.get("ensemble"):
        label = " It leaves sites out, so it is a stress test." if ensemble["stress_test"] else ""
        yield (
            f"Ensemble: {ensemble['draws']:,} draws, with a Monte Carlo error of at most "
            f"{ensemble['max_se']:.2g}.{label}"
        )


def describe(summary: Figures, stability: pd.DataFrame | None = None) -> list[str]:
    """Say what went in, what came out, and how far to trust it."""
    return [
        *describe_inputs(summary),
        *_findings(summary, stability),
        *summary.get("notes", ()),
        *summary["verdict"],
    ]
