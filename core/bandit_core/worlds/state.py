"""What a world's hooks see: an arm, and a run to draw from."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bandit_core.hooks.draws import Draws
from bandit_core.maths.random_numbers import Bits, random_bits


class TrueArm(NamedTuple):
    number: int  # from 0
    mean: float  # its value in `means`, or as it has since moved


class WorldRun(Draws):
    if TYPE_CHECKING:
        t: int  # pulls made so far
        s: int  # t + 1: the step being played
        k: int  # the number of arms
        horizon: int  # the number of steps
        noise: float  # in `reward`: what the hook `noise` drew for this step
        segment: float  # in `reward`: that of the visitor, from 0

    def bits(self) -> Bits:
        # Each call of a hook starts from its own counter, and the next counter belongs to the next call. So further
        # draws follow from the first one's bits. They are kept in a float's cell and never used as a float.
        bits = random_bits(np.float64(self._stream).view(Bits), 0)
        self._stream = Bits(bits).view(np.float64)
        return bits


class StandInRun:
    """Draws for calling hooks as plain Python, where the seed does not matter."""

    t = 0
    s = 1
    k = 1
    horizon = 1
    noise = 0.0

    def __init__(self) -> None:
        self._generator = np.random.default_rng(0)

    def __getattr__(self, draw: str) -> Any:
        return getattr(self._generator, draw)  # NumPy's draws have the same names and arguments
