"""A chart in text cells. It is drawn once, and then shown up to any step at almost no cost."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bandit_core.analysis.charts import Chart, Line
from bandit_core.common.text import number, percent
from bandit_core.hooks.state import Floats
from bandit_tui.drawing.axes import Scale, tick_labels, tick_row
from bandit_tui.drawing.braille import trace
from bandit_tui.drawing.rows import MARKERS, Row, Span, joined, marker

BLANK = Span(" ", "faint")
WIDEST_LABEL = 9
MARKER_SPACING = 24


class Plot:
    def __init__(self, chart: Chart, width: int, height: int) -> None:
        self.chart = chart
        self.note = ""
        self._ruled = height >= 10  # a short chart gives the line of the axis to the data
        axis_rows = 2 if self._ruled else 1
        self._height = max(1, height - axis_rows)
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
        aim = x
        if columns and not self.chart.points:
            aim = self.x_at(self._gutter + self.column_of(x) + columns)
        here = int(np.abs(xs - x).argmin())
        there = int(np.abs(xs - aim).argmin())
        if columns > 0:
            there = max(there, here + 1)
        elif columns < 0:
            there = min(there, here - 1)
        return float(xs[min(max(there, 0), len(xs) - 1)])

    def rows(self, until: float | None = None, cursor: float | None = None) -> list[Row]:
        shown = self._columns_until(until)
        rows = []
        for place, (cells, backdrop) in enumerate(zip(self._cells, self._backdrop, strict=True)):
            cells = cells[:shown] + backdrop[shown:]
            if cursor is not None:
                column = self.column_of(cursor)
                if cells[column].role == "faint":  # the cursor passes behind the data
                    cells[column] = Span("│", "dim")
            label = self._labels.get(place)
            axis = f"{label}┤" if label else "│"
            rows.append([Span(axis.rjust(self._gutter), "dim"), *joined(cells)])
        labels, marked = tick_row(self._x, self._width, self._gutter, not self.chart.points, self.chart.ticks)
        if self._ruled:
            line = "".join("┬" if column in marked else "─" for column in range(self._width))
            rows.append([Span("└".rjust(self._gutter) + line, "dim")])
        return [*rows, labels]

    def _columns_until(self, x: float | None) -> int:
        if x is None:
            return self._width
        return self.column_of(x) + 1 if x > 0 else 0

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
        x = np.clip(x[keep], 0, 1)
        values = np.clip(values[keep], -1e300, 1e300)
        if len(x) < 2 or self.chart.points:
            return x, values
        dots = (x * 2 * self._width).astype(int) + 1
        dots[0] = 0
        counts = np.bincount(dots)
        used = counts > 0
        means = np.bincount(dots, values - values[0])[used] / counts[used] + values[0]
        return np.bincount(dots, x)[used] / counts[used], means

    def _stroke(self, lines: list[Line], cells: list[list[Span]]) -> None:
        if not lines:
            return
        strokes = []
        for line in lines:
            x, y = self._reduced(line, line.y)
            strokes.append((x, self._y.position(y), (line.slot or 0) % len(MARKERS)))
        for (row, column), (glyph, pen) in trace(strokes, self._width, self._height).items():
            cells[row][column] = Span(glyph, "faint" if lines[0].slot is None else pen)

    def _shade(self, line: Line) -> None:
        """Fill the cells whose middle lies in the 95% band."""
        if line.margin is None:
            return
        low_x, low = self._reduced(line, line.y - line.margin)
        high_x, high = self._reduced(line, line.y + line.margin)
        if not len(low_x) or not len(high_x):
            return
        across = _middles(self._width)
        down = 1 - _middles(self._height)
        bottom = self._y.position(_interpolated(across, low_x, low))
        top = self._y.position(_interpolated(across, high_x, high))
        for row, column in np.argwhere((bottom < down[:, None]) & (down[:, None] < top)):
            self._cells[row][column] = Span("░", line.slot or 0)

    def _mark(self, lines: list[Line]) -> None:
        """Markers tell series apart without colour. They are staggered, and go where a series runs alone."""
        across = _middles(self._width)
        paths = [self._reduced(line, line.y) for line in lines]
        heights = np.array([_interpolated(across, x, y) for x, y in paths])
        rows = np.floor(self._y.position(heights) * self._height)
        for order, (line, (x, y)) in enumerate(zip(lines, paths, strict=True)):
            if len(x) > 1 and not self.chart.points:
                series_in_cell = (rows == rows[order]).sum(axis=0)
                columns = self._marker_columns(order, len(lines), alone=np.flatnonzero(series_in_cell == 1))
                x = across[columns]
                y = heights[order, columns]
            for position, value in zip(x, y, strict=True):
                self._put(self._x.value(position), value, Span(marker(line.slot or 0), line.slot or 0))

    def _marker_columns(self, order: int, series: int, alone: NDArray[np.intp]) -> list[int]:
        """Evenly spaced ones, each moved to the nearest column in which the series runs `alone`."""
        spacing = min(MARKER_SPACING, self._width)
        first = spacing * (order + 1) // (series + 1)
        even = list(range(first, self._width, spacing))
        if not len(alone):
            return even[-1:]
        moved = [alone[abs(alone - column).argmin()] for column in even]
        uncrowded = [column for previous, column in pairwise(moved) if column - previous > spacing // 3]
        return moved[:1] + uncrowded


def _middles(cells: int) -> Floats:
    """The position of each cell's middle, from 0 to 1."""
    return (np.arange(cells) + 0.5) / cells


def _interpolated(at: Floats, x: Floats, y: Floats) -> Floats:
    """NaN where the line does not reach."""
    if not len(x):
        return np.full(len(at), np.nan)
    return np.interp(at, x, y, left=np.nan, right=np.nan)


def _y_scale(chart: Chart) -> Scale:
    if chart.share and not chart.points:
        return Scale(0.0, 1.0)
    values = np.concatenate([np.empty(0), *(line.y for line in chart.lines)])
    values = np.clip(values[np.isfinite(values)], -1e299, 1e299)
    if not len(values):
        return Scale(0.0, 1.0)
    low = values.min()
    high = values.max()
    if low > 0 and (chart.from_zero or low < 0.25 * high):
        low = 0.0
    return Scale.between(low, high)


def _value_at(chart: Chart, line: Line, x: float) -> str:
    """Nothing beyond the end of a curve, or between the points of a study."""
    if not len(line.x):
        return ""
    has_value = (line.x == x).any() if chart.points else x <= line.x[-1]
    if not has_value:
        return ""
    y = float(line.y[np.searchsorted(line.x, x)])
    return f" {percent(y)}" if chart.share else f" {number(y, 4)}"


def legend(chart: Chart, at: float | None = None) -> list[Row]:
    """One item for each line, with its value at x = `at`."""
    items = []
    for line in sorted(chart.lines, key=lambda line: line.slot is None):
        value = "" if at is None else _value_at(chart, line, at)
        if line.slot is None:
            items.append([Span("⠒⠒ ", "faint"), Span(line.label + value, "dim")])
        else:
            action = f"toggle_series({line.slot})"
            items.append([Span(f"{marker(line.slot)} {line.label}", line.slot, action), Span(value, "strong", action)])
    return items
