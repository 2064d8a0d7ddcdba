"""The only module that talks to plotext.

plotext's kernel aborts the whole process on a NaN or a far-off point, so it is given nothing but finite points in the
unit square. Its figure is global, so this must be called from one thread.
"""

import re
from collections.abc import Iterable

import numpy as np

from bandit_core.hooks.state import Floats

Stroke = tuple[Floats, Floats, int]  # x and y from 0 to 1, and a pen from 0 to 200
FIRST_PEN = 16  # pens travel as colour numbers, past the sixteen that have other escape codes
RUN = re.compile(r"\x1b\[(?:38;5;(\d+)|[\d;]*)m([^\x1b]*)")


def trace(strokes: Iterable[Stroke], width: int, height: int) -> dict[tuple[int, int], tuple[str, int]]:
    """The glyph and pen of each cell that the strokes pass through, by row and column."""
    import plotext

    figure = plotext.figure
    plotext.terminal.limit(False, False)
    figure.clear()
    figure.plot_size(width, height)
    figure.axes(False)
    figure.canvas("default")
    for axis in "xy":
        figure.ruler(axis).lim(0, 1).alignment(lim="edge").frequency(0)
    for x, y, pen in strokes:
        if (finite := np.isfinite(x) & np.isfinite(y)).any():
            points = (np.clip(values[finite], 0.001, 0.999).tolist() for values in (x, y))
            dots = plotext.marker("braille", pixel=plotext.pixel(FIRST_PEN + pen))
            figure.draw(figure.signal(*points, marker=dots).lines())
    return _cells_of(figure.build().string())


def _cells_of(picture: str) -> dict[tuple[int, int], tuple[str, int]]:
    cells = {}
    for row, line in enumerate(picture.splitlines()):
        column = 0
        for colour, text in RUN.findall("\x1b[0m" + line):
            if colour:
                pen = int(colour) - FIRST_PEN
                for at, glyph in enumerate(text, column):
                    if glyph != " ":
                        cells[row, at] = (glyph, pen)
            column += len(text)
    return cells
