from collections.abc import Sequence
from math import sqrt

import numpy as np

from bandit_core.hooks.hooked import parameter
from bandit_core.hooks.state import Floats
from bandit_core.maths.elementary import quick_exp, quick_log
from bandit_core.worlds.contract import PositiveRewards, Sizes
from bandit_core.worlds.state import TrueArm, WorldRun


class Lognormal(PositiveRewards):
    """A positive amount with a heavy tail, such as what a customer spends.

    Rule: the lognormal distribution with the arm's mean and sd.
    """

    name = "lognormal"
    lowest_mean = 1e-100
    per_arm = ("sd",)

    sd: Sizes = parameter(1.0, "The noise: one number, or one for each arm.")

    def noise(self, run: WorldRun) -> float:
        return run.normal()

    def reward(self, arm: TrueArm, run: WorldRun) -> float:
        variance = self.log_variance(arm)
        return arm.mean * quick_exp(sqrt(variance) * run.noise - variance / 2)

    def log_variance(self, arm: TrueArm) -> float:
        """Of the reward's logarithm."""
        squared = (self.sd[arm.number] / arm.mean) ** 2
        return squared if squared < 1e-8 else quick_log(1 + squared)  # the sum would round a tiny one away

    def largest_sd(self, means: Sequence[float]) -> float:
        return max(self.sd)

    def chance_below(self, arm: TrueArm, rewards: Floats) -> Floats:
        from scipy.special import ndtr

        variance = max(self.log_variance(arm), 1e-200)
        logs = np.log(np.maximum(rewards, 1e-200) / arm.mean)
        return ndtr((logs + variance / 2) / sqrt(variance))  # type: ignore[no-any-return]
