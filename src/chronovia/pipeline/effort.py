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

DRAW_WORK = 3e9
"""The work of all a step's draws, in steps of routes. It takes 5 to 20 seconds of one core."""
CALIBRATION_WORK = 1e8
"""The work of calibration, in stretches searched. It takes about two seconds."""
FEWEST_SITES = 300
_FULL_DRAWS = 1000
_DRAWS = (_FULL_DRAWS, 500, 200, 100)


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
    work = route_size + 3 * routing.n_stretches * routing.n_periods
    draws = next((count for count in _DRAWS if count * work <= DRAW_WORK), _DRAWS[-1])
    later = int(((routing.period > 0) & (routing.period < routing.n_periods)).sum()) + n_never
    sites = max(
        int(CALIBRATION_WORK / (routing.n_stretches + 6 * len(routing.period))), FEWEST_SITES
    )
    tables: dict[str, Any] = {}
    notes = []

    def lower(step: str, key: str, count: int, words: str) -> None:
        table = getattr(study, step)
        if step in steps and key not in table.model_fields_set:
            tables[step] = table.model_copy(update={key: count})
            notes.append(f"The study is large, so {words} For more, set {key} in [{step}].")

    if draws < _FULL_DRAWS and inputs.evidence is not None:
        words = (
            f"the dates are shuffled {draws - 1} times. So p is never under {1 / draws:g}, and a "
            f"p of 0.05 has a standard error of {(0.05 * 0.95 / draws) ** 0.5:.2g}."
        )
        lower("fit", "shuffles", draws - 1, words)
    if draws < _FULL_DRAWS:
        words = (
            f"sensitivity uses {draws} draws. Its standard errors are "
            f"{(_FULL_DRAWS / draws) ** 0.5:.1f} times those of {_FULL_DRAWS:,} draws: at most "
            f"{(0.01 * 0.99 / draws) ** 0.5:.1g} for a value of 0.01."
        )
        lower("sensitivity", "draws", draws, words)
    if sites < later and study.model.decay == "exponential":
        words = (
            f"rho is estimated from the dates of {sites:,} of {later:,} sites. Its interval allows "
            f"for that, and is about {(later / sites) ** 0.5:.1f} times as wide."
        )
        lower("calibration", "sites", sites, words)
    return replace(inputs, study=study.model_copy(update=tables), notes=(*inputs.notes, *notes))
