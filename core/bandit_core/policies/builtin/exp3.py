from math import e, log, sqrt

from bandit_core.common.text import number
from bandit_core.hooks.hooked import parameter
from bandit_core.policies.contract import ChancePolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run


class Exp3(ChancePolicy):
    """Exponential weights, safe even against an adversary.

    Rule: p = (1-γ)·softmax(H) + γ/K. For the pulled arm, H += γ(r/b)/(Kp). Bounded rewards only.
    Use: when nothing can be assumed about how rewards arise.
    Fails: on ordinary arms its regret grows like √T, far above that of Thompson or KL-UCB.
    Source: Auer, Cesa-Bianchi, Freund & Schapire 2002.
    """

    name = "exp3"
    title = "Exp3"
    arm_state = ("h",)
    bounded_only = True

    gamma: float | None = parameter(None, "The share spread evenly. Empty: √(K ln K / (e-1)T).", symbol="γ", gt=0, le=1)

    def rate(self, run: Run) -> float:
        if self.gamma is None:
            return min(1.0, sqrt(run.k * log(run.k) / ((e - 1) * run.horizon)))
        return self.gamma

    def preference(self, arm: Arm, run: Run) -> float:
        return arm.h

    def chance(self, arm: Arm, run: Run) -> float:
        return (1 - self.rate(run)) * arm.score + self.rate(run) / run.k

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        arm.h += self.rate(run) * (reward / run.width) / (run.k * run.chance)

    def explain_update(self, before: Arm, after: Arm, run: Run, reward: float, words: Words) -> str:
        gain = f"{self.rate(run):.3g} × {reward / run.width:.3g} / ({run.k} × {run.chance:.3g})"
        return f"H = {number(before.h)} + {gain} = {number(after.h)}"
