"""One chart on matplotlib's axes."""

from colorsys import hls_to_rgb
from dataclasses import replace
from math import ceil, floor, log2

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from bandit_core.analysis.charts import Chart, Line, PullStrip
from bandit_core.analysis.styling import Styling
from bandit_core.common.errors import InputError
from bandit_core.common.text import arm_title, brief, fraction, split_math

# Okabe and Ito's colour-blind-safe palette, in the order of the app's, with a darker yellow for white paper.
COLOURS = ("#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#B8A800", "#D55E00", "#0072B2", "#000000")
MORE_COLOURS = ("#6A2FB8", "#8C510A", "#E0177F", "#7CC242", "#808080", "#1B5E20", "#8B0020", "#00BFC4")
MARKERS = "os^DvPXh"  # as near to the app's as print allows
MARKERS_ON_A_CURVE = 4
GOLDEN_TURN = 0.381966
GUIDE = {"color": "0.45", "linewidth": 1}
GUIDE_DASHES = ("--", ":", "-.")


def colour_of(slot: int) -> str:
    """Past the chosen ones, hues that never come round again."""
    chosen = (*COLOURS, *MORE_COLOURS)
    if slot < len(chosen):
        return chosen[slot]
    return to_hex(hls_to_rgb(slot * GOLDEN_TURN % 1, 0.3 + 0.12 * (slot % 3), 0.7))


def lettering(text: str, styling: Styling) -> str:
    """A user's text, with any $ that is not mathematics escaped."""
    parts = split_math(text, styling.math)
    for formula in (part for part, is_math in parts if is_math):
        try:
            MathTextParser("path").parse(formula)
        except (ValueError, RecursionError):
            remedy = r"It knows only part of LaTeX: write \leq for \le, and \frac{1}{2} with its braces"
            raise InputError(f"Matplotlib cannot set the mathematics {formula[:60]}. {remedy}.") from None
    return "".join(part if is_math else part.replace("$", r"\$") for part, is_math in parts)


def draw_chart(axes: Axes, chart: Chart, styling: Styling) -> list[tuple[str, Line2D]]:
    """Returns the lines that belong in a legend, with their labels."""
    chart = _styled(chart, styling)
    log_y = "y" in (styling.log or ())
    lines = [_within(chart, line) for line in chart.lines]
    series = [line for line in lines if line.slot is not None]
    guides = [line for line in lines if line.slot is None and styling.bound]
    if log_y and not any((line.y > 0).any() for line in series):
        raise InputError(f"{chart.title} is never above 0 here, so it has no log axis. Use log=x.", "log")
    drawn = []
    for order, line in enumerate(series):
        curve = _draw_series(axes, chart, line, turn=(order + 0.5) / len(series))
        if not line.is_truth:
            drawn.append((arm_title(line.label) if chart.strip else line.label, curve))
    drawn += [(line.label, _draw_guide(axes, line, order)) for order, line in enumerate(guides) if len(line.x)]
    for mark in [mark for mark in chart.marks if chart.x_range[0] <= mark <= chart.x_range[1]]:
        axes.axvline(mark, color="0.7", linestyle=":", linewidth=1)
    _rule_x(axes, chart, styling)
    _rule_y(axes, chart, styling, log_y)
    axes.grid(alpha=0.25, linewidth=0.5)
    return drawn


def _styled(chart: Chart, styling: Styling) -> Chart:
    log_x = chart.log_x if styling.log is None else "x" in styling.log
    low, high = styling.xlim or chart.x_range
    if low > chart.x_range[1] or high < chart.x_range[0]:
        ends = " to ".join(map(brief, chart.x_range))
        raise InputError(f"xlim lies outside the chart, which runs from {ends}. Change it.", "xlim")
    if log_x and low <= 0:
        if chart.points:
            raise InputError(f"{chart.x_label} has a value of {low:g}, which no log axis can show. Give xlim.", "log")
        low = 1
    return replace(chart, log_x=log_x, x_range=(low, high), ticks=chart.ticks if log_x else None)


def _within(chart: Chart, line: Line) -> Line:
    """The part of it that a zoomed chart shows, with the point beyond each edge."""
    first = int(np.searchsorted(line.x, chart.x_range[0], "right"))
    last = int(np.searchsorted(line.x, chart.x_range[1]))
    part = slice(max(first - 1, 0), last + 1)
    if line.is_upright or len(line.x[part]) == len(line.x):
        return line
    star = None if line.starred is None or not part.start <= line.starred < part.stop else line.starred - part.start
    band = line.band and (line.band[0][part], line.band[1][part])
    return replace(line, x=line.x[part], y=line.y[part], band=band, starred=star)


def _draw_guide(axes: Axes, line: Line, order: int) -> Line2D:
    dashes = GUIDE_DASHES[order % len(GUIDE_DASHES)]
    if line.is_upright:
        return axes.axvline(line.x[0], linestyle=dashes, **GUIDE)  # type: ignore[arg-type]
    return axes.plot(line.x, line.y, linestyle=dashes, **GUIDE)[0]  # type: ignore[arg-type]


def _draw_series(axes: Axes, chart: Chart, line: Line, turn: float) -> Line2D:
    """`turn`, from 0 to 1, staggers its markers among those of the others."""
    slot = line.slot or 0
    colour = colour_of(slot)
    if chart.strip:
        return axes.plot(line.x, line.y, "--" if line.is_truth else "-", color=colour, linewidth=1)[0]
    size = rcParams["font.size"] / 10
    is_dense = not chart.points and len(line.y) > 0
    is_noisy = is_dense and np.abs(np.diff(line.y)).sum() > 5 * np.ptp(line.y) > 0
    (curve,) = axes.plot(line.x, line.y, color=colour, linewidth=size * (0.6 if is_noisy else 1.3))
    curve.set(markersize=5.5 * size, markeredgecolor="white", markeredgewidth=0.5 * size)
    if not line.is_level:
        curve.set(marker=MARKERS[(slot + slot // len(MARKERS)) % len(MARKERS)], markevery=_marked(chart, line, turn))
    if line.band:
        axes.fill_between(line.x, *line.band, color=colour, alpha=0.16, linewidth=0)
    if line.starred is not None:
        axes.plot(line.x[line.starred], line.y[line.starred], "o", color=colour, fillstyle="none", markersize=11 * size)
    return curve


def _marked(chart: Chart, line: Line, turn: float) -> list[int] | None:
    """Every measured point, or a few evenly across the chart. Spaced along a noisy curve, they would bury it."""
    if chart.points or len(line.x) < 2 * MARKERS_ON_A_CURVE:
        return None
    across = np.log(line.x) if chart.log_x else line.x
    shares = (np.arange(MARKERS_ON_A_CURVE) + turn) / MARKERS_ON_A_CURVE
    if chart.log_x:  # whose first half is where all curves lie together
        shares = 0.5 + shares / 2
    return np.searchsorted(across, across[0] + shares * (across[-1] - across[0])).tolist()  # type: ignore[no-any-return]


def _rule_x(axes: Axes, chart: Chart, styling: Styling) -> None:
    axes.set(xlabel=lettering(chart.x_label, styling), xscale="log" if chart.log_x else "linear")
    low, high = chart.x_range
    if styling.xlim:
        axes.set_xlim(low, high)
    elif not chart.points and low < high:  # with room for what happens at the very last step
        axes.set_xlim(low, high * (high / low) ** 0.01 if chart.log_x else high + 0.01 * (high - low))
    _number_ticks(axes.xaxis, chart.log_x, scale=1, unit="")
    if not chart.log_x:  # long labels leave room for fewer
        are_whole = all((np.asarray(line.x) % 1 == 0).all() for line in chart.lines if not line.is_upright)
        room = axes.xaxis.get_tick_space() * 3 // max(len(f"{high:,.0f}"), 3)
        axes.xaxis.set_major_locator(MaxNLocator(min(max(room, 3), 7) + 1, steps=[1, 2, 2.5, 5, 10], integer=are_whole))
    if chart.ticks:  # doublings
        powers = range(ceil(log2(low)), floor(log2(high)) + 1)
        shown = [2.0**power for power in powers[:: ceil(len(powers) / max(axes.xaxis.get_tick_space(), 2)) or 1]]
        axes.set_xticks(shown, map(fraction, shown))
        axes.minorticks_off()


def _rule_y(axes: Axes, chart: Chart, styling: Styling, log_y: bool) -> None:
    axes.set_ylabel(lettering(chart.title, styling))
    if log_y:
        axes.set_yscale("log")
    if styling.ylim:
        is_in_per_cent = chart.share and styling.ylim[1] > 1.5
        axes.set_ylim(*(end / 100 if is_in_per_cent else end for end in styling.ylim))
    elif chart.y_range and not log_y:
        low, high = chart.y_range
        high = max([high, *(line.band[1].max() for line in chart.lines if line.band)])
        room = 0.05 * (high - low) or 0.5
        axes.set_ylim(low - room, high + room)
    elif chart.from_zero and not log_y:
        axes.set_ylim(bottom=0, auto=None)
    _number_ticks(axes.yaxis, log_y, *((100, "%") if chart.share else (1, "")))


def _number_ticks(axis: Axis, is_log: bool, scale: float, unit: str) -> None:
    def label(value: float, _: int) -> str:
        low, high = (scale * end for end in axis.get_view_interval())
        if is_log and (high > 5e4 or low < 5e-4) and high >= 50 * low:
            return rf"$\mathdefault{{10^{{{np.log10(value * scale):.0f}}}}}${unit}"
        ticks = [value] if is_log else axis.get_majorticklocs()
        decimals = max(_decimals_of(tick * scale) for tick in ticks)
        return f"{value * scale:z,.{decimals}f}{unit}".replace("-", "−")

    axis.set_major_formatter(FuncFormatter(label))
    if is_log:
        axis.set_minor_formatter("")
        low, high = axis.get_view_interval()
        if high < 50 * low:  # powers of ten alone would leave it bare
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))


def _decimals_of(value: float) -> int:
    digits = np.format_float_positional(round(value, 14), precision=12, fractional=False, trim="-")
    return len(digits.partition(".")[2])


def _shortened(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:10]}…{name[-13:]}"


def draw_strip(axes: Axes, below: Axes, strip: PullStrip, styling: Styling) -> None:
    """Under the chart, a row for each arm that is as dark as its share of the pulls."""
    lengths = np.diff(strip.edges)
    for place, row in enumerate(strip.rows):
        shades = LinearSegmentedColormap.from_list("", ["white", colour_of(row.slot)])
        shares = [row.pulls / lengths]
        below.pcolormesh(
            strip.edges, [place - 0.45, place + 0.45], shares, cmap=shades, vmin=0, vmax=1, rasterized=True
        )
        below.plot(row.restarts, np.full(len(row.restarts), place), "kx", markersize=4)
    names = [lettering(_shortened(row.label), styling) for row in strip.rows]
    below.set_yticks(range(len(strip.rows)), names, fontsize=7)
    below.set(xlabel=axes.get_xlabel(), ylim=(len(strip.rows) - 0.5, -0.5))
    axes.set(xlabel="", title=axes.get_ylabel(), ylabel="Estimate")
