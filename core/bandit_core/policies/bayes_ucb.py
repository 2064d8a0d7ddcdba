from bandit_core.maths.quantile import ANCHOR_STATE, normal_quantile, posterior_quantile
from bandit_core.policies.contract import PosteriorPolicy
from bandit_core.policies.state import Arm, Run


class BayesUCB(PosteriorPolicy):
    """Optimism read off the posterior.

    Rule: the largest posterior quantile at 1 - 1/s.
    Use: for regret near Thompson's, from a rule that draws no random numbers.
    Fails: it trusts the reward model, and assumes that the arms stay as they are.
    Source: Kaufmann, Cappé & Garivier 2012.
    """

    name = "bayes-ucb"
    title = "Bayes-UCB"
    score_name = "quantile"
    arm_state = ANCHOR_STATE
    run_state = ("z",)

    def prepare(self, run: Run) -> None:
        if run.t:
            run.z = normal_quantile(1 / run.s, near=run.z)

    def index(self, arm: Arm, run: Run) -> float:
        return posterior_quantile(arm, run, 1 / run.s, run.z) if run.t else 0.0
