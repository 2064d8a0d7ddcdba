from collections.abc import Sequence
from itertools import repeat
from math import sqrt

from bandit_core.common.errors import InputError
from bandit_core.hooks.hooked import parameter
from bandit_core.hooks.state import Floats
from bandit_core.worlds.contract import Rewards, Sizes
from bandit_core.worlds.state import TrueArm, WorldRun


class Beta(Rewards):
    """A share from 0 to 1, such as how much of a video is watched.

    Rule: the Beta distribution with the arm's mean and sd. A mean that is drawn, or moves, too near 0 or 1 for that sd
    gets the largest sd that it allows.
    """

    name = "beta"
    lowest_mean = 0.0
    highest_mean = 1.0
    per_arm = ("sd",)

    sd: Sizes | None = parameter(None, "The noise: one number, or one for each arm. Empty: 0.1, or less near 0 or 1.")

    def reward(self, arm: TrueArm, run: WorldRun) -> float:
        weight = self.weight(arm)
        return run.beta(weight * arm.mean, weight * (1 - arm.mean)) if weight else arm.mean

    def weight(self, arm: TrueArm) -> float:
        """The sum of the two shapes, or 0 for an arm that has no noise."""
        sd = 0.1 if self.sd is None else self.sd[arm.number]
        if sd < 1e-9 or not 1e-100 < arm.mean < 1:
            return 0.0
        least = 3.0 if self.sd is None else 1e-3
        return max(arm.mean * (1 - arm.mean) / sd**2 - 1, least)

    def ceiling(self) -> float:
        return 1.0

    def check(self, means: Sequence[float]) -> None:
        for mean, sd in zip(means or repeat(0.5), self.sd or (), strict=False):
            limit = sqrt(mean * (1 - mean))
            if sd >= limit and sd > 0:
                wanted = f"below {limit:.3g}" if limit else "to be 0"
                raise InputError(f"sd is {sd:g}, but beta rewards of mean {mean:g} need it {wanted}.", "sd")

    def chance_below(self, arm: TrueArm, rewards: Floats) -> Floats:
        from scipy.special import betainc

        if not (weight := self.weight(arm)):
            return (rewards >= arm.mean).astype(float)
        return betainc(weight * arm.mean, weight * (1 - arm.mean), rewards.clip(0, 1))  # type: ignore[no-any-return]
