from collections.abc import Sequence
from math import log

import numpy as np

from bandit_core.hooks.state import Floats
from bandit_core.maths.elementary import quick_log
from bandit_core.worlds.contract import PositiveRewards
from bandit_core.worlds.reward_model import EXPONENTIAL
from bandit_core.worlds.state import TrueArm, WorldRun


class Exponential(PositiveRewards):
    """A waiting time."""

    name = "exponential"
    lowest_mean = 1e-100
    family = EXPONENTIAL

    def noise(self, run: WorldRun) -> float:
        return -quick_log(run.random())

    def reward(self, arm: TrueArm, run: WorldRun) -> float:
        return arm.mean * run.noise

    def largest_sd(self, means: Sequence[float]) -> float:
        return max(means)

    def information(self, arm: TrueArm, best: TrueArm) -> float:
        ratio = arm.mean / best.mean
        return ratio - 1 - log(ratio)

    def chance_below(self, arm: TrueArm, rewards: Floats) -> Floats:
        return -np.expm1(-np.maximum(rewards, 0) / arm.mean)

    def usual_rewards(self, least: float, most: float, width: float) -> tuple[float, float]:
        return 0.0, 4 * most
