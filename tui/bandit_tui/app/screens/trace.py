"""Trace: policies side by side on one run, over time."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Grid

from bandit_tui.app.screens.base import Subject
from bandit_tui.app.screens.playback import PlaybackScreen
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.state.tracer import Tracer
from bandit_tui.app.widgets.bars import Key
from bandit_tui.app.widgets.canvas import Canvas, Pane
from bandit_tui.app.widgets.traces import TraceBoard, TracePane
from bandit_tui.drawing.rows import Pale, Row, Span, flowed, marker

MOST_COLUMNS = 3
MOST_ROWS = 2
PANE_WIDTH = 40  # at least
PANE_HEIGHT = 19
MOST_NAMED = 12  # of the policies that are not on show


class TraceScreen(PlaybackScreen):
    NAME = "trace"
    HELP = "Policies side by side on the same run and the same luck, under Live's playhead."
    WITHOUT = ("cursor", "toggle_bands")
    KEYS = (
        Key("<>", "Run", "cycle_run(1)"),
        Key("kj", "Zoom", "zoom_steps(1)"),
        Key("f", "Finish", "finish"),
        Key("[]", "Policy", "cycle_policy(1)"),
        Key("h", "Hide", "hide"),
        Key("m", "Mask truth", "toggle_truth"),
        Key("e", "Export", "app.export"),
    )

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._board = TraceBoard(Tracer(self.app, lab), lab)
        self._panes = [TracePane("Trace") for _ in range(MOST_COLUMNS * MOST_ROWS)]
        self._places: tuple[int, ...] = ()
        self._shown_step = 0

    def panes(self) -> ComposeResult:
        yield Canvas(id="about")
        yield Grid(*self._panes, id="traces")
        yield Canvas(id="legend")

    def tick(self, seconds: float) -> None:
        tracer = self._board.tracer
        if tracer.traces and tracer.traces.experiment is self.lab.experiment:
            self.lab.playhead.advance(seconds)
        if not self.settled or tracer.error:
            self.update()

    @property
    def settled(self) -> bool:
        is_moving = self.lab.playhead.playing and not self.lab.job.error
        return not (is_moving or self._board.tracer.has_news or self._shown_step != self.step)

    def keys(self) -> Sequence[Key]:
        keys = list(super().keys())
        scenario = self.lab.experiment.scenario
        if scenario.context:
            keys.insert(-len(self.KEYS), Key("w", "Segment" if scenario.segments else "Visitor", "cycle_visitor"))
        return keys

    def on_screen_suspend(self) -> None:
        self._board.tracer.stop()

    def _grid(self, policies: int) -> tuple[int, int]:
        """Columns and rows."""
        width, height = self.app.size
        columns = min(max(width // PANE_WIDTH, 2), MOST_COLUMNS, policies)
        rows = min(max(height // PANE_HEIGHT, 1), MOST_ROWS, -(-policies // columns))
        return min(columns, -(-policies // rows)), rows

    def update_panes(self) -> None:
        lab = self.lab
        self._shown_step = self.step
        lab.axis.follow(self.step)
        self.show_about()
        visible = [place for place in range(len(lab.experiment.lineup)) if place not in lab.hidden] or [lab.policy]
        columns, rows = self._grid(len(visible))
        room = columns * rows
        first = visible.index(lab.policy) // room * room if lab.policy in visible else 0
        first = max(min(first, len(visible) - room), 0)
        self._places = tuple(visible[first : first + room])
        grid = self.query_one(Grid).styles
        grid.grid_size_columns = columns
        grid.grid_size_rows = rows
        for order, pane in enumerate(self._panes):
            pane.display = order < len(self._places)
        self._board.show(
            self._panes[: len(self._places)],
            self._places,
            self.step,
            f"▶ run {lab.experiment.run_number(lab.run):,}",
        )
        items = self._legend()
        self.canvas("legend").show_once(items, lambda width: flowed(items, width))

    def _legend(self) -> list[Row]:
        lab = self.lab
        items = [[Span("⠒⠒ ", 0), Span("estimate", "dim")]]
        if lab.shows_truth:
            items += [[Span("⠒⠒ ", Pale(0)), Span("truth", "dim")], [Span("★ ", "truth"), Span("best arm", "dim")]]
        items.append([Span("·░▒█ ", 0), Span("share of pulls", "dim")])
        if any(len(row.restarts) for chart in self._board.charts if chart.strip for row in chart.strip.rows):
            items.append([Span("↺ ", "strong"), Span("restart", "dim")])
        others = [place for place in range(len(lab.experiment.lineup)) if place not in self._places]
        for place in others[:MOST_NAMED]:
            label = lab.experiment.lineup[place].label
            slot = lab.experiment.colours[place]
            if place in lab.hidden:
                items.append([Span(f"({label})", "faint", f"toggle_series({place})")])
            else:
                items.append([Span(f"{marker(slot)} {label}", slot, f"watch({place})")])
        return items

    def pane_to_zoom(self) -> Pane | None:
        chosen = self._places.index(self.lab.policy) if self.lab.policy in self._places else 0
        return super().pane_to_zoom() or self._panes[chosen]

    def subject(self) -> Subject:
        return Subject(self.lab.experiment, self.lab.results, [], traced=self._places)
