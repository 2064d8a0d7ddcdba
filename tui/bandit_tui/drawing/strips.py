"""Under a trace: who was pulled when, and which arm was best."""

from typing import NamedTuple

import numpy as np

from bandit_core.analysis.charts import PullStrip
from bandit_core.hooks.state import Floats
from bandit_tui.drawing.axes import Scale
from bandit_tui.drawing.rows import Pale, Span

RESTART = "↺"
SHARES = (1e-9, 0.15, 0.5, 0.85)  # of the pulls in a column, from which each further glyph is used
GLYPHS = " ·░▒█"
BEST = "━"


class StripLine(NamedTuple):
    label: Span
    cells: list[Span]


def strip_height(strip: PullStrip | None) -> int:
    if not strip or not strip.rows:
        return 0
    return len(strip.rows) + (strip.rows[0].is_best is not None)


def strip_lines(strip: PullStrip, scale: Scale, cells: int) -> list[StripLine]:
    borders = np.array([scale.value(column / cells) for column in range(cells + 1)])
    lines = []
    for row in strip.rows:
        levels = np.searchsorted(SHARES, _shares(strip, row.pulls, borders))
        glyphs = [Span(GLYPHS[level], row.slot) for level in levels]
        for step in row.restarts:
            glyphs[scale.cell(step, cells)] = Span(RESTART, "strong")
        lines.append(StripLine(Span(row.label, row.slot), glyphs))
    if strip_height(strip) > len(strip.rows):
        lines.append(StripLine(Span("★", "truth"), _best_arms(strip, borders)))
    return lines


def _shares(strip: PullStrip, counts: Floats, borders: Floats) -> Floats:
    """Of the steps in each column, given a count of them for each stretch."""
    so_far = np.interp(borders, strip.edges, np.append(0, np.cumsum(counts)))
    return np.diff(so_far) / np.maximum(np.diff(borders), 1e-300)  # type: ignore[no-any-return]


def _best_arms(strip: PullStrip, borders: Floats) -> list[Span]:
    """A bar in the best arm's colour, with its name wherever it takes over."""
    shares = np.array([_shares(strip, row.is_best * np.diff(strip.edges), borders) for row in strip.rows])
    leaders = np.where(shares.max(axis=0) > 0.3, shares.argmax(axis=0), -1)
    glyphs = []
    for stretch in np.split(leaders, np.flatnonzero(np.diff(leaders)) + 1):
        if stretch[0] < 0:
            glyphs += [Span(" ", "faint")] * len(stretch)
            continue
        row = strip.rows[stretch[0]]
        name = row.label if row.label.isascii() and len(row.label) <= len(stretch) else ""
        glyphs += [Span(glyph, row.slot) for glyph in name]
        glyphs += [Span(BEST, Pale(row.slot))] * (len(stretch) - len(name))
    return glyphs
