"""Quantiles of regret over time, in memory that grows with neither the steps nor the runs."""

from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.errors import InputError
from bandit_core.common.text import brief
from bandit_core.hooks.state import Floats

DIGITS = 3
QUANTILES = {"p10": 0.1, "median": 0.5, "p90": 0.9}  # which records have


class RegretSample(NamedTuple):
    """The regret of the first runs, at some steps. Which run had which is not kept."""

    steps: NDArray[np.int64]
    regrets: NDArray[np.float32]  # by policy, step and run

    def quantiles(self, policy: int, shares: Sequence[float]) -> Floats:
        """By share and step."""
        return np.quantile(self._rounded(policy), shares, axis=1)

    def tallies(self, policy: int) -> list[dict[str, NDArray[np.generic]]]:
        """By step: each distinct regret, and how many runs had it."""
        pairs = (np.unique(regrets, return_counts=True) for regrets in self._rounded(policy))
        return [{"values": values, "counts": counts} for values, counts in pairs]

    def _rounded(self, policy: int) -> Floats:
        """So that it takes little room in a file, and gives the same figures once read back."""
        regrets = self.regrets[policy].astype(float).clip(max=1e37)  # in place of what a float32 overflows to
        decimals = DIGITS - 1 - np.floor(np.log10(np.maximum(regrets, 1e-37)))
        # Only whole powers of ten are exact.
        up, down = 10 ** np.maximum(decimals, 0), 10 ** np.maximum(-decimals, 0)
        return np.round(regrets * up / down) * down / up  # type: ignore[no-any-return]


def check_share(share: float) -> None:
    if not isinstance(share, Real) or not 0 <= share <= 1:
        raise InputError(f"The quantile is {brief(share)}, but it must be one number from 0 to 1, such as 0.5.")
