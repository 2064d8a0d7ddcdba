"""Every measure, declared once. Tables, sweeps, charts, files and the manual all follow from this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.hooks.state import Floats
from bandit_core.measures.record import RunRecord, Setting


@dataclass(frozen=True)
class Measure:
    name: str
    heading: str  # in a table
    title: str  # on a chart
    meaning: str
    of: Callable[[RunRecord], Floats]  # its value in each run
    better: Literal["higher", "lower", "as the goal", "nearer 0"] = "higher"
    is_share: bool = False
    applies: Callable[[Setting], bool] = lambda setting: True  # elsewhere tables leave it out
    otherwise: Callable[[Floats, Setting], Floats] | None = None  # its value there, given the regret, so it is not kept
    needs: Literal["", "one best arm", "a context"] = ""  # without which it has no value at all
    is_of_policy: bool = True  # if not, all policies share it, and it is no column of a ranking

    def exists_in(self, setting: Setting) -> bool:
        return self.needs != ("one best arm" if setting.has_context else "a context")

    def check_exists_in(self, setting: Setting, field: str = "measure", remedy: str = "") -> None:
        if not self.exists_in(setting):
            raise InputError(f"{self.name} needs {self.needs}, which this scenario lacks. {remedy}".rstrip(), field)

    def merit(self, value: float, sign: float) -> float:
        """Higher is better. `sign` is -1 for a scenario that minimises."""
        if self.better == "nearer 0":
            return -abs(value)
        return value * {"higher": 1, "lower": -1, "as the goal": sign}[self.better]

    def merits(self, per_run: Floats, sign: float) -> Floats:
        """By run, such that they average to the merit of the mean."""
        is_below_0 = self.better == "nearer 0" and per_run.mean() < 0
        return per_run if is_below_0 else per_run * self.merit(1.0, sign)


def _stopped_wrongly(run: RunRecord) -> Floats:
    is_right = (run.of_answer(run.was_best) == 1) & (run.was_best.sum(axis=0) == 1)
    return (run.has_stopped & ~is_right).astype(float)  # type: ignore[no-any-return]


_DECLARED = (
    Measure(
        name="regret",
        heading="Regret",
        title="Regret",
        meaning="The sum of the best true mean minus the pulled arm's. It never decreases.",
        of=lambda run: run.regret,
        better="lower",
    ),
    Measure(
        name="found_best",
        heading="Found best",
        title="Found the best arm",
        meaning="The share of runs whose answer is a best arm at the end. A tie counts as the chance of a right pick.",
        of=lambda run: run.of_answer(run.is_best),
        is_share=True,
        needs="one best arm",
    ),
    Measure(
        name="stopped",
        heading="Stopped",
        title="Runs that stopped",
        meaning="The share of runs that stopped.",
        of=lambda run: run.has_stopped.astype(float),
        is_share=True,
        applies=lambda setting: setting.can_stop,
        otherwise=lambda regret, setting: np.zeros_like(regret),
        needs="one best arm",
    ),
    Measure(
        name="stop_step",
        heading="At step",
        title="Steps to a decision",
        meaning="The step at which a run stopped, or else `steps`, or any `last_look`.",
        of=lambda run: run.stop_step,
        better="lower",
        applies=lambda setting: setting.can_stop,
        otherwise=lambda regret, setting: np.full_like(regret, setting.steps),
        needs="one best arm",
    ),
    Measure(
        name="wrong_stop",
        heading="Wrong stop",
        title="Stopped on a wrong arm",
        meaning="The share of runs that stopped on an arm other than the only best one: on equal arms, all stops.",
        of=_stopped_wrongly,
        better="lower",
        is_share=True,
        applies=lambda setting: setting.can_stop,
        otherwise=lambda regret, setting: np.zeros_like(regret),
        needs="one best arm",
    ),
    Measure(
        name="simple_regret",
        heading="Simple regret",
        title="Simple regret",
        meaning="The best true mean minus the answer's, at the end.",
        of=lambda run: run.of_answer(run.gaps),
        better="lower",
        applies=lambda setting: setting.can_stop or setting.seeks_best_arm,
        needs="one best arm",
    ),
    Measure(
        name="bias",
        heading="Bias",
        title="Bias of the answer's mean",
        meaning="The answer's observed mean when it was given, minus its true mean: the winner's curse.",
        of=lambda run: run.answer_error,
        better="nearer 0",
        applies=lambda setting: setting.can_stop or setting.seeks_best_arm,
        needs="one best arm",
    ),
    Measure(
        name="reward",
        heading="Reward",
        title="Average reward",
        meaning="The reward received at a step, on average.",
        of=lambda run: run.scored.reward / run.scored.steps,
        better="as the goal",
    ),
    Measure(
        name="optimal",
        heading="Optimal",
        title="Optimal action",
        meaning="The share of pulls on an arm with the best true mean at that step. Tied best arms all count.",
        of=lambda run: run.scored.optimal_pulls / run.scored.steps,
        is_share=True,
    ),
    Measure(
        name="final_optimal",
        heading="At the end",
        title="Optimal action in the last tenth",
        meaning="The same over the last tenth of the steps, rounded up.",
        of=lambda run: run.last_tenth.optimal_pulls / run.last_tenth.steps,
        is_share=True,
    ),
    Measure(
        name="regret_fixed",
        heading="Vs one arm",
        title="Regret against the best single arm",
        meaning="The regret against the one arm that is best over the whole run. It can be below 0.",
        of=lambda run: run.regret - run.regret_of_arms.min(axis=0),
        better="lower",
        applies=lambda setting: setting.arms_move or setting.has_context,
        otherwise=lambda regret, setting: regret,
    ),
    Measure(
        name="best_with_context",
        heading="Best with",
        title="Best possible reward with the context",
        meaning="The mean reward at a step of always pulling the best arm for the visitor.",
        of=lambda run: run.ceilings[0],
        better="as the goal",
        needs="a context",
        is_of_policy=False,
    ),
    Measure(
        name="best_without_context",
        heading="Best without",
        title="Best possible reward without the context",
        meaning="The same for always pulling the arm that is best for visitors as a whole.",
        of=lambda run: run.ceilings[1],
        better="as the goal",
        needs="a context",
        is_of_policy=False,
    ),
)
MEASURES = {measure.name: measure for measure in _DECLARED}  # in the order of a table's columns


def kept_measures(setting: Setting) -> list[Measure]:
    """Those whose value is worked out and stored for every run."""
    existing = [measure for measure in _DECLARED if measure.exists_in(setting)]
    return [measure for measure in existing if measure.applies(setting) or not measure.otherwise]
