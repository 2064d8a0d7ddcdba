from math import log

from bandit_core.hooks.hooked import parameter
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.divergence import kl_bound


class KLUCB(IndexPolicy):
    """The tightest upper bound that the reward model allows.

    Rule: the largest q with n·d(m, q) ≤ ln t + c·ln max(1, ln t).
    Use: on clicks and conversions, above all rare ones. It meets the Lai-Robbins bound.
    Fails: after a change, an arm's long past outweighs its present.
    Source: Garivier & Cappé 2011.
    """

    name = "kl-ucb"
    title = "KL-UCB"
    score_name = "bound"

    c: float = parameter(0.0, "Extra exploration. The proof needs 3, and 0 does better.", ge=0, le=1000)

    def index(self, arm: Arm, run: Run) -> float:
        return kl_bound(run, arm.mean, (log(run.t) + self.c * log(max(1.0, log(run.t)))) / arm.n)
