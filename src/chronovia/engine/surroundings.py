"""What lies around each stretch: its nearest sites, and the routes that run through it."""

import numpy as np

from chronovia.basics.arrays import Floats, Ints, runs
from chronovia.basics.jit import tight_kernel
from chronovia.engine.graph import ARRIVAL_KM, Graph
from chronovia.engine.heap import drop_least, rise
from chronovia.engine.routes import all_routes
from chronovia.engine.routing import Routing
from chronovia.engine.trees import Trees


def nearest_sites(routing: Routing, sites: Ints, count: int) -> tuple[Ints, Floats]:
    """Give the ``count`` nearest of some sites to each stretch's middle, and how far they are.

    Where a stretch has fewer, its row is filled with the number of sites and with inf.
    """
    graph = routing.graph
    n_sites, n_nodes = len(graph.component), len(graph.first_arc) - 1
    shape = (n_nodes + routing.n_stretches, count)
    site, km = np.full(shape, n_sites), np.full(shape, np.inf)
    room = 2 * count * len(graph.head) + n_sites + 2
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


def traffic(routing: Routing, sites: Ints, nearest_site: Ints, most_hubs: int) -> Floats:
    """Count the routes between some sites on each stretch, as a multiple of the usual number.

    The routes start from at most ``most_hubs`` evenly picked sites in each component. The usual
    number is the mean over the travelled road of the component of the stretch's ``nearest_site``.
    """
    graph = routing.graph
    ordered = sites[np.argsort(graph.component[sites], kind="stable")]
    hubs = [np.empty(0, int)]
    for group in runs(ordered, graph.component[ordered]):
        count = min(len(group), most_hubs)
        hubs.append(group[(2 * np.arange(count) + 1) * len(group) // (2 * count)])

    def count_routes(done: Ints, trees: Trees) -> Floats:
        total = np.zeros(routing.n_stretches)
        _tally(trees, done, np.empty(len(graph.first_arc)), total)
        return total

    routes = np.zeros(routing.n_stretches)
    for part in all_routes(routing, np.concatenate(hubs), sites, count_routes):
        routes += part
    travelled = graph.stretch_km * (routes > 0)
    component = np.append(graph.component, len(graph.component))[nearest_site]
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
