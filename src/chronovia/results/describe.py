"""A run's summary as a few sentences."""

from collections.abc import Iterator, Sequence

import pandas as pd

from chronovia.analysis.records import Ensemble, Validation
from chronovia.basics.words import WARNING, counted
from chronovia.basics.years import year_label
from chronovia.results.dating_words import details, headline
from chronovia.results.summary import Counts, Parameters, Summary
from chronovia.study.settings import Study

NOTHING_TO_DRAW = (
    "The ensemble had nothing to draw: no site's date could fall in another period, and nothing "
    "else was set to vary."
)

_ROLES = {
    "root": ("root", "roots"),
    "child": ("child", "children"),
    "never": ("never reached", "never reached"),
    "undated": ("undated", "undated"),
    "unattached": ("unattached (too far from a road)", "unattached (too far from a road)"),
}


def describe_inputs(counts: Counts, boundaries: Sequence[int], model: Parameters) -> list[str]:
    """Say what the network, periods, sites and model are."""
    years = [year_label(year) for year in boundaries]
    ends = ", ".join(years if len(years) <= 16 else [*years[:3], "...", years[-1]])
    roles = (counted(n, *_ROLES[role]) for role, n in counts.roles.items() if n or role == "root")
    rows = f" in {counts.site_rows:,} rows" if counts.site_rows != counts.sites else ""
    return [
        f"Roads: {counts.road_km:,.0f} km in {counted(counts.segments, 'segment')} and "
        f"{counted(counts.components, 'component')}, with {counted(counts.joins, 'gap')} "
        f"closed and {counted(counts.links, 'link')} to sites.",
        f"Periods: {len(years)}, ending in {ends}.",
        f"Sites: {counts.sites:,}{rows}: {', '.join(roles)}.",
        _model(model),
    ]


def _model(model: Parameters) -> str:
    text = f"Model: {model.kind}, "
    if model.decay == "own":
        text += "with your own influence function"
    elif model.decay == "power":
        text += f"power decay with rho = {model.rho:.3g}"
    else:
        text += f"exponential decay with rho = {model.rho:.3g} per km"
        if model.half_distance_km:
            km = model.half_distance_km
            distance = f"{km:,.1f} km" if km >= 1 else f"{km * 1000:.0f} m"
            text += f", so influence halves every {distance}"
        if model.spacing_rho:
            text += f" (the spacing of the sites suggests {model.spacing_rho:.2g})"
    return f"{text}; rank weights {model.weights_text}." if model.rank_weights else f"{text}."


def _findings(record: Summary, stability: pd.DataFrame | None) -> Iterator[str]:
    counts = record.counts
    uninformed_km = counts.road_km - counts.informed_km
    silent = f"; no site informs {uninformed_km:,.0f} km" if uninformed_km > 0.5 else ""
    yield (
        f"Routes by which the towns' status spread: by {year_label(record.boundaries[-1])}, "
        f"{counts.active_km:,.0f} km have a probability of 0.5 or more{silent}. "
        "A low value does not mean that a road was absent."
    )
    if isinstance(validation := record.validation, Validation):
        yield (
            f"Evidence: {validation.scored:,} of {counts.evidence:,} items scored, "
            f"{validation.above_0_8:,} above 0.8 in their own period."
        )
    if sensitivity := record.sensitivity:
        yield (
            f"Sensitivity to earlier dates: mean squared difference {sensitivity.mean_mse:.2g}, "
            f"at most {sensitivity.max_mse:.2g} ({counted(sensitivity.draws, 'draw')})."
        )
    if stability is not None and len(least := stability[stability["squared_change_km"] > 0][:3]):
        yield f"Least stable sites: {', '.join(least['name'].fillna(least['id']))}."
    if (ensemble := record.ensemble) and not ensemble.varied:
        yield NOTHING_TO_DRAW
    elif ensemble:
        label = " It leaves sites out, so it is a stress test." if ensemble.stress_test else ""
        yield (
            f"Ensemble: {ensemble.draws:,} draws, with a Monte Carlo error of at most "
            f"{ensemble.max_se:.2g}.{label}"
        )


def describe(record: Summary, stability: pd.DataFrame | None = None) -> list[str]:
    """Give the dates and how far to trust them; then what went in, and the routes of the spread."""
    opening = headline(record.dating) if record.dating else []
    return [
        *(note for note in record.notes if note.startswith(WARNING)),
        *opening,
        *(details(record.dating) if record.dating else ()),
        *describe_inputs(record.counts, record.boundaries, record.model),
        *_findings(record, stability),
        *(note for note in record.notes if not note.startswith(WARNING)),
        *(sentence for sentence in record.verdict if sentence not in opening),
    ]


def ensemble_sources(study: Study, ensemble: Ensemble | None) -> list[str]:
    """Name each source of uncertainty that an ensemble drew. There may be none."""
    if ensemble is None or (settings := study.ensemble) is None:
        return []
    low, high = settings.rho or (0, 0)
    words = {
        "dates": "the sites' dates",
        "rho": f"ρ (log-uniformly from {low:g} to {high:g})",
        "route_noise": (
            f"the cost of roads (a relative error of {settings.route_noise:g} over 10 km)"
        ),
        "site_loss": (
            f"the loss of sites (each with probability {settings.site_loss:g}, as a stress test)"
        ),
    }
    return [words[name] for name in ensemble.varied]
