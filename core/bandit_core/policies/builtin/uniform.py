from bandit_core.policies.contract import ChancePolicy
from bandit_core.policies.state import Arm, Run


class Uniform(ChancePolicy):
    """Any arm at random: the even A/B split.

    Rule: every arm has the chance 1/K at every step.
    Use: as the baseline, or when even estimates of all arms matter more than reward.
    Fails: it never uses what it learns, so its regret grows in a straight line.
    """

    name = "uniform"
    title = "even split"

    def chance(self, arm: Arm, run: Run) -> float:
        return 1 / run.k
