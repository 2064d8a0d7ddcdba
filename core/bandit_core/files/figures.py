"""Charts for print, through matplotlib."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from bandit_core.analysis.charts import Chart, Line, PullStrip
from bandit_core.common.text import arm_title, fraction, printable
from bandit_core.files.disk import Reporter, replacing

# Okabe and Ito's colour-blind-safe palette, in the order of the app's, with a darker yellow for white paper.
COLOURS = ("#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#B8A800", "#D55E00", "#0072B2", "#000000")
MARKERS = "os^DvPXh"  # as near to the app's as print allows
LINE_LENGTH = 76  # characters across the figure
WIDE_FONTS = ("CJK", "PingFang", "YaHei", "WenQuanYi")  # for Chinese, Japanese and Korean, where installed
STYLE = {
    "text.parse_math": False,  # so that $x$ in a label stays as it was typed
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "font.size": 10,
    "legend.title_fontsize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def save_figure(
    charts: Sequence[Chart], caption: str, path: Path, sentences: Sequence[str], progress: Reporter
) -> None:
    """The caption goes with the legend, and the sentences above the charts."""
    message = "\n".join(fill(printable(sentence), LINE_LENGTH + 12) for sentence in sentences)
    fonts = sorted({font.name for font in fontManager.ttflist if any(name in font.name for name in WIDE_FONTS)})
    labels = [line.label for chart in charts for line in chart.lines]
    columns = min(max(LINE_LENGTH // (max(map(len, labels), default=0) + 8), 1), 4)
    # From matplotlib's defaults, since the user's own settings may need LaTeX.
    with style.context(["default", STYLE | {"font.family": ["DejaVu Sans", *fonts]}]), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # such as a glyph that no font has
        height = 0.8 + 3 * len(charts) + 0.22 * len(set(labels)) / columns + 0.17 * len(message.splitlines())
        figure = Figure(figsize=(6.4, min(height, 100)), layout="constrained")
        if message:
            figure.suptitle(message, x=0.015, horizontalalignment="left", fontsize=9)
        legend: dict[str, Line2D] = {}
        for place, chart in zip(figure.add_gridspec(len(charts)), charts, strict=True):  # type: ignore[call-overload]
            if chart.strip:
                axes, below = place.subgridspec(2, 1, height_ratios=(3, 1)).subplots(sharex=True)
                legend.update(_draw(axes, chart))
                _draw_strip(axes, below, chart.strip)
            else:
                legend.update(_draw(figure.add_subplot(place), chart))
        names = [fill(label, LINE_LENGTH - 10) for label in legend]
        title = fill(printable(caption), LINE_LENGTH)
        figure.legend(legend.values(), names, loc="outside lower center", ncols=columns, frameon=False, title=title)
        with replacing(path) as draft:
            figure.savefig(draft, format=path.suffix[1:].lower(), dpi=300)
            if progress:
                progress(1.0)  # a last chance to cancel


def _draw(axes: Axes, chart: Chart) -> list[tuple[str, Line2D]]:
    drawn = []
    for line in map(partial(_within, chart), chart.lines):
        if line.is_upright:
            drawn += [(line.label, axes.axvline(x, color="0.45", linestyle="--", linewidth=1)) for x in line.x[:1]]
            continue
        if line.slot is None:
            drawn.append((line.label, axes.plot(line.x, line.y, color="0.45", linestyle="--", linewidth=1)[0]))
            continue
        colour = COLOURS[line.slot % len(COLOURS)]
        if chart.strip:
            curve = axes.plot(line.x, line.y, "--" if line.is_truth else "-", color=colour, linewidth=1)
            if not line.is_truth:
                drawn.append((arm_title(line.label), curve[0]))
            continue
        marker = MARKERS[(line.slot + line.slot // 8) % len(MARKERS)]
        every = None if chart.points or len(line.x) < 20 else (0.015 * (line.slot % 8 + 1), 0.14)  # along the curve
        curve = axes.plot(line.x, line.y, color=colour, linewidth=1.2, marker=marker, markersize=4, markevery=every)
        drawn.append((line.label, curve[0]))
        if line.margin is not None:
            axes.fill_between(line.x, line.y - line.margin, line.y + line.margin, color=colour, alpha=0.2, linewidth=0)
        if line.starred is not None:
            axes.plot(line.x[line.starred], line.y[line.starred], "o", color=colour, fillstyle="none", markersize=11)
    for mark in [mark for mark in chart.marks if chart.x_range[0] <= mark <= chart.x_range[1]]:
        axes.axvline(mark, color="0.7", linestyle=":", linewidth=1)
    axes.set(xlabel=chart.x_label, ylabel=chart.title, xscale="log" if chart.log_x else "linear")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    if chart.log_x:
        axes.xaxis.set_minor_formatter("")
    elif chart.x_range[1] >= 10**6:  # such labels are too wide for the usual nine
        axes.locator_params("x", nbins=5 if chart.x_range[1] < 10**8 else 3)
    if chart.ticks:
        shown = chart.ticks[:: -(-len(chart.ticks) // 12)]
        axes.set_xticks(shown, map(fraction, shown))
        axes.minorticks_off()
    if chart.share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if chart.from_zero:
        axes.set_ylim(bottom=0)
    if chart.y_range:
        low, high = chart.y_range
        room = 0.05 * (high - low) or 0.5
        axes.set(ylim=(low - room, high + room), xlim=chart.x_range)
    axes.grid(alpha=0.25, linewidth=0.5)
    return drawn


def _within(chart: Chart, line: Line) -> Line:
    """The part of it that a zoomed chart shows."""
    shown = (line.x >= chart.x_range[0]) & (line.x <= chart.x_range[1])
    if shown.all():
        return line
    return replace(line, x=line.x[shown], y=line.y[shown], margin=None if line.margin is None else line.margin[shown])


def _shortened(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:10]}…{name[-13:]}"


def _draw_strip(axes: Axes, below: Axes, strip: PullStrip) -> None:
    """Under the chart, a row for each arm that is as dark as its share of the pulls."""
    lengths = np.diff(strip.edges)
    for place, row in enumerate(strip.rows):
        shades = LinearSegmentedColormap.from_list("", ["white", COLOURS[row.slot]])
        shares = [row.pulls / lengths]
        below.pcolormesh(
            strip.edges, [place - 0.45, place + 0.45], shares, cmap=shades, vmin=0, vmax=1, rasterized=True
        )
        below.plot(row.restarts, np.full(len(row.restarts), place), "kx", markersize=4)
    below.set_yticks(range(len(strip.rows)), [_shortened(row.label) for row in strip.rows], fontsize=7)
    below.set(xlabel=axes.get_xlabel(), ylim=(len(strip.rows) - 0.5, -0.5))
    axes.set(xlabel="", title=axes.get_ylabel(), ylabel="Estimate")
