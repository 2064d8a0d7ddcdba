from math import inf, sqrt

from bandit_core.common.text import number
from bandit_core.policies.contract import ChancePolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run


class TsallisINF(ChancePolicy):
    """Near the best on both random and adversarial arms, without being told which.

    Rule: p = 4/(η(L - x))² with η = 2/√s, and x below min L such that p sums to 1. For the pulled arm,
    L += (1 - r/b)/p. Bounded rewards only.
    Use: when you doubt that rewards are independent draws, but do not want to pay Exp3's price if they are.
    Fails: on rare rewards nearly every pull is a loss, so it learns slowly.
    Source: Zimmert & Seldin 2021.
    """

    name = "tsallis-inf"
    title = "Tsallis-INF"
    arm_state = ("loss",)
    run_state = ("offset",)
    bounded_only = True

    def chance(self, arm: Arm, run: Run) -> float:
        return run.s / (arm.loss - run.offset) ** 2

    def prepare(self, run: Run) -> None:
        """Newton's method from the last step's x, on 1/√(Σp), which is nearly straight."""
        least = inf
        for place in range(run.k):
            least = min(least, run.arms[place].loss)
        x = min(run.offset, least - sqrt(run.s))
        total = 0.0
        while abs(total - 1) > 1e-3:  # the step after this test brings the error below 1e-6
            total = slope = 0.0
            for place in range(run.k):
                inverse = 1 / (run.arms[place].loss - x)
                total += run.s * inverse**2
                slope += run.s * inverse**3
            x = min(x - total * (sqrt(total) - 1) / slope, least - sqrt(run.s))
        run.offset = x

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        arm.loss += (1 - reward / run.width) / run.chance

    def details(self, arm: Arm, run: Run) -> dict[str, float]:
        return {"L": arm.loss}

    def explain_update(self, before: Arm, after: Arm, run: Run, reward: float, words: Words) -> str:
        return f"L = {number(before.loss)} + (1 - {reward / run.width:.3g}) / {run.chance:.3g} = {number(after.loss)}"
