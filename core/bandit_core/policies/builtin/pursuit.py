from bandit_core.hooks.hooked import parameter
from bandit_core.policies.contract import ChancePolicy
from bandit_core.policies.state import Arm, Run


class Pursuit(ChancePolicy):
    """Chances chase the arm that looks best.

    Rule: chances start even. After each update they move a share β toward the best Q.
    Use: for a smooth slide from an even split to one arm.
    Fails: with a large β it settles before the estimates have, and never comes back.
    Source: Kuleshov & Precup 2014.
    """

    name = "pursuit"
    arm_state = ("share",)
    run_state = ("leader",)
    starts_with_estimates = True

    beta: float = parameter(0.01, "How fast the chances move.", symbol="β", gt=0, le=1)

    def start(self, arm: Arm, run: Run) -> None:
        arm.share = 1 / run.k

    def chance(self, arm: Arm, run: Run) -> float:
        return arm.share

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        best = run.best_estimate()
        ties = 0
        for number in range(run.k):
            if run.arms[number].mean == best:
                ties += 1
                if ties == 1 or run.random() * ties < 1:
                    run.leader = number

    def learn_all(self, arm: Arm, run: Run, reward: float, pulled: bool) -> None:
        arm.share += self.beta * ((arm.number == run.leader) - arm.share)
