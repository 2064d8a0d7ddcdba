"""The shape of an arm's amounts, without the amounts themselves.

Sorted amounts are cut into bins, which are narrowest in the tails and hold at least ten each. Two points stand in for
each bin, with its mean and variance and about its skew. That keeps a heavy tail, and names no one's amount.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SMALLEST_BIN = 10
WIDEST_SHARE = 1 / 40
DECIMALS = 4


class Sketch(NamedTuple):
    scores: list[float]  # rising, in sds from the mean
    counts: list[int]

    def deviations(self, sd: float) -> NDArray[np.float64]:
        """A stand-in for each amount, less the mean."""
        scores = np.repeat(self.scores, self.counts)
        return sd * (scores - scores.mean())  # type: ignore[no-any-return]


def sketch_of(amounts: NDArray[np.float64]) -> Sketch:
    """From amounts in rising order."""
    scores = (amounts - amounts.mean()) / (amounts.std() or 1)
    # Most visitors may pay the very same, such as nothing. A bin that mixed them with others would blur both.
    is_usual = scores == scores[len(scores) // 2]
    apart = min(np.count_nonzero(is_usual), np.count_nonzero(~is_usual)) >= SMALLEST_BIN
    parts = [scores[is_usual], scores[~is_usual]] if apart else [scores]
    points, weights = np.concatenate([_two_points_a_bin(part) for part in parts], axis=1)
    distinct, places = np.unique(points.round(DECIMALS), return_inverse=True)
    counts = np.bincount(places, weights).astype(int)
    return Sketch(distinct[counts > 0].tolist(), counts[counts > 0].tolist())


def _two_points_a_bin(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """The points, and how many amounts each stands for."""
    starts = _bin_starts(len(scores))
    sizes = np.diff(starts, append=len(scores))
    means = np.add.reduceat(scores, starts) / sizes
    deviations = scores - np.repeat(means, sizes)
    squares = deviations * deviations
    sds = np.sqrt(np.add.reduceat(squares, starts) / sizes)
    skews = np.add.reduceat(squares * deviations, starts) / sizes / np.maximum(sds, 1e-50) ** 3
    high_share = (1 - skews / np.sqrt(4 + skews**2)) / 2
    highs = np.clip(np.rint(high_share * sizes), 1, np.maximum(sizes - 1, 1))
    lows = sizes - highs
    low_points = means - sds * np.sqrt(highs / np.maximum(lows, 1))
    high_points = means + sds * np.sqrt(lows / highs)
    return np.array([[*low_points, *high_points], [*lows, *highs]])


def _bin_starts(count: int) -> list[int]:
    """Bins widen from both ends to the middle."""
    lower_half = [0]
    while True:
        size = max(SMALLEST_BIN, min(lower_half[-1] // 2, int(count * WIDEST_SHARE)))
        if 2 * (lower_half[-1] + size) + SMALLEST_BIN > count:
            return lower_half + [count - start for start in reversed(lower_half[1:])]
        lower_half.append(lower_half[-1] + size)
