"""What the discounted policies share."""

from bandit_core.common.text import number
from bandit_core.hooks.hooked import parameter
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run


class Discounted(IndexPolicy):
    """Each reward learnt shrinks every arm's count and sum by γ, which leaves an idle arm's mean as it was."""

    arm_state = ("count", "estimate")

    gamma: float = parameter(0.995, "The weight that the past keeps at each step.", symbol="γ", gt=0, le=1)

    def learn_all(self, arm: Arm, run: Run, reward: float, pulled: bool) -> None:
        arm.count = max(self.gamma * arm.count + pulled, 1e-100)  # never 0, so that it can divide
        arm.estimate += pulled * (reward - arm.estimate) / arm.count

    def details(self, arm: Arm, run: Run) -> dict[str, float]:
        return {"weight": arm.count}

    def explain_update(self, before: Arm, after: Arm, run: Run, reward: float, words: Words) -> str:
        return words.update(before.estimate, reward, f"/ {number(after.count)}", after.estimate)
