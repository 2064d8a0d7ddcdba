"""Phrases for policies' explanations, in the user's own names, sign and units."""

from collections.abc import Sequence
from dataclasses import dataclass

from bandit_core.common.text import number
from bandit_core.policies.beliefs import Belief
from bandit_core.policies.state import Arm, Run
from bandit_core.worlds.reward_model import RewardModel


@dataclass(frozen=True)
class Words:
    model: RewardModel
    names: Sequence[str]

    @property
    def best(self) -> str:
        return "highest" if self.model.sign > 0 else "lowest"

    def name(self, arm: Arm) -> str:
        name = self.names[arm.number]
        return f"Arm {name}" if name.isdecimal() else name

    def value(self, value: float) -> str:
        """A value on the policy's scale of rewards, as the user knows it."""
        return number(self.model.in_user_units(value), 4)

    def plain_value(self, value: float) -> str:
        """The same, with no decimals on a whole number."""
        own = float(self.model.in_user_units(value))
        return f"{own:,.0f}" if own.is_integer() else self.value(value)

    def belief(self, belief: Belief) -> str:
        return belief.in_user_units(self.model).describe()

    def difference(self, first: float, second: float) -> str:
        return f"({self.value(first)} - {self.value(second)})".replace("- -", "+ ")

    def update(self, before: float, reward: float, step: str, after: float) -> str:
        return f"Q = {self.value(before)} + {self.difference(reward, before)} {step} = {self.value(after)}"

    def split(self, score: float, estimate: float) -> str:
        """A score as the estimate and what was added to it."""
        bonus = self.model.sign * (score - estimate)
        return f"Q {self.value(estimate)} {'-' if bonus < 0 else '+'} {number(abs(bonus), 4)} = {self.value(score)}"

    def ties(self, arm: Arm, run: Run) -> str:
        return f", drawn from {run._ties:.0f} that tie" if run._ties > 1 and arm.score == run._top_score else ""
