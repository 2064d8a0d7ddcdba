"""What the screens with charts have in common."""

from collections.abc import Sequence
from typing import Any

from textual.binding import Binding

from bandit_tui.app.screens.base import LabScreen
from bandit_tui.app.state.jobs import Job, Stage
from bandit_tui.app.widgets.bars import Key
from bandit_tui.app.widgets.chart import ChartPane, PlotPane
from bandit_tui.drawing.legend import legend
from bandit_tui.drawing.rows import Span, flowed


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
        items = legend(pane.chart.without_truth(), pane.cursor) if pane.chart else []
        # The charts share their series, but each has its own guide lines.
        for guided in panes if pane.cursor is None else [pane]:
            if guided.chart and guided.display:
                items += legend(guided.chart.only_guides(), pane.cursor)
        items += [[Span(f"({label})", "faint", f"toggle_series({place})")] for place, label in hidden.items()]
        self.canvas("legend").show_once(items, lambda width: flowed(items, width))

    def hidden_labels(self) -> dict[int, str]:
        return {place: self.lab.experiment.labels[place] for place in sorted(self.lab.hidden)}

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

    def action_toggle_series(self, place: int) -> None:
        if place < len(self.lab.experiment.lineup):
            self.lab.hidden ^= {place}
        self.update()

    def action_watch(self, place: int) -> None:
        self.lab.policy = place % len(self.lab.experiment.lineup)
        self.update()

    def action_cycle_policy(self, direction: int) -> None:
        self.action_watch(self.lab.policy + direction)

    def action_cancel(self) -> None:
        self.lab.cancel_or_rerun()


class StepsScreen(ChartScreen):
    """Its charts run over the steps, and can be zoomed."""

    BINDINGS = [
        Binding("k", "zoom_steps(1)", "Zoom in on the steps"),
        Binding("j", "zoom_steps(-1)", "Zoom out"),
        Binding("0", "all_steps", "Show all steps"),
        Binding("left", "pan(-1)", "Pan to earlier steps"),
        Binding("right", "pan(1)", "Pan to later steps"),
    ]

    def step_of_interest(self) -> float | None:
        """The one to zoom in on."""
        return next((pane.cursor for pane in self.chart_panes if pane.cursor is not None), None)

    def action_zoom_steps(self, direction: int) -> None:
        self.lab.axis.zoom(direction, self.step_of_interest())
        self.update()

    def on_plot_pane_zoomed(self, message: PlotPane.Zoomed) -> None:
        self.lab.axis.zoom(message.direction, message.step)
        self.update()

    def action_all_steps(self) -> None:
        self.lab.axis.window = None
        self.update()

    def action_pan(self, direction: int) -> None:
        self.lab.axis.pan(direction)
        self.update()
