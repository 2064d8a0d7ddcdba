"""Figures for print, through matplotlib: their size, panels, legend and caption."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D

from bandit_core.analysis.charts import Chart
from bandit_core.analysis.styling import Styling
from bandit_core.common.errors import InputError
from bandit_core.common.text import printable
from bandit_core.files.disk import Reporter, replacing
from bandit_core.files.panels import draw_chart, draw_strip, lettering

WIDTH = 6.4  # inches
SMALL = (4.5, 3.0)  # a width and a height, below which the type is that of a two-column paper
LETTER_WIDTH = 0.0078  # in inches, for each point of the font's size
WIDE_FONTS = ("CJK", "PingFang", "YaHei", "WenQuanYi")  # for Chinese, Japanese and Korean, where installed
STYLE = {
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "legend.title_fontsize": "small",
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.3,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def save_figure(
    charts: Sequence[Chart], caption: str, path: Path, sentences: Sequence[str], styling: Styling, progress: Reporter
) -> None:
    """The caption goes with the legend, and the sentences above the charts."""
    fonts = sorted({font.name for font in fontManager.ttflist if any(name in font.name for name in WIDE_FONTS)})
    is_small = styling.size and (styling.size[0] < SMALL[0] or styling.size[1] < SMALL[1])
    points = 7 if is_small else 10
    settings = STYLE | {"font.family": ["DejaVu Sans", *fonts], "font.size": points}
    # From matplotlib's defaults, since the user's own settings may need LaTeX.
    with style.context(["default", settings]), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # such as a glyph that no font has
        figure = _figure(charts, caption, sentences, styling, points)
        with replacing(path) as draft:
            figure.savefig(draft, format=path.suffix[1:].lower(), dpi=300)
            if styling.size:
                _check_room(figure)
            if progress:
                progress(1.0)  # a last chance to cancel


def _figure(charts: Sequence[Chart], caption: str, sentences: Sequence[str], styling: Styling, points: int) -> Figure:
    width = styling.size[0] if styling.size else WIDTH
    letters = int(width / (LETTER_WIDTH * points))
    figure = Figure(layout="constrained")
    legend = _draw_panels(figure, charts, styling, across=bool(styling.size and width > 2 * styling.size[1]))

    def wrapped(text: str, length: int) -> str:
        has_math = styling.math and "$" in text  # which a line break would cut in two
        return lettering(text if has_math else fill(text, max(length, 8)), styling)

    message = "\n".join(wrapped(printable(each), letters) for each in sentences) if styling.caption else ""
    if message:
        figure.suptitle(message, x=0.015, horizontalalignment="left", fontsize="small")
    names = [wrapped(label, letters - 12) for label in legend]
    columns = min(max(letters // (max(map(len, legend), default=0) + 6), 1), 6)
    rows = -(-len(names) // columns)
    title = wrapped(printable(caption), letters) if styling.caption else ""
    columns = -(-len(names) // max(rows, 1)) or 1  # no more than those rows need
    figure.legend(legend.values(), names, loc="outside lower center", ncols=columns, frameon=False, title=title)
    height = 0.6 + 3 * len(charts) + 0.19 * (rows + len(title.splitlines()) + len(message.splitlines()))
    figure.set_size_inches(styling.size or (width, min(height, 100)))  # type: ignore[arg-type]
    return figure


def _draw_panels(figure: Figure, charts: Sequence[Chart], styling: Styling, across: bool) -> dict[str, Line2D]:
    """One above the other, or side by side. Returns the lines for the legend."""
    grid = figure.add_gridspec(1, len(charts)) if across else figure.add_gridspec(len(charts))
    legend: dict[str, Line2D] = {}
    for place, chart in zip(grid, charts, strict=True):  # type: ignore[call-overload]
        if chart.strip:
            axes, below = place.subgridspec(2, 1, height_ratios=(3, 1)).subplots(sharex=True)
            legend.update(draw_chart(axes, chart, styling))
            draw_strip(axes, below, chart.strip, styling)
        else:
            legend.update(draw_chart(figure.add_subplot(place), chart, styling))
    return legend


def _check_room(figure: Figure) -> None:
    """Where its layout fails, matplotlib draws the legend over the chart."""
    legend = figure.legends[0].get_window_extent()
    boxes = [axes.get_window_extent() for axes in figure.axes]
    if any(box.y0 < legend.y1 for box in boxes) or sum(box.height for box in boxes) < 0.4 * figure.dpi:
        remedy = "Make it taller, drop the caption, or show fewer policies"
        raise InputError(f"At that size, the legend leaves no room for the chart. {remedy}.", "size")


def plot_on(axes: Axes | None, chart: Chart, styling: Styling) -> Axes:
    """In the user's own style, with the legend inside."""
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots(figsize=styling.size, layout="constrained")[1]
    for label, line in draw_chart(axes, chart, styling):
        text = lettering(label, styling)
        line.set_label(f" {text}" if text.startswith("_") else text)  # which matplotlib would leave out
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize="small")
    return axes
