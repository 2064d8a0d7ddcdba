"""What all screens share: the experiment, its simulation, and what is being watched."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual.app import App

from bandit_core.analysis.charts import runs_average
from bandit_core.analysis.context_verdicts import level_without_context
from bandit_core.analysis.results import Curves, Results
from bandit_core.common.errors import BanditError
from bandit_core.experiment.colours import recoloured
from bandit_core.experiment.model import Experiment
from bandit_core.files.documents import Opened
from bandit_core.files.experiments import inputs_of
from bandit_core.running.simulation import run
from bandit_core.running.tracing import visitors_to_trace
from bandit_tui.app.state.course import Course
from bandit_tui.app.state.edits import Edits, Version
from bandit_tui.app.state.jobs import DONE, STARTING, Job, Stage, stage_of
from bandit_tui.app.state.playhead import Playhead
from bandit_tui.app.state.recovery import Keeper
from bandit_tui.app.state.step_axis import StepAxis
from bandit_tui.app.state.watcher import Spot, Watcher, can_play_uncompiled
from bandit_tui.options.running import RunOptions

PATIENCE_SECONDS = 0.1  # loading what is already compiled takes less
PUBLISH_SECONDS = 0.5  # new results mean new charts, which cost far more than a frame


class Charted(NamedTuple):
    """The curves on screen, and the experiment that they are of. They outlast an edit until new ones are in."""

    experiment: Experiment
    curves: Curves | None
    without_context: float | None = None  # the best reward that one arm for everyone gives


class Lab:
    def __init__(self, app: App[None], run_options: RunOptions, on_change: Callable[[], None]) -> None:
        self._app = app
        self._published_at = 0.0
        self._started_at = 0.0
        self._cancellers: list[Callable[[], None]] = []
        self.run_options = run_options
        self.begun = False  # whether the first frame is out, and slow things may start
        self.job: Job[Results] = Job()
        self.watcher = Watcher(app, on_change)
        self.keeper = Keeper(run_options)
        self.tables: set[Path] = set()  # every one that has been open, which no export may replace

    def open(self, opened: Opened, preset: str | None, paused: bool) -> None:
        """Start afresh on another experiment. Its simulation waits for `simulate`."""
        self.cancel()
        experiment = opened.experiment
        self.opened = opened
        self.preset = preset
        self.experiment = experiment
        self._saved = experiment.table()
        self.tables.update(opened.tables, inputs_of(experiment))

        self.playhead = Playhead(experiment, paused)
        self.policy = min(experiment.view.watch, len(experiment.lineup)) - 1
        self.run = 0
        self.visitor = 0  # whom traces are for, where there is a context
        self.hidden = frozenset[int]()
        self.axis = StepAxis(experiment.steps)
        self.edits = Edits()
        self.course: Course | None = None
        self.shows_truth = True
        self.listed_until: int | None = None  # the last step in the Pulls pane, when that is scrolled back
        self.running_average = runs_average(experiment)
        self.log_steps = experiment.view.log_steps
        self.watcher.moment = None

        self.job = Job(opened.results)
        self._earlier = opened.earlier if isinstance(opened.earlier, Results) else None
        self.results = opened.results
        self.status = DONE if opened.results else STARTING
        self.charted = Charted(experiment, None)
        if opened.results:
            self.charted = Charted(experiment, opened.results.curves, level_without_context(opened.results))

    def note_saved(self, experiment: Experiment) -> None:
        """Sweep saves a study of the experiment, and a slow save may be overtaken by an edit."""
        if experiment.table() == self.experiment.table():
            self._saved = experiment.table()
            self.keeper.forget()

    @property
    def outdated(self) -> str:
        """Why a replay of the watched policy is not one of the saved runs on show, if it is not."""
        return self.results.outdated.get(self.policy, "") if self.results else ""

    def change(self, experiment: Experiment, keep_colours: bool = True) -> None:
        """Rerun after an edit, keeping the playhead."""
        if keep_colours:
            experiment = recoloured(experiment, self.experiment)
        is_same_setup = experiment.scenario == self.experiment.scenario and experiment.policy == self.experiment.policy
        if self.preset and not is_same_setup:  # the preset's words may no longer be true
            title = f"{self.opened.experiment.title} (edited)".lstrip()
            experiment = experiment.edit(title=title, description=None)
        self.edits.note(Version(self.experiment, self.policy))
        self._take_up(experiment)

    def travel(self, direction: int) -> bool:
        """Undo, or with a `direction` above 0 redo. Returns whether there was anything to."""
        version = self.edits.travel(direction, Version(self.experiment, self.policy))
        if version:
            self.policy = version.policy
            self._take_up(version.experiment)
        return version is not None

    def _take_up(self, experiment: Experiment) -> None:
        hidden_colours = {self.experiment.colours[place] for place in self.hidden}
        self.hidden = frozenset(place for place, slot in enumerate(experiment.colours) if slot in hidden_colours)
        if runs_average(experiment) != runs_average(self.experiment):
            self.running_average = runs_average(experiment)
        self.cancel()
        self.experiment = experiment
        self.playhead.steps = experiment.steps
        self.axis.resize(experiment.steps)
        self.policy = min(self.policy, len(experiment.lineup) - 1)
        self.run = min(self.run, experiment.runs - 1)
        self.visitor = min(self.visitor, visitors_to_trace(experiment) - 1)
        if experiment.table() == self._saved:
            self.keeper.forget()
        else:
            self.keeper.keep(experiment, self.preset)
        self.simulate()

    def cancel_with(self, canceller: Callable[[], None]) -> None:
        """Have other work on the experiment cancelled when it is edited or closed."""
        self._cancellers.append(canceller)

    def cancel(self) -> None:
        self.job.cancel.set()
        for canceller in self._cancellers:
            canceller()

    @property
    def is_worth_rerunning(self) -> bool:
        """Whether the results could come out otherwise: they are partial or outdated, or a plug-in may have changed."""
        return bool(self.run_options.plugins or (self.results and (self.results.outdated or not self.results.complete)))

    def cancel_or_rerun(self) -> None:
        if self.job.running:
            self.job.cancel.set()
        elif self.is_worth_rerunning or not self.results:
            self.simulate()

    def simulate(self) -> None:
        self.job.cancel.set()
        known = self.job.found or self._earlier
        is_a_rerun = known and known.complete and known.experiment is self.experiment
        self._earlier = None if is_a_rerun else known
        self.job = job = Job[Results]()
        self.results = None
        self.status = STARTING
        self._published_at = 0.0
        self._started_at = time.monotonic()
        try:
            if self.run_options.plugins:
                self.run_options.load_plugins()
                self.experiment = self.experiment.edit()  # looks its policies up again
        except BanditError as error:
            job.error = str(error)
            return
        task = partial(run, self.experiment, earlier=self._earlier, cancel=job.cancel, **self.run_options.keywords)
        job.start(self._app, lambda: task(progress=lambda latest: job.report(latest, latest.results)))

    def poll(self) -> bool:
        """Take the simulation's newest state. Returns whether anything that is shown has changed."""
        job = self.job
        running = job.running  # read first: once it is false, the rest is final
        if running and time.monotonic() - self._published_at < PUBLISH_SECONDS:
            return False
        before = (self.status, self.results, self.charted.curves)
        self.status = job.status
        self.results = job.found
        curves = job.found.curves if job.found else job.progress.curves
        if curves or not running:
            self.charted = Charted(self.experiment, curves, level_without_context(job.found))
            self._published_at = time.monotonic()
        return before != (self.status, self.results, self.charted.curves)

    @property
    def spot(self) -> Spot:
        step = self.playhead.step
        is_scrolled_back = self.listed_until is not None and self.listed_until < step
        listed_until = self.listed_until if is_scrolled_back else None
        return Spot(self.experiment, self.policy, self.run, step, listed_until, self.plays_uncompiled)

    @property
    def compiled(self) -> bool:
        """Whether a replay can start without waiting for the compiler."""
        if self.job.error:
            return False
        if self.job.running:
            return stage_of(self.job.progress) is Stage.SIMULATING
        return self.status.stage is not Stage.STARTING

    @property
    def plays_uncompiled(self) -> bool:
        """Whether the watched run goes ahead as plain Python, since the compiler is taking a while."""
        is_held_up = self.job.running and not self.compiled and time.monotonic() - self._started_at > PATIENCE_SECONDS
        return is_held_up and can_play_uncompiled(self.experiment, self.policy)

    @property
    def error(self) -> str:
        if self.job.error:
            return self.job.error
        return self.watcher.error if self.spot.same_run(self.watcher.spot) else ""
