"""Running an experiment: compile, hand out blocks, and merge them in a fixed order."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from bandit_core.analysis.provenance import fingerprints
from bandit_core.analysis.results import Curves, Results
from bandit_core.common.errors import BanditError, Cancelled, InputError
from bandit_core.common.limits import MAX_WORKERS
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.sizing import bin_ends, block_count, block_runs
from bandit_core.running.parts import why_not_a_start
from bandit_core.running.tally import Tally

if TYPE_CHECKING:
    from bandit_core.engine.block import Outcome
    from bandit_core.engine.schedulers import Scheduler

REPORT_SECONDS = 0.05


@dataclass(frozen=True)
class Progress:
    stage: str  # in words, such as "Starting"
    fraction: float = 0.0
    seconds_left: float | None = None
    results: Results | None = None  # of the runs that are in
    curves: Curves | None = None  # of those runs or, before any are in, of the first ones as far as they have come

    def describe(self) -> str:
        if (left := self.seconds_left) is None:
            return f"{self.stage}…"
        return f"{self.fraction:.0%} done, {_duration(left)} left"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:,.0f} h"


def run(
    experiment: Experiment,
    *,
    workers: int | None = None,
    cluster: Any = None,
    earlier: Results | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: threading.Event | None = None,
    debug: bool = False,
) -> Results:
    """Simulate an experiment on `workers` threads (all cores by default), or on a Dask client or address, `cluster`.

    If `earlier` results hold its first runs, only the rest are simulated. Other results are of no use, and are ignored.
    `progress` is called up to 20 times a second. Setting `cancel` raises `Cancelled`. With `debug`, policies run as
    plain Python, where breakpoints and print work. None of these changes the results.
    """
    check_workers(workers)
    tally = Tally(experiment, fingerprints(experiment))
    if earlier and not why_not_a_start(earlier, experiment):
        tally.add_results(earlier)
    job = _Job(experiment, tally, progress, cancel or threading.Event())
    if tally.runs == experiment.runs:
        return job.finish()
    scheduler = job.await_future(_in_background(lambda: job.prepare(workers, cluster, debug)))
    try:
        return job.simulate(scheduler)
    except Exception as error:
        if not cluster or isinstance(error, BanditError):
            raise
        remedy = "Check that the scheduler is up, and that the workers have the same Python and bandit-tui as here."
        raise BanditError(f"The cluster failed with {type(error).__name__}. {remedy}") from error
    finally:
        with suppress(Exception):  # a cluster that has failed may fail to close too
            scheduler.close()


def check_workers(workers: int | None) -> None:
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers is {workers}, but it must be from 1 to {MAX_WORKERS:,}.", "workers")


class _Job:
    def __init__(
        self, experiment: Experiment, tally: Tally, report: Callable[[Progress], object] | None, cancel: threading.Event
    ) -> None:
        self._experiment = experiment
        self._tally = tally
        self._missing = range(tally.runs, experiment.runs)
        self._report = report
        self._cancel = cancel
        self._stage = "Starting"
        self._started = time.perf_counter()
        self._reported = 0.0
        self._scheduler: Scheduler | None = None
        self._compiling = threading.Event()

    def prepare(self, workers: int | None, cluster: Any, debug: bool) -> "Scheduler":
        from bandit_core.compiler.cache import compiling
        from bandit_core.engine.cluster import Cluster
        from bandit_core.engine.cores import usable_cores
        from bandit_core.engine.plan import Plan
        from bandit_core.engine.sampling import check_expected
        from bandit_core.engine.schedulers import Threads

        plan = Plan.of(self._experiment, debug)
        self._compiling = compiling
        check_expected(replace(plan))  # a copy, since a plan that holds machine code cannot be sent to a cluster
        if cluster:
            self._stage = "Connecting to the cluster"
            return Cluster(plan, cluster)
        plan.compile(has_a_spare_core=workers != 1 and usable_cores() > 1)
        return Threads(plan, workers)

    def simulate(self, scheduler: "Scheduler") -> Results:
        experiment = self._experiment
        self._scheduler = scheduler
        self._stage = "Simulating"
        self._started = time.perf_counter()
        blocks = block_count(experiment.scenario, len(self._missing), experiment.steps)
        queue: deque[Future[Outcome]] = deque()
        for block in range(blocks):
            queue.append(scheduler.submit(block_runs(block, blocks, self._missing)))
            if len(queue) > 2 * scheduler.width:  # a short queue, so that finished blocks cannot pile up
                self._tally.add(self.await_future(queue.popleft()))
        while queue:
            self._tally.add(self.await_future(queue.popleft()))
        return self.finish()

    def finish(self) -> Results:
        results = self._results()
        assert results
        if self._report:
            self._report(Progress("Done", 1.0, 0.0, results, results.curves))
        return results

    def await_future(self, future: Future[Any]) -> Any:
        while True:
            if self._report and time.perf_counter() - self._reported > REPORT_SECONDS:
                self._reported = time.perf_counter()
                self._report(self._progress())
            if self._cancel.is_set():
                raise Cancelled(self._results())
            if future.done() or wait([future], REPORT_SECONDS).done:
                return future.result()
            if self._scheduler:
                self._scheduler.check()

    def _results(self) -> Results | None:
        return self._tally.results(time.perf_counter() - self._started if self._scheduler else 0.0)

    def _progress(self) -> Progress:
        if not self._scheduler:
            seconds = time.perf_counter() - self._started
            return Progress(f"Compiling, {seconds:.0f} s so far" if self._compiling.is_set() else self._stage)
        live = self._scheduler.live.copy()
        results = self._results()
        curves = self._tally.curves
        steps = self._experiment.steps
        done = self._tally.runs + sum(block.runs * block.step / steps for block in live.values())
        if not curves and 0 in live and live[0].step:
            ends = bin_ends(steps)
            ends = ends[ends <= live[0].step]
            curves = Curves(ends, live[0].runs, live[0].moments[:, : len(ends)])
        new = done - self._missing.start
        left = (time.perf_counter() - self._started) * (self._missing.stop - done) / new if new else None
        return Progress(self._stage, done / self._experiment.runs, left, results, curves)


def _in_background(task: Callable[[], Any]) -> Future[Any]:
    """Compiling cannot be interrupted, so it gets a thread that nobody has to wait for."""
    future: Future[Any] = Future()

    def work() -> None:
        try:
            future.set_result(task())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, name="bandit-compile", daemon=True).start()
    return future
