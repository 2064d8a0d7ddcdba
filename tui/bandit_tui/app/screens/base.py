"""What the screens have in common."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.screen import Screen

from bandit_core.analysis.charts import Chart
from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.experiment.model import Experiment
from bandit_tui.app.state.jobs import Job, Stage
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.widgets.bars import Key, footer_row, tabs_row
from bandit_tui.app.widgets.canvas import Canvas, Pane
from bandit_tui.app.widgets.chart import ChartPane
from bandit_tui.drawing.plot import legend
from bandit_tui.drawing.rows import Row, Span, flowed, width_of, wrapped

# With fewer columns or rows, some panes fold away.
ROOMY_WIDTH = 110
ROOMY_HEIGHT = 30


class Subject(NamedTuple):
    """What saving, exporting and the reproducing command are about, on one screen."""

    experiment: Experiment
    found: Results | Study | None
    charts: list[Chart]
    caption: str = ""  # for charts that are not of what was found


class LabScreen(Screen[None]):
    """A screen gives its NAME and HELP, `panes` and `update_panes`, and is listed in `catalogue.SCREENS`."""

    AUTO_FOCUS = ""
    ALLOW_IN_MAXIMIZED_VIEW = "#header, #footer"
    BINDINGS = [
        Binding("escape", "back_out", "Leave a field, the cursor or the zoom"),
        Binding("z", "zoom", "Fill the screen with the focused pane"),
    ]
    NAME = ""
    KEYS: Sequence[Key] = ()  # for the footer, the most useful first
    VERB = "run"  # of the command that reproduces it

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self.ready = False

    def compose(self) -> ComposeResult:
        self.lay_out()  # before there are widgets to restyle
        yield HorizontalGroup(Canvas(id="tabs"), Canvas(id="status"), id="header")
        yield from self.panes()
        yield Canvas(id="footer")

    def panes(self) -> ComposeResult:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.ready = True
        self.update()

    def on_chart_pane_cursor_moved(self) -> None:
        self.update()

    def on_screen_resume(self) -> None:
        self.update()

    @property
    def settled(self) -> bool:
        return True

    def tick(self, seconds: float) -> None:
        """Called for each frame, while this screen is in front and the terminal keeps up."""

    def update(self) -> None:
        """Show the lab as it now is. Panes redraw only what has changed, so this is cheap to call."""
        if self.ready:
            self.update_panes()
            self._update_bars()

    def _update_bars(self) -> None:
        title = self.lab.experiment.title
        self.canvas("tabs").show_once(title, lambda width: [tabs_row(list(self.app.MODES), self.NAME, title, width)])
        keys = self.keys()
        self.canvas("footer").show_once(keys, lambda width: [footer_row(keys, width)])
        status = self.status()
        self.canvas("status").styles.width = width_of(status) + 1
        self.canvas("status").show_once(status, lambda width: [status])

    def update_panes(self) -> None:
        raise NotImplementedError

    def show_about(self) -> None:
        if reason := self.lab.outdated:
            about = f"The charts are saved results, and the watched run is a new one: {reason}. x reruns."
            role = "notice"
        else:
            about = self.lab.experiment.about
            role = "dim"
        self.canvas("about").show_once(about, lambda width: wrapped(about, width, role))

    def on_resize(self) -> None:
        self.lay_out()

    def lay_out(self) -> None:
        width, height = self.app.size
        self.set_class(width < ROOMY_WIDTH or height < ROOMY_HEIGHT, "compact")

    @cached_property
    def chart_panes(self) -> list[ChartPane]:
        return list(self.query(ChartPane))

    def canvas(self, id: str) -> Canvas:
        return self.query_one(f"#{id}", Canvas)

    def status(self) -> Row:
        return [Span(self.lab.status.text, "notice")]

    def keys(self) -> Sequence[Key]:
        return self.KEYS

    def subject(self) -> Subject:
        return Subject(self.lab.experiment, self.lab.results, [])

    def action_back_out(self) -> None:
        if self.maximized:
            self.minimize()
        else:
            self.set_focus(None)

    def _pane_to_zoom(self) -> Pane | None:
        """The focused pane or else the first chart, unless that is a chart with nothing to show."""
        pane = self.focused if isinstance(self.focused, Pane) else next(iter(self.chart_panes), None)
        if isinstance(pane, ChartPane) and not pane.chart:
            return None
        return pane

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif pane := self._pane_to_zoom():
            self.maximize(pane, container=False)
            pane.focus()
        self.call_after_refresh(self.update)


class ChartScreen(LabScreen):
    """A screen with charts, a legend and a job that can be cancelled."""

    BINDINGS = [
        Binding("c", "cursor", "Chart cursor, then ← and →"),
        Binding("l", "toggle_log", "Log axis"),
        Binding("b", "toggle_bands", "95% bands"),
        Binding("h", "hide", "Hide or show the chosen series"),
        Binding("left_square_bracket", "cycle_policy(-1)", "Choose the previous policy"),
        Binding("right_square_bracket", "cycle_policy(1)", "Choose the next policy"),
        Binding("x", "cancel", "Cancel the simulation, or run it again"),
    ]
    bands = False

    @property
    def _job(self) -> Job[Any]:
        return self.lab.job

    def keys(self) -> Sequence[Key]:
        if self._job.status.stage is Stage.DONE and not self.lab.is_worth_rerunning:
            return self.KEYS
        description = "Cancel" if self._job.running else "Run again"
        return [Key("x", description, "cancel"), *self.KEYS]

    def show_legend(self, panes: Sequence[ChartPane], hidden: dict[int, str]) -> None:
        pane = next((pane for pane in panes if pane.cursor is not None), panes[0])
        items = legend(pane.chart, pane.cursor) if pane.chart else []
        items += [[Span(f"({label})", "faint", f"toggle_series({slot})")] for slot, label in hidden.items()]
        self.canvas("legend").show_once(items, lambda width: flowed(items, width))

    def hidden_labels(self) -> dict[int, str]:
        return {slot: self.lab.experiment.labels[slot] for slot in sorted(self.lab.hidden)}

    def action_cursor(self) -> None:
        """Put the cursor on the next chart, and after the last take it away."""
        panes = [pane for pane in self.chart_panes if pane.display and self.maximized in (None, pane)]
        focused = self.focused
        place = 0
        if isinstance(focused, ChartPane) and focused in panes:
            place = panes.index(focused)
            if focused.cursor is not None:
                place += 1
        if place < len(panes):
            self.set_focus(panes[place])
            panes[place].action_move_cursor(0)
        else:
            self.set_focus(None)

    def action_toggle_log(self) -> None:
        self.lab.log_steps = not self.lab.log_steps
        self.update()

    def action_toggle_bands(self) -> None:
        self.bands = not self.bands
        self.update()

    def action_hide(self) -> None:
        self.action_toggle_series(self.lab.policy)

    def action_toggle_series(self, slot: int) -> None:
        if slot < len(self.lab.experiment.lineup):
            self.lab.hidden ^= {slot}
        self.update()

    def action_watch(self, place: int) -> None:
        self.lab.policy = place % len(self.lab.experiment.lineup)
        self.update()

    def action_cycle_policy(self, direction: int) -> None:
        self.action_watch(self.lab.policy + direction)

    def action_cancel(self) -> None:
        self.lab.cancel_or_rerun()
