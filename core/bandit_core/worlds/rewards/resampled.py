from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import InstanceOf

from bandit_core.hooks.state import Floats
from bandit_core.worlds.contract import Rewards
from bandit_core.worlds.state import TrueArm, WorldRun


class Resampled(Rewards):
    """The amounts of a table, moved from their observed mean to the arm's true one. A table chooses it, not a name."""

    name = "resampled"

    # Samples in rising order, so that the same luck is the same quantile on each arm. The arms' own come first.
    amounts: InstanceOf[np.ndarray]
    ends: InstanceOf[np.ndarray]  # of each sample, after a first 0
    observed_means: InstanceOf[np.ndarray]  # by sample
    samples: InstanceOf[np.ndarray]  # which one pays, by segment and arm
    sd: float  # the largest

    def reward(self, arm: TrueArm, run: WorldRun) -> float:
        sample = int(self.samples[int(run.segment) * run.k + arm.number]) if run.sees_segment else arm.number
        first = int(self.ends[sample])
        count = self.ends[sample + 1] - first
        return self.moved(self.amounts[first + int(run.noise * count)], self.observed_means[sample], arm)

    def moved(self, amount: float, observed: float, arm: TrueArm) -> float:
        return amount + (arm.mean - observed)

    def largest_sd(self, means: Sequence[float]) -> float:
        return self.sd

    def chance_below(self, arm: TrueArm, rewards: Floats) -> Floats:
        own: Any = self.amounts[int(self.ends[arm.number]) : int(self.ends[arm.number + 1])]
        moved = np.asarray(self.moved(own, self.observed_means[arm.number], arm))
        return np.searchsorted(moved, rewards, "right") / len(own)


class ResampledShares(Resampled):
    """Amounts from 0 to 1, which stay in that range as they move."""

    name = "resampled"
    lowest_mean = 0.0
    highest_mean = 1.0

    def moved(self, amount: float, observed: float, arm: TrueArm) -> float:
        if arm.mean > observed:
            return amount + (1 - amount) * (arm.mean - observed) / (1 - observed)
        return amount if arm.mean == observed else amount * arm.mean / observed

    def ceiling(self) -> float:
        return 1.0
