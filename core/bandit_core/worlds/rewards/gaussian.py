from collections.abc import Sequence
from math import inf

from bandit_core.common.errors import InputError
from bandit_core.hooks.hooked import parameter
from bandit_core.hooks.state import Floats
from bandit_core.worlds.contract import Real, Rewards, Size, Sizes
from bandit_core.worlds.state import TrueArm, WorldRun


class Gaussian(Rewards):
    """The mean plus normal noise."""

    name = "gaussian"
    per_arm = ("sd",)

    center: Real = parameter(0.0, "The centre of the drawn means.")
    spread: Size = parameter(1.0, "The sd of the drawn means.")
    sd: Sizes = parameter(1.0, "The noise: one number, or one for each arm.")

    def first_mean(self, arm: TrueArm, run: WorldRun) -> float:
        if self.low is None or self.high is None:
            return self.center + self.spread * run.normal()
        return self.low + (self.high - self.low) * run.random()

    def noise(self, run: WorldRun) -> float:
        return run.normal()

    def reward(self, arm: TrueArm, run: WorldRun) -> float:
        return arm.mean + self.sd[arm.number] * run.noise

    def largest_sd(self, means: Sequence[float]) -> float:
        return max(self.sd)

    def drawn_means(self) -> tuple[float, float]:
        if (self.low is None) != (self.high is None):
            raise InputError(
                "Gaussian arms need both low and high, or neither.", "high" if self.high is None else "low"
            )
        return (self.center, self.center) if self.low is None or self.high is None else (self.low, self.high)

    def information(self, arm: TrueArm, best: TrueArm) -> float:
        sd = self.sd[arm.number]
        return (arm.mean - best.mean) ** 2 / (2 * sd**2) if sd > 1e-100 else inf

    def chance_below(self, arm: TrueArm, rewards: Floats) -> Floats:
        from scipy.special import ndtr

        return ndtr((rewards - arm.mean) / max(self.sd[arm.number], 1e-100))  # type: ignore[no-any-return]
