"""What all screens share: the experiment, its simulation, and what is being watched."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual.app import App

from bandit_core.analysis.charts import runs_average
from bandit_core.analysis.results import Curves, Results
from bandit_core.analysis.studies import Study
from bandit_core.common.errors import BanditError
from bandit_core.experiment.model import Experiment
from bandit_core.files.documents import Opened
from bandit_core.files.experiments import inputs_of
from bandit_core.running.simulation import run
from bandit_tui.app.state.jobs import Job
from bandit_tui.app.state.playhead import Playhead
from bandit_tui.app.state.recovery import Keeper
from bandit_tui.app.state.watcher import Spot, Watcher
from bandit_tui.options.running import RunOptions

PUBLISH_SECONDS = 0.5  # new results mean new charts, which cost far more than a frame


class Lab:
    def __init__(self, app: App[None], setup: RunOptions, on_change: Callable[[], None]) -> None:
        self._app, self.setup, self._published = app, setup, 0.0
        self.job: Job[Results] = Job()
        self.sweep_job: Job[Study] = Job()
        self.watcher = Watcher(app, on_change)
        self.keeper = Keeper(setup)
        self.tables: set[Path] = set()  # every one that has been open, which no export may replace

    def open(self, opened: Opened, preset: str | None, paused: bool) -> None:
        """Start afresh on another experiment. Its simulation waits for `simulate`."""
        self.cancel()
        self.opened, self.preset, self.experiment = opened, preset, opened.experiment
        self._saved = opened.experiment.table()
        self.tables.update(opened.tables, inputs_of(opened.experiment))
        self.playhead, view = Playhead(self.experiment, paused), self.experiment.view
        self.policy, self.run, self.hidden = min(view.watch, len(self.experiment.lineup)) - 1, 0, frozenset[int]()
        self.running_average, self.log_steps = runs_average(self.experiment), view.log_steps
        self.job, self.watcher.moment = Job(opened.results), None
        self.results, self.status = opened.results, "" if opened.results else "Starting…"
        # The curves on screen, and the experiment that they are of. They outlast an edit until new ones are in.
        self.charted: tuple[Experiment, Curves | None] = (
            self.experiment,
            opened.results.curves if opened.results else None,
        )

    def note_saved(self, experiment: Experiment) -> None:
        """Sweep saves a study of the experiment, and a slow save may be overtaken by an edit."""
        if experiment.table() == self.experiment.table():
            self._saved = experiment.table()
            self.keeper.forget()

    @property
    def outdated(self) -> str:
        """Why a replay of the watched policy is not one of the saved runs on show, if it is not."""
        return self.results.outdated.get(self.policy, "") if self.results else ""

    def change(self, experiment: Experiment) -> None:
        """Rerun after an edit, keeping the playhead."""
        original = self.opened.experiment
        if self.preset and (experiment.scenario, experiment.policy) != (
            self.experiment.scenario,
            self.experiment.policy,
        ):
            # The preset's words may no longer be true.
            experiment = experiment.edit(title=f"{original.title} (edited)".lstrip(), description=None)
        if len(experiment.lineup) != len(self.experiment.lineup):
            self.hidden = frozenset()
        if runs_average(experiment) != runs_average(self.experiment):
            self.running_average = runs_average(experiment)
        self.cancel()
        self.experiment, self.playhead.steps = experiment, experiment.steps
        self.policy, self.run = min(self.policy, len(experiment.lineup) - 1), min(self.run, experiment.runs - 1)
        if experiment.table() == self._saved:
            self.keeper.forget()
        else:
            self.keeper.keep(experiment, self.preset)
        self.simulate()

    def cancel(self) -> None:
        self.job.cancel.set()
        self.sweep_job.cancel.set()

    def simulate(self) -> None:
        self.job.cancel.set()
        self.job = job = Job[Results]()
        self.results, self.status, self._published = None, job.progress.describe(), 0.0
        try:
            if self.setup.plugins:
                self.setup.load_plugins()
                self.experiment = self.experiment.edit()  # looks its policies up again
        except BanditError as error:
            job.error = str(error)
            return
        task = partial(run, self.experiment, cancel=job.cancel, **self.setup.options)
        job.start(self._app, lambda: task(progress=lambda latest: job.report(latest, latest.results)))

    def poll(self) -> bool:
        """Take the simulation's newest state. Returns whether anything that is shown has changed."""
        job, before = self.job, (self.status, self.results, self.charted[1])
        running = job.running  # read first: once it is false, the rest is final
        if running and time.monotonic() - self._published < PUBLISH_SECONDS:
            return False
        self.status, self.results = job.status(), job.found
        curves = job.found.curves if job.found else job.progress.curves
        if curves or not running:
            self.charted, self._published = (self.experiment, curves), time.monotonic()
        return before != (self.status, self.results, self.charted[1])

    @property
    def spot(self) -> Spot:
        return Spot(self.experiment, self.policy, self.run, self.playhead.step)

    @property
    def compiled(self) -> bool:
        """Whether a replay can start without waiting for the compiler."""
        waiting = (
            self.job.progress.stage not in ("Simulating", "Done") if self.job.running else self.status == "Starting…"
        )
        return not self.job.error and not waiting

    @property
    def error(self) -> str:
        return self.job.error or (self.watcher.error if self.spot.same_run(self.watcher.spot) else "")
