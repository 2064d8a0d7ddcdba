"""Sweep: a measure against a parameter."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from bandit_core.analysis.charts import study_chart
from bandit_core.common.errors import InputError
from bandit_core.common.text import count_of
from bandit_core.measures.catalogue import MEASURES
from bandit_tui.app.screens.base import Subject
from bandit_tui.app.screens.charts import ChartScreen
from bandit_tui.app.state.jobs import Job
from bandit_tui.app.state.lab import PUBLISH_SECONDS, Lab
from bandit_tui.app.state.sweep import SweepState
from bandit_tui.app.state.sweep_choices import AS_LISTED, NOTHING
from bandit_tui.app.widgets.bars import Key
from bandit_tui.app.widgets.canvas import Canvas, Pane
from bandit_tui.app.widgets.chart import ChartPane
from bandit_tui.app.widgets.form import Field, Form
from bandit_tui.app.widgets.setup import Group
from bandit_tui.drawing.findings import all_settings_rows, best_settings_rows
from bandit_tui.drawing.rows import Row, Span, wrapped

FORM_HELP = (
    "What to vary and over which values: a list, 0..1:5 for five even steps, or 0.01..1:5:log for a log range. "
    "A second key gives a curve for each of its values."
)


class SettingsPane(Pane):
    help_text = "Each curve's best setting, and then every setting, with 95% intervals. a adopts the best ones."


class SweepScreen(ChartScreen):
    NAME = "sweep"
    VERB = "sweep"
    HELP = (
        "One measure against a parameter of a policy, or any other number. The experiment changes only when you adopt."
    )
    BINDINGS = [Binding("a", "adopt", "Adopt the best setting"), Binding("s", "edit", "Choose what to sweep")]
    KEYS = (
        Key("s", "Set up", "edit"),
        Key("a", "Adopt best", "adopt"),
        Key("e", "Export", "app.export"),
        Key("c", "Cursor", "cursor"),
        Key("l", "Log", "toggle_log"),
        Key("z", "Fill", "zoom"),
        Key("b", "Bands", "toggle_bands"),
        Key("p", "Presets", "app.presets"),
    )

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.sweep = SweepState(self.app, lab)
        self._chosen = 0
        self._hidden = frozenset[int]()
        self._log: bool | None = None  # until the user says, the values decide
        self._drawn: object = None
        self._updated_at = 0.0

    def panes(self) -> ComposeResult:
        self.sweep.restart()
        yield Canvas(id="about")
        with Group("Sweep", FORM_HELP) as group:
            group.id = "sweep-setup"
            group.border_subtitle = "values: 1, 2, 5 or 0..1:5 or 0.01..1:5:log"
            yield Form(self._fields, self._edit, "sweep-form")
        with Horizontal():
            yield ChartPane("One curve for each policy, with ★ on the best value of its own parameter.", id="study")
            yield SettingsPane("Settings", id="settings")
        yield Canvas(id="legend")

    def _fields(self) -> Iterator[Field]:
        choice = self.sweep.choice
        yield Field("vary", "", choice.vary, tuple(self.sweep.targets))
        if choice.vary != AS_LISTED:
            yield Field("values", "", choice.values)
            others = [target for target in self.sweep.targets if target not in (AS_LISTED, choice.vary)]
            yield Field("and_by", "", choice.and_by, [NOTHING, *others])
            if choice.and_by != NOTHING:
                yield Field("its_values", "", choice.its_values)
        setting = self.lab.experiment.setting
        yield Field("measure", "", choice.measure, [name for name, each in MEASURES.items() if each.exists_in(setting)])

    def _edit(self, edits: dict[str, str]) -> None:
        self.sweep.edit(edits)
        self._forget_curves()

    def on_form_judged(self) -> None:
        self.canvas("settings").repaint()

    def _forget_curves(self) -> None:
        """A new sweep has other curves, and its first ones are shown without delay."""
        self._chosen = 0
        self._hidden = frozenset()
        self._updated_at = 0.0

    @property
    def _job(self) -> Job[Any]:
        return self.sweep.job

    def _to_draw(self) -> object:
        """All that the chart and the table depend on."""
        return self.sweep.study, self.sweep.experiment, self._job.running, self._hidden, self._log, self.bands

    def tick(self, seconds: float) -> None:
        is_moving = self._job.running or self.sweep.has_news
        is_due = time.monotonic() - self._updated_at > PUBLISH_SECONDS
        if self._drawn != self._to_draw() or (is_moving and is_due):
            self.update()

    @property
    def settled(self) -> bool:
        return self._drawn == self._to_draw() and not self.sweep.has_news

    def update_panes(self) -> None:
        if self.sweep.is_stale:
            self.sweep.restart()
            self._forget_curves()
            self.query_one(Form).sync(keep_pending=False)
        self.sweep.poll()
        self._updated_at = time.monotonic()
        self.show_about()
        pane = self.query_one(ChartPane)
        study = self.sweep.study
        to_draw = self._to_draw()
        if to_draw != self._drawn:
            self._drawn = to_draw
            pane.chart = study_chart(study, log_x=self._log, bands=self.bands, hidden=self._hidden) if study else None
            self.canvas("settings").show(self._settings_rows)
        pane.show_curves(pane.chart, note=pane.chart.x_label if pane.chart else "")
        self.show_legend([pane], self.hidden_labels())

    def hidden_labels(self) -> dict[int, str]:
        study = self.sweep.study
        if not study:
            return {}
        return {place: study.curves[place].label for place in sorted(self._hidden)}

    def _settings_rows(self, width: int) -> list[Row]:
        study = self.sweep.study
        problem = self.query_one(Form).problem or self._job.error
        if problem or not study:
            return wrapped(problem, width, "error")
        if not study.has_best:
            return all_settings_rows(study, width, self._chosen)
        return [*best_settings_rows(study, width, self._chosen), [], *all_settings_rows(study, width)]

    def keys(self) -> Sequence[Key]:
        study = self.sweep.study
        keys = super().keys()
        return keys if not study or study.can_be_adopted else [key for key in keys if key.shown != "a"]

    def status(self) -> Row:
        runs = count_of(self.sweep.experiment.runs, "run")
        return [Span(f"{self._job.status.text}  ", "notice"), Span(f"{runs} each")]

    def subject(self) -> Subject:
        study = self.sweep.study
        charts = [study_chart(study, log_x=self._log, hidden=self._hidden)] if study else []
        return Subject(self.sweep.experiment, study, charts)

    def action_edit(self) -> None:
        self.minimize()
        self.query_one(Form).rows["vary"].editor.focus()

    def action_adopt(self) -> None:
        try:
            self.sweep.adopt()
        except InputError as error:
            self.notify(str(error), severity="warning", markup=False)
            return
        self.app.call_next(self.app.run_action, "show('results')")
        self.notify("The best setting is now the experiment's.", timeout=4)

    def action_cancel(self) -> None:
        self.sweep.cancel_or_rerun()
        if not self.sweep.study:
            self._forget_curves()

    def action_toggle_log(self) -> None:
        if chart := self.query_one(ChartPane).chart:
            self._log = not chart.log_x
            self.update()

    def action_hide(self) -> None:
        self.action_toggle_series(self._chosen)

    def action_toggle_series(self, place: int) -> None:
        if self.sweep.study and place < len(self.sweep.study.curves):
            self._hidden ^= {place}
            self.update()

    def action_cycle_policy(self, direction: int) -> None:
        if self.sweep.study:
            self._chosen = (self._chosen + direction) % len(self.sweep.study.curves)
            self.canvas("settings").repaint()
