from math import log, sqrt

from bandit_core.policies.contract import ScaledPolicy
from bandit_core.policies.state import Arm, Run


class UCB1(ScaledPolicy):
    """Optimism with a guarantee for any bounded rewards.

    Rule: the largest m + b·√(2 ln t / n).
    Use: when you want logarithmic regret with nothing to tune.
    Fails: it allows for the worst variance, so it over-explores when rates are near 0 or 1.
    Source: Auer, Cesa-Bianchi & Fischer 2002.
    """

    name = "ucb1"
    title = "UCB1"

    def index(self, arm: Arm, run: Run) -> float:
        return arm.mean + run.width * sqrt(2 * log(run.t) / arm.n)
