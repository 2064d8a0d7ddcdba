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
from bandit_core.policies.catalogue import policy_class, policy_names, policy_notes
from bandit_tui.app.dialogs.asking import ask_for_number
from bandit_tui.app.dialogs.browser import Browser, Choice
from bandit_tui.app.screens.base import ChartScreen, Subject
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

    def __init__(self) -> None:
        super().__init__()
        self._setup_wanted: bool | None = None
        self._charts: tuple[Any, list[Chart]] = ((), [])

    def panes(self) -> ComposeResult:
        with Horizontal():
            yield SetupColumn(self.lab)
            with Vertical():
                yield Canvas(id="about")
                with Grid(id="stage"):
                    yield ArmsPane("Arms", id="arms")
                    yield PullsPane("Pulls", id="pulls")
                    yield from (ChartPane(help, id=name) for name, help in CHARTS.items())
                yield Canvas(id="legend")

    def lay_out(self) -> None:
        super().lay_out()
        roomy = not self.has_class("compact")
        self.set_class(roomy if self._setup_wanted is None else self._setup_wanted, "setting-up")
        if self.ready:
            self.query_one("#stage").move_child(self.canvas("pulls"), after=self.canvas("arms" if roomy else "optimal"))

    def tick(self, seconds: float) -> None:
        lab = self.lab
        if lab.spot.same_run(lab.watcher.spot) and not lab.error:  # time stands still until there is something to see
            lab.playhead.advance(seconds)
        self._follow()

    @property
    def settled(self) -> bool:
        lab = self.lab
        return self.query_one(SetupColumn).ready and (
            bool(lab.error) or (lab.watcher.is_at(lab.spot) and not lab.playhead.playing)
        )

    def _follow(self) -> None:
        if self.lab.compiled:
            self.lab.watcher.go_to(self.lab.spot)

    @property
    def _step(self) -> int:
        moment = self.lab.watcher.moment
        return moment.step if moment else 0

    def update_panes(self) -> None:
        lab = self.lab
        self._follow()
        if self.bandit_app.begun:
            self.query_one(SetupColumn).update()
        self.show_about()
        waiting = (
            ""
            if lab.watcher.moment
            else (lab.status or "Starting…") + " It is needed only once." * ("Compiling" in lab.status)
        )
        arms_message = Span(lab.error, "error") if lab.error else Span(waiting, "notice")
        self.query_one(ArmsPane).is_saved_run = not lab.outdated
        self.query_one(ArmsPane).follow(lab.watcher.spot, lab.watcher.moment, arms_message)
        self.query_one(PullsPane).follow(lab.watcher.spot, None if lab.error else lab.watcher.moment, Span(""))
        (experiment, curves), panes = lab.charted, self.chart_panes
        runs = count_of(experiment.runs, "run")
        note = runs if curves and curves.runs == experiment.runs else f"{curves.runs if curves else 0:,} of {runs}"
        for pane, chart in zip(panes, self._current_charts(), strict=True):
            pane.show_chart(chart, self._step, note)
        self.show_legend(panes, self.hidden_labels())

    def _current_charts(self) -> list[Chart]:
        lab = self.lab
        options: Any = {
            "running": lab.running_average,
            "log_x": lab.log_steps,
            "bands": self.bands,
            "hidden": lab.hidden,
        }
        if self._charts[0] != (key := (lab.charted, options)):
            self._charts = key, [curve_chart(*lab.charted, name, **options) for name in CHARTS]
        return self._charts[1]

    def status(self) -> Row:
        lab, playhead = self.lab, self.lab.playhead
        state = "▶" if self._playing else "done" if self._step == playhead.steps else "paused"
        total = f"{playhead.steps:,}"
        place = f"{state} {self._step:{len(total)},} / {total}"
        return [
            Span(f"{lab.status}  " * bool(lab.status), "notice"),
            Span(place),
            Span(f"  {playhead.describe_pace()}", "dim"),
        ]

    def keys(self) -> Sequence[Key]:
        rerun = [("x", "Run again", "cancel")] if self.lab.outdated else []
        return (
            *rerun,
            ("space", "Pause" if self._playing else "Play ", "pause"),
            (".", "Step", "step(1)"),
            (",", "Back", "step(-1)"),
            ("+-", "Pace", "pace(1)"),
            ("s", "Set-up", "toggle_setup"),
            ("p", "Presets", "app.presets"),
            ("f", "Finish", "finish"),
            ("r", "Restart", "restart"),
            ("[]", "Policy", "cycle_policy(1)"),
            ("e", "Export", "app.export"),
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
        self._go_to(self._place % self.lab.playhead.steps, paused=self._playing)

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
        self.query_one(ArmsPane).ridges ^= True
        self.update()

    def action_toggle_average(self) -> None:
        self.lab.running_average ^= True
        self.update()

    def action_add_policy(self) -> None:
        def add(name: str | None) -> None:
            if name and self._change(lambda: self.lab.experiment.edit(policy=[*self.lab.experiment.policy, name])):
                self.action_watch(-1)

        notes = {name: policy_notes(policy_class(name)) for name in policy_names()}
        choices = [
            Choice(name, each.pop("Summary"), [f"{heading}: {text}" for heading, text in each.items()])
            for name, each in notes.items()
        ]
        self.app.push_screen(Browser("Add a policy", choices), add)

    def action_remove_policy(self) -> None:
        self._change(lambda: without_policy(self.lab.experiment, self.lab.policy))

    def _change(self, edit: Callable[[], Experiment]) -> bool:
        try:
            self.lab.change(edit())
        except BanditError as error:
            self.bandit_app.complain(str(error))
            return False
        self.update()
        return True
