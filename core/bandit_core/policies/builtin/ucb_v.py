from math import log, sqrt

from bandit_core.policies.contract import ScaledPolicy
from bandit_core.policies.state import Arm, Run


class UCBV(ScaledPolicy):
    """UCB from Bernstein's inequality, with each arm's observed variance.

    Rule: the largest m + √(2 v ln t / n) + 3b ln t / n.
    Use: on long runs where the noise is small against the range of the rewards.
    Fails: its last term makes it slow to settle.
    Source: Audibert, Munos & Szepesvári 2009.
    """

    name = "ucb-v"
    title = "UCB-V"

    def index(self, arm: Arm, run: Run) -> float:
        level = log(run.t) / arm.n
        return arm.mean + sqrt(2 * arm.variance * level) + 3 * run.width * level
