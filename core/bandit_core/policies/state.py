"""What a policy sees: one run and its arms."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bandit_core.hooks.draws import Draws
from bandit_core.hooks.state import Fields, Floats
from bandit_core.maths.elementary import bits_of, float_of
from bandit_core.maths.random_numbers import STRIDE, Bits, random_bits
from bandit_core.maths.vectors import check_sizes, quadratic, quick_dot, triangle_size

WHOLES = ("horizon",)
REALS = ("width", "trials", "reward_origin", "_prior_weight", "_prior_total", "risk", "_risk", "_floor")
ARM_FIELDS = ("n", "total", "mean", "score", "variance")
RUN_FIELDS = (
    # The pull that has just been chosen.
    "choice",
    "_choice_chance",
    "_floored",
    "_verdict",
    # The pull being learnt, which under late feedback is an earlier one.
    "pulled",
    "reward",
    "chance",
    # Randomness.
    "_key",
    "_stream",
    "_rejected",
    # Working values of an index policy's choice.
    "_top_score",
    "_ties",
    # And of a chance policy's.
    "_top_preference",
    "_weight_sum",
    "_chance_sum",
    "_mark",
    "_passed",
    # Whose copy of the policy is in the lane, under `per_segment`. All fields after this one belong to the copy.
    "_segment",
    "_store_at",
)
OWN_CLOCK = ("t", "s", "learnt")  # fields of each copy, which hide those of the header
FEW_FEATURES = 16  # up to which a policy is compiled for their very number
ROUNDED_BITS = 2**22


class Arm(Fields):
    """One arm in one run. Besides these, it has what the policy declares in `arm_state`."""

    NOUN = "arm"
    if TYPE_CHECKING:
        number: int  # from 0
        n: float  # rewards seen
        total: float  # their sum
        mean: float  # their mean, 0 before the first
        variance: float  # their variance, divided by n
        estimate: float  # the mean, unless the policy keeps its own
        score: float  # the latest index or chance


class Run(Draws):
    """One run. Besides these, it has what the policy declares in `run_state`."""

    if TYPE_CHECKING:
        t: int  # pulls made so far
        s: int  # t + 1: the step being played
        learnt: int  # rewards learnt so far, with the one being learnt
        k: int  # the number of arms
        horizon: int  # the number of steps
        family: int  # the reward model, from `worlds.reward_model`
        width: float  # b: the range of bounded rewards, or else twice the largest sd
        trials: float  # binomial trials in a pull, or else 1
        reward_origin: float  # what plays the part of 0 for rewards that have no natural one
        risk: float  # the policy's key of that name
        chance: float  # while learning: the chance that the pull had when it was made
        arms: Sequence[Arm]
        memory: Floats  # as many cells as the policy's `memory_size` asks for
        x: Floats  # the visitor's features. While learning, those of the pull.
        _pairs: Floats  # for few features: their products, from `pair_up`

    def bits(self) -> Bits:
        # The stream is 64 bits, kept in a float's cell and never used as a float.
        stream = np.float64(self._stream).view(Bits) + STRIDE
        self._stream = Bits(stream).view(np.float64)
        return random_bits(stream, 0)

    def any_arm(self) -> int:
        """The number of an arm drawn at random."""
        return int(np.int32(self.random() * self.k))  # through 32 bits, which vectorises

    def quadratic(self, matrix: Floats) -> float:
        """xᵀ·matrix·x, to nine digits. Rounded so, it is the same on any processor, and equal arms tie."""
        check_sizes(len(matrix), triangle_size(len(self.x)))
        # For few features, one long sum is several times quicker than many short ones.
        total = quick_dot(self._pairs, matrix) if len(self._pairs) else quadratic(matrix, self.x)
        return float_of((bits_of(total) + ROUNDED_BITS // 2) & -ROUNDED_BITS)

    def best_estimate(self) -> float:
        best = -np.inf
        for number in range(self.k):
            best = max(best, self.arms[number].estimate)
        return best
