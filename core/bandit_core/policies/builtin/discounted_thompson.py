from bandit_core.policies.beliefs import Belief, posterior
from bandit_core.policies.builtin.discounting import Discounted
from bandit_core.policies.contract import PosteriorPolicy
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.posterior import posterior_draw


class DiscountedThompson(Discounted, PosteriorPolicy):
    """Thompson sampling whose memory fades.

    Rule: Thompson on counts and sums that shrink by γ before each new reward. The prior is not discounted.
    Use: on arms that drift or switch, with 1/(1-γ) near the time that they stay alike.
    Fails: on steady arms, or rare rewards, it forgets faster than it can learn.
    Source: Raj & Kalyani 2017.
    """

    name = "discounted-thompson"
    title = "D-Thompson"
    score_name = "draw"

    def index(self, arm: Arm, run: Run) -> float:
        return posterior_draw(run, arm.count, arm.count * arm.estimate)

    def belief(self, arm: Arm, run: Run) -> Belief | None:
        return posterior(run, arm.count, arm.count * arm.estimate)
