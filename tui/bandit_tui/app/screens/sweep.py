"""Sweep: a measure against a parameter."""

import time
from collections.abc import Iterator
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from bandit_core.analysis.charts import study_chart
from bandit_core.analysis.results import MEASURES
from bandit_core.analysis.studies import Study
from bandit_core.common.errors import BanditError
from bandit_core.common.text import count_of
from bandit_core.experiment.model import Experiment
from bandit_core.running.sweeps import sweep
from bandit_tui.app.screens.base import ChartScreen, Subject
from bandit_tui.app.state.jobs import Job
from bandit_tui.app.state.lab import PUBLISH_SECONDS
from bandit_tui.app.state.sweep_choices import AS_LISTED, study_of, targets
from bandit_tui.app.widgets.canvas import Canvas, Pane
from bandit_tui.app.widgets.chart import ChartPane
from bandit_tui.app.widgets.form import Field, Form
from bandit_tui.app.widgets.setup import Group
from bandit_tui.drawing.findings import all_settings_rows, best_settings_rows
from bandit_tui.drawing.rows import Row, Span, wrapped

FORM_HELP = "What to vary and over which values: a list, 0..1:5 for five even steps, or 0.01..1:5:log for a log range."


class SettingsPane(Pane):
    help_text = "Each curve's best setting, and then every setting, with 95% intervals. a adopts the best ones."


class SweepScreen(ChartScreen):
    NAME = "sweep"
    HELP = "One measure against a parameter of a policy or of the scenario. The experiment changes only when you adopt."
    BINDINGS = [Binding("a", "adopt", "Adopt the best setting"), Binding("s", "edit", "Choose what to sweep")]
    KEYS = (
        ("s", "Set up", "edit"),
        ("a", "Adopt best", "adopt"),
        ("e", "Export", "app.export"),
        ("c", "Cursor", "cursor"),
        ("l", "Log", "toggle_log"),
        ("z", "Zoom", "zoom"),
        ("b", "Bands", "toggle_bands"),
        ("p", "Presets", "app.presets"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._base: Experiment | None = None  # the lab's experiment that the study was made from
        self._choice = {"vary": "", "values": "", "measure": "regret"}
        self._study: Study | None = None
        self._borrowed, self._chosen, self._published = False, 0, 0.0
        self._hidden = frozenset[int]()
        self._log: bool | None = None
        self._drawn: Any = None

    def panes(self) -> ComposeResult:
        self._rebase()
        yield Canvas(id="about")
        with Group("Sweep", FORM_HELP) as group:
            group.border_subtitle = "values: 1, 2, 5 or 0..1:5 or 0.01..1:5:log"
            yield Form(self._fields, self._apply, "sweep-form")
        with Horizontal():
            yield ChartPane("One curve for each policy, with ★ on its best setting.", id="study")
            yield SettingsPane("Settings", id="settings")
        yield Canvas(id="legend")

    def _fields(self) -> Iterator[Field]:
        yield Field("vary", "", self._choice["vary"], tuple(self._targets))
        if self._choice["vary"] != AS_LISTED:
            yield Field("values", "", self._choice["values"])
        yield Field("measure", "", self._choice["measure"], MEASURES)

    def _rebase(self) -> None:
        """Follow the lab's experiment, keeping the choice of what to vary while it still applies."""
        lab, options = self.lab, targets(self.lab.experiment)
        if self._base is None or lab.experiment is lab.opened.experiment or self._choice["vary"] not in options:
            first = next(iter(options))
            self._choice = {"vary": first, "values": options[first], "measure": lab.experiment.sweep.measure}
        self._base, self._experiment, self._targets = lab.experiment, lab.experiment, options
        try:
            self._apply({})
        except BanditError as error:
            self.lab.sweep_job.cancel.set()
            self.lab.sweep_job, self._study, self._borrowed = Job(), None, False
            self.lab.sweep_job.error = str(error)

    def _apply(self, edits: dict[str, str]) -> None:
        lab, choice = self.lab, self._choice | edits
        if "vary" in edits:
            choice["values"] = self._targets.get(edits["vary"], "")
        lab.setup.load_plugins()  # they may have been edited
        experiment = study_of(lab.experiment, *choice.values())
        known = self._study if self._study and self._study.complete and list(edits) == ["measure"] else None
        if not edits and lab.experiment is lab.opened.experiment:
            known = lab.opened.study
        self.lab.sweep_job.cancel.set()
        self._choice, self._experiment, self._study, self._published = choice, experiment, None, 0.0
        self._hidden, self._chosen, self._borrowed = frozenset(), 0, choice["vary"] == AS_LISTED
        self.lab.sweep_job = job = Job(Study(experiment, known.results) if known else None)
        if not self._borrowed and not known:  # the line-up's own lists are already being run
            options = lab.setup.options
            job.start(self.app, lambda: sweep(experiment, progress=job.report, cancel=job.cancel, **options))

    def tick(self, seconds: float) -> None:
        fresh = not self._borrowed and (self._job.running or self._job.found is not self._study)
        if self._drawn != self._state() or (fresh and time.monotonic() - self._published > PUBLISH_SECONDS):
            self.update()

    @property
    def settled(self) -> bool:
        return self._drawn == self._state() and (self._borrowed or self._job.found is self._study)

    def _state(self) -> tuple[Any, ...]:
        results = self.lab.results if self._borrowed else None
        return self._study, results, self._experiment, self._hidden, self._log, self.bands, self._job.running

    @property
    def _job(self) -> Job[Any]:
        return self.lab.job if self._borrowed else self.lab.sweep_job

    def update_panes(self) -> None:
        if self._base is not self.lab.experiment:
            self._rebase()
            self.query_one(Form).sync(keep_pending=False)
        self.show_about()
        chart, results = self.query_one(ChartPane), self.lab.results
        if not self._borrowed:
            self._study = self.lab.sweep_job.found
        elif not results or not self._study or self._study.results[0] is not results:
            self._study = Study(self._experiment, (results,)) if results else None
        study, self._published = self._study, time.monotonic()
        if self._drawn != (state := self._state()):
            self._drawn = state
            chart.chart = study_chart(study, log_x=self._log, bands=self.bands, hidden=self._hidden) if study else None
            self.canvas("settings").show(self._settings_rows)
        chart.show_chart(chart.chart, note=chart.chart.x_label if chart.chart else "")
        self.show_legend([chart], {slot: study.curves[slot].label for slot in sorted(self._hidden)} if study else {})

    def _settings_rows(self, width: int) -> list[Row]:
        if self._job.error or not self._study:
            return wrapped(self._job.error, width, "error")
        return [*best_settings_rows(self._study, width, self._chosen), [], *all_settings_rows(self._study, width)]

    def status(self) -> Row:
        return [Span(f"{self._job.status()}  ", "notice"), Span(f"{count_of(self._experiment.runs, 'run')} each")]

    def subject(self) -> Subject:
        charts = [study_chart(self._study, log_x=self._log, hidden=self._hidden)] if self._study else []
        return Subject(self._experiment, self._study, charts)

    def action_edit(self) -> None:
        self.minimize()
        self.query_one(Form).rows["vary"].editor.focus()

    def action_adopt(self) -> None:
        if not (self._study and self._study.complete):
            self.notify("The sweep has to finish before its best setting is known.", severity="warning")
            return
        self.lab.policy = 0
        self.lab.change(self._study.adopted())
        self.app.call_next(self.app.run_action, "show('results')")
        self.notify("The best setting is now the experiment's.", timeout=4)

    def action_cancel(self) -> None:
        if self._borrowed:
            super().action_cancel()
        elif self.lab.sweep_job.running:
            self.lab.sweep_job.cancel.set()
        elif self.lab.sweep_job.status():
            self._rebase()

    def action_toggle_log(self) -> None:
        if chart := self.query_one(ChartPane).chart:
            self._log = not chart.log_x
            self.update()

    def action_hide(self) -> None:
        self.action_toggle_series(self._chosen)

    def action_toggle_series(self, slot: int) -> None:
        if self._study and slot < len(self._study.curves):
            self._hidden ^= {slot}
            self.update()

    def action_cycle_policy(self, direction: int) -> None:
        if self._study:
            self._chosen = (self._chosen + direction) % len(self._study.curves)
            self.canvas("settings").repaint()
