from math import sqrt

import numpy as np

from bandit_core.common.limits import MAX_TRIALS
from bandit_core.hooks.hooked import parameter
from bandit_core.hooks.state import Floats
from bandit_core.maths.random_numbers import binomial
from bandit_core.worlds.contract import Rewards
from bandit_core.worlds.rewards.bernoulli import bernoulli_information
from bandit_core.worlds.state import TrueArm, WorldRun


class Binomial(Rewards):
    """The successes in a number of trials. `means` holds the chances in one trial."""

    name = "binomial"
    lowest_mean = 0.0
    highest_mean = 1.0
    mean_is = "chance per trial"

    trials: int = parameter(10, "Trials in each pull.", ge=1, le=MAX_TRIALS)

    def reward(self, arm: TrueArm, run: WorldRun) -> float:
        return binomial(run.noise, float(self.trials), arm.mean)

    def expected(self, arm: TrueArm) -> float:
        return self.trials * arm.mean

    def ceiling(self) -> float:
        return float(self.trials)

    def trials_in_a_pull(self) -> int:
        return self.trials

    def pays_whole_numbers(self) -> bool:
        return True

    def information(self, arm: TrueArm, best: TrueArm) -> float:
        return self.trials * bernoulli_information(arm.mean, best.mean)

    def chance_below(self, arm: TrueArm, rewards: Floats) -> Floats:
        from scipy.special import bdtr

        return (rewards >= 0) * bdtr(np.floor(rewards).clip(0, self.trials), self.trials, arm.mean)  # type: ignore[no-any-return]

    def usual_rewards(self, least: float, most: float, width: float) -> tuple[float, float]:
        return max(0.0, least - 4 * sqrt(most)), min(most + 4 * sqrt(most) + 1, self.trials)
