"""Sensitivity against NumPy on Tunisia, and the ensemble's draws on the empire."""

import time
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numba
import numpy as np
from harness import DATA, header, row, side_by_side
from scipy.sparse import block_diag, csr_array
from synthetic import fresh

import chronovia
from chronovia.analysis.ensemble import Uncertainty, ensemble
from chronovia.analysis.sensitivity import Shifts, one_earlier, sensitivity
from chronovia.engine.cascades import route_shares
from chronovia.engine.routes import distances


def stored_paths(model):
    """List per child its possible parents, their influence, and the segments of their paths."""
    routing = model.routing
    km, paths = distances(routing, np.arange(len(routing.period))), []
    for child in routing.children:
        may_be_earlier = one_earlier(routing) < routing.period[child]
        parents = np.flatnonzero(may_be_earlier & (km[child] < np.inf))
        shares = route_shares(routing, parents, np.full_like(parents, child))
        shares = shares.toarray()[:, routing.stretch_of]
        used = np.flatnonzero(shares.any(axis=0))
        influence = np.exp(-routing.rho * km[child, parents])
        paths.append((child, parents, influence, used, shares[:, used].T.copy()))
    return paths


def numpy_by_draw(paths, periods, alpha):
    """Take one draw at a time, with one sparse product for all children."""
    children, parents, influence, used, shares = zip(*paths, strict=True)
    child, owner = (np.repeat(children, [*map(len, each)]) for each in (parents, used))
    parents, influence, used = map(np.concatenate, (parents, influence, used))
    shares, total = block_diag([csr_array(each) for each in shares], "csr"), np.zeros_like(alpha.T)
    for period in periods.T:
        pull = influence * (period[parents] < period[child])
        phi = shares @ (pull / np.maximum(np.bincount(child, pull), 1e-300)[child])
        beta = np.ones(total.shape)
        np.multiply.at(beta.ravel(), period[owner] * len(alpha) + used, 1 - phi)
        total += (1 - beta.cumprod(axis=0) - alpha.T) ** 2
    return total.T / periods.shape[1]


def numpy_in_batches(paths, periods, alpha, batch=125):
    """Take many draws at a time, with one matrix product for each child."""
    total = np.zeros_like(alpha.T)
    for period in np.split(periods, range(batch, periods.shape[1], batch), axis=1):
        beta = np.ones((len(alpha), period.shape[1]))
        for t in range(1, alpha.shape[1]):
            for child, parents, influence, used, shares in paths:
                if (due := period[child] == t).any():
                    theta = influence[:, None] * (period[parents] < t)
                    theta *= due / np.maximum(theta.sum(axis=0), 1e-300)
                    beta[used] *= 1 - shares @ theta
            change = beta - (1 - alpha[:, t, None])
            total[t] += np.einsum("ij,ij->i", change, change)
    return total.T / periods.shape[1]


def tunisia():
    result = chronovia.run(DATA / "tunisia" / "study.toml", steps=[])
    model, length_km = result.model, result.segments["length_km"].to_numpy()
    paths, alpha = stored_paths(model), model.alpha()
    periods = Shifts(model, 0.2, 0).draws(range(1000)).period
    rivals = [partial(each, paths, periods, alpha) for each in (numpy_by_draw, numpy_in_batches)]
    assert all(abs(rival() - sensitivity(model)).max() < 1e-7 for rival in rivals)
    by_draw, in_batches = side_by_side(*rivals)
    time.sleep(1)  # the threads of NumPy's matrix products go on spinning for a while
    ours, all_sites = side_by_side(
        lambda: sensitivity(fresh(model)), lambda: fresh(model).leave_out(length_km, np.inf, None)
    )
    header("Tunisia", "ms", "Times ours")
    for name, seconds in {
        "1,000 sensitivity draws, with the search for paths": ours,
        "NumPy on stored paths, a draw at a time": by_draw,
        "NumPy on stored paths, 125 draws at a time": in_batches,
        "Stability for all 88 sites": all_sites,
    }.items():
        row(name, 1000 * seconds, seconds / ours)


def on_threads(count, job, draws):
    with patch.object(numba.config, "NUMBA_NUM_THREADS", count):
        ensemble(job, draws=draws)


def empire():
    model = chronovia.run(DATA / "empire" / "study.toml", steps=[]).model
    dates = Uncertainty(model, shift_probability=0.2)
    more = replace(dates, rho=(0.04, 0.16), site_loss=0.1)
    header("A draw on the empire", "ms", "In activations", "Two threads against one")
    for name, job, draws in [
        ("Dates", dates, 1000),
        ("Dates, rho from 0.04 to 0.16, loss of sites", more, 1000),
        ("Dates and route noise", replace(dates, route_noise=0.1), 160),
    ]:
        runs = (partial(on_threads, count, job, draws) for count in (2, 1))
        activation, two, one = side_by_side(lambda: fresh(model).alpha(), *runs, rounds=8)
        row(name, 1000 * two / draws, two / draws / activation, one / two)


if __name__ == "__main__":
    tunisia()
    empire()
