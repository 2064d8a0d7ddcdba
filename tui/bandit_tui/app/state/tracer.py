"""Traces the watched run, off the interface's thread."""

from typing import NamedTuple

from textual.app import App

from bandit_core.analysis.traces import Traces
from bandit_core.experiment.model import Experiment
from bandit_core.running.tracing import trace_run
from bandit_tui.app.state.jobs import Job
from bandit_tui.app.state.lab import Lab


class _Request(NamedTuple):
    places: tuple[int, ...]
    run: int
    window: tuple[int, int] | None
    log_steps: bool
    visitor: int


class Tracer:
    def __init__(self, app: App[None], lab: Lab) -> None:
        self._app = app
        self._lab = lab
        self._experiment: Experiment | None = None
        self._request: _Request | None = None
        self._job: Job[Traces] = Job()
        self._is_waiting = False
        self.traces: Traces | None = None  # the last ones stay until new ones are in
        lab.cancel_with(self.stop)

    @property
    def error(self) -> str:
        return self._job.error

    @property
    def has_news(self) -> bool:
        """Whether `follow` has something to do."""
        if self._is_waiting:
            return self._lab.compiled
        return self._job.found is not None and self._job.found is not self.traces

    def stop(self) -> None:
        if self._job.running:
            self._job.cancel.set()
            self._request = None

    def follow(self, places: tuple[int, ...]) -> None:
        """Keep up with the lab, for these policies."""
        lab = self._lab
        request = _Request(places, lab.run, lab.axis.window, lab.log_steps, lab.visitor)
        is_new = request != self._request or lab.experiment is not self._experiment
        self._is_waiting = is_new and not lab.compiled
        if is_new and lab.compiled:
            self._start(lab.experiment, request)
        self.traces = self._job.found or self.traces

    def _start(self, experiment: Experiment, request: _Request) -> None:
        self.stop()
        self._experiment = experiment
        self._request = request
        self._job = job = Job[Traces]()

        def trace() -> Traces:
            return trace_run(
                experiment,
                request.places,
                request.run,
                window=request.window,
                log_steps=request.log_steps,
                visitor=request.visitor,
                progress=lambda traces: job.report(job.progress, traces),
                stopped=job.cancel.is_set,
            )

        job.start(self._app, trace)
