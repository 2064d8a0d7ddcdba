"""A real scheduler and worker processes, on the loopback address."""

import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client
from test_plugins import PLUGIN

from bandit_core import BanditError, load, run

LOCAL = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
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


def test_plug_ins_and_data_travel_to_the_workers(cli, cluster):
    Path("mine.py").write_text(PLUGIN)
    Path("t.csv").write_text("A,B\n1.5,2.5\n3.5,0.5\n1,4\n")
    options = ("--data", "t.csv", "--plugin", "mine.py", "--policy", "mine c=1,2", "--steps", 200, "--json")
    for command, key in (("run", "policies"), ("sweep", "sweep")):
        assert cli(command, *options, "--cluster", cluster[0]).json[key] == cli(command, *options).json[key]


def test_results_are_those_of_a_local_run_even_when_a_worker_dies(cluster):
    (address, (_, *workers)), experiment, killed_at = cluster, load("drift-constant").edit(runs=6000, steps=3000), []

    def kill_one(progress):
        if progress.results and not killed_at:
            workers[0].kill()
            killed_at.append(progress.fraction)

    local = run(experiment)
    for options in ({}, {"progress": kill_one}):
        remote = run(experiment, cluster=address, **options)
        assert np.array_equal(remote.totals, local.totals) and np.array_equal(
            remote.curves.moments, local.curves.moments
        )
    assert 0 < killed_at[0] < 1


def test_losing_the_scheduler_is_a_clear_error(cluster):
    address, (scheduler, *_) = cluster
    with pytest.raises(BanditError, match="The cluster failed"):
        run(load("testbed").edit(runs=10**6), cluster=address, progress=lambda now: now.results and scheduler.kill())


def test_an_unreachable_scheduler_is_a_clear_error(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        cli("run", "--cluster", address).assert_refused(address, "dask scheduler")
