from math import sqrt

from bandit_core.maths.elementary import quick_log
from bandit_core.policies.contract import ScaledPolicy
from bandit_core.policies.state import Arm, Run


class MOSS(ScaledPolicy):
    """UCB that knows the horizon, with the best possible worst case.

    Rule: the largest m + b·√(max(0, ln(T/(Kn))) / n).
    Use: with many arms and a known number of steps.
    Fails: an arm with T/K pulls gets no bonus, so a rare run stays on the wrong one.
    Source: Audibert & Bubeck 2009.
    """

    name = "moss"
    title = "MOSS"

    def index(self, arm: Arm, run: Run) -> float:
        return arm.mean + run.width * sqrt(max(0.0, quick_log(run.horizon / (run.k * arm.n))) / arm.n)
