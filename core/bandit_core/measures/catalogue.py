"""Every measure, declared once. Tables, sweeps, charts, files and the manual all follow from this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bandit_core.hooks.state import Floats
from bandit_core.measures.record import RunRecord


@dataclass(frozen=True)
class Measure:
    name: str
    heading: str  # in a table
    title: str  # on a chart
    meaning: str
    of: Callable[[RunRecord], Floats]  # its value in each run
    better: Literal["higher", "lower", "as the goal"] = "higher"
    is_share: bool = False
    only_for_moving_arms: bool = False  # elsewhere it says nothing new, so tables leave it out

    def merit(self, value: float, sign: float) -> float:
        """Higher is better. `sign` is -1 for a scenario that minimises."""
        return value * {"higher": 1, "lower": -1, "as the goal": sign}[self.better]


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
        of=lambda run: (run.answer * run.is_best).sum(axis=0),
        is_share=True,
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
        meaning="The regret against the one arm that is best over the whole run. Where arms move, it can be below 0.",
        of=lambda run: run.regret - run.regret_of_arms.min(axis=0),
        better="lower",
        only_for_moving_arms=True,
    ),
)
MEASURES = {measure.name: measure for measure in _DECLARED}  # in the order of a table's columns
