"""Keeping a large study's work in proportion: by fewer draws, or a sample of its sites.

The rule counts the steps of routes and not seconds, so every computer gives the same results.
"""

from dataclasses import replace
from typing import Any

from chronovia.basics import limits
from chronovia.basics.errors import refusal
from chronovia.engine import Routing
from chronovia.inputs.data import Inputs
from chronovia.pipeline.steps import wanted_steps

DRAW_WORK = 3e6
"""The most work in one draw, in steps of routes, at which a thousand draws take some seconds."""
FEW_DRAWS = 100
CALIBRATION_WORK = 4e7
"""The most stretches that calibration searches, which take about two seconds."""
FEWEST_SITES = 150


def require_short_routes(routing: Routing, route_size: int) -> None:
    """Refuse a study in which so many sites influence each other that it would run for hours."""
    if route_size > limits.ROUTE_STEPS:
        raise refusal(
            f"At this decay, the routes from {len(routing.children):,} sites to their possible "
            f"parents have about {route_size / 1e9:,.0f} billion steps, and the limit is "
            f"{limits.ROUTE_STEPS / 1e9:.0f} billion.",
            "Use exponential decay with a larger [model] rho, fewer sites, or a smaller [roads] "
            "area.",
        )


def limit_effort(inputs: Inputs, routing: Routing, route_size: int, n_never: int) -> Inputs:
    """Lower the numbers of draws and sites that a large study does not give, and say so."""
    study, steps = inputs.study, wanted_steps(inputs.study)
    is_large = route_size + 5 * routing.n_stretches * routing.n_periods > DRAW_WORK
    later = int(((routing.period > 0) & (routing.period < routing.n_periods)).sum()) + n_never
    sites = max(
        int(CALIBRATION_WORK / (routing.n_stretches + 3 * len(routing.period))), FEWEST_SITES
    )
    tables: dict[str, Any] = {}
    notes = []

    def lower(step: str, key: str, count: int, words: str) -> None:
        table = getattr(study, step)
        if step in steps and key not in table.model_fields_set:
            tables[step] = table.model_copy(update={key: count})
            notes.append(f"The study is large, so {words} For more, set {key} in [{step}].")

    if is_large and inputs.evidence is not None:
        words = (
            f"the dates are shuffled {FEW_DRAWS - 1} times. The least possible p is then 0.01, and "
            "a p of 0.05 has a standard error of 0.02."
        )
        lower("fit", "shuffles", FEW_DRAWS - 1, words)
    if is_large:
        words = (
            f"sensitivity uses {FEW_DRAWS} draws. The standard error of a value is then at most a "
            "tenth of its square root, which is 3.2 times the error with 1,000 draws."
        )
        lower("sensitivity", "draws", FEW_DRAWS, words)
    if sites < later and study.model.decay == "exponential":
        words = (
            f"rho is estimated from the dates of {sites:,} of {later:,} sites. Its interval allows "
            f"for that, and is about {(later / sites) ** 0.5:.1f} times as wide."
        )
        lower("calibration", "sites", sites, words)
    return replace(inputs, study=study.model_copy(update=tables), notes=(*inputs.notes, *notes))
