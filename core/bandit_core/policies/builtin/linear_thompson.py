from bandit_core.policies.beliefs import Belief, NormalBelief
from bandit_core.policies.builtin.regression import DoubtingRegression, doubt
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.state import Arm, Run


class LinearThompson(DoubtingRegression, IndexPolicy):
    """Thompson sampling on a reward that is linear in the visitor's features.

    Rule: with the estimate and doubt of linucb, the largest x·θ̂ + α·u·z, z being a normal draw for each arm.
    Use: with features and late feedback, where its randomness spreads a batch over the arms.
    Fails: with many features it explores too long. Lower α.
    Source: Agrawal & Goyal 2013.
    """

    name = "linear-thompson"
    title = "linear Thompson"
    score_name = "draw"

    def index(self, arm: Arm, run: Run) -> float:
        return arm.estimate + self.alpha * doubt(run, arm.leverage) * run.normal()

    def belief(self, arm: Arm, run: Run) -> Belief:
        return NormalBelief(arm.estimate, self.alpha * doubt(run, arm.leverage))
