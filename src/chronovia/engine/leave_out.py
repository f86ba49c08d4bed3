"""Alpha with each site left out in turn, recomputing only the children that the site affects."""

from typing import NamedTuple

import numpy as np

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.jit import part, plain_int, tight_kernel
from chronovia.engine.flow import Work, activate_child
from chronovia.engine.graph import Graph
from chronovia.engine.influence import Draws, Law
from chronovia.engine.trees import Trees

FLOOR = 1e-14
"""The least that 1 - phi counts as. A factor of 0 could not be divided out again."""
_MINOR = 0.5
"""Without a parent of a smaller theta, a child's stored routes still reach far enough."""
_UNFELT = 1e-10


class Whole(NamedTuple):
    """The activation with every site in it."""

    trees: Trees
    spared: Floats
    """1 - phi per stored step."""
    log_unused: Floats
    """The logarithm of beta, per stretch and period."""
    unused: Floats
    first_affected: Ints
    affected: Ints
    slot: Ints
    theta: Floats
    """Site by site, the children that its loss changes, and its slot and theta in their routes."""
    length_km: Floats


class Served(NamedTuple):
    """What the extended model adds. For the paper's, ``odds`` has no rows."""

    route_weight: float
    odds: Floats
    """Per stretch and period."""
    first: Ints
    stretch: Ints
    share: Floats
    """Site by site, the stretches that its place serves, and the odds that it adds to each."""
    lost: Floats
    """Per site and period, the strength that its place loses without it."""


class Change(NamedTuple):
    """One thread's record of what the loss of a site does. Each site leaves it clean."""

    log: Floats
    """Per stretch and period, the change in the logarithm of that period's factors."""
    since: Ints
    """Per stretch, the first period with a change."""
    touched: Ints
    spared: Floats
    """Per stretch, 1 - phi of the child at hand."""
    odds: Floats
    """Per stretch, the odds that the site's place adds."""


@part
def _note(change: Change, n_touched: int, stretch: int, period: int, ratio: float) -> int:
    x = ratio - 1
    change.log[stretch, period] += x * (1 - x * (0.5 - x / 3)) if abs(x) < 1e-3 else np.log(ratio)
    change.touched[n_touched] = stretch
    is_new = change.since[stretch] == change.log.shape[1]
    change.since[stretch] = min(change.since[stretch], period)
    return n_touched + int(is_new)


@part
def _withdraw(
    whole: Whole, change: Change, flow: Floats, n_touched: int, pair: int, period: int
) -> int:
    """Take a minor parent's theta off its route, and spread it over the child's other routes."""
    trees, child, theta = whole.trees, whole.affected[pair], whole.theta[pair]
    for slot in range(trees.span[child, 4]):
        flow[slot, 0] = 0.0
    flow[whole.slot[pair], 0], unfelt, rest = theta, 1 - _UNFELT / theta, 1 - theta
    for i in range(np.uint64(trees.span[child, 2]), np.uint64(trees.span[child, 3])):
        source, target, spared = trees.step[i, 0], trees.step[i, 1], whole.spared[i]
        lost = trees.share[i] * flow[source, 0]
        if lost > 0 or spared < unfelt:
            flow[target, 0] += lost * (target != source)
            ratio = max(spared - theta + lost, FLOOR * rest) / (rest * spared)
            n_touched = _note(change, n_touched, trees.step[i, 2], period, ratio)
    return n_touched


@tight_kernel
def leave_out(
    graph: Graph,
    law: Law,
    draws: Draws,
    strength: Floats,
    work: Work,
    whole: Whole,
    served: Served,
    change: Change,
    sites: Ints,
    scores: Floats,
) -> None:
    """Score each site by alpha's largest squared change without it, and their sum by length.

    ``draws`` and the (periods, sites, 1) ``strength`` are changed meanwhile, and then restored.
    """
    n_periods, trees, spared = len(strength), whole.trees, change.spared
    for site in sites:
        own, n_touched = draws.period[site, 0], plain_int(0)
        draws.period[site, 0] = n_periods
        for period in range(own + 1, n_periods):
            strength[period, site, 0] = 0.0
        for pair in range(whole.first_affected[site], whole.first_affected[site + 1]):
            child = whole.affected[pair]
            period, searched = own if child == site else draws.period[child, 0], False
            if whole.theta[pair] < _MINOR:
                n_touched = _withdraw(whole, change, work.flow, n_touched, pair, period)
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
                    spared,
                )
                draws.possible[child, 0] += 1
            for i in range(np.uint64(trees.span[child, 2]), np.uint64(trees.span[child, 3])):
                stretch = trees.step[i, 2]
                ratio = max(spared[stretch, 0], FLOOR) / whole.spared[i]
                n_touched = _note(change, n_touched, stretch, period, ratio)
                spared[stretch, 0] = 1.0
            for i in range(work.fresh.span[child, 3] if searched else 0):
                stretch = work.fresh.step[i, 2]
                n_touched = _note(
                    change, n_touched, stretch, period, max(spared[stretch, 0], FLOOR)
                )
                spared[stretch, 0] = 1.0
        draws.period[site, 0] = own
        for period in range(own + 1, n_periods):
            strength[period, site, 0] = law.weight[site, period]

        for i in range(served.first[site], served.first[site + 1]):
            change.odds[served.stretch[i]] = served.share[i]
            n_touched = _note(change, n_touched, served.stretch[i], own, 1.0)

        largest = total = 0.0
        for stretch in change.touched[:n_touched]:
            log = squares = 0.0
            for period in range(change.since[stretch], n_periods):
                log += change.log[stretch, period]
                change.log[stretch, period] = 0.0
                if abs(log) < 1e-3:
                    shift = whole.unused[stretch, period] * log * (1 + log * (0.5 + log / 6))
                else:
                    shift = np.exp(whole.log_unused[stretch, period] + log)
                    shift -= whole.unused[stretch, period]
                if len(served.odds):
                    before = 1 - served.route_weight * (1 - whole.unused[stretch, period])
                    odds = 1 + served.odds[stretch, period]
                    left = odds - change.odds[stretch] * served.lost[site, period]
                    shift = (before + served.route_weight * shift) / left - before / odds
                squares += shift * shift
                if whole.length_km[stretch] > 0:
                    largest = max(largest, shift * shift)
            if whole.length_km[stretch] > 0:
                total += squares * whole.length_km[stretch]
            change.since[stretch], change.odds[stretch] = n_periods, 0.0
        scores[site, 0], scores[site, 1] = largest, total
