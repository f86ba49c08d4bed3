"""A whole activation against other libraries that find only the shortest paths.

All work on our contracted graph, from the same children, on two cores. The rivals run in two
processes and throw their distances away. Those that cannot stop early are timed on a sample.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from harness import DATA, header, row, side_by_side
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from synthetic import fresh, lattice_model

import chronovia
from chronovia.engine.routes import each_routes

SAMPLE = 40
_held = {}


def hold(parts):
    import igraph
    import networkit

    ends, km = parts["stretch_ends"], parts["stretch_weight"]
    size = int(max(ends.max(), parts["link_junction"].max())) + 1
    shortest = np.argsort(km)
    ends, first = np.unique(np.sort(ends[shortest]), axis=0, return_index=True)
    km, (a, b) = km[shortest][first], ends.T.copy()
    both_ways = np.r_[km, km], np.array([np.r_[a, b], np.r_[b, a]], np.int32)
    networkit.setNumberOfThreads(1)
    _held.update(
        targets=np.unique(parts["link_junction"]).tolist(),
        scipy=csr_array((both_ways[0], tuple(both_ways[1])), shape=(size, size)),
        igraph=igraph.Graph(size, ends.tolist(), edge_attrs={"km": km.tolist()}),
        networkit=networkit.GraphFromCoo((km, (a, b)), size, weighted=True),
    )


def with_scipy(sources, limits):
    for at in range(0, len(sources), 32):
        dijkstra(_held["scipy"], indices=sources[at : at + 32], limit=limits[at : at + 32].max())


def with_igraph(sources, _):
    _held["igraph"].distances(sources.tolist(), _held["targets"], weights="km")


def with_networkit(sources, _):
    import networkit

    networkit.distance.SPSP(_held["networkit"], sources.tolist()).run()


def searches(model):
    """Give each child's first junction and how far our search goes, nearest first."""
    reached = each_routes(model.routing, lambda r: (r.children, r.trees.radius[r.children]))
    children, radius = map(np.concatenate, zip(*reached, strict=True))
    parts, order = model.routing.graph.parts(), np.argsort(radius)
    return parts["link_junction"][np.searchsorted(parts["link_site"], children[order])], radius[
        order
    ]


def compare(name, model):
    sources, own = searches(model)
    spawn, parts = multiprocessing.get_context("spawn"), model.routing.graph.parts()
    with ProcessPoolExecutor(2, spawn, hold, (parts,)) as pool:

        def rival(work, limits, every=1):
            halves = [[each[i :: 2 * every] for i in (0, 1)] for each in (sources, limits)]
            return lambda: list(pool.map(work, *halves))

        every = max(len(sources) // SAMPLE, 1)
        one = np.full_like(own, own[np.isfinite(own)].max(initial=0))
        list(pool.map(time.sleep, [1, 1]))
        ours, *rivals = side_by_side(
            lambda: fresh(model).alpha(),
            rival(with_scipy, np.maximum(one, own)),
            rival(with_scipy, own),
            rival(with_igraph, own, every),
            rival(with_networkit, own, every),
        )
    rivals = np.multiply(rivals, [1, 1, every, every])
    (all_sites,) = side_by_side(
        lambda: fresh(model).leave_out(np.ones(len(model.routing.stretch_of)), np.inf, None)
    )
    ratios = np.delete(rivals, 1).min() / ours, rivals.min() / ours
    row(name, *(1000 * np.array([ours, *rivals])), *ratios, all_sites / ours)


if __name__ == "__main__":
    header(
        *("Graph", "chronovia, ms", "SciPy, one limit", "SciPy, a limit per child", "igraph"),
        *("NetworKit", "Times faster", "With a limit per child", "Stability, in activations"),
    )
    compare("Empire", chronovia.run(DATA / "empire" / "study.toml", steps=[]).model)
    compare("Lattice: 19,800 segments, 1,400 sites", lattice_model(100, 1400))
    compare("The same with all lengths equal", lattice_model(100, 1400, spread=0))
    compare("Lattice: 199,080 segments, 14,000 sites", lattice_model(316, 14_000))
