from bandit_core.maths.elementary import quick_log
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.divergence import kl_bound


class KLUCBPlus(IndexPolicy):
    """KL-UCB with less exploration of arms that are often pulled.

    Rule: the largest q with n·d(m, q) ≤ ln(t/n).
    Use: in place of KL-UCB, for lower regret on most problems.
    Fails: its regret varies more from run to run, and it assumes that the arms stay as they are.
    Source: Garivier & Cappé 2011.
    """

    name = "kl-ucb-plus"
    title = "KL-UCB+"
    score_name = "bound"

    def index(self, arm: Arm, run: Run) -> float:
        return kl_bound(run, arm.mean, quick_log(run.t / arm.n) / arm.n)
