"""Where blocks run: on this machine's threads, or on a Dask cluster."""

import logging
import os
import pickle
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Any, Protocol

from bandit_core.engine.block import Block, Plan
from bandit_core.errors import BanditError, InputError
from bandit_core.limits import MAX_MEMORY
from bandit_core.results import Outcome
from bandit_core.sizing import block_bytes

CONNECT_SECONDS = 3


class Scheduler(Protocol):
    width: int  # how many blocks it can run at once
    live: dict[int, Block]  # blocks that can be watched as they run, by their first run

    def submit(self, runs: range) -> Future[Any]: ...

    def close(self) -> None: ...


class Threads:
    def __init__(self, plan: Plan, workers: int | None) -> None:
        experiment = plan.experiment
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        room = MAX_MEMORY // block_bytes(experiment.scenario, plan.policies, experiment.runs, experiment.steps)
        self.width = 1 if plan.debug else max(1, min(workers or cores, room))
        self.live: dict[int, Block] = {}
        self._plan, self._closed = plan, threading.Event()
        self._pool = ThreadPoolExecutor(self.width, "bandit-block", _spread_out, (count(),))

    def submit(self, runs: range) -> Future[Any]:
        return self._pool.submit(self._play, runs)

    def _play(self, runs: range) -> Outcome | None:
        self.live[runs.start] = Block(self._plan, runs)
        try:
            return self.live[runs.start].finish(self._closed.is_set)
        finally:
            del self.live[runs.start]

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(wait=False, cancel_futures=True)


def _spread_out(turns: Iterator[int]) -> None:
    """Start each thread on a core of its own. Linux can leave two on one core for longer than a short run lasts."""
    with suppress(AttributeError, OSError):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores[(os.getpid() + next(turns)) % len(cores)]])
        os.sched_setaffinity(0, cores)


class Cluster:
    """Blocks are pure functions of the plan, so Dask simply repeats those of a worker that dies."""

    def __init__(self, plan: Plan, address: str) -> None:
        try:
            import cloudpickle
            from distributed import Client
        except ImportError:
            raise InputError('A cluster needs Dask. In the project\'s folder, run: pip install ".[cluster]"') from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its reports would run over the screen
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception:
            remedy = "Check the address, such as tcp://host:8786, and that `dask scheduler` is running there."
            raise InputError(f"No Dask scheduler answers at {address}. {remedy}", "cluster") from None
        try:
            self._client.wait_for_workers(1, timeout=3 * CONNECT_SECONDS)
        except TimeoutError:
            self.close()
            raise InputError(f"The scheduler has no workers. Start one with `dask worker {address}`.") from None
        self.width = 2 * sum(self._client.nthreads().values())  # twice, to cover the round trips
        self.live: dict[int, Block] = {}
        # A task rather than scattered data, so that it outlives any worker.
        self._plan = self._client.submit(bytes, cloudpickle.dumps(plan), pure=False)
        self._executor = self._client.get_executor(pure=False)

    def submit(self, runs: range) -> Future[Any]:
        return self._executor.submit(_play_remotely, self._plan, runs)  # type: ignore[no-any-return]

    def close(self) -> None:
        self._client.close()


def _play_remotely(plan: bytes, runs: range) -> Outcome | None:
    try:
        return Block(_unpacked(plan), runs).finish()
    except ImportError as error:
        raise BanditError(f"A worker cannot import {error.name}. Install it on every worker.") from None


@lru_cache(maxsize=4)
def _unpacked(plan: bytes) -> Any:
    return pickle.loads(plan)
