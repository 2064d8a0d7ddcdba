"""Scales with round ticks."""

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any, NamedTuple

import numpy as np

from bandit_core.common.text import fraction
from bandit_tui.drawing.rows import Row, Span


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    log: bool = False

    @classmethod
    def between(cls, low: float, high: float, log: bool = False) -> "Scale":
        """A scale that has some length, even between equal ends."""
        low = max(float(low), -1e300)
        high = min(float(high), 1e300)
        if high - low > max(1e-14 * abs(high), 1e-300):
            return cls(low, high, log and low > 0)
        room = max(abs(high) * 0.1, 1e-9) if high else 1.0
        if low != 0:
            low -= room
        return cls(low, high + room)

    @property
    def length(self) -> float:
        return self.high - self.low

    def position(self, values: Any) -> Any:
        """From 0 at the low end to 1 at the high end."""
        if self.log:
            return (np.log10(np.maximum(values, 1e-300)) - log10(self.low)) / (log10(self.high) - log10(self.low))
        return (values - self.low) / (self.high - self.low)

    def value(self, position: float) -> float:
        if self.log:
            return float(self.low ** (1 - position) * self.high**position)
        return self.low + position * (self.high - self.low)

    def cell(self, value: float, cells: int) -> int:
        return int(min(max(self.position(value), 0.0), 1 - 1e-9) * cells)

    def ruled(self, cells: int) -> tuple["Scale", list[float]]:
        """A slightly wider scale on which round ticks lie in the middle of evenly spaced cells, and those ticks."""
        span = self.high - self.low
        unit = 10.0 ** floor(log10(span / 8))
        rulings = []
        for factor in (1, 2, 2.5, 5, 10, 20, 25, 50):
            step = unit * factor
            apart = int((cells - 1) * step / span + 1e-9)  # cells from one tick to the next
            if apart < 2:
                continue
            cell_size = step / apart
            first = floor(self.low / cell_size + 0.5)
            ticks = [cell // apart * step for cell in range(first, first + cells) if cell % apart == 0]
            are_distinct = len(set(ticks)) == len(ticks)
            if are_distinct and 2 <= len(ticks) <= 8:
                scale = Scale((first - 0.5) * cell_size, (first - 0.5 + cells) * cell_size)
                # Small cells waste the least room. Few ticks, or ticks far apart, count against that.
                scarcity = 0.2 if len(ticks) < 3 else 0.0
                rulings.append(_Ruling(cell_size * (1 + scarcity + 0.02 * apart), step, scale, ticks))
        if not rulings:
            return self, self.ticks(2)
        best = min(rulings, key=lambda ruling: (ruling.cost, -ruling.step))
        return best.scale, best.ticks

    def ticks(self, most: int, whole: bool = False) -> list[float]:
        """Up to `most` round values, and at least two where the scale allows."""
        if self.log:
            powers = range(ceil(log10(self.low) - 1e-9), floor(log10(self.high) + 1e-9) + 1)
            if len(powers) >= 2:
                return [10.0**power for power in powers[:: ceil(len(powers) / max(most, 2))]]
        unit = 10.0 ** floor(log10((self.high - self.low) / max(most, 2)))
        best: list[float] = []
        for step in (unit * factor for factor in (0.5, 1, 2, 2.5, 5, 10, 20)):
            if whole and step != int(step):
                continue
            values = [count * step for count in range(ceil(self.low / step - 1e-9), floor(self.high / step + 1e-9) + 1)]
            if len(values) >= 2 or not best:
                best = values
            if len(values) <= most:
                break
        return best


class _Ruling(NamedTuple):
    cost: float
    step: float
    scale: Scale
    ticks: list[float]


def tick_labels(values: list[float]) -> list[str]:
    """Short, exact and distinct."""
    largest = max(map(abs, values), default=0)
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if largest >= max(size, 10_000) and largest < 1e15 and all(value % (size / 100) == 0 for value in values):
            return [f"{value / size:g}{suffix}" if value else "0" for value in values]
    return [_short(value) for value in values]


def _short(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if 10_000 <= value < 1e12 and value >= size and value % size == 0:
            return f"{value / size:g}{suffix}"
    if abs(value) >= 1e9:
        return f"{value:z,.15g}"
    return f"{value:z,.12g}"  # without the last digits, which are rounding error


def tick_row(
    scale: Scale, cells: int, indent: int = 0, whole: bool = False, at: list[float] | None = None
) -> tuple[Row, list[int]]:
    """Labels under an axis that starts `indent` cells in, and the cells that they mark. `at` replaces round ticks."""
    apart = max(7, len(_short(round(scale.high))) + 3)  # the last label leans inward, and needs more than its width
    most = cells // 5 + 1 if scale.log else min(cells // apart + 1, 7)
    values = at or scale.ticks(max(2, most), whole)
    labels = [fraction(value) for value in values] if at else tick_labels(values)
    text = ""
    marked = []
    for value, label in zip(values, labels, strict=True):
        cell = scale.cell(value, cells)
        start = min(max(indent + cell - len(label) // 2, 0), indent + cells - len(label))
        first_free = len(text) + 1 if text else 0
        if start >= first_free:
            text = text.ljust(start) + label
            marked.append(cell)
    return [Span(text, "dim")], marked
