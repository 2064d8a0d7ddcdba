from bandit_core.policies.contract import PosteriorPolicy
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.posterior import posterior_draw


class Thompson(PosteriorPolicy):
    """Pulls each arm as often as it is likely to be the best.

    Rule: one draw from each arm's posterior, and the largest wins.
    Use: as the first choice for stationary arms. Its randomness also copes well with late feedback.
    Fails: once sure, it is very slow to notice that another arm has improved.
    Source: Chapelle & Li 2011.
    """

    name = "thompson"
    title = "Thompson"
    score_name = "draw"

    def index(self, arm: Arm, run: Run) -> float:
        return posterior_draw(run, arm.n, arm.total)
