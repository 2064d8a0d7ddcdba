"""The sweep of the lab's experiment: what is varied, the job that runs it, and the study so far."""

from functools import partial
from typing import Any

from textual.app import App

from bandit_core.analysis.studies import Study
from bandit_core.common.errors import BanditError, InputError
from bandit_core.experiment.model import Experiment
from bandit_core.measures.catalogue import MEASURES
from bandit_core.running.sweeps import sweep
from bandit_tui.app.state.jobs import Job, Stage
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.state.sweep_choices import AS_LISTED, NOTHING, SweepChoice, first_choice, study_of, targets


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
        has_keys = {self.choice.vary, self.choice.and_by} <= {*self.targets, NOTHING}
        if is_as_opened or not has_keys or not has_measure:
            self.choice = first_choice(lab.experiment)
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
        if "and_by" in edits:
            choice = choice._replace(its_values=self.targets.get(choice.and_by, ""))
        if choice.and_by == choice.vary:
            choice = choice._replace(and_by=NOTHING)
        self._start(choice, known=self.study)  # every run keeps all its measures, so another needs no simulation

    def cancel_or_rerun(self) -> None:
        if self._is_borrowed:
            self._lab.cancel_or_rerun()
        elif self._own_job.running:
            self._cancel()
        elif self._own_job.status.stage is not Stage.DONE or self._lab.run_options.plugins:
            self.restart()

    def adopt(self) -> None:
        """Make the best setting the lab's experiment. It raises if there is none."""
        if not (self.study and self.study.complete):
            raise InputError("The sweep has to finish before its best setting is known.")
        self._lab.change(self.study.adopted(), keep_colours=False)  # it has those of the curves
        self._lab.hidden = frozenset()
        self._lab.policy = self.study.curves.index(self.study.ranked[0])

    def _start(self, choice: SweepChoice, known: Study | None) -> None:
        run_options = self._lab.run_options
        run_options.load_plugins()  # they may have been edited
        experiment = study_of(self._lab.experiment, choice)
        self.choice = choice
        self.experiment = experiment
        self._is_borrowed = choice.vary == AS_LISTED
        is_known = known is not None and known.complete and known.experiment.sweep.axes == experiment.sweep.axes
        job = Job(Study(experiment, known.results) if known and is_known else None)
        options: Any = {"earlier": known or self._own_job.found, "progress": job.report, "cancel": job.cancel}
        self._replace_job(job)
        if not self._is_borrowed and not is_known:
            job.start(self._app, partial(sweep, experiment, **options, **run_options.keywords))

    def _replace_job(self, job: Job[Study]) -> None:
        self._cancel()
        self._own_job = job
        self.study = None

    def _cancel(self) -> None:
        self._own_job.cancel.set()
