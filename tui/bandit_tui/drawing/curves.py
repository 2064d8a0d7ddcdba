"""A chart's lines, cut to the steps in view and averaged to the dots that there are to draw them with."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.analysis.charts import Chart, Line
from bandit_core.hooks.state import Floats
from bandit_tui.drawing.axes import Scale

DOTS_IN_A_CELL = 2


class Polyline(NamedTuple):
    across: Floats  # from 0 to 1
    values: Floats

    def at(self, across: Floats) -> Floats:
        """NaN where it does not reach."""
        if not len(self.across):
            return np.full(len(across), np.nan)
        reach = np.abs(np.diff(across[:2])).sum() / 2  # an end counts for all of the cell that it is in
        reaches = (across >= self.across[0] - reach) & (across <= self.across[-1] + reach)
        return np.where(reaches, np.interp(across, self.across, self.values), np.nan)


def polyline_of(chart: Chart, line: Line, values: Floats, scale: Scale, cells: int) -> Polyline:
    steps = np.asarray(line.x, float)
    across = scale.position(steps)
    is_usable = np.isfinite(across) & np.isfinite(values)
    lengths = np.diff(steps, prepend=steps[:1] - 1)  # a point of a long run stands for many steps
    whole = Polyline(across[is_usable], np.clip(values[is_usable], -1e300, 1e300))
    if chart.points or len(whole.across) < 2:
        return whole._replace(across=whole.across.clip(0, 1))
    in_view = (whole.across >= 0) & (whole.across <= 1)
    polyline = Polyline(whole.across[in_view], whole.values[in_view])
    if len(polyline.across) > cells:
        dots = cells * DOTS_IN_A_CELL
        if chart.jumps:
            return _last_in_each_dot(polyline, dots)
        return _averaged(polyline, lengths[is_usable][in_view], dots)
    edges = np.array([edge for edge in (0.0, 1.0) if whole.across[0] < edge < whole.across[-1]])
    across = np.union1d(polyline.across, edges)
    return Polyline(across, np.interp(across, whole.across, whole.values))


def _dots_of(polyline: Polyline, dots: int) -> NDArray[np.int64]:
    """The dot that each point falls in, from 1."""
    return np.maximum(np.ceil(polyline.across * dots - 1e-9).astype(int), 1)  # type: ignore[no-any-return]


def _last_in_each_dot(polyline: Polyline, dots: int) -> Polyline:
    is_last = np.diff(_dots_of(polyline, dots), append=-1) != 0
    return Polyline(polyline.across[is_last], polyline.values[is_last])


def _averaged(polyline: Polyline, lengths: Floats, dots: int) -> Polyline:
    """Every dot is the mean of its steps, the first and the last too. One step alone would show only its noise."""
    dot = _dots_of(polyline, dots)
    weights = np.nan_to_num(lengths).clip(1e-9, 1e15)
    totals = np.bincount(dot, weights)
    shares = weights / totals[dot]
    used = totals > 0
    origin = polyline.values[0]  # measuring from it keeps the digits of large values
    across = np.bincount(dot, polyline.across * shares).astype(float)
    values = np.bincount(dot, (polyline.values - origin) * shares) + origin
    return Polyline(across[used], values[used])


def middles(cells: int) -> Floats:
    """The position of each cell's middle, from 0 to 1."""
    return (np.arange(cells) + 0.5) / cells
