from math import log, sqrt

from bandit_core.policies.contract import ScaledPolicy
from bandit_core.policies.state import Arm, Run


class UCB1Tuned(ScaledPolicy):
    """UCB1 with a smaller bonus for steady arms.

    Rule: the largest m + b·√((ln t / n)·min(¼, v/b² + √(2 ln t / n))).
    Use: in place of UCB1, which it nearly always beats.
    Fails: it has no proof, and on very rare rewards it still explores more than KL-UCB.
    Source: Auer, Cesa-Bianchi & Fischer 2002.
    """

    name = "ucb1-tuned"
    title = "UCB1-Tuned"

    def index(self, arm: Arm, run: Run) -> float:
        level = log(run.t) / arm.n
        return arm.mean + run.width * sqrt(level * min(0.25, arm.variance / run.width**2 + sqrt(2 * level)))
