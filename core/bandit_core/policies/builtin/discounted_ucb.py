from math import sqrt

from bandit_core.hooks.hooked import parameter
from bandit_core.maths.elementary import quick_log
from bandit_core.policies.builtin.discounting import Discounted
from bandit_core.policies.contract import ScaledPolicy
from bandit_core.policies.state import Arm, Run


class DiscountedUCB(Discounted, ScaledPolicy):
    """UCB whose memory fades.

    Rule: all arms' counts and sums shrink by γ before each new reward. The largest m + 2b·√(ξ ln(Σn) / n).
    Use: on arms that change, with 1/(1-γ) near the time that they stay alike.
    Fails: its bonus is wide, so it never stops exploring heavily.
    Source: Garivier & Moulines 2011.
    """

    name = "discounted-ucb"
    title = "D-UCB"
    run_state = ("all_counts",)

    xi: float = parameter(0.5, "How much to explore.", symbol="ξ", gt=0, le=1e6)

    def index(self, arm: Arm, run: Run) -> float:
        return arm.estimate + 2 * run.width * sqrt(self.xi * quick_log(run.all_counts) / arm.count)

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        run.all_counts = self.gamma * run.all_counts + 1
