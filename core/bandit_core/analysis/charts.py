"""What each chart shows, for the terminal and matplotlib alike to draw."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from math import log2
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from bandit_core.analysis.context_verdicts import level_without_context
from bandit_core.analysis.results import Curves, Results
from bandit_core.analysis.studies import Study, StudyCurve
from bandit_core.analysis.theory import lai_robbins, least_pulls
from bandit_core.common.errors import InputError, check_known
from bandit_core.common.text import number
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.state import Floats
from bandit_core.measures.catalogue import MEASURES
from bandit_core.measures.series import SHARES, Series

ChartName = Literal["regret", "median", "reward", "optimal", "stopped"]
TITLES = {
    "reward": "Average reward",
    "optimal": "Optimal action",
    "running_reward": "Running average reward",
    "running_optimal": "Running optimal action",
    "regret": "Cumulative regret",
}


@dataclass(frozen=True, eq=False)
class Line:
    label: str
    x: Any
    y: Floats
    slot: int | None = None  # picks the colour and marker. A guide line has none.
    band: tuple[Floats, Floats] | None = None  # its lower and upper edges
    starred: int | None = None  # the point to mark: the best of a study, or where a run stopped
    place: int | None = None  # by which it is chosen and hidden
    is_truth: bool = False  # a quiet companion to the line of the same slot
    is_upright: bool = False  # it marks an x, and its y says nothing
    is_level: bool = False  # one figure drawn across a study, so its ends are not measured points


class StripRow(NamedTuple):
    label: str
    slot: int
    pulls: Floats  # by stretch
    restarts: Floats  # the steps at which the policy forgot this arm
    is_best: Any  # by stretch, or None while the truth is hidden


class PullStrip(NamedTuple):
    """Who was pulled when."""

    edges: Any  # of the stretches of steps
    rows: list[StripRow]


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x_label: str
    x_range: tuple[float, float]
    lines: list[Line]
    log_x: bool = False
    share: bool = False  # y runs from 0 to 1
    from_zero: bool = False
    points: bool = False  # a few measured points rather than a dense curve
    jumps: bool = False  # its curves have no noise but may jump, so they must not be averaged
    marks: list[float] = field(default_factory=list)  # where the scenario changes
    ticks: list[float] | None = None  # in place of round ones
    front: int | None = None  # the place of the line that is drawn over the others
    y_range: tuple[float, float] | None = None
    strip: PullStrip | None = None
    middle: float | None = None  # for medians: the per cent of runs that a band holds

    def without_truth(self) -> "Chart":
        """Its guide lines and marks would give away the arms' means, and when they change."""
        return replace(self, lines=[line for line in self.lines if line.slot is not None], marks=[])

    def only_guides(self) -> "Chart":
        return replace(self, lines=[line for line in self.lines if line.slot is None])

    @property
    def in_drawing_order(self) -> list[Line]:
        return sorted(self.lines, key=lambda line: line.place is not None and line.place == self.front)


def step_range(experiment: Experiment, window: tuple[int, int] | None, log_x: bool) -> tuple[float, float]:
    start, end = window or (0, experiment.steps)
    return float(max(start, 1) if log_x else start), float(end)


def runs_average(experiment: Experiment) -> bool:
    """Whether charts start as running averages: a single run is too noisy otherwise."""
    return experiment.runs == 1 if experiment.view.running_average is None else experiment.view.running_average


def curve_chart(
    experiment: Experiment,
    curves: Curves | None,
    name: ChartName,
    *,
    running: bool | None = None,
    log_x: bool | None = None,
    bands: bool = True,
    hidden: Collection[int] = (),
    window: tuple[int, int] | None = None,
    front: int | None = None,
    without_context: float | None = None,
) -> Chart:
    """Reward, optimal action or regret against steps. Options left at None follow the experiment's view.

    `without_context` is the best reward that one arm for everyone can give.
    """
    check_known("chart", name, ("regret", "reward", "optimal"))
    if running is None:
        running = runs_average(experiment)
    if log_x is None:
        log_x = experiment.view.log_steps
    series: Series = f"running_{name}" if running and name != "regret" else name  # type: ignore[assignment]
    lines = []
    if curves:
        lines += _guide_lines(experiment, curves, series)
        if name == "reward" and without_context is not None:
            lines.append(Line("best without context", curves.steps, np.full(len(curves.steps), without_context)))
        for place, (label, slot) in enumerate(zip(experiment.labels, experiment.colours, strict=True)):
            if place not in hidden:
                means = curves.mean(series, place)
                band = _around(means, curves.margin(series, place) if bands else None)
                lines.append(Line(label, curves.steps, means, slot, band, place=place))
    return Chart(
        title=TITLES[series],
        x_label="Step",
        x_range=step_range(experiment, window, log_x),
        lines=lines,
        log_x=log_x,
        share=series in SHARES,
        from_zero=name == "regret",
        marks=[float(step) for step in experiment.scenario.world.jumps if 1 < step <= experiment.steps],
        front=front,
    )


def _around(values: Floats, margins: Floats | None) -> tuple[Floats, Floats] | None:
    return None if margins is None else (values - margins, values + margins)


def _guide_lines(experiment: Experiment, curves: Curves, series: Series) -> list[Line]:
    if series == "reward":
        return [Line("best possible", curves.steps, curves.mean("best"))]
    if series == "running_reward":
        widths = np.diff(curves.steps, prepend=0)
        return [Line("best possible", curves.steps, np.cumsum(curves.mean("best") * widths) / curves.steps)]
    if series == "regret" and (constant := lai_robbins(experiment.scenario)):
        return [Line(f"Lai-Robbins {number(constant)}·ln t", curves.steps, constant * np.log(curves.steps))]
    return []


def results_chart(results: Results, name: ChartName, middle: float = 80, **options: Any) -> Chart:
    """`middle` is the per cent of runs in a median's band. The other options are those of `curve_chart`."""
    check_chart(results.experiment, name)
    if name == "median":
        return _median_chart(results, middle, **options)
    if name == "stopped":
        return _stopped_chart(results, **options)
    level = level_without_context(results)
    return curve_chart(results.experiment, results.curves, name, without_context=level, **options)


def _median_chart(results: Results, middle: float, **options: Any) -> Chart:
    chart = curve_chart(results.experiment, results.curves, "regret", **options)
    shares = (0.5 - middle / 200, 0.5, 0.5 + middle / 200)
    lines = []
    for line in chart.lines:
        if line.place is not None:  # a bound on the mean says nothing of the median
            steps, (low, median, high) = results.quantile_curves(shares, line.place)
            lines.append(replace(line, x=steps, y=median, band=line.band and (low, high)))
    return replace(chart, title="Median regret", lines=lines, middle=middle)


def _stopped_chart(results: Results, **options: Any) -> Chart:
    experiment = results.experiment
    chart = curve_chart(experiment, results.curves, "optimal", **options)
    lines = _bound_on_pulls(experiment)
    for line in chart.lines:
        assert line.place is not None
        if experiment.lineup[line.place].policy.can_stop:
            shares = results.stopped_by_step(line.place)
            margin = None if line.band is None else 1.96 * np.sqrt(shares * (1 - shares) / results.runs)
            lines.append(replace(line, y=shares, band=_around(shares, margin)))
    # Where few runs stop, as between equal arms, a scale up to 100% would hide the very shares that matter.
    most = max((line.y.max() for line in lines if line.slot is not None), default=1.0)
    y_range = (0.0, max(most, 0.01)) if most < 0.5 else None
    return replace(chart, title="Runs that have stopped", lines=lines, jumps=True, y_range=y_range)


def usual_chart(experiment: Experiment) -> ChartName:
    return "stopped" if experiment.setting.can_stop else "regret"


def check_chart(experiment: Experiment, name: str) -> None:
    check_known("chart", name, get_args(ChartName))
    if name == "stopped" and not experiment.setting.can_stop:
        raise InputError("No policy here can stop, so there is no such chart. Give one stop=sequential.", "chart")


def _bound_on_pulls(experiment: Experiment) -> list[Line]:
    """An upright line, at the largest risk that any policy takes."""
    risks = [each.policy.common.risk for each in experiment.lineup if each.policy.can_stop]
    pulls = least_pulls(experiment.scenario, max(risks)) if risks else None
    if not pulls or not 1 <= pulls <= experiment.steps:
        return []
    return [Line(f"least possible mean: {pulls:,.0f}", np.array([pulls, pulls]), np.array([0.0, 1.0]), is_upright=True)]


def study_chart(study: Study, *, log_x: bool | None = None, bands: bool = True, hidden: Collection[int] = ()) -> Chart:
    varied = [curve for curve in study.curves if curve.key]
    axes = study.experiment.sweep.axes
    values = axes[0].values if axes else [point.value for curve in varied for point in curve.points]
    low, high = min(values), max(values)
    if log_x is None:
        log_x = high >= 30 * low
    log_x = log_x and low > 0
    shown = [(place, curve) for place, curve in enumerate(study.curves) if place not in hidden]
    keys = {curve.key for curve in varied}
    are_doublings = log_x and all(log2(value).is_integer() for value in values)
    return Chart(
        title=MEASURES[study.measure].title,
        x_label=str(keys.pop()) if len(keys) == 1 else "Parameter",  # the legend names each curve's
        x_range=(low, high),
        lines=[_study_line(curve, place, (low, high), bands) for place, curve in shown],
        log_x=log_x,
        share=MEASURES[study.measure].is_share,
        points=True,
        ticks=sorted(set(values)) if are_doublings else None,
    )


def _study_line(curve: StudyCurve, place: int, ends: tuple[float, float], bands: bool) -> Line:
    """A policy with nothing to vary gets a level line."""
    points = curve.points if curve.key else [curve.points[0]._replace(value=end) for end in ends]
    means = np.array([point.estimate.mean for point in points])
    margins = np.array([point.estimate.margin or 0.0 for point in points])
    return Line(
        label=curve.label,
        x=np.array([point.value for point in points]),
        y=means,
        slot=curve.slot,
        place=place,
        band=_around(means, margins if bands and points[0].estimate.runs > 1 else None),
        starred=next((order for order, point in enumerate(points) if point is curve.best), None),
        is_level=not curve.key,
    )
