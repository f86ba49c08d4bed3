"""What the extended model measures once: each stretch's nearest places, and its through traffic."""

from dataclasses import replace

import numpy as np

from chronovia.basics.arrays import Floats, Ints, runs
from chronovia.basics.jit import tight_kernel
from chronovia.engine.graph import ARRIVAL_KM, Graph
from chronovia.engine.heap import drop_least, rise
from chronovia.engine.model import Model
from chronovia.engine.nearness import Nearness
from chronovia.engine.routes import all_routes, spacing_km
from chronovia.engine.trees import Trees

NEIGHBOURS = 4
HUBS = 256
"""How many places in each component the through routes start from."""
CORE = 0.1
"""Added to a distance in units of the local scale, so that the pull is finite at a place."""
QUIET = 0.1
"""Added to traffic, whose mean is 1, so that a road with none still serves its places."""
USUAL_SPACING_KM = 12.5
"""The paper's 1 / rho, for a study in which no road joins two dated places."""


def extend(
    model: Model,
    place: Ints,
    *,
    route_weight: float,
    trunk: float,
    local: float,
    first_weight: float,
) -> Model:
    """Add nearness to a model whose graph keeps its dead ends.

    ``place`` numbers the sites' spots from west to east. It is the number of sites for a site that
    is undated or unattached.
    """
    n_sites = len(place)
    by_period = np.lexsort((model.period, place))
    delegates = by_period[np.unique(place[by_period], return_index=True)[1]]
    delegates = delegates[place[delegates] < n_sites]  # the earliest site of each place
    spacing = spacing_km(model, delegates[model.period[delegates] < model.n_periods])
    spacing = spacing or USUAL_SPACING_KM

    site, km = _nearest_sites(model.graph, delegates)
    edge = km[:, -1:]
    here = np.where(edge < np.inf, edge / np.sqrt(NEIGHBOURS), spacing)
    pull = 1 / (km / (spacing ** (1 - local) * here**local) + CORE)
    component = np.append(model.graph.component, n_sites)[site[:, 0]]
    busy = (QUIET + _traffic(model, delegates, component)) ** trunk
    nearness = Nearness(
        site_place=place.astype(np.int64),
        near_place=np.append(place, n_sites).astype(np.uint32)[site[:, :-1]],
        near_odds=busy[:, None] * (pull[:, :-1] - pull[:, -1:]),
        route_weight=float(route_weight),
        first_weight=float(first_weight),
    )
    return replace(model, nearness=nearness)


def _nearest_sites(graph: Graph, sites: Ints) -> tuple[Ints, Floats]:
    """Give the nearest of some sites to each stretch's middle, and how far they are by road."""
    n_sites, n_nodes = len(graph.component), len(graph.first_arc) - 1
    shape = (n_nodes + len(graph.stretch_km), NEIGHBOURS + 1)
    site, km = np.full(shape, n_sites), np.full(shape, np.inf)
    room = 2 * shape[1] * len(graph.head) + n_sites + 2
    _label(graph, sites, site, km, np.empty(room), np.empty(room, np.int64))
    return site[n_nodes:], km[n_nodes:]


@tight_kernel
def _label(graph: Graph, sites: Ints, site: Ints, km: Floats, keys: Floats, items: Ints) -> None:
    """Search from all sites at once, letting the nearest few through each node.

    The rows of ``site`` and ``km`` are the graph's nodes, and then the stretches' middles.
    """
    n_sites, n_nodes, size = len(graph.component), len(graph.first_arc) - 1, 0
    keys[0] = -np.inf
    for source in sites:
        size += 1
        rise(keys, items, size, ARRIVAL_KM, (n_sites + source) * n_sites + source)
    while size > 0:
        here, (node, source) = keys[1], divmod(items[1], n_sites)
        drop_least(keys, items, size)
        size -= 1
        rank = 0
        while rank < site.shape[1] and site[node, rank] != source and km[node, rank] < np.inf:
            rank += 1
        if rank == site.shape[1] or site[node, rank] == source:
            continue
        site[node, rank], km[node, rank] = source, here
        if node >= n_nodes:
            continue
        for arc in range(graph.first_arc[node], graph.first_arc[node + 1]):
            middle, head = n_nodes + graph.stretch[arc], graph.head[arc]
            if middle > n_nodes and km[middle, -1] == np.inf:
                size += 1
                rise(keys, items, size, here + graph.weight[arc] / 2, middle * n_sites + source)
            if head >= n_sites and km[head, -1] == np.inf:
                size += 1
                rise(keys, items, size, here + graph.weight[arc], head * n_sites + source)


def _traffic(model: Model, sites: Ints, component: Ints) -> Floats:
    """Count each stretch's routes from hubs, against the mean of its component's travelled road."""
    graph = model.graph
    ordered = sites[np.argsort(graph.component[sites], kind="stable")]
    hubs = [np.empty(0, int)]
    for group in runs(ordered, graph.component[ordered]):
        count = min(len(group), HUBS)
        hubs.append(group[(2 * np.arange(count) + 1) * len(group) // (2 * count)])

    def count_routes(done: Ints, trees: Trees) -> Floats:
        total = np.zeros(model.n_units)
        _tally(trees, done, np.empty(len(graph.first_arc)), total)
        return total

    routes = np.zeros(model.n_units)
    for part in all_routes(model, np.concatenate(hubs), sites, count_routes):
        routes += part
    travelled = graph.stretch_km * (routes > 0)
    total, km = (np.bincount(component, x)[component] for x in (travelled * routes, travelled))
    return np.asarray(np.divide(routes * km, total, out=np.zeros_like(routes), where=total > 0))


@tight_kernel
def _tally(trees: Trees, sources: Ints, flow: Floats, total: Floats) -> None:
    """Add to each stretch the number of these routes that take it. Tied ones share."""
    for source in sources:
        for slot in range(trees.span[source, 4]):
            flow[slot] = slot < trees.span[source, 1] - trees.span[source, 0]
        for i in range(trees.span[source, 2], trees.span[source, 3]):
            carried = trees.share[i] * flow[trees.step[i, 0]]
            total[trees.step[i, 2]] += carried
            flow[trees.step[i, 1]] += carried * (trees.step[i, 0] != trees.step[i, 1])
