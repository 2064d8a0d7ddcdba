"""What each chart shows, for the terminal and matplotlib alike to draw."""

from collections.abc import Collection
from dataclasses import dataclass, field
from math import log2
from typing import Any, Literal, get_args

import numpy as np

from bandit_core.analysis.results import SHARES, Curves, Series
from bandit_core.analysis.studies import Study
from bandit_core.analysis.theory import lai_robbins
from bandit_core.common.errors import check_known
from bandit_core.common.text import number
from bandit_core.experiment.model import Experiment
from bandit_core.policies.state import Floats

ChartName = Literal["regret", "reward", "optimal"]
TITLES = {
    "reward": "Average reward",
    "optimal": "Optimal action",
    "running_reward": "Running average reward",
    "running_optimal": "Running optimal action",
    "regret": "Cumulative regret",
    "final_optimal": "Optimal action in the last tenth",
    "found_best": "Found the best arm",
}


@dataclass(frozen=True, eq=False)
class Line:
    label: str
    x: Any
    y: Floats
    slot: int | None = None  # picks the colour and marker. A guide line has none.
    margin: Floats | None = None
    starred: int | None = None  # the point to mark as the best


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
    marks: list[float] = field(default_factory=list)  # where the scenario changes
    ticks: list[float] | None = None  # in place of round ones


def runs_average(experiment: Experiment) -> bool:
    """Whether charts start as running averages: a single run is too noisy otherwise."""
    return experiment.runs == 1 if experiment.view.running_average is None else experiment.view.running_average


def curve_chart(
    experiment: Experiment, curves: Curves | None, name: ChartName, *, running: bool | None = None,
    log_x: bool | None = None, bands: bool = True, hidden: Collection[int] = (),
) -> Chart:  # fmt: skip
    """Reward, optimal action or regret against steps. Options left at None follow the experiment's view."""
    check_known("chart", name, get_args(ChartName))
    running = (runs_average(experiment) if running is None else running) and name != "regret"
    series: Series = f"running_{name}" if running else name  # type: ignore[assignment]
    lines = []
    if curves:
        if name == "reward":
            best, widths = curves.mean("best"), np.diff(curves.steps, prepend=0)
            lines.append(
                Line("best possible", curves.steps, np.cumsum(best * widths) / curves.steps if running else best)
            )
        if name == "regret" and (constant := lai_robbins(experiment.scenario)):
            lines.append(Line(f"Lai-Robbins {number(constant)}·ln t", curves.steps, constant * np.log(curves.steps)))
        for slot, label in enumerate(experiment.labels):
            if slot not in hidden:
                margin = curves.margin(series, slot) if bands else None
                lines.append(Line(label, curves.steps, curves.mean(series, slot), slot, margin))
    log_x = experiment.view.log_steps if log_x is None else log_x
    marks = [float(change.step) for change in experiment.scenario.change if 1 < change.step <= experiment.steps]
    x_range = (1.0 if log_x else 0.0, float(experiment.steps))
    return Chart(TITLES[series], "Step", x_range, lines, log_x, series in SHARES, name == "regret", marks=marks)


def study_chart(study: Study, *, log_x: bool | None = None, bands: bool = True, hidden: Collection[int] = ()) -> Chart:
    values = study.experiment.sweep.values or [p.value for curve in study.curves if curve.key for p in curve.points]
    low, high = min(values), max(values)
    log_x = low > 0 and (high >= 30 * low if log_x is None else log_x)
    lines = []
    for slot, curve in enumerate(study.curves):
        points = curve.points if curve.key else [curve.best._replace(value=end) for end in (low, high)]
        x, y = np.array([point.value for point in points]), np.array([point.estimate.mean for point in points])
        margins = np.array([point.estimate.margin or 0.0 for point in points]) if bands else None
        if slot not in hidden:
            lines.append(Line(curve.label, x, y, slot, margins, points.index(curve.best) if curve.key else None))
    keys = list(dict.fromkeys(curve.key for curve in study.curves if curve.key))
    x_label = keys[0] if len(keys) == 1 else "Parameter"  # the legend names each curve's
    title = "Regret" if study.measure == "regret" else TITLES[study.measure]
    doublings = log_x and all(log2(value).is_integer() for value in values)
    ticks = sorted(set(values)) if doublings else None
    return Chart(title, x_label, (low, high), lines, log_x, study.measure in SHARES, points=True, ticks=ticks)
