from collections.abc import Collection
from math import pow
from typing import ClassVar

from bandit_core.common.limits import MAX_MAGNITUDE
from bandit_core.common.text import fraction, number
from bandit_core.hooks.hooked import parameter
from bandit_core.hooks.layout import Array
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run
from bandit_core.worlds.reward_model import RewardModel


class MostlyGreedy(IndexPolicy):
    """Pulls the best estimate, except with the chance `exploration`, when it pulls any arm."""

    score_name = "estimate"
    run_state: ClassVar[tuple[str | Array, ...]] = ("at_random",)
    starts_with_estimates = True

    def exploration(self, run: Run) -> float:
        raise NotImplementedError

    def index(self, arm: Arm, run: Run) -> float:
        return arm.estimate

    def choose(self, run: Run, winner: int) -> int:
        run.at_random = run.random() < self.exploration(run)
        return run.any_arm() if run.at_random else winner

    def tries_each_arm(self, model: RewardModel) -> bool:
        return False

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if run.at_random:
            return f"With chance ε = {self.exploration(run):.3g} any arm is drawn, and {words.name(arm)} came up."
        return super().explain_choice(arm, run, words)


class EpsilonGreedy(MostlyGreedy):
    """The best estimate most of the time, and now and then any arm.

    Rule: with chance ε·decay^t any of the K arms, else the best Q. Then Q += step·(r - Q), with step 1/n, or α, or
    α/(1-(1-α)^n) if unbiased.
    Use: as the simplest thing that works. With a constant α it follows arms that drift.
    Fails: a fixed ε wastes the same share of pulls for ever, and ε = 0 can lock onto a poor arm.
    Source: Sutton & Barto 2018, chapter 2.
    """

    name = "epsilon-greedy"
    title = "ε-greedy"
    arm_state = ("estimate", "weight")

    epsilon: float = parameter(0.1, "The chance of pulling any arm at random.", symbol="ε", ge=0, le=1)
    alpha: float | None = parameter(None, "A constant step size. Empty: the sample average.", symbol="α", gt=0, le=1)
    initial: float = parameter(
        0.0, "Where estimates start. High is optimistic.", symbol="Q1", ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE
    )
    decay: float = parameter(1.0, "ε is multiplied by this at every step.", gt=0, le=1)
    unbiased: bool = parameter(False, "With α: let the first reward replace the start value.")

    def start(self, arm: Arm, run: Run) -> None:
        arm.estimate = self.initial

    def exploration(self, run: Run) -> float:
        return self.epsilon * pow(self.decay, float(run.t))

    def step_size(self, arm: Arm) -> float:
        if self.alpha is None:
            return 1 / arm.n
        return self.alpha / arm.weight if self.unbiased else self.alpha

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        if self.alpha is not None:
            arm.weight += self.alpha * (1 - arm.weight)  # 1 - (1-α)^n
        arm.estimate += self.step_size(arm) * (reward - arm.estimate)

    def explain_update(self, before: Arm, after: Arm, run: Run, reward: float, words: Words) -> str:
        step = f"/ {after.n:.0f}" if self.alpha is None else f"× {number(self.step_size(after))}"
        return words.update(before.estimate, reward, step, after.estimate)

    def describe(self, shown: Collection[str]) -> str:
        head = f"{self.title} {fraction(self.epsilon, below=0.1)}" if self.epsilon else "greedy"
        return " ".join([head, *self.spell(set(shown) - {"epsilon"})])
