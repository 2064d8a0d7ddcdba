"""Panes that show a chart."""

from textual import events
from textual.binding import Binding
from textual.message import Message

from bandit_core.analysis.charts import Chart
from bandit_tui.app.widgets.canvas import Pane
from bandit_tui.drawing.legend import legend
from bandit_tui.drawing.plot import Plot
from bandit_tui.drawing.rows import Row, flowed


class PlotPane(Pane, inherit_bindings=False):
    """Draws its chart once for each size, and uncovers it up to a step."""

    class Zoomed(Message):
        def __init__(self, direction: int, step: float) -> None:
            super().__init__()
            self.direction = direction
            self.step = step

    chart: Chart | None = None
    until: float | None = None
    _plot: Plot | None = None
    _plotted: tuple[Chart, int, int] | None = None  # the chart, width and height that it was made for

    def show_chart(self, chart: Chart | None, until: float | None = None, also: object = None) -> None:
        """`also` is whatever else its picture depends on."""
        self.chart = chart
        self.until = until
        shown = self._plot.columns_until(until) if self._plot else None  # most steps uncover nothing new
        if (chart, shown, also) != self._key:
            self._key = (chart, shown, also)
            self.repaint()

    def plot(self, chart: Chart, width: int, height: int) -> Plot:
        if not self._plot or self._plotted != (chart, width, height):
            self._plotted = (chart, width, height)
            self._plot = Plot(chart, width, height)
        return self._plot

    def step_under(self, event: events.MouseEvent) -> float | None:
        offset = event.get_content_offset(self)
        return self._plot.x_at(offset.x) if self._plot and offset else None

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._zoom(1, event)

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._zoom(-1, event)

    def _zoom(self, direction: int, event: events.MouseEvent) -> None:
        if (step := self.step_under(event)) is not None:
            self.post_message(self.Zoomed(direction, step))


class ChartPane(PlotPane):
    BINDINGS = [
        Binding("left", "move_cursor(-1)", "Cursor left"),
        Binding("right", "move_cursor(1)", "Cursor right"),
        Binding("shift+left", "move_cursor(-8)", "Cursor far left"),
        Binding("shift+right", "move_cursor(8)", "Cursor far right"),
    ]

    class CursorMoved(Message):
        pass

    def __init__(self, help: str, *, id: str) -> None:
        super().__init__(id=id)
        self.help_text = f"{help} Click, or use ← and →, for a cursor that puts the values in the legend."
        self.cursor: float | None = None
        self._note = ""

    def show_curves(self, chart: Chart | None, until: float | None = None, note: str = "") -> None:
        self._note = note
        self.show_chart(chart, until, also=(note, self.cursor))

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        if not self.chart:
            self.set_titles("")
            return [], 0
        # Alone on the screen, the chart carries its own legend.
        key = flowed(legend(self.chart, self.cursor), width)[: height // 4] if self.is_maximized else []
        plot = self.plot(self.chart, width, height - len(key))
        note = self._note
        if self.cursor is not None:
            note = f"{self.chart.x_label.lower()} {self.cursor:,.7g}"
        self.set_titles(self.chart.title, ", ".join(filter(None, [plot.note, note])))
        return [*plot.rows(self.until, self.cursor), *key], 0

    def action_move_cursor(self, columns: int) -> None:
        if not self.chart:
            return
        if self.cursor is None:  # it appears at the end of what is shown
            self._place_cursor(self.until or self.chart.x_range[1], 0)
        else:
            self._place_cursor(self.cursor, columns)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (step := self.step_under(event)) is not None:
            self._place_cursor(step, 0)

    def on_blur(self) -> None:
        self.cursor = None
        self.post_message(self.CursorMoved())

    def _place_cursor(self, x: float, columns: int) -> None:
        if self._plot:
            self.cursor = self._plot.beside(x, columns)
            self.post_message(self.CursorMoved())
