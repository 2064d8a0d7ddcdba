"""The sweep of the lab's experiment: what is varied, the job that runs it, and the study so far."""

from typing import Any, NamedTuple

from textual.app import App

from bandit_core.analysis.studies import Study
from bandit_core.common.errors import BanditError
from bandit_core.experiment.model import Experiment
from bandit_core.measures.catalogue import MEASURES
from bandit_core.running.sweeps import sweep
from bandit_tui.app.state.jobs import Job, Stage
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.state.sweep_choices import AS_LISTED, study_of, targets


class SweepChoice(NamedTuple):
    """The text of the form's fields."""

    vary: str
    values: str
    measure: str


class SweepState:
    def __init__(self, app: App[None], lab: Lab) -> None:
        self._app = app
        self._lab = lab
        self._base: Experiment | None = None  # the lab's experiment that the study was made from
        self._own_job: Job[Study] = Job()
        self._is_borrowed = False  # the line-up's own lists need no job, since the lab is already running them
        self.targets: dict[str, str] = {}  # what can be varied, with values to start from
        self.choice = SweepChoice("", "", "regret")
        self.experiment = lab.experiment  # with the choice written into it
        self.study: Study | None = None
        lab.cancel_with(self._cancel)

    @property
    def job(self) -> Job[Any]:
        return self._lab.job if self._is_borrowed else self._own_job

    @property
    def is_stale(self) -> bool:
        """Whether the lab has moved on to another experiment."""
        return self._base is not self._lab.experiment

    @property
    def has_news(self) -> bool:
        """Whether `poll` would find a newer study."""
        if not self._is_borrowed:
            return self._own_job.found is not self.study
        results_shown = self.study.results[0] if self.study else None
        return self._lab.results is not results_shown

    def poll(self) -> None:
        if not self.has_news:
            return
        if not self._is_borrowed:
            self.study = self._own_job.found
        elif self._lab.results:
            self.study = Study(self.experiment, (self._lab.results,))
        else:
            self.study = None

    def restart(self) -> None:
        """Sweep the lab's experiment as it now is, keeping the choice of what to vary while it still applies."""
        lab = self._lab
        self.targets = targets(lab.experiment)
        is_as_opened = lab.experiment is lab.opened.experiment
        has_measure = MEASURES[self.choice.measure].exists_in(lab.experiment.setting)
        if is_as_opened or self.choice.vary not in self.targets or not has_measure:
            first = next(iter(self.targets))
            self.choice = SweepChoice(first, self.targets[first], lab.experiment.sweep.measure)
        self._base = lab.experiment
        try:
            self._start(self.choice, known=lab.opened.study if is_as_opened else None)
        except BanditError as error:
            self._replace_job(Job())
            self._own_job.error = str(error)
            self._is_borrowed = False
            self.experiment = lab.experiment

    def edit(self, edits: dict[str, str]) -> None:
        """Change fields of the choice. It raises, and changes nothing, if they make no sweep."""
        choice = self.choice._replace(**edits)
        if "vary" in edits:
            choice = choice._replace(values=self.targets.get(choice.vary, ""))
        # Every run keeps all its measures, so another one needs no simulation.
        can_reuse = list(edits) == ["measure"] and self.study is not None and self.study.complete
        self._start(choice, known=self.study if can_reuse else None)

    def cancel_or_rerun(self) -> None:
        if self._is_borrowed:
            self._lab.cancel_or_rerun()
        elif self._own_job.running:
            self._cancel()
        elif self._own_job.status.stage is not Stage.DONE or self._lab.setup.plugins:
            self.restart()

    def adopt(self) -> bool:
        """Make the best setting the lab's experiment. Returns whether it is known yet."""
        if not (self.study and self.study.complete):
            return False
        self._lab.change(self.study.adopted(), keep_colours=False)  # it has those of the curves
        self._lab.hidden = frozenset()
        self._lab.policy = self.study.curves.index(self.study.ranked[0])
        return True

    def _start(self, choice: SweepChoice, known: Study | None) -> None:
        setup = self._lab.setup
        setup.load_plugins()  # they may have been edited
        experiment = study_of(self._lab.experiment, choice.vary, choice.values, choice.measure)
        self.choice = choice
        self.experiment = experiment
        self._is_borrowed = choice.vary == AS_LISTED
        job = Job(Study(experiment, known.results) if known else None)
        self._replace_job(job)
        if not self._is_borrowed and not known:
            job.start(self._app, lambda: sweep(experiment, progress=job.report, cancel=job.cancel, **setup.options))

    def _replace_job(self, job: Job[Study]) -> None:
        self._cancel()
        self._own_job = job
        self.study = None

    def _cancel(self) -> None:
        self._own_job.cancel.set()
