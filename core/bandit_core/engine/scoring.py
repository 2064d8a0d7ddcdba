"""Keeping a policy's score in a block of runs. The functions are compiled into the step loop."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.hooks.state import Floats, aligned_zeros
from bandit_core.maths.compiling import compiled_with
from bandit_core.measures.series import BEST, OPTIMAL, REGRET, REWARD, RUNNING_OPTIMAL, RUNNING_REWARD


class Sums(NamedTuple):
    """By run. A bin is the steps that one point of a curve covers."""

    bin_reward: Floats
    bin_optimal: Floats
    bin_best: Floats
    closed_reward: Floats  # over the bins that are closed
    closed_optimal: Floats
    regret: Floats


class Score(NamedTuple):
    sums: Sums
    runs: int  # the lanes beyond these are spare
    bin_ends: NDArray[np.int64]
    moments: Floats  # by bin and series: the mean over runs, and the sum of squared deviations from it
    sample_rows: NDArray[np.int64]  # by bin: its row in `regrets`, or -1
    regrets: NDArray[np.float32]  # by sampled bin and run

    @classmethod
    def empty(
        cls, runs: int, lanes: int, bin_ends: NDArray[np.int64], moments: Floats, sampled: Sequence[int] = ()
    ) -> "Score":
        sums = Sums(*aligned_zeros(len(Sums._fields), lanes))
        sample_rows = np.full(len(bin_ends), -1)
        sample_rows[list(sampled)] = range(len(sampled))
        return cls(sums, runs, bin_ends, moments, sample_rows, np.empty((len(sampled), runs), np.float32))


def keep_score(sums: Sums, paid: Floats, expected: Floats, best: Floats, sign: float, tolerance: float) -> None:
    for lane in range(len(best)):
        gap = best[lane] - sign * expected[lane]
        optimal = gap <= tolerance * abs(best[lane])
        sums.bin_optimal[lane] += optimal
        sums.regret[lane] += 0.0 if optimal else gap
    for lane in range(len(best)):
        sums.bin_reward[lane] += paid[lane]
        sums.bin_best[lane] += sign * best[lane]


def count_bins_before(ends: NDArray[np.int64], step: int) -> int:
    low, high = 0, len(ends)
    while low < high:  # np.searchsorted would double the time to compile
        middle = (low + high) // 2
        if ends[middle] < step:
            low = middle + 1
        else:
            high = middle
    return low


def close_bin(score: Score, number: int) -> None:
    """Make a point of each curve, and start the next bin."""
    sums = score.sums
    so_far = score.bin_ends[number]
    in_bin = so_far - (score.bin_ends[number - 1] if number else 0)
    for lane in range(len(sums.regret)):
        sums.closed_reward[lane] += sums.bin_reward[lane]
        sums.closed_optimal[lane] += sums.bin_optimal[lane]
    point = score.moments[number]
    _summarise(sums.bin_reward, score.runs, in_bin, point[REWARD])
    _summarise(sums.bin_optimal, score.runs, in_bin, point[OPTIMAL])
    _summarise(sums.bin_best, score.runs, in_bin, point[BEST])
    _summarise(sums.closed_reward, score.runs, so_far, point[RUNNING_REWARD])
    _summarise(sums.closed_optimal, score.runs, so_far, point[RUNNING_OPTIMAL])
    _summarise(sums.regret, score.runs, 1, point[REGRET])
    row = score.sample_rows[number]
    if row >= 0:
        for lane in range(score.runs):
            score.regrets[row, lane] = sums.regret[lane]
    for lane in range(len(sums.regret)):
        sums.bin_reward[lane] = 0
        sums.bin_optimal[lane] = 0
        sums.bin_best[lane] = 0


def _summarise(sums: Floats, runs: int, steps: int, moments: Floats) -> None:
    """The moments over runs of an average over steps."""
    mean, squares = _moments(sums, runs)
    moments[0] = mean / float(steps)
    moments[1] = squares / (float(steps) * float(steps))  # a power would take longer to compile


@compiled_with(fastmath={"reassoc"}, forceinline=False)
def _moments(values: Floats, runs: int) -> tuple[float, float]:
    """The mean and the sum of squared deviations. Measuring from the first value keeps digits when means are huge."""
    origin = values[0]
    total = squares = 0.0
    for lane in range(runs):
        deviation = values[lane] - origin
        total += deviation
        squares += deviation * deviation
    return origin + total / runs, max(squares - total * total / runs, 0.0)
