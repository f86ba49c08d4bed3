"""Alpha with each site left out in turn, recomputing only the children that the site affects."""

from typing import Any, NamedTuple

import numpy as np

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.jit import evaluate, part, plain_int, tight_kernel
from chronovia.engine.flow import Work, activate_child
from chronovia.engine.graph import Graph
from chronovia.engine.influence import Draws, Law
from chronovia.engine.trees import Trees

FLOOR = 1e-14
"""The least that 1 - phi counts as. A factor of 0 could not be divided out again."""
_MINOR = 0.5
"""Without a parent of a smaller theta, a child's stored routes still reach far enough."""
_NEGLIGIBLE = 1e-10
"""A step whose phi would change by less than this is passed over."""


class FullActivation(NamedTuple):
    """The activation with every site in it."""

    trees: Trees
    not_taken: Floats
    """1 - phi per stored step."""
    log_inactive: Floats
    """The logarithm of beta, per stretch and period."""
    inactive: Floats
    first_affected: Ints
    affected: Ints
    slot: Ints
    theta: Floats
    """Site by site, the children that its loss changes, and its slot and theta in their routes."""
    length_km: Floats


Equation = Any
"""A model's change in 1 - alpha when a site is lost, as a named tuple that kernels can evaluate.

It is given the stretch, the period, the site, the site's ``amount`` on that stretch, and the
routes' own 1 - alpha and its change.
"""


class OtherEffects(NamedTuple):
    """Site by site, the stretches that it affects other than by a route, and an amount for each."""

    first: Ints
    stretch: Ints
    amount: Floats


class Change(NamedTuple):
    """One thread's record of what the loss of a site does. Each site leaves it clean."""

    log: Floats
    """Per stretch and period, the change in the logarithm of that period's factors."""
    since: Ints
    """Per stretch, the first period with a change."""
    touched: Ints
    not_taken: Floats
    """Per stretch, 1 - phi of the child at hand."""
    amount: Floats
    """Per stretch, the amount of the site's other effect on it."""


@part
def _note(change: Change, n_touched: int, stretch: int, period: int, ratio: float) -> int:
    """Record that a factor of 1 - alpha changes by a ratio, and count the stretches touched."""
    x = ratio - 1  # near 0, three terms of the series are as good as the logarithm, and faster
    change.log[stretch, period] += x * (1 - x * (0.5 - x / 3)) if abs(x) < 1e-3 else np.log(ratio)
    change.touched[n_touched] = stretch
    is_new = change.since[stretch] == change.log.shape[1]
    change.since[stretch] = min(change.since[stretch], period)
    return n_touched + int(is_new)


@part
def _withdraw(
    full: FullActivation, change: Change, flow: Floats, n_touched: int, pair: int, period: int
) -> int:
    """Take a minor parent's theta off its route, and spread it over the child's other routes."""
    trees, child, theta = full.trees, full.affected[pair], full.theta[pair]
    for slot in range(trees.span[child, 4]):
        flow[slot, 0] = 0.0
    flow[full.slot[pair], 0], barely_used, rest = theta, 1 - _NEGLIGIBLE / theta, 1 - theta
    for i in range(np.uint64(trees.span[child, 2]), np.uint64(trees.span[child, 3])):
        source, target, not_taken = trees.step[i, 0], trees.step[i, 1], full.not_taken[i]
        lost = trees.share[i] * flow[source, 0]
        if lost > 0 or not_taken < barely_used:
            flow[target, 0] += lost * (target != source)
            ratio = max(not_taken - theta + lost, FLOOR * rest) / (rest * not_taken)
            n_touched = _note(change, n_touched, trees.step[i, 2], period, ratio)
    return n_touched


@tight_kernel
def leave_out(
    graph: Graph,
    law: Law,
    draws: Draws,
    strength: Floats,
    work: Work,
    full: FullActivation,
    effects: OtherEffects,
    equation: Equation | None,
    change: Change,
    sites: Ints,
    scores: Floats,
) -> None:
    """Score each site by alpha's largest squared change without it, and their sum by length.

    ``draws`` and the (periods, sites, 1) ``strength`` are changed meanwhile, and then restored.
    """
    n_periods, trees, not_taken = len(strength), full.trees, change.not_taken
    for site in sites:
        own, n_touched = draws.period[site, 0], plain_int(0)
        draws.period[site, 0] = n_periods
        for period in range(own + 1, n_periods):
            strength[period, site, 0] = 0.0
        for pair in range(full.first_affected[site], full.first_affected[site + 1]):
            child = full.affected[pair]
            period, searched = own if child == site else draws.period[child, 0], False
            if full.theta[pair] < _MINOR:
                n_touched = _withdraw(full, change, work.flow, n_touched, pair, period)
                continue
            if child != site:
                draws.possible[child, 0] -= 1
                searched = activate_child(
                    graph,
                    law,
                    draws,
                    strength[period],
                    work,
                    trees,
                    child,
                    plain_int(period),
                    not_taken,
                )
                draws.possible[child, 0] += 1
            for i in range(np.uint64(trees.span[child, 2]), np.uint64(trees.span[child, 3])):
                stretch = trees.step[i, 2]
                ratio = max(not_taken[stretch, 0], FLOOR) / full.not_taken[i]
                n_touched = _note(change, n_touched, stretch, period, ratio)
                not_taken[stretch, 0] = 1.0
            for i in range(work.fresh.span[child, 3] if searched else 0):
                stretch = work.fresh.step[i, 2]
                n_touched = _note(
                    change, n_touched, stretch, period, max(not_taken[stretch, 0], FLOOR)
                )
                not_taken[stretch, 0] = 1.0
        draws.period[site, 0] = own
        for period in range(own + 1, n_periods):
            strength[period, site, 0] = law.weight[site, period]

        for i in range(effects.first[site], effects.first[site + 1]):
            change.amount[effects.stretch[i]] = effects.amount[i]
            n_touched = _note(change, n_touched, effects.stretch[i], own, 1.0)

        largest = total = 0.0
        for stretch in change.touched[:n_touched]:
            log = squares = 0.0
            for period in range(change.since[stretch], n_periods):
                log += change.log[stretch, period]
                change.log[stretch, period] = 0.0
                if abs(log) < 1e-3:
                    shift = full.inactive[stretch, period] * log * (1 + log * (0.5 + log / 6))
                else:
                    shift = np.exp(full.log_inactive[stretch, period] + log)
                    shift -= full.inactive[stretch, period]
                if equation is not None:
                    before, amount = full.inactive[stretch, period], change.amount[stretch]
                    shift = evaluate(equation, stretch, period, site, amount, before, shift)
                squares += shift * shift
                if full.length_km[stretch] > 0:
                    largest = max(largest, shift * shift)
            if full.length_km[stretch] > 0:
                total += squares * full.length_km[stretch]
            change.since[stretch], change.amount[stretch] = n_periods, 0.0
        scores[site, 0], scores[site, 1] = largest, total
