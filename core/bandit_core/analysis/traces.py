"""Some policies on one run, over time: their estimates against the truth, and who was pulled when."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit_core.analysis.charts import Chart, Line, PullStrip, StripRow, step_range
from bandit_core.common.limits import COLOURS
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.state import Floats

USUAL_ARMS = 5
FEW_ARMS = 4  # so few are all worth showing
WEIGHTY_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Traces:
    """Each point ends a stretch of steps. Figures are in the user's sign and units."""

    experiment: Experiment
    run: int
    places: tuple[int, ...]  # of the policies, in the line-up
    window: tuple[int, int]  # it covers the steps after the first, up to the second
    arms: NDArray[np.int64]  # those that were followed: all, unless there are hundreds
    steps: NDArray[np.int64]  # by point
    truth: Floats  # by point and arm
    is_best: NDArray[np.bool_]  # by point and arm
    estimates: Floats  # by policy, point and arm. NaN where the policy has none yet.
    pulls: Floats  # by policy, point and arm: those in the stretch
    restarts: Floats  # by policy, point and arm: the step at which the policy last forgot the arm, or 0
    regret: Floats  # by policy and point
    evidence: Floats  # by policy and point. NaN for a policy that cannot stop, and after it has.
    threshold: Floats
    stop_steps: list[int]  # by policy, or 0
    visitor: str = ""  # with a context: whom the estimates and the truth are for
    share: float = 1.0  # of the steps that `pulls` counts: with segments, only the visitor's

    def first(self, points: int) -> "Traces":
        by_point = {name: getattr(self, name)[:points] for name in ("steps", "truth", "is_best")}
        names = ("estimates", "pulls", "restarts", "regret", "evidence", "threshold")
        by_policy = {name: getattr(self, name)[:, :points] for name in names}
        return replace(self, **by_point, **by_policy)

    def mattering(self, most: int) -> list[int]:
        """The columns of the arms that were pulled most or were best for longest, in the order of the arms."""
        lengths = np.diff(self.steps, prepend=self.window[0])
        steps_as_best = lengths @ (self.is_best / np.maximum(self.is_best.sum(axis=1, keepdims=True), 1))
        weights = self.pulls.sum(axis=1).max(axis=0) / (self.share or 1) + steps_as_best
        weighty = int((weights >= WEIGHTY_SHARE * lengths.sum()).sum())
        count = most if len(self.arms) <= FEW_ARMS else min(max(weighty, FEW_ARMS - 1), most)
        return sorted(np.argsort(-weights, kind="stable")[:count].tolist())

    def regret_at(self, order: int, step: int) -> float:
        """Of the policy at this place in `places`, at the last point up to the step. NaN before the window."""
        points = int(np.searchsorted(self.steps, step, "right"))
        return float(self.regret[order, points - 1]) if points else np.nan

    def records(self) -> Iterator[dict[str, Any]]:
        """One record for each policy, point and arm."""
        names = self.experiment.scenario.arm_names
        for order, place in enumerate(self.places):
            label = self.experiment.labels[place]
            for point, step in enumerate(self.steps.tolist()):
                for column, arm in enumerate(self.arms):
                    estimate = float(self.estimates[order, point, column])
                    yield {
                        "policy": label,
                        "step": step,
                        **({"visitor": self.visitor} if self.visitor else {}),
                        "arm": names[arm],
                        "estimate": None if np.isnan(estimate) else estimate,
                        "truth": float(self.truth[point, column]),
                        "pulls": int(self.pulls[order, point, column]),
                        "regret": float(self.regret[order, point]),
                    }


def trace_charts(traces: Traces, most_arms: int = USUAL_ARMS, log_x: bool = False, truth: bool = True) -> list[Chart]:
    """One for each policy, with the same arms and the same scales."""
    experiment = traces.experiment
    columns = traces.mattering(min(most_arms, COLOURS))
    names = experiment.scenario.arm_names
    labels = [names[traces.arms[column]] for column in columns]
    slots = columns if len(traces.arms) <= COLOURS else range(len(columns))  # an arm's own, where there are enough
    edges = np.append(traces.window[0], traces.steps)
    charts = []
    for order, place in enumerate(traces.places):
        lines = []
        rows = []
        for column, label, slot in zip(columns, labels, slots, strict=True):
            if truth:
                lines.append(Line(label, traces.steps, traces.truth[:, column], slot, is_truth=True))
            lines.append(Line(label, traces.steps, traces.estimates[order, :, column], slot))
            restarts = np.unique(traces.restarts[order, :, column])
            best = traces.is_best[:, column] if truth else None
            pulls = traces.pulls[order, :, column] / (traces.share or 1)
            rows.append(StripRow(label, slot, pulls, restarts[restarts > edges[0]], best))
        charts.append(
            Chart(
                title=experiment.labels[place],
                x_label="Step",
                x_range=step_range(experiment, traces.window, log_x),
                lines=lines,
                log_x=log_x,
                marks=[float(step) for step in experiment.scenario.world.jumps if truth and step > 1],
                y_range=_y_range(traces, columns, truth),
                strip=PullStrip(edges, rows),
            )
        )
    return charts


def evidence_chart(traces: Traces, order: int, log_x: bool = False) -> Chart:
    """How a policy's evidence rose towards its threshold. `order` is its place among those traced."""
    experiment = traces.experiment
    place = traces.places[order]
    steps = traces.steps
    at_stop = None  # marked, since a curve's dots are averages and may end short of the threshold
    if stop_step := traces.stop_steps[order]:
        steps = steps.clip(max=stop_step)  # the last point is taken as things stood at the stop
        if stop_step > traces.window[0] and stop_step in steps:
            at_stop = int(np.searchsorted(steps, stop_step))
    lines = [
        Line("threshold", steps, traces.threshold[order]),
        Line("evidence", steps, traces.evidence[order], experiment.colours[place], starred=at_stop),
    ]
    highest = np.nanmax([1.0, *traces.threshold[order]])
    y_range = (0.0, 1.25 * float(highest))
    return Chart("Evidence", "Step", step_range(experiment, traces.window, log_x), lines, log_x, y_range=y_range)


def _y_range(traces: Traces, columns: list[int], truth: bool) -> tuple[float, float]:
    """All of the truth, and nearly all estimates. The first few are wild, and would flatten the rest."""
    estimates = traces.estimates[:, :, columns]
    estimates = estimates[np.isfinite(estimates)]
    ends = list(np.quantile(estimates, [0.005, 0.995])) if len(estimates) else []
    if truth and len(traces.steps):
        ends += [traces.truth[:, columns].min(), traces.truth[:, columns].max()]
    return (float(min(ends)), float(max(ends))) if ends else (0.0, 1.0)
