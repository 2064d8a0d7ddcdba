"""A chart in text cells. It is drawn once, and then shown up to any step at almost no cost."""

import numpy as np

from bandit_core.analysis.charts import Chart, Line
from bandit_core.common.text import number, percent
from bandit_core.policies.state import Floats
from bandit_tui.drawing.axes import Scale, tick_labels, tick_row
from bandit_tui.drawing.braille import trace
from bandit_tui.drawing.rows import MARKERS, Row, Span, joined, marker

BLANK = Span(" ", "faint")
WIDEST_LABEL = 9
MARKER_SPACING = 24


class Plot:
    def __init__(self, chart: Chart, width: int, height: int) -> None:
        self.chart, self.note = chart, ""
        self._ruled = height >= 10  # a short chart gives the line of the axis to the data
        self._height = max(1, height - 1 - self._ruled)
        self._x = Scale.between(*chart.x_range, chart.log_x)
        self._y, ticks = _y_scale(chart).ruled(self._height)
        self._labels = self._y_labels([tick for tick in ticks if not chart.share or 0 <= tick < 1.001])
        self._gutter = max([4, *map(len, self._labels.values())]) + 1
        self._width = max(1, width - self._gutter)
        self._backdrop = [[BLANK] * self._width for _ in range(self._height)]
        for row in self._backdrop:
            for mark in chart.marks[:1000]:
                row[self._x.cell(mark, self._width)] = Span("┊", "faint")
        self._stroke([line for line in chart.lines if line.slot is None], self._backdrop)
        self._cells = [row.copy() for row in self._backdrop]
        series = [line for line in chart.lines if line.slot is not None]
        for line in series:
            self._shade(line)
        self._stroke(series, self._cells)
        self._mark(series)
        for line in series:
            if line.starred is not None:
                self._put(line.x[line.starred], line.y[line.starred], Span("★", line.slot or 0))

    def column_of(self, x: float) -> int:
        return self._x.cell(x, self._width)

    def x_at(self, offset: int) -> float:
        """The x under a cell, counted from the left edge of the whole chart."""
        column = min(max(offset - self._gutter, 0), self._width - 1)
        return self._x.value(column / max(self._width - 1, 1))

    def beside(self, x: float, columns: int) -> float:
        """The x of the data that lies about this many columns away, and at least one point."""
        xs = np.unique(np.concatenate([line.x for line in self.chart.lines] or [[x]]))
        aim = x if self.chart.points or not columns else self.x_at(self._gutter + self.column_of(x) + columns)
        here, there = (int(np.abs(xs - value).argmin()) for value in (x, aim))
        there = max(there, here + 1) if columns > 0 else min(there, here - 1) if columns < 0 else there
        return float(xs[min(max(there, 0), len(xs) - 1)])

    def rows(self, until: float | None = None, cursor: float | None = None) -> list[Row]:
        shown = self._width if until is None else self.column_of(until) + 1 if until > 0 else 0
        rows = []
        for place, (cells, backdrop) in enumerate(zip(self._cells, self._backdrop, strict=True)):
            cells = cells[:shown] + backdrop[shown:]
            if cursor is not None and cells[column := self.column_of(cursor)].role == "faint":
                cells[column] = Span("│", "dim")
            label = self._labels.get(place)
            rows.append(
                [Span(f"{label}┤".rjust(self._gutter) if label else "│".rjust(self._gutter), "dim"), *joined(cells)]
            )
        labels, marked = tick_row(self._x, self._width, self._gutter, not self.chart.points, self.chart.ticks)
        line = "".join("┬" if column in marked else "─" for column in range(self._width))
        return [*rows, *[[Span("└".rjust(self._gutter) + line, "dim")]] * self._ruled, labels]

    def _y_labels(self, values: list[float]) -> dict[int, str]:
        labels = [f"{value * 100:.6g}%" for value in values] if self.chart.share else tick_labels(values)
        if max(map(len, labels), default=0) > WIDEST_LABEL and abs(values[0]) > 10 * (values[-1] - values[0]):
            self.note = f"y from {labels[0]}"
            labels = [f"+{value - values[0]:.2g}" for value in values]
        return {self._row_of(value): label for value, label in zip(values, labels, strict=True)}

    def _row_of(self, y: float) -> int:
        return self._height - 1 - self._y.cell(y, self._height)

    def _put(self, x: float, y: float, glyph: Span) -> None:
        if np.isfinite(x) and np.isfinite(y):
            self._cells[self._row_of(y)][self.column_of(x)] = glyph

    def _reduced(self, line: Line, values: Floats) -> tuple[Floats, Floats]:
        """Positions and values, averaged to one for each column of dots. The first point stays as it is."""
        x = self._x.position(np.asarray(line.x, float))
        keep = np.isfinite(x) & np.isfinite(values)
        x, values = np.clip(x[keep], 0, 1), np.clip(values[keep], -1e300, 1e300)
        if len(x) < 2 or self.chart.points:
            return x, values
        dots = (x * 2 * self._width).astype(int) + 1
        dots[0] = 0
        counts = np.bincount(dots)
        used = counts > 0
        means = np.bincount(dots, values - values[0])[used] / counts[used] + values[0]
        return np.bincount(dots, x)[used] / counts[used], means

    def _stroke(self, lines: list[Line], cells: list[list[Span]]) -> None:
        strokes = []
        for line in lines:
            x, y = self._reduced(line, line.y)
            strokes.append((x, self._y.position(y), (line.slot or 0) % len(MARKERS)))
        for (row, column), (glyph, pen) in trace(strokes, self._width, self._height).items() if strokes else ():
            cells[row][column] = Span(glyph, "faint" if lines[0].slot is None else pen)

    def _shade(self, line: Line) -> None:
        """Fill the cells whose middle lies in the 95% band."""
        if line.margin is None:
            return
        (x, low), (other_x, high) = (self._reduced(line, line.y + side * line.margin) for side in (-1, 1))
        if not len(x) or not len(other_x):
            return
        across, down = (np.arange(self._width) + 0.5) / self._width, 1 - (np.arange(self._height) + 0.5) / self._height
        bottom = self._y.position(np.interp(across, x, low, np.nan, np.nan))
        top = self._y.position(np.interp(across, other_x, high, np.nan, np.nan))
        for row, column in np.argwhere((bottom < down[:, None]) & (down[:, None] < top)):
            self._cells[row][column] = Span("░", line.slot or 0)

    def _mark(self, lines: list[Line]) -> None:
        """Markers tell series apart without colour. They are staggered, and go where a series runs alone."""
        across, spacing = (np.arange(self._width) + 0.5) / self._width, min(MARKER_SPACING, self._width)
        paths = [self._reduced(line, line.y) for line in lines]
        heights = np.array([np.interp(across, x, y, np.nan, np.nan) if len(x) else across * np.nan for x, y in paths])
        rows = np.floor(self._y.position(heights) * self._height)
        for order, (line, (x, y)) in enumerate(zip(lines, paths, strict=True)):
            if len(x) > 1 and not self.chart.points:
                alone, usual = (
                    np.flatnonzero((rows == rows[order]).sum(axis=0) == 1),
                    spacing * (order + 1) // (len(lines) + 1),
                )
                columns = list(range(usual, self._width, spacing))
                columns = [alone[abs(alone - column).argmin()] for column in columns] if len(alone) else columns[-1:]
                columns = [
                    column for at, column in enumerate(columns) if not at or column - columns[at - 1] > spacing // 3
                ]
                x, y = across[columns], heights[order, columns]
            for position, value in zip(x, y, strict=True):
                self._put(self._x.value(position), value, Span(marker(line.slot or 0), line.slot or 0))


def _y_scale(chart: Chart) -> Scale:
    if chart.share and not chart.points:
        return Scale(0.0, 1.0)
    values = np.concatenate([np.empty(0), *(line.y for line in chart.lines)])
    values = np.clip(values[np.isfinite(values)], -1e299, 1e299)
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    return Scale.between(0.0 if low > 0 and (chart.from_zero or low < 0.25 * high) else low, high)


def legend(chart: Chart, at: float | None = None) -> list[Row]:
    """One item for each line, with its value at x = `at`."""
    items = []
    for line in sorted(chart.lines, key=lambda line: line.slot is None):
        value = ""
        if at is not None and len(line.x) and (line.x == at).any() | (not chart.points and at <= line.x[-1]):
            y = float(line.y[np.searchsorted(line.x, at)])
            value = f" {percent(y) if chart.share else number(y, 4)}"
        if line.slot is None:
            items.append([Span("⠒⠒ ", "faint"), Span(line.label + value, "dim")])
        else:
            action = f"toggle_series({line.slot})"
            items.append([Span(f"{marker(line.slot)} {line.label}", line.slot, action), Span(value, "strong", action)])
    return items
