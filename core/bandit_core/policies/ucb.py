from math import log, sqrt

from bandit_core.policies.contract import IndexPolicy, parameter
from bandit_core.policies.state import Arm, Run


class UCB(IndexPolicy):
    """The textbook upper confidence bound, with a bonus that you tune.

    Rule: the largest m + c·√(ln s / n).
    Use: on stationary arms, when you can set c near the size of the noise.
    Fails: c is in the units of the reward, so the default explores far too much on small rates.
    Source: Sutton & Barto 2018, section 2.7.
    """

    name = "ucb"
    title = "UCB"
    score_name = "bound"

    c: float = parameter(2.0, "The size of the bonus.", ge=0, le=1e15)

    def index(self, arm: Arm, run: Run) -> float:
        return arm.mean + self.c * sqrt(log(run.s) / arm.n)
