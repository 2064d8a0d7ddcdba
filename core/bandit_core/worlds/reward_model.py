"""What a scenario tells a policy about its rewards."""

from dataclasses import dataclass
from typing import Any, TypeVar

Value = TypeVar("Value", float, Any)  # a number or an array

# The rows of the reward-model table in docs/scenarios.md. Plain integers, because compiled code compares them.
BOUNDED, GAUSSIAN, POISSON, EXPONENTIAL = range(4)


@dataclass(frozen=True)
class RewardModel:
    """Policies always maximise. They see `offset + sign * reward`, which for bounded rewards lies in 0..`width`."""

    family: int
    width: float
    trials: int = 1
    sign: float = 1.0
    offset: float = 0.0
    origin: float = 0.0  # on the policy's scale: the middle of the arms, for rewards that could lie anywhere

    def in_user_units(self, value: Value) -> Value:
        return self.sign * (value - self.offset) + 0.0  # adding 0 turns -0 into 0
