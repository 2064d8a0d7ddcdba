from math import log, sqrt

from bandit_core.hooks.hooked import parameter
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.state import Arm, Run

TEXTBOOK_C = 2


class UCB(IndexPolicy):
    """The textbook upper confidence bound, with a bonus that you tune.

    Rule: the largest m + c·√(ln s / n).
    Use: on stationary arms, when you can set c near the size of the noise.
    Fails: c is in the units of the reward, and on small rates even the default explores far too much.
    Source: Sutton & Barto 2018, section 2.7.
    """

    name = "ucb"
    title = "UCB"
    score_name = "bound"

    c: float | None = parameter(None, "The size of the bonus. Empty: the width b, so 2 on the testbed.", ge=0, le=1e15)

    def index(self, arm: Arm, run: Run) -> float:
        c = run.width if self.c is None else self.c
        return arm.mean + c * sqrt(log(run.s) / arm.n)

    def tuned_keys(self) -> set[str]:
        return set() if self.c == TEXTBOOK_C else super().tuned_keys()
