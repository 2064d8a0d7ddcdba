from collections.abc import Sequence
from math import sqrt

import numpy as np

from bandit_core.hooks.state import Floats
from bandit_core.maths.random_numbers import poisson
from bandit_core.worlds.contract import PositiveRewards
from bandit_core.worlds.reward_model import POISSON
from bandit_core.worlds.state import TrueArm, WorldRun


class Poisson(PositiveRewards):
    """A count of events, such as orders in an hour."""

    name = "poisson"
    family = POISSON

    def reward(self, arm: TrueArm, run: WorldRun) -> float:
        return poisson(run.noise, arm.mean)

    def largest_sd(self, means: Sequence[float]) -> float:
        return sqrt(max(means))

    def pays_whole_numbers(self) -> bool:
        return True

    def information(self, arm: TrueArm, best: TrueArm) -> float:
        from scipy.special import kl_div

        return float(kl_div(arm.mean, best.mean))

    def chance_below(self, arm: TrueArm, rewards: Floats) -> Floats:
        from scipy.special import pdtr

        return (rewards >= 0) * pdtr(np.floor(np.maximum(rewards, 0)), arm.mean)  # type: ignore[no-any-return]

    def usual_rewards(self, least: float, most: float, width: float) -> tuple[float, float]:
        return max(0.0, least - 4 * sqrt(most)), most + 4 * sqrt(most) + 1
