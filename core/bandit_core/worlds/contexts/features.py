"""Visitors whose features are drawn, and arms whose means are linear in them."""

from dataclasses import dataclass
from math import inf

from bandit_core.common.errors import InputError
from bandit_core.common.settings import Settings
from bandit_core.hooks.hooked import parameter
from bandit_core.worlds.contexts.base import Context, Visitor
from bandit_core.worlds.contract import Real, Rewards, Size


class FeatureKeys(Settings):
    center: Real = parameter(0.0, "What is added to x·θ. For chances, in log-odds.")
    spread: Size = parameter(1.0, "The sd of each arm's weights θ.")


@dataclass(frozen=True, eq=False)
class DrawnFeatures(Context):
    """x is from N(0, I/d), and each run draws each arm's θ from N(0, spread²·I). A mean is center + x·θ."""

    features: int
    center: float
    spread: float
    is_logistic: bool  # whether that sum is the log-odds of a chance

    @classmethod
    def of(cls, features: int, keys: FeatureKeys, rewards: Rewards) -> "DrawnFeatures":
        ends = (rewards.lowest_mean, rewards.highest_mean)
        if ends not in ((-inf, inf), (0, 1)):
            problem = f"features could give an arm a {rewards.mean_is} that {rewards.name} rewards cannot have"
            raise InputError(f"{problem}. Use gaussian, bernoulli, binomial or beta rewards, or segments.", "rewards")
        return cls(features, keys.center, keys.spread, is_logistic=ends == (0, 1))

    @property
    def size(self) -> int:
        return self.features

    def facts(self, visitor: Visitor) -> list[str]:
        return [f"x{place}={value:+.2f}" for place, value in enumerate(visitor.x.tolist(), 1)]

    def headings(self) -> list[str]:
        return [f"x{place + 1}" for place in range(self.size)]

    def record(self, visitor: Visitor) -> list[float]:
        return visitor.x.tolist()  # type: ignore[no-any-return]
