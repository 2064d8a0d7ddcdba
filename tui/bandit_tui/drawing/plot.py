"""A chart in text cells. It is drawn once, and then shown up to any step at almost no cost."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from bandit_core.analysis.charts import Chart, Line
from bandit_core.common.limits import COLOURS
from bandit_core.hooks.state import Floats
from bandit_tui.drawing.axes import Scale, tick_labels, tick_row
from bandit_tui.drawing.braille import trace
from bandit_tui.drawing.curves import Polyline, middles, polyline_of
from bandit_tui.drawing.rows import Pale, Role, Row, Span, fit_label, joined, marker
from bandit_tui.drawing.strips import strip_height, strip_lines

BLANK = Span(" ", "faint")
WIDEST_LABEL = 9
MOST_CURVES = 40
MARKER_SPACING = 24
THINNEST_BAND = 0.6  # in cells. A thinner one is hidden by its curve, and would shade only stray cells.


class Plot:
    def __init__(self, chart: Chart, width: int, height: int) -> None:
        chart, self.note = _thinned(chart)
        self.chart = chart
        self._ruled = height - strip_height(chart.strip) >= 10  # a short chart gives the line of the axis to the data
        axis_rows = 2 if self._ruled else 1
        self._height = max(1, height - axis_rows - strip_height(chart.strip))
        self._x = Scale.between(*chart.x_range, chart.log_x)
        self._series = [line for line in chart.in_drawing_order if line.slot is not None and not line.is_truth]
        self._margin = self._room_for_names(width)
        # The gutter depends on the values, and they hardly depend on the gutter.
        self._polylines = {
            line: polyline_of(chart, line, line.y, self._x, max(1, width - self._margin - 5)) for line in chart.lines
        }
        self._y, ticks = _y_scale(chart, list(self._polylines.values())).ruled(self._height)
        self._labels = self._y_labels([tick for tick in ticks if not chart.share or 0 <= tick < 1.001])
        arm_names = [min(cell_len(row.label), width // 8) for row in chart.strip.rows] if chart.strip else []
        self._gutter = max([4, *map(len, self._labels.values()), *arm_names]) + 1
        self._width = max(1, width - self._gutter - self._margin)
        self._rows_of = {line: self._rows_at_columns(polyline) for line, polyline in self._polylines.items()}
        self._strip = strip_lines(chart.strip, self._x, self._width) if chart.strip else []
        self._backdrop = self._drawn_backdrop()
        self._cells = [row.copy() for row in self._backdrop]
        self._draw_data()

    def _room_for_names(self, width: int) -> int:
        """To the right of the curves, where that leaves them most of the width."""
        if self.chart.points or not 1 <= len(self._series) <= min(COLOURS, self._height):
            return 0
        needed = max(cell_len(line.label) for line in self._series) + 1
        return needed if needed <= width // 5 else 0

    def _drawn_backdrop(self) -> list[list[Span]]:
        """What shows ahead of the playhead too."""
        backdrop = [[BLANK] * self._width for _ in range(self._height)]
        uprights = [line.x[0] for line in self.chart.lines if line.is_upright]
        marks = [mark for mark in (*uprights, *self.chart.marks) if self._x.low <= mark <= self._x.high]
        for column in {self.column_of(mark) for mark in marks[:1000]}:
            for row in backdrop:
                row[column] = Span("┊", "faint")
        self._stroke([line for line in self.chart.lines if line.slot is None and not line.is_upright], backdrop)
        return backdrop

    def _draw_data(self) -> None:
        # Lines of one layer share a cell's dots, in the colour of the last. A later layer takes the cell for itself.
        self._stroke([line for line in self.chart.lines if line.is_truth], self._cells)
        front = [line for line in self._series if line.place is not None and line.place == self.chart.front]
        self._stroke([line for line in self._series if line not in front], self._cells)
        self._stroke(front, self._cells)
        if not self.chart.strip:
            self._mark()
        for line in self._series:
            if line.starred is not None:
                self._put(line.x[line.starred], line.y[line.starred], Span("★", line.slot or 0))
        for row, column in np.argwhere(self._bands()):
            self._cells[row][column] = self._cells[row][column]._replace(shaded=True)

    def column_of(self, x: float) -> int:
        return self._x.cell(x, self._width)

    def x_at(self, offset: int) -> float:
        """The x under a cell, counted from the left edge of the whole chart."""
        column = min(max(offset - self._gutter, 0), self._width - 1)
        return self._x.value(column / max(self._width - 1, 1))

    def beside(self, x: float, columns: int) -> float:
        """The x of the data that lies about this many columns away, and at least one point."""
        xs = np.unique(np.concatenate([line.x for line in self.chart.lines] or [[x]]))
        xs = xs[(xs >= self._x.low) & (xs <= self._x.high)]
        if not len(xs):
            return x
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
        shown = self.columns_until(until)
        names = self._names_at(shown)
        rows = []
        for place, (cells, backdrop) in enumerate(zip(self._cells, self._backdrop, strict=True)):
            cells = cells[:shown] + backdrop[shown:] + [BLANK] * self._margin
            if name := names.get(place):
                cells[shown : shown + cell_len(name.text)] = [
                    name,
                    *[BLANK._replace(text="")] * (cell_len(name.text) - 1),
                ]
            if cursor is not None:
                column = self.column_of(cursor)
                if cells[column].role == "faint" and cells[column].text:  # the cursor passes behind the data
                    cells[column] = cells[column]._replace(text="│", role="dim")
            label = self._labels.get(place)
            axis = f"{label}┤" if label else "│"
            rows.append([Span(axis.rjust(self._gutter), "dim"), *joined(cells)])
        labels, marked = tick_row(self._x, self._width, self._gutter, not self.chart.points, self.chart.ticks)
        if self._ruled:
            line = "".join("┬" if column in marked else "─" for column in range(self._width))
            rows.append([Span("└".rjust(self._gutter) + line, "dim")])
        rows.append(labels)
        for name, cells in self._strip:
            text = fit_label(name.text.rjust(self._gutter - 1), self._gutter - 1)
            rows.append([name._replace(text=f"{text} "), *joined(cells[:shown])])
        return rows

    def _names_at(self, shown: int) -> dict[int, Span]:
        """By row: the names that fit beside the ends of the curves."""
        names: dict[int, Span] = {}
        if self.chart.points or not shown or len(self._series) > COLOURS:
            return names
        room = self._width + self._margin - shown
        if any(cell_len(line.label) + 1 > room for line in self._series):
            return names
        ends = {line: self._rows_of[line][shown - 1] for line in self._series}
        ended = sorted((line for line in ends if np.isfinite(ends[line])), key=ends.__getitem__)
        rows = _spread_out([ends[line] for line in ended], self._height)
        return {row: Span(f" {line.label}", line.slot or 0) for line, row in zip(ended, rows, strict=False)}

    def columns_until(self, x: float | None) -> int:
        if x is None:
            return self._width
        if self.chart.strip:  # a trace gives nothing away: a column waits until all its steps are past
            return int(min(max(self._x.position(x), 0), 1) * self._width + 1e-9)
        return self.column_of(x) + 1 if x > 0 and x >= self._x.low else 0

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

    def _rows_at_columns(self, polyline: Polyline) -> Floats:
        """Counted from the top, with fractions. NaN where the line does not reach."""
        across = np.arange(1, self._width + 1) / self._width if self.chart.jumps else middles(self._width)
        return (1 - self._y.position(polyline.at(across))) * self._height  # type: ignore[no-any-return]

    def _stroke(self, lines: list[Line], cells: list[list[Span]]) -> None:
        if not lines:
            return
        polylines = [self._polylines[line] for line in lines]
        pens = [(line.slot or 0) % COLOURS for line in lines]
        strokes = [
            (polyline.across, self._y.position(polyline.values), pen)
            for polyline, pen in zip(polylines, pens, strict=True)
        ]
        for (row, column), (glyph, pen) in trace(strokes, self._width, self._height).items():
            cells[row][column] = Span(glyph, _role(lines[0], pen))

    def _bands(self) -> NDArray[np.bool_]:
        """By row and column: whether the cell's middle lies in a band."""
        inside = np.zeros((self._height, self._width), bool)
        rows = np.arange(self._height)[:, None] + 0.5
        for line in self._series:
            if line.band:
                edges = (polyline_of(self.chart, line, edge, self._x, self._width) for edge in line.band)
                bottom, top = map(self._rows_at_columns, edges)
                middle = (top + bottom) / 2
                reach = np.maximum((bottom - top) / 2, 0.5)  # so that a band has no gaps
                inside |= (np.abs(rows - middle) <= reach) & (bottom - top >= THINNEST_BAND)
        return inside

    def _mark(self) -> None:
        """Markers tell series apart without colour. They are staggered, and go where a series runs alone."""
        rows = np.floor([self._rows_of[line] for line in self._series])
        places = {line: place for place, line in enumerate(line for line in self.chart.lines if line in self._series)}
        for order, line in enumerate(self._series):
            polyline = self._polylines[line]
            if len(polyline.across) > 1 and not self.chart.points:
                series_in_cell = (rows == rows[order]).sum(axis=0)
                columns = self._marker_columns(places[line], len(rows), alone=np.flatnonzero(series_in_cell == 1))
                across = middles(self._width)
                polyline = Polyline(across[columns], polyline.at(across)[columns])
            for position, value in zip(*polyline, strict=True):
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


def _thinned(chart: Chart) -> tuple[Chart, str]:
    """Hundreds of curves are one blot, and slow. Keep the chosen one, and others from the lowest to the highest."""
    series = [line for line in chart.lines if line.place is not None and len(line.y)]
    if len(series) <= MOST_CURVES or chart.strip:
        return chart, ""
    series.sort(key=lambda line: line.y[-1])
    kept = {series[round(rank)].place for rank in np.linspace(0, len(series) - 1, MOST_CURVES)} | {chart.front}
    lines = [line for line in chart.lines if line.place is None or line.place in kept]
    return replace(chart, lines=lines), f"{sum(line.place is not None for line in lines)} of {len(series)} curves"


def _role(line: Line, pen: int) -> Role:
    if line.slot is None:
        return "faint"
    return Pale(pen) if line.is_truth else pen


def _spread_out(wanted: list[float], height: int) -> list[int]:
    """A row of its own for each of some rising positions, or none if there are too few."""
    if len(wanted) > height:
        return []
    rows: list[int] = []
    for position in wanted:
        first_free = rows[-1] + 1 if rows else 0
        rows.append(max(int(min(max(position, 0), height)), first_free))
    return [min(row, height - len(rows) + order) for order, row in enumerate(rows)]


def _y_scale(chart: Chart, polylines: list[Polyline]) -> Scale:
    if chart.y_range:
        return Scale.between(*chart.y_range)
    if chart.share and not chart.points:
        return Scale(0.0, 1.0)
    values = np.concatenate([np.empty(0), *(polyline.values for polyline in polylines)])
    values = np.clip(values[np.isfinite(values)], -1e299, 1e299)
    if not len(values):
        return Scale(0.0, 1.0)
    low = values.min()
    high = values.max()
    starts_at_the_start = chart.x_range[0] <= 1
    if low > 0 and ((chart.from_zero and starts_at_the_start) or low < 0.25 * high):
        low = 0.0
    return Scale.between(low, high)
