"""A chart's legend."""

import numpy as np

from bandit_core.analysis.charts import Chart, Line
from bandit_core.common.text import number, percent
from bandit_tui.drawing.rows import Row, Span, marker


def legend(chart: Chart, at: float | None = None) -> list[Row]:
    """One item for each line, with its value at x = `at`."""
    items = []
    for line in sorted(chart.lines, key=lambda line: line.slot is None):
        value = "" if at is None else _value_at(chart, line, at)
        if line.is_upright:
            items.append([Span("┊ ", "faint"), Span(line.label, "dim")])
        elif line.slot is None:
            items.append([Span("⠒⠒ ", "faint"), Span(line.label + value, "dim")])
        elif not line.is_truth:
            action = "" if line.place is None else f"toggle_series({line.place})"
            items.append([Span(f"{marker(line.slot)} {line.label}", line.slot, action), Span(value, "strong", action)])
    return items


def _value_at(chart: Chart, line: Line, x: float) -> str:
    """Nothing beyond the end of a curve, or between the points of a study."""
    if not len(line.x):
        return ""
    has_value = (line.x == x).any() if chart.points else x <= line.x[-1]
    if not has_value:
        return ""
    y = float(line.y[np.searchsorted(line.x, x)])
    return f" {percent(y)}" if chart.share else f" {number(y, 4)}"
