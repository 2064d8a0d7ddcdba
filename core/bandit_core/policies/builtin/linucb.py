from bandit_core.policies.builtin.regression import DoubtingRegression, doubt
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.state import Arm, Run


class LinUCB(DoubtingRegression, IndexPolicy):
    """Optimism about a reward that is linear in the visitor's features.

    Rule: for each arm, A = ridge·I + Σxxᵀ and θ̂ = A⁻¹Σrx. The doubt is u = (b/2)·√(xᵀA⁻¹x), and the largest
    x·θ̂ + α·u wins.
    Use: as the first choice where visitors have features.
    Fails: where rewards are far from linear it grows sure of a wrong fit. Each pull costs the square of the features.
    Source: Li, Chu, Langford & Schapire 2010.
    """

    name = "linucb"
    title = "LinUCB"
    score_name = "bound"

    def index(self, arm: Arm, run: Run) -> float:
        return arm.estimate + self.alpha * doubt(run, arm.leverage)
