from collections.abc import Sequence

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.hooks.hooked import parameter
from bandit_core.hooks.state import Floats
from bandit_core.worlds.contract import Rewards, Size
from bandit_core.worlds.state import TrueArm, WorldRun


class Bernoulli(Rewards):
    """A success or nothing, such as a click. `means` holds the chances."""

    name = "bernoulli"
    lowest_mean = 0.0
    highest_mean = 1.0
    mean_is = "chance"
    per_arm = ("payouts",)

    payouts: tuple[Size, ...] | None = parameter(None, "What a success pays on each arm. Empty: 1.")

    def reward(self, arm: TrueArm, run: WorldRun) -> float:
        return self.payout(arm) * (run.noise < arm.mean)

    def expected(self, arm: TrueArm) -> float:
        return self.payout(arm) * arm.mean

    def payout(self, arm: TrueArm) -> float:
        return 1.0 if self.payouts is None else self.payouts[arm.number]

    def ceiling(self) -> float:
        return 1.0 if self.payouts is None else float(max(self.payouts))

    def pays_whole_numbers(self) -> bool:
        return self.payouts is None

    def check(self, means: Sequence[float]) -> None:
        if self.ceiling() < 1e-100:
            raise InputError("payouts are all 0, but at least one must be above 0.", "payouts")

    def information(self, arm: TrueArm, best: TrueArm) -> float | None:
        return bernoulli_information(arm.mean, best.mean) if self.payouts is None else None

    def chance_below(self, arm: TrueArm, rewards: Floats) -> Floats:
        return np.where(rewards >= self.payout(arm), 1.0, (rewards >= 0) * (1 - arm.mean))


def bernoulli_information(chance: float, best: float) -> float:
    """Infinite where a single reward can rule the arm out."""
    from scipy.special import rel_entr

    return float(rel_entr(chance, best) + rel_entr(1 - chance, 1 - best))
