"""Running blocks on a Dask cluster."""

import logging
import pickle
import time
import warnings
from concurrent.futures import Future
from functools import lru_cache
from typing import Any

from bandit_core.common.errors import BanditError, InputError
from bandit_core.engine.block import Block, Outcome
from bandit_core.engine.plan import Plan
from bandit_core.experiment.plugins import neighbour_modules

CONNECT_SECONDS = 3
WORKER_SECONDS = 9  # to wait for a first worker, or for one to take the place of the last
CHECK_SECONDS = 1


class Cluster:
    """Blocks are pure functions of the plan, so Dask simply repeats those of a worker that dies."""

    def __init__(self, plan: Plan, cluster: Any) -> None:
        """`cluster` is a scheduler's address, a Dask cluster, or a client, which is left open."""
        try:
            import cloudpickle
            from distributed import Client
        except ImportError:
            raise InputError('A cluster needs Dask. In the project\'s folder, run: pip install ".[cluster]"') from None
        self._is_borrowed = isinstance(cluster, Client)
        self._client = cluster if self._is_borrowed else _connect(cluster)
        if self._client.status != "running":
            raise InputError("The Dask client is closed. Give an open one, or the scheduler's address.", "cluster")
        self._remedy = f"Start one with `dask worker {self._client.scheduler.address}`."
        self._executor = self._client.get_executor(pure=False)
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            self.close()
            raise InputError(f"The scheduler has no workers. {self._remedy}") from None
        self.width = 2 * sum(self._client.nthreads().values())  # twice, to cover the round trips
        self.live: dict[int, Block] = {}
        self._checked = self._staffed = time.monotonic()
        for module in neighbour_modules():  # the workers do not have these
            cloudpickle.register_pickle_by_value(module)
        # A task rather than scattered data, so that it outlives any worker.
        self._plan = self._client.submit(bytes, cloudpickle.dumps(plan), pure=False)

    def submit(self, runs: range) -> Future[Any]:
        return self._executor.submit(_play_remotely, self._plan, runs)  # type: ignore[no-any-return]

    def check(self) -> None:
        """Dask itself would wait for a new worker for ever."""
        if time.monotonic() - self._checked < CHECK_SECONDS:
            return
        self._checked = time.monotonic()
        if self._client.nthreads():
            self._staffed = self._checked
        elif self._checked - self._staffed > WORKER_SECONDS:
            raise BanditError(f"The cluster has lost its last worker. {self._remedy}")

    def close(self) -> None:
        if self._is_borrowed:
            self._executor.shutdown(wait=False)  # which cancels our blocks
        else:
            self._client.close(timeout=CONNECT_SECONDS)


def _connect(address: Any) -> Any:
    from distributed import Client

    _silence_dask()
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception:
        remedy = "Check the address, such as tcp://host:8786, and that `dask scheduler` is running there."
        raise InputError(f"No Dask scheduler answers at {address}. {remedy}", "cluster") from None


def _silence_dask() -> None:
    """Its reports would run over the screen, and every failure reaches the user as an error of ours."""
    for name in ("distributed", "distributed.client", "dask", "tornado", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module=r"(distributed|dask|tornado)\b")


def _play_remotely(plan: bytes, runs: range) -> Outcome | None:
    from distributed import get_worker

    # Dask never interrupts a task, but it marks one that nobody waits for any more.
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    try:
        outcome = Block(_unpacked(plan), runs).finish(stopped=lambda: task.state == "cancelled")
    except ImportError as error:
        raise BanditError(f"A worker cannot import {error.name}. Install it on every worker.") from None
    if outcome is None:
        from distributed import Reschedule

        raise Reschedule  # in case it is wanted again after all
    return outcome


@lru_cache(maxsize=4)
def _unpacked(plan: bytes) -> Any:
    return pickle.loads(plan)
