"""One arm's picture in the Arms pane: rows of cells on a scale that all arms share."""

from math import isnan

import numpy as np

from bandit_core.hooks.state import Floats
from bandit_tui.drawing.axes import Scale
from bandit_tui.drawing.rows import Span

Cells = list[list[Span]]  # from the top row down
RISING = " ▁▂▃▄▅▆▇█"
WIDENING = " ▏▎▍▌▋▊▉█"
BLANK = Span(" ", "faint")
GUIDE = Span("·", "faint")
SOLID = Span("█", "body")


def bar(share: float, cells: int) -> str:
    """Exactly `cells` wide. Anything above 0 shows."""
    eighths = min(int(np.ceil(8 * cells * share - 1e-9)), 8 * cells) if share > 0 else 0
    return ("█" * (eighths // 8) + WIDENING[eighths % 8]).ljust(cells)[:cells]


def blank(cells: int, height: int) -> Cells:
    """With a guide along the bottom row, which ties the marks to the arm's figures."""
    guide = [BLANK if column % 2 else GUIDE for column in range(cells)]
    return [*([BLANK] * cells for _ in range(height - 1)), guide]


def gauge(estimate: float, bound: float, scale: Scale, cells: int, height: int) -> Cells:
    """A dot for the estimate, and a whisker from it to any bound. With more rows, they stand under bars."""
    picture = blank(cells, height)
    *bars, line = _without_gap(picture)
    start = scale.cell(0.0 if isnan(estimate) else estimate, cells)
    # A bar that did not start from 0 would exaggerate, so it is then only a post.
    base = scale.cell(0.0, cells) if scale.low <= 0 <= scale.high else start
    if not isnan(bound):
        end = scale.cell(bound, cells)
        _fill(line, start, end, Span("─", "notice"))
        line[end] = Span(_pointed(bound, scale, "┤" if end > start else "├"), "notice")
        for row in bars:
            _fill(row, start, end, Span("░", "notice"))
    if not isnan(estimate):
        line[start] = Span(_pointed(estimate, scale, "●"), "accent")
        for row in bars:
            _fill(row, base, start, SOLID)
    return picture


def _fill(row: list[Span], one: int, other: int, glyph: Span) -> None:
    first, last = sorted((one, other))
    row[first : last + 1] = [glyph] * (last + 1 - first)


def _pointed(value: float, scale: Scale, glyph: str) -> str:
    """An arrow for a value that is off the scale."""
    if value < scale.low:
        return "◀"
    return "▶" if value > scale.high else glyph


def edges_of(scale: Scale, cells: int) -> Floats:
    edges = np.linspace(scale.low, scale.high, cells + 1)
    edges[0] = np.nextafter(edges[0], -np.inf)  # so that a reward on the low end counts
    return edges


def density(masses: Floats, peak: float, height: int) -> Cells:
    """`peak` is the share of the rows that its highest point fills."""
    eighths = masses / (masses.max() or 1) * peak * (8 * height - 1)  # never quite full, so that arms stay apart
    eighths = np.ceil(np.nan_to_num(eighths) - 0.1).astype(int)
    picture = blank(len(masses), height)
    for level, row in enumerate(reversed(picture)):
        for column in np.flatnonzero(eighths > 8 * level):
            row[column] = Span(RISING[min(eighths[column] - 8 * level, 8)], "body")
    return picture


def chance_bar(chance: float, cells: int, height: int) -> Cells:
    picture = blank(cells, height)
    glyphs = [] if isnan(chance) else [Span(glyph, "accent") for glyph in bar(chance, cells).rstrip()]
    for row in _without_gap(picture):
        row[: len(glyphs)] = glyphs
    return picture


def mark_score(picture: Cells, score: float, scale: Scale) -> None:
    if not isnan(score):
        for row in _without_gap(picture):
            _stamp(row, scale.cell(score, len(row)), _pointed(score, scale, "┃"), "notice")


def _stamp(row: list[Span], column: int, glyph: str, role: str) -> None:
    """On a body's colour where it would otherwise cut a hole in one."""
    under = row[column]
    is_on_body = str(under.role).endswith("body") and under.text not in RISING[:5]
    row[column] = Span(glyph, f"{role} on body" if is_on_body else role)


def mark_next_estimate(picture: Cells, estimate: float, scale: Scale) -> None:
    """Where this pull's reward moves the estimate to."""
    row = picture[-1]
    if not isnan(estimate) and row[column := scale.cell(estimate, len(row))].text in " ·─":
        row[column] = Span("○", "accent")


def mark_truth(picture: Cells, truth: float, scale: Scale) -> None:
    *upper, bottom = _without_gap(picture)
    column = scale.cell(truth, len(bottom))
    for row in upper:
        if row[column].text != "┃":
            _stamp(row, column, "│", "truth")
    if bottom[column].text in "●┃":
        bottom[column] = bottom[column]._replace(text="◈")
    else:
        _stamp(bottom, column, "◆", "truth")


def _without_gap(picture: Cells) -> Cells:
    """A tall picture's top row stays clear of marks, which would join those of the arm above."""
    return picture[1:] if len(picture) > 2 else picture
