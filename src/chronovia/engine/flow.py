"""From routes to probabilities: theta (equation 3), phi (5) and beta (6)."""

from typing import NamedTuple, Self

import numpy as np

from chronovia.basics.arrays import Floats, Ints
from chronovia.basics.jit import part, plain_int, tight_kernel
from chronovia.engine.graph import Graph
from chronovia.engine.influence import TOLERANCE, Draws, Law, decay, reach
from chronovia.engine.search import Scratch, search
from chronovia.engine.trees import Trees

_FAINT = 1e-200  # influence this far below the nearest site's is on its way to underflow


class Work(NamedTuple):
    """One thread's working memory for a batch of draws."""

    scratch: Scratch
    fresh: Trees
    """The routes of the last child that the stored ones did not serve."""
    earliest: Ints
    """Each site's earliest period in any lane."""
    strength: Floats
    """Per site and lane, its weight as a parent in the period at hand, or 0 if it is not one."""
    flow: Floats
    """Per slot and lane, the theta that has gathered there."""
    total: Floats
    """Per lane, the influence on the child at hand, and then one over that."""
    found: Floats
    """Per lane, the number of its possible parents that its routes reach."""

    @classmethod
    def of(cls, graph: Graph, draws: Draws) -> Self:
        """Make working memory that fits a graph and some draws."""
        n_sites, lanes = draws.period.shape
        return cls(
            scratch=Scratch.of(graph, lanes),
            fresh=Trees.empty(n_sites, n_sites, len(graph.head) + 1),
            earliest=draws.period.min(axis=1),
            strength=np.empty((n_sites, lanes)),
            flow=np.empty((len(graph.first_arc), lanes)),
            total=np.empty(lanes),
            found=np.empty(lanes),
        )


@part
def enter_period(law: Law, draws: Draws, work: Work, period: int) -> None:
    """Set each site's strength as a parent of the children of a period."""
    for site in range(len(draws.period)):
        for lane in range(len(draws.rho)):
            earlier = draws.period[site, lane] < period
            work.strength[site, lane] = earlier * law.weight[draws.history[site, lane], period]


@part
def weigh(
    law: Law, draws: Draws, strength: Floats, work: Work, trees: Trees, child: int, period: int
) -> bool:
    """Put theta into the slots of a child's sites, and say whether its routes reach far enough.

    Lanes in which the child has another period get no flow.
    """
    if trees.radius[child] == -np.inf:
        return False
    flow, total, found, lanes = work.flow, work.total, work.found, len(draws.rho)
    sites = trees.site[trees.span[child, 0] : trees.span[child, 1]]
    km = trees.km[trees.span[child, 0] : trees.span[child, 1]]
    for lane in range(lanes):
        total[lane] = found[lane] = 0.0
    for j, site in enumerate(sites):  # one decay serves all lanes, as a rule
        g = decay(law, draws.rho[0], child, int(site), km[j], km[0])
        for lane in range(lanes):
            weight = strength[site, lane]
            flow[j, lane] = weight * g
            total[lane] += weight * g
            found[lane] += weight > 0
    for lane in range(lanes):
        if draws.period[child, lane] != period:
            total[lane] = 0.0
            continue
        rho, influence, nearest = draws.rho[lane], total[lane], km[0] if len(km) else 0.0
        if rho != draws.rho[0] or influence < _FAINT:
            influence, nearest = 0.0, np.inf
            for j, site in enumerate(sites):
                if strength[site, lane] > 0:
                    nearest = min(nearest, km[j])
                    g = decay(law, rho, child, int(site), km[j], nearest)
                    flow[j, lane] = strength[site, lane] * g
                    influence += flow[j, lane]
        unfound = draws.possible[child, lane] - int(found[lane])
        needed = reach(law, rho, nearest, TOLERANCE * influence, unfound)
        if needed >= trees.radius[child] and trees.radius[child] < np.inf:
            return False
        total[lane] = 1 / influence if influence > 1e-300 else 0.0
    for j in range(len(sites)):
        for lane in range(lanes):
            flow[j, lane] *= total[lane]
    return True


@part
def sweep(flow: Floats, trees: Trees, child: int, inactive: Floats) -> None:
    """Carry theta to the child, multiplying ``inactive`` by 1 - phi on each stretch on the way."""
    lanes = flow.shape[1]
    for slot in range(trees.span[child, 1] - trees.span[child, 0], trees.span[child, 4]):
        for lane in range(lanes):
            flow[slot, lane] = 0.0
    for i in range(np.uint64(trees.span[child, 2]), np.uint64(trees.span[child, 3])):
        source, target, stretch = trees.step[i, 0], trees.step[i, 1], trees.step[i, 2]
        share = trees.share[i]
        if lanes == 1:  # the same, without the cost of starting loops
            phi = share * flow[source, 0]
            inactive[stretch, 0] *= abs(1 - phi)
            flow[target, 0] += phi * (target != source)
            continue
        for lane in range(lanes):
            inactive[stretch, lane] *= abs(1 - share * flow[source, lane])
        if target != source:
            for lane in range(lanes):
                flow[target, lane] += share * flow[source, lane]


@tight_kernel
def carry(flow: Floats, trees: Trees, child: int, inactive: Floats) -> None:
    """Sweep a flow of the caller's own choosing."""
    sweep(flow, trees, child, inactive)


@part
def activate_child(
    graph: Graph,
    law: Law,
    draws: Draws,
    strength: Floats,
    work: Work,
    stored: Trees,
    child: int,
    period: int,
    inactive: Floats,
) -> bool:
    """Apply one child's routes to ``inactive``, and say whether it needed a fresh search."""
    if weigh(law, draws, strength, work, stored, child, period):
        sweep(work.flow, stored, child, inactive)
        return False
    fresh = work.fresh
    search(graph, law, draws, work.scratch, fresh, child, period, work.earliest, period, TOLERANCE)
    weigh(law, draws, strength, work, fresh, child, period)
    sweep(work.flow, fresh, child, inactive)
    return True


@tight_kernel
def activate_period(
    graph: Graph,
    law: Law,
    draws: Draws,
    work: Work,
    stored: Trees,
    sites: Ints,
    period: int,
    inactive: Floats,
) -> None:
    """Multiply ``inactive`` (stretches, lanes) by 1 - phi of those sites that are now children."""
    enter_period(law, draws, work, period)
    for child in sites:
        due = False
        for lane in range(len(draws.rho)):
            due |= (draws.period[child, lane] == period) & (draws.possible[child, lane] > 0)
        if due:
            activate_child(graph, law, draws, work.strength, work, stored, child, period, inactive)
    for lane in range(len(draws.rho)):
        inactive[0, lane] = 1.0


@tight_kernel
def itemise(
    law: Law,
    draws: Draws,
    work: Work,
    trees: Trees,
    children: Ints,
    theta: Floats,
    not_taken: Floats,
    inactive: Floats,
) -> None:
    """Write theta for each stored site and 1 - phi for each stored step, for a single draw."""
    period = plain_int(0)
    for child in children:
        if draws.period[child, 0] != period:
            period = plain_int(draws.period[child, 0])
            enter_period(law, draws, work, period)
        weigh(law, draws, work.strength, work, trees, child, period)
        for j in range(trees.span[child, 0], trees.span[child, 1]):
            theta[j] = work.flow[j - trees.span[child, 0], 0]
        sweep(work.flow, trees, child, inactive)
        for i in range(trees.span[child, 2], trees.span[child, 3]):
            inactive[0, 0] = 1.0
            not_taken[i] = inactive[trees.step[i, 2], 0]
            inactive[trees.step[i, 2], 0] = 1.0
