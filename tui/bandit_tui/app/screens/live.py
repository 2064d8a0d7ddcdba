"""Live: set an experiment up and watch it play."""

from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from bandit_core.analysis.charts import Chart, ChartName, curve_chart
from bandit_core.hooks.hooked import notes_on
from bandit_core.policies.catalogue import policy_class, policy_names
from bandit_tui.app.dialogs.browser import Browser, Choice
from bandit_tui.app.screens.base import Subject
from bandit_tui.app.screens.playback import PlaybackScreen
from bandit_tui.app.state.jobs import STARTING, Stage
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.state.tracer import Tracer
from bandit_tui.app.widgets.bars import Key, runs_so_far, with_hints
from bandit_tui.app.widgets.canvas import Canvas
from bandit_tui.app.widgets.chart import ChartPane
from bandit_tui.app.widgets.context import ContextPane
from bandit_tui.app.widgets.fields import without_policy
from bandit_tui.app.widgets.setup import SetupColumn
from bandit_tui.app.widgets.traces import EvidencePane, TraceBoard, TracePane
from bandit_tui.app.widgets.watched import ArmsPane, PullsPane, rows_for_an_arm
from bandit_tui.drawing.rows import Span

SETUP_WIDTH = 30
ROOM_FOR_TRACE = 120
ROOM_FOR_THREE = 150  # the context beside both charts
ARMS_SHARE = 0.56  # of the stage's height, at most
LEAST_ARMS_HEIGHT = 13
ARMS_SHARE_OVER_A_CONTEXT = 0.45
ARMS_HEIGHT_OVER_A_CONTEXT = 9
LEAST_TRACE_HEIGHT = 18
CHARTS: dict[ChartName, str] = {
    "reward": "The reward at each step, averaged over runs. The grey line is what always pulling a best arm would get.",
    "optimal": "The share of runs that pulled a best arm at each step. Dotted lines mark changes of the scenario.",
}


class LiveScreen(PlaybackScreen):
    NAME = "live"
    HELP = "Watch one run pull by pull, while the charts average all runs up to the same step."
    BINDINGS = [
        Binding("s", "toggle_setup", "Show or fold the set-up panes"),
        Binding("d", "dials", "Go to the chosen policy's parameters"),
        Binding("i", "add_policy", "Add a policy"),
        Binding("delete", "remove_policy", "Remove the chosen policy"),
        Binding("v", "toggle_ridges", "Show the arms' reward distributions"),
        Binding("a", "toggle_average", "Running average"),
    ]
    KEYS = (
        Key("L", "Lessons", "app.lessons"),
        Key("s", "Set-up", "toggle_setup"),
        Key("p", "Presets", "app.presets"),
        Key("d", "Dials", "dials"),
        Key("[]", "Policy", "cycle_policy(1)"),
        Key("f", "Finish", "finish"),
        Key("e", "Export", "app.export"),
        Key("r", "Restart", "restart"),
    )

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._setup_wanted: bool | None = None  # until the user says, the window's size decides
        self._laid_out_for: object = None
        self._charts: list[Chart] = []
        self._charts_made_from: object = None
        self._board = TraceBoard(Tracer(self.app, lab), lab)

    def panes(self) -> ComposeResult:
        with Horizontal():
            yield SetupColumn(self.lab)
            with Vertical():
                yield Canvas(id="about")
                with Vertical(id="stage"):
                    with Horizontal(id="watched"):
                        yield ArmsPane("Arms", id="arms")
                        yield TracePane("Trace", id="trace")
                        yield PullsPane("Pulls", id="pulls")
                    with Horizontal(id="averages"):
                        yield EvidencePane("Evidence", id="evidence")
                        yield ContextPane("Context", id="context")
                        for name, help in CHARTS.items():
                            yield ChartPane(help, id=name)
                yield Canvas(id="legend")

    def lay_out(self) -> None:
        super().lay_out()
        course = self.lab.course
        if course is not self._laid_out_for:  # each stop of a lesson starts folded
            self._laid_out_for = course
            self._setup_wanted = None
        is_roomy = not self.has_class("compact")
        is_setting_up = is_roomy and not course if self._setup_wanted is None else self._setup_wanted
        self.set_class(is_setting_up, "setting-up")
        stage_width = self.app.size.width - (SETUP_WIDTH if is_setting_up else 0)
        self.set_class(is_roomy and stage_width >= ROOM_FOR_TRACE, "tracing")
        self.set_class(bool(course and course.stop.keys.show == "charts"), "on-charts")
        self.set_class(not self.lab.shows_truth, "masked")
        self.set_class(self._is_testing, "testing")
        self.set_class(self.lab.experiment.scenario.context is not None, "with-context")
        self.set_class(is_roomy and stage_width >= ROOM_FOR_THREE, "wide")
        if self.ready:
            self._size_arms()

    def _size_arms(self) -> None:
        """As tall as whole rows for each arm make them, so that no room is left blank."""
        height = None
        scenario = self.lab.experiment.scenario
        arms = scenario.size
        if self.has_class("compact") and scenario.context and not self.lab.course:
            height = min(max(arms + 3, ARMS_HEIGHT_OVER_A_CONTEXT), LEAST_ARMS_HEIGHT)
        if not self.has_class("compact"):
            share = ARMS_SHARE_OVER_A_CONTEXT if scenario.context else ARMS_SHARE
            # As if the legend had one line, so that the arms do not jump when it grows with the first curves.
            room = self.query_one("#stage").size.height + self.canvas("legend").size.height - 1
            most = int(share * room)
            height = max(arms * rows_for_an_arm(arms, most - 2) + 3, LEAST_ARMS_HEIGHT)
            if self.has_class("tracing"):
                height = max(height, LEAST_TRACE_HEIGHT)
            height = min(height, max(most, LEAST_ARMS_HEIGHT))
        self.query_one("#watched").styles.height = height

    def tick(self, seconds: float) -> None:
        lab = self.lab
        if lab.spot.same_run(lab.watcher.spot) and not lab.error:  # time stands still until there is something to see
            lab.playhead.advance(seconds, is_slow=lab.plays_uncompiled)
        if lab.compiled or lab.plays_uncompiled:  # uncompiled, it goes no further than once a frame
            lab.watcher.go_to(lab.spot)
        if self._has_new_trace:
            self.update()

    @property
    def _has_new_trace(self) -> bool:
        return (self.has_class("tracing") or self._is_testing) and self._board.tracer.has_news

    @property
    def _is_testing(self) -> bool:
        """Whether the watched policy can stop. Its evidence then takes the place of the average reward."""
        return self.lab.experiment.lineup[self.lab.policy].policy.can_stop

    def on_screen_suspend(self) -> None:
        self._board.tracer.stop()

    @property
    def settled(self) -> bool:
        lab = self.lab
        if not self.query_one(SetupColumn).ready:
            return False
        if lab.error:
            return True
        return lab.watcher.is_at(lab.spot) and not lab.playhead.playing and not self._has_new_trace

    def _follow(self) -> None:
        if self.lab.compiled:
            self.lab.watcher.go_to(self.lab.spot)

    @property
    def step(self) -> int:
        moment = self.lab.watcher.moment
        return moment.step if moment else 0

    def update_panes(self) -> None:
        self._follow()
        self.lay_out()
        self.lab.axis.follow(self.step)
        if self.lab.begun:
            self.query_one(SetupColumn).update()
        self.show_about()
        self._show_watched_run()
        self._show_charts()

    def _show_watched_run(self) -> None:
        lab = self.lab
        arms = self.query_one(ArmsPane)
        arms.is_saved_run = not lab.outdated
        arms.shows_truth = lab.shows_truth
        arms.is_playing = lab.playhead.playing
        arms.follow(lab.watcher.spot, lab.watcher.moment, self._arms_message())
        moment = None if lab.error else lab.watcher.moment
        pulls = self.query_one(PullsPane)
        pulls.shows_truth = lab.shows_truth
        pulls.pulls = lab.watcher.pulls
        pulls.follow(lab.watcher.spot, moment, Span(""))
        if lab.experiment.scenario.context:
            context = self.query_one(ContextPane)
            context.survey = lab.watcher.survey
            context.shows_truth = lab.shows_truth
            context.follow(lab.watcher.spot, moment, Span(""))
        if self.has_class("tracing"):
            self._board.show([self.query_one(TracePane)], (lab.policy,), self.step, "5 side by side")
        if self._is_testing:
            tracer = self._board.tracer
            tracer.follow((lab.policy,))
            self.query_one(EvidencePane).follow(tracer.traces, moment, lab.log_steps)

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
        experiment, curves, _ = self.lab.charted
        note = runs_so_far(curves.runs if curves else 0, experiment.runs)
        hints = (["kj zoom", "a average"], ["b bands", "l log", "c cursor"])
        for pane, chart, keys in zip(self.chart_panes, self._current_charts(), hints, strict=True):
            pane.show_curves(chart, self.step, with_hints(note, keys, pane.size.width))
        self.show_legend(self.chart_panes, self.hidden_labels())

    def _current_charts(self) -> list[Chart]:
        lab = self.lab
        options: Any = {
            "running": lab.running_average,
            "log_x": lab.log_steps,
            "bands": self.bands,
            "hidden": lab.hidden,
            "window": lab.axis.window,
            "front": lab.policy,
            "without_context": lab.charted.without_context,
        }
        ingredients = (lab.charted, options, lab.shows_truth)
        if ingredients != self._charts_made_from:
            self._charts_made_from = ingredients
            self._charts = [curve_chart(lab.charted.experiment, lab.charted.curves, name, **options) for name in CHARTS]
            if not lab.shows_truth:
                self._charts = [chart.without_truth() for chart in self._charts]
        return self._charts

    def subject(self) -> Subject:
        return Subject(self.lab.experiment, self.lab.results, self._current_charts())

    def action_scroll_pulls(self, steps: int) -> None:
        last = (self.lab.spot.listed_until or self.step) + steps
        last = max(last, self.query_one(PullsPane).room)
        self.lab.listed_until = last if last < self.step else None
        self.update()

    def action_dials(self) -> None:
        self.minimize()
        self._setup_wanted = True
        self.lay_out()
        self.query_one(SetupColumn).focus_parameters()

    def action_toggle_setup(self) -> None:
        self.minimize()
        self._setup_wanted = not self.has_class("setting-up")
        self.lay_out()
        self.set_focus(None)
        self.call_after_refresh(self.update)

    def action_toggle_ridges(self) -> None:
        arms = self.query_one(ArmsPane)
        arms.ridges = not arms.ridges
        self.update()

    def action_toggle_average(self) -> None:
        self.lab.running_average = not self.lab.running_average
        self.update()

    def action_add_policy(self) -> None:
        def add(name: str | None) -> None:
            if name and self.change(lambda: self.lab.experiment.edit(policy=[*self.lab.experiment.policy, name])):
                self.action_watch(-1)

        choices = [_policy_choice(name) for name in policy_names()]
        self.app.push_screen(Browser("Add a policy", choices), add)

    def action_remove_policy(self) -> None:
        self.change(lambda: without_policy(self.lab.experiment, self.lab.policy))


def _policy_choice(name: str) -> Choice:
    notes = notes_on(policy_class(name))
    summary = notes.pop("Summary")
    return Choice(name, summary, [f"{heading}: {text}" for heading, text in notes.items()])
