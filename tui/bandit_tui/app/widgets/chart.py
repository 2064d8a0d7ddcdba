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
        self._plot: Plot | None = None
        self._plotted: tuple[Chart, int, int] | None = None  # the chart, width and height that it was made for

    def show_chart(self, chart: Chart | None, until: float | None = None, note: str = "") -> None:
        self.chart = chart
        self._until = until
        self._note = note
        column = self._plot.column_of(until) if self._plot and until else None  # most steps reveal nothing new
        state = (chart, until is None, column, note, self.cursor)
        if state != self._key:
            self._key = state
            self.repaint()

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        if not self.chart:
            return [], 0
        # Alone on the screen, the chart carries its own legend.
        key = flowed(legend(self.chart, self.cursor), width)[: height // 4] if self.is_maximized else []
        height -= len(key)
        if not self._plot or self._plotted != (self.chart, width, height):
            self._plotted = (self.chart, width, height)
            self._plot = Plot(self.chart, width, height)
        note = self._note
        if self.cursor is not None:
            note = f"{self.chart.x_label.lower()} {self.cursor:,.7g}"
        self.set_titles(self.chart.title, ", ".join(filter(None, [self._plot.note, note])))
        return [*self._plot.rows(self._until, self.cursor), *key], 0

    def action_move_cursor(self, columns: int) -> None:
        if not self.chart:
            return
        if self.cursor is None:  # it appears at the end of what is shown
            self._place_cursor(self._until or self.chart.x_range[1], 0)
        else:
            self._place_cursor(self.cursor, columns)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._plot and (offset := event.get_content_offset(self)):
            self._place_cursor(self._plot.x_at(offset.x), 0)

    def on_blur(self) -> None:
        self.cursor = None
        self.post_message(self.CursorMoved())

    def _place_cursor(self, x: float, columns: int) -> None:
        if self._plot:
            self.cursor = self._plot.beside(x, columns)
            self.post_message(self.CursorMoved())
