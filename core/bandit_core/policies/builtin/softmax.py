from bandit_core.hooks.hooked import parameter
from bandit_core.policies.contract import ChancePolicy
from bandit_core.policies.state import Arm, Run


class Softmax(ChancePolicy):
    """Better estimates get better chances (Boltzmann exploration).

    Rule: chance ∝ exp(Q/τ), with Q from 0. Without τ, and on rewards with no natural 0, Q starts amid the arms.
    Use: when clearly bad arms should be explored less than close rivals.
    Fails: τ must suit the gaps between arms. Too cold is greedy, and too warm is an even split.
    Source: Kuleshov & Precup 2014.
    """

    name = "softmax"
    preference_name = "Q/τ"
    arm_state = ("estimate",)
    starts_with_estimates = True

    tau: float | None = parameter(
        None, "The temperature. Empty: a tenth of the width b.", symbol="τ", ge=1e-15, le=1e15
    )

    def start(self, arm: Arm, run: Run) -> None:
        if self.tau is None:
            arm.estimate = run.reward_origin

    def preference(self, arm: Arm, run: Run) -> float:
        if self.tau is None:
            return arm.estimate * (10 / run.width)
        return arm.estimate * (1 / self.tau)

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        arm.estimate = arm.mean

    def revision(self) -> int:
        return 2 if self.tau is None else 1
