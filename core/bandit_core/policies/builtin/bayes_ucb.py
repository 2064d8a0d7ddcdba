from bandit_core.policies.contract import PosteriorPolicy
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.quantile import ARM_STATE, RUN_STATE, posterior_quantile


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
    arm_state = ARM_STATE
    run_state = RUN_STATE

    def index(self, arm: Arm, run: Run) -> float:
        return posterior_quantile(arm, run, tail=1 / run.s) if run.t else 0.0
