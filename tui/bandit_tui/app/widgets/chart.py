"""A chart pane with a cursor."""

from textual import events
from textual.binding import Binding
from textual.message import Message

from bandit_core.analysis.charts import Chart
from bandit_tui.app.widgets.canvas import Pane
from bandit_tui.drawing.plot import Plot, legend
from bandit_tui.drawing.rows import Row, flowed


class ChartPane(Pane):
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
        self.chart: Chart | None = None
        self.cursor: float | None = None
        self._until: float | None = None
        self._note = ""
        self._plot: tuple[Chart, int, int, Plot] | None = None

    def show_chart(self, chart: Chart | None, until: float | None = None, note: str = "") -> None:
        self.chart, self._until, self._note = chart, until, note
        column = self._plot[3].column_of(until) if self._plot and until else None  # most steps reveal nothing new
        if (state := (chart, until is None, column, note, self.cursor)) != self._key:
            self._key = state
            self.repaint()

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        if not self.chart:
            return [], 0
        # Alone on the screen, the chart carries its own legend.
        key = flowed(legend(self.chart, self.cursor), width)[: height // 4] if self.is_maximized else []
        height -= len(key)
        if not self._plot or self._plot[:3] != (self.chart, width, height):
            self._plot = self.chart, width, height, Plot(self.chart, width, height)
        plot = self._plot[3]
        place = "" if self.cursor is None else f"{self.chart.x_label.lower()} {self.cursor:,.7g}"
        self.set_titles(self.chart.title, ", ".join(filter(None, [plot.note, place or self._note])))
        return [*plot.rows(self._until, self.cursor), *key], 0

    def action_move_cursor(self, columns: int) -> None:
        if self.chart:
            start = self._until or self.chart.x_range[1] if self.cursor is None else self.cursor
            self._place_cursor(start, 0 if self.cursor is None else columns)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._plot and (offset := event.get_content_offset(self)):
            self._place_cursor(self._plot[3].x_at(offset.x), 0)

    def on_blur(self) -> None:
        self.cursor = None
        self.post_message(self.CursorMoved())

    def _place_cursor(self, x: float, columns: int) -> None:
        if self._plot:
            self.cursor = self._plot[3].beside(x, columns)
            self.post_message(self.CursorMoved())
