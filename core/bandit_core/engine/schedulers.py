"""Where blocks run: what a scheduler is, and the one for this machine's threads."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import Any, Protocol

from bandit_core.common.limits import MAX_MEMORY
from bandit_core.engine.block import Block, Outcome
from bandit_core.engine.cores import usable_cores
from bandit_core.engine.plan import Plan
from bandit_core.experiment.sizing import block_bytes


class Scheduler(Protocol):
    width: int  # how many blocks it can run at once
    live: dict[int, Block]  # blocks that can be watched as they run, by their first run

    def submit(self, runs: range) -> Future[Any]: ...

    def check(self) -> None:
        """Raise if the blocks that were submitted can no longer finish."""

    def close(self) -> None: ...


class Threads:
    def __init__(self, plan: Plan, workers: int | None) -> None:
        experiment = plan.experiment
        room = MAX_MEMORY // block_bytes(experiment.scenario, plan.policies, experiment.runs, experiment.steps)
        self.width = 1 if plan.debug else max(1, min(workers or usable_cores(), room))
        self.live: dict[int, Block] = {}
        self._plan = plan
        self._closed = threading.Event()
        self._pool = ThreadPoolExecutor(self.width, "bandit-block", _spread_out, (count(),))

    def submit(self, runs: range) -> Future[Any]:
        return self._pool.submit(self._play, runs)

    def _play(self, runs: range) -> Outcome | None:
        self.live[runs.start] = Block(self._plan, runs)
        try:
            return self.live[runs.start].finish(self._closed.is_set)
        finally:
            del self.live[runs.start]

    def check(self) -> None:
        pass

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(wait=False, cancel_futures=True)


def _spread_out(turns: Iterator[int]) -> None:
    """Start each thread on a core of its own. Linux can leave two on one core for longer than a short run lasts."""
    with suppress(AttributeError, OSError):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores[(os.getpid() + next(turns)) % len(cores)]])
        os.sched_setaffinity(0, cores)
