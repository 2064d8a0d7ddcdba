from bandit_core.policies.contract import ChancePolicy, parameter
from bandit_core.policies.state import Arm, Run


class Softmax(ChancePolicy):
    """Better estimates get better chances (Boltzmann exploration).

    Rule: chance ∝ exp(Q/τ), with Q from 0.
    Use: when clearly bad arms should be explored less than close rivals.
    Fails: τ must suit the gaps between arms. Too cold is greedy, and too warm is an even split.
    Source: Kuleshov & Precup 2014.
    """

    name = "softmax"
    starts_with_estimates = True

    tau: float | None = parameter(
        None, "The temperature. Empty: a tenth of the width b.", symbol="τ", ge=1e-15, le=1e15
    )

    def preference(self, arm: Arm, run: Run) -> float:
        if self.tau is None:
            return arm.mean * (10 / run.width)
        return arm.mean * (1 / self.tau)
