"""Live: set an experiment up and watch it play."""

from collections.abc import Callable, Sequence
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Horizontal, Vertical

from bandit_core.analysis.charts import Chart, ChartName, curve_chart
from bandit_core.common.errors import BanditError
from bandit_core.common.text import count_of
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.hooked import notes_on
from bandit_core.policies.catalogue import policy_class, policy_names
from bandit_tui.app.dialogs.asking import ask_for_number, complain
from bandit_tui.app.dialogs.browser import Browser, Choice
from bandit_tui.app.screens.base import ChartScreen, Subject
from bandit_tui.app.state.jobs import STARTING, Stage
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.widgets.bars import Key
from bandit_tui.app.widgets.canvas import Canvas
from bandit_tui.app.widgets.chart import ChartPane
from bandit_tui.app.widgets.fields import without_policy
from bandit_tui.app.widgets.setup import SetupColumn
from bandit_tui.app.widgets.watched import ArmsPane, PullsPane
from bandit_tui.drawing.rows import Row, Span

CHARTS: dict[ChartName, str] = {
    "reward": "The reward at each step, averaged over runs. The grey line is what always pulling a best arm would get.",
    "optimal": "The share of runs that pulled a best arm at each step. Dotted lines mark changes of the scenario.",
}


class LiveScreen(ChartScreen):
    NAME = "live"
    HELP = "Watch one run pull by pull, while the charts average all runs up to the same step."
    BINDINGS = [
        Binding("space", "pause", "Pause or resume"),
        Binding("full_stop", "step(1)", "One step"),
        Binding("comma", "step(-1)", "One step back"),
        Binding("plus,equals_sign", "pace(1)", "Faster"),
        Binding("minus", "pace(-1)", "Slower"),
        Binding("f", "finish", "Finish at full speed"),
        Binding("r", "restart", "Restart"),
        Binding("g", "jump", "Go to a step"),
        Binding("n", "new_seed", "New seed"),
        Binding("less_than_sign", "cycle_run(-1)", "Watch the previous run"),
        Binding("greater_than_sign", "cycle_run(1)", "Watch the next run"),
        Binding("number_sign", "choose_run", "Watch a run by its number"),
        Binding("s", "toggle_setup", "Show or fold the set-up panes"),
        Binding("i", "add_policy", "Add a policy"),
        Binding("delete", "remove_policy", "Remove the chosen policy"),
        Binding("v", "toggle_ridges", "Show the arms' reward distributions"),
        Binding("a", "toggle_average", "Running average"),
    ]

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._setup_wanted: bool | None = None  # until the user says, the window's size decides
        self._charts: list[Chart] = []
        self._charts_made_from: object = None

    def panes(self) -> ComposeResult:
        with Horizontal():
            yield SetupColumn(self.lab)
            with Vertical():
                yield Canvas(id="about")
                with Grid(id="stage"):
                    yield ArmsPane("Arms", id="arms")
                    yield PullsPane("Pulls", id="pulls")
                    for name, help in CHARTS.items():
                        yield ChartPane(help, id=name)
                yield Canvas(id="legend")

    def lay_out(self) -> None:
        super().lay_out()
        roomy = not self.has_class("compact")
        self.set_class(roomy if self._setup_wanted is None else self._setup_wanted, "setting-up")
        if self.ready:
            neighbour = self.canvas("arms" if roomy else "optimal")
            self.query_one("#stage").move_child(self.canvas("pulls"), after=neighbour)

    def tick(self, seconds: float) -> None:
        lab = self.lab
        if lab.spot.same_run(lab.watcher.spot) and not lab.error:  # time stands still until there is something to see
            lab.playhead.advance(seconds)
        self._follow()

    @property
    def settled(self) -> bool:
        lab = self.lab
        if not self.query_one(SetupColumn).ready:
            return False
        if lab.error:
            return True
        return lab.watcher.is_at(lab.spot) and not lab.playhead.playing

    def _follow(self) -> None:
        if self.lab.compiled:
            self.lab.watcher.go_to(self.lab.spot)

    @property
    def _step(self) -> int:
        moment = self.lab.watcher.moment
        return moment.step if moment else 0

    def update_panes(self) -> None:
        self._follow()
        if self.lab.begun:
            self.query_one(SetupColumn).update()
        self.show_about()
        self._show_watched_run()
        self._show_charts()

    def _show_watched_run(self) -> None:
        lab = self.lab
        arms = self.query_one(ArmsPane)
        arms.is_saved_run = not lab.outdated
        arms.follow(lab.watcher.spot, lab.watcher.moment, self._arms_message())
        moment = None if lab.error else lab.watcher.moment
        self.query_one(PullsPane).follow(lab.watcher.spot, moment, Span(""))

    def _arms_message(self) -> Span:
        """Why there are no arms to show, if there are none."""
        lab = self.lab
        if lab.error:
            return Span(lab.error, "error")
        if lab.watcher.moment:
            return Span("")
        if lab.status.stage is Stage.COMPILING:
            return Span(f"{lab.status.text} It is needed only once.", "notice")
        if lab.status.stage is Stage.DONE:  # the results are in, and the replay is not
            return Span(STARTING.text, "notice")
        return Span(lab.status.text, "notice")

    def _show_charts(self) -> None:
        experiment, curves = self.lab.charted
        runs_in = curves.runs if curves else 0
        note = count_of(experiment.runs, "run")
        if runs_in != experiment.runs:
            note = f"{runs_in:,} of {note}"
        for pane, chart in zip(self.chart_panes, self._current_charts(), strict=True):
            pane.show_chart(chart, self._step, note)
        self.show_legend(self.chart_panes, self.hidden_labels())

    def _current_charts(self) -> list[Chart]:
        lab = self.lab
        options: Any = {
            "running": lab.running_average,
            "log_x": lab.log_steps,
            "bands": self.bands,
            "hidden": lab.hidden,
        }
        ingredients = (lab.charted, options)
        if ingredients != self._charts_made_from:
            self._charts_made_from = ingredients
            self._charts = [curve_chart(*lab.charted, name, **options) for name in CHARTS]
        return self._charts

    def status(self) -> Row:
        playhead = self.lab.playhead
        if self._playing:
            state = "▶"
        elif self._step == playhead.steps:
            state = "done"
        else:
            state = "paused"
        total = f"{playhead.steps:,}"
        row = [Span(f"{state} {self._step:{len(total)},} / {total}"), Span(f"  {playhead.describe_pace()}", "dim")]
        if self.lab.status.stage is not Stage.DONE:
            row.insert(0, Span(f"{self.lab.status.text}  ", "notice"))
        return row

    def keys(self) -> Sequence[Key]:
        rerun = [Key("x", "Run again", "cancel")] if self.lab.outdated else []
        return (
            *rerun,
            Key("space", "Pause" if self._playing else "Play ", "pause"),
            Key(".", "Step", "step(1)"),
            Key(",", "Back", "step(-1)"),
            Key("+-", "Pace", "pace(1)"),
            Key("s", "Set-up", "toggle_setup"),
            Key("p", "Presets", "app.presets"),
            Key("f", "Finish", "finish"),
            Key("r", "Restart", "restart"),
            Key("[]", "Policy", "cycle_policy(1)"),
            Key("e", "Export", "app.export"),
        )

    def subject(self) -> Subject:
        return Subject(self.lab.experiment, self.lab.results, self._current_charts())

    def _go_to(self, step: int, paused: bool) -> None:
        self.lab.playhead.paused = paused
        self.lab.playhead.go_to(step)
        self.update()

    @property
    def _playing(self) -> bool:
        """Also while a slow replay is still catching up with a playhead that has reached the end."""
        return not self.lab.playhead.paused and self._step < self.lab.playhead.steps

    @property
    def _place(self) -> int:
        return self._step if self._playing else self.lab.playhead.step

    def action_pause(self) -> None:
        step = self._place % self.lab.playhead.steps  # from the end, it plays again
        self._go_to(step, paused=self._playing)

    def action_step(self, direction: int) -> None:
        self._go_to(self._place + direction, paused=True)

    def action_finish(self) -> None:
        self._go_to(self.lab.playhead.steps, self.lab.playhead.paused)

    def action_restart(self) -> None:
        if self.lab.setup.plugins:  # they may have been edited
            self.lab.simulate()
        self._go_to(0, self.lab.playhead.paused)

    def action_pace(self, direction: int) -> None:
        self.lab.playhead.change_pace(direction)
        self.update()

    def action_jump(self) -> None:
        ask_for_number(self.app, "Go to step", 0, self.lab.playhead.steps, lambda step: self._go_to(step, paused=True))

    def action_new_seed(self) -> None:
        self._change(lambda: self.lab.experiment.edit(seed=(self.lab.experiment.seed + 1) % 2**63))

    def _watch_run(self, run: int) -> None:
        self.lab.run = run % self.lab.experiment.runs
        self.update()

    def action_cycle_run(self, direction: int) -> None:
        self._watch_run(self.lab.run + direction)

    def action_choose_run(self) -> None:
        ask_for_number(self.app, "Watch run", 1, self.lab.experiment.runs, lambda run: self._watch_run(run - 1))

    def action_toggle_setup(self) -> None:
        self.minimize()
        self._setup_wanted = not self.has_class("setting-up")
        self.set_class(self._setup_wanted, "setting-up")
        self.set_focus(None)

    def action_toggle_ridges(self) -> None:
        arms = self.query_one(ArmsPane)
        arms.ridges = not arms.ridges
        self.update()

    def action_toggle_average(self) -> None:
        self.lab.running_average = not self.lab.running_average
        self.update()

    def action_add_policy(self) -> None:
        def add(name: str | None) -> None:
            if name and self._change(lambda: self.lab.experiment.edit(policy=[*self.lab.experiment.policy, name])):
                self.action_watch(-1)

        choices = [_policy_choice(name) for name in policy_names()]
        self.app.push_screen(Browser("Add a policy", choices), add)

    def action_remove_policy(self) -> None:
        self._change(lambda: without_policy(self.lab.experiment, self.lab.policy))

    def _change(self, edit: Callable[[], Experiment]) -> bool:
        try:
            self.lab.change(edit())
        except BanditError as error:
            complain(self.app, str(error))
            return False
        self.update()
        return True


def _policy_choice(name: str) -> Choice:
    notes = notes_on(policy_class(name))
    summary = notes.pop("Summary")
    return Choice(name, summary, [f"{heading}: {text}" for heading, text in notes.items()])
