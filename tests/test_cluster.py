"""The draws on a real two-worker Dask cluster on loopback."""

import socket

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from plain import grid_world

import chronovia
from chronovia.analysis.ensemble import Uncertainty, ensemble
from chronovia.engine.executor import Cluster

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, **LOOPBACK) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return chronovia.write_demo(tmp_path_factory.mktemp("demo"))


@pytest.mark.parametrize("by_address", [False, True])
def test_a_cluster_gives_the_numbers_of_local_threads(client, study, by_address):
    options = {
        "steps": ["fit", "sensitivity", "ensemble"],
        "ensemble": {"draws": 200, "rho": [0.04, 0.16], "route_noise": 0.1 * by_address},
    }
    scheduler = client.scheduler.address if by_address else client
    before = sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    remote = chronovia.run(study, scheduler=scheduler, **options)
    after = sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    local = chronovia.run(study, **options)
    assert after - before > 64  # the batches of sensitivity and shuffles, and then the ensemble's
    for table in (lambda r: r.sensitivity, lambda r: r.ensemble, lambda r: r.tables["shuffles"]):
        pd.testing.assert_frame_equal(table(remote), table(local), atol=1e-9, rtol=0)


def test_killing_a_worker_midway_changes_nothing(client):
    job = Uncertainty(grid_world(20, 50).model(), None, 0.2, (0.04, 0.16), 0.1, 0.1)
    killed = []

    def kill_one(done, total):
        if done > total / 4 and not killed:
            killed.append(psutil.Process(next(iter(client.cluster.workers.values())).pid))
            killed[0].kill()

    remote = ensemble(job, draws=600, executor=Cluster(client), advance=kill_one)
    assert not killed[0].is_running()
    assert_allclose(remote, ensemble(job, draws=600), atol=1e-9, rtol=0)


@pytest.mark.parametrize("listens", [False, True])
def test_an_unreachable_scheduler_is_named(study, listens, monkeypatch):
    monkeypatch.setattr("chronovia.engine.executor.CONNECT_SECONDS", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(chronovia.InputError, match=f"No Dask scheduler answers at {address}"):
            chronovia.run(study, scheduler=address)


def test_a_scheduler_without_workers_is_named(study, monkeypatch):
    monkeypatch.setattr("chronovia.engine.executor.CONNECT_SECONDS", 2)
    with (
        LocalCluster(n_workers=0, **LOOPBACK) as empty,
        pytest.raises(chronovia.InputError, match="has no workers"),
    ):
        chronovia.run(study, scheduler=empty.scheduler_address)


@pytest.mark.parametrize("lost", ["workers", "scheduler"])
def test_a_cluster_that_is_lost_midway_is_named(study, monkeypatch, lost):
    monkeypatch.setattr("chronovia.engine.executor.WORKER_SECONDS", 1)
    monkeypatch.setattr("chronovia.engine.executor.CONNECT_SECONDS", 2)
    notes, stopped = [], []

    def stop(progress):
        notes.append(progress.note)
        if progress.step == "sensitivity" and progress.done and not stopped:
            stopped.append(cluster.scale(0) if lost == "workers" else cluster.close())

    message = "lost all its workers" if lost == "workers" else "scheduler was lost"
    options = {"steps": ["sensitivity"], "sensitivity": {"draws": 100_000}, "progress": stop}
    with (
        LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK) as cluster,
        pytest.raises(chronovia.InputError, match=message),
    ):
        chronovia.run(study, scheduler=cluster.scheduler_address, **options)
    assert lost == "scheduler" or any("no workers" in note for note in notes)
