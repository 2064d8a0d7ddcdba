"""A real scheduler and worker processes, on the loopback address."""

import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client
from terminals import PROGRAM, wait_until
from test_plugins import PLUGIN
from test_worlds import WORLD

from bandit_core import BanditError, load, run

LOCAL = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def cluster(tmp_path_factory):
    """A new one for each test, since most of them break it."""
    folder, processes = tmp_path_factory.mktemp("cluster"), []

    def start(*arguments):
        command = [Path(sys.executable).with_name("dask"), *arguments, *LOCAL]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        with Client(scheduler_file=str(folder / "scheduler.json"), timeout=60, set_as_default=False) as client:
            for _ in range(2):
                start("worker", client.scheduler.address, "--nthreads", "1", "--no-nanny")
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        sockets = [each for process in processes for each in psutil.Process(process.pid).net_connections()]
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_plug_ins_their_neighbours_and_data_travel_to_the_workers(cli, cluster):
    head, _, tail = PLUGIN.partition("class Mine")
    Path("helpers.py").write_text(head)
    Path("mine.py").write_text(f"from helpers import IndexPolicy, bonus, parameter\nclass Mine{tail}")
    Path("t.csv").write_text("A,B\n1.5,2.5\n3.5,0.5\n1,4\n")
    options = ("--data", "t.csv", "--plugin", "mine.py", "--policy", "mine c=1,2", "--steps", 200, "--json")
    for command, key in (("run", "policies"), ("sweep", "sweep")):
        assert cli(command, *options, "--cluster", cluster[0]).json[key] == cli(command, *options).json[key]


def test_a_client_is_used_and_left_open(cluster):
    experiment = load("testbed").edit(runs=50, steps=100)
    with Client(cluster[0], set_as_default=False) as client:
        for _ in range(2):
            assert np.array_equal(run(experiment, cluster=client).totals, run(experiment).totals)
    with pytest.raises(BanditError, match="closed"):
        run(experiment, cluster=client)


def test_a_users_world_travels_too(cli, cluster):
    Path("world.py").write_text(WORLD)
    scenario = 'rewards="truncated", means=[4, 2], motion="fading"'
    options = ("run", "--plugin", "world.py", "--scenario", scenario, "--steps", 200, "--json")
    options += ("--policy", "ucb stop=z-test look=5", "--policy", "lucb")
    assert cli(*options, "--cluster", cluster[0]).json["policies"] == cli(*options).json["policies"]


def test_results_survive_a_worker_but_losing_the_last_is_a_clear_error(cluster, monkeypatch):
    address, (_, *workers) = cluster
    experiment, killed_at = load("drift-constant").edit(runs=6000, steps=3000), []

    def kill_one(progress):
        if progress.results and not killed_at:
            workers.pop().kill()
            killed_at.append(progress.fraction)

    local, remote = run(experiment), run(experiment, cluster=address, progress=kill_one)
    assert np.array_equal(remote.totals, local.totals) and np.array_equal(remote.curves.moments, local.curves.moments)
    assert 0 < killed_at.pop() < 1
    monkeypatch.setattr("bandit_core.engine.cluster.WORKER_SECONDS", 1)
    with pytest.raises(BanditError, match="lost its last worker"):
        run(experiment, cluster=address, progress=kill_one)


def test_an_interruption_frees_the_workers_and_losing_the_scheduler_is_one_line(cluster):
    address, (scheduler, *_) = cluster
    command = [PROGRAM, "run", "--steps", "1e11", "--runs", "8", "--cluster", address]

    def start(client):
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        wait_until(lambda: all(client.run(lambda dask_worker: len(dask_worker.active_keys)).values()))
        return process

    with Client(address, set_as_default=False) as client:
        process = start(client)
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("", 130)
        wait_until(lambda: not any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values()))
        process = start(client)
    scheduler.kill()
    (line,) = process.communicate()[1].splitlines()
    assert "The cluster failed" in line and process.returncode == 2


def test_an_unreachable_scheduler_is_a_clear_error(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        cli("run", "--cluster", address).assert_refused(address, "dask scheduler")
