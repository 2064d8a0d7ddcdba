"""What a table with segments allows the true means to be. docs/contexts.md gives the reasons for this model.

A mean is the arm's own, drawn as for any table, plus the segment's level, plus what is particular to that arm in that
segment. Only the last can make personalising pay. Before the table is seen, it is as likely as not that there is none.
Arrays are by segment and arm, which make a cell.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bandit_core.data.inference.truth import CHUNK_CELLS, Scatter, Truth, Uniforms, cautious_sds, pooled_sd
from bandit_core.data.observations import Observations
from bandit_core.hooks.state import Floats
from bandit_core.maths.random_numbers import random_bits

SWEEPS = 30  # which fit the arms' and the segments' levels to an uneven table


class Departures:
    """True departures from 0: none at all, or else a Cauchy or a normal scatter."""

    def __init__(self, gaps: Floats, errors: Floats, freedom: int) -> None:
        """`freedom` counts the independent `gaps`."""
        self._scatter = Scatter(span=float(np.abs(gaps).max()), or_normal=True)
        with np.errstate(divide="ignore"):
            of_some = np.log(self._scatter.likelihoods(gaps, errors)).sum(axis=0)
        of_none = np.sum(-((gaps / errors) ** 2) / 2 - np.log(errors))
        logs = np.append(of_some, of_none).clip(-1e300) * (freedom / len(gaps))
        priors = np.append(np.ones(self._scatter.choices), self._scatter.choices)
        chances = np.exp(logs - logs.max()) * priors
        self._cumulative = np.cumsum(chances) / chances.sum()

    def draw(self, keys: NDArray[np.uint64], gaps: Floats, errors: Floats) -> Floats:
        """By run and departure."""
        luck = Uniforms.of(keys, len(errors))
        places = np.searchsorted(self._cumulative[:-1], luck.shared)
        drawn = self._scatter.draw(0.0, gaps, errors, places % self._scatter.choices, luck)
        drawn[places == self._scatter.choices] = 0
        return drawn


class SegmentTruth:
    def __init__(self, observed: Observations) -> None:
        self._binary = observed.binary
        cells = [segment.arms for segment in observed.segments]
        counts = np.array([[arm.count for arm in arms] for arms in cells], float)
        means = observed.segment_means
        is_filled = counts > 0
        own = means * (1 - means) if observed.binary else np.array([[arm.sd for arm in arms] for arms in cells]) ** 2
        self._unit = _pooled_sd(own, counts) or pooled_sd(observed)

        # A quiet segment says more of how arms differ than a noisy one. Its noise is known after a first fit.
        variances = self._cautious(own, means, np.add(*_fit(means, counts)), counts)
        weights = counts / _by_segment(variances, counts)
        arm_means, levels = _fit(means, weights)
        self._particulars = (means - arm_means - levels) * is_filled / self._unit
        self._errors = np.sqrt(variances / np.maximum(counts, 1))

        if observed.arms[0].like_for_like:
            arm_means = arm_means + _corrections(observed, counts)
        self._arm_means = arm_means
        self._arms = Truth(_with_precision(observed, arm_means, weights.sum(axis=0) / self._unit**2))

        self._level_gaps = levels[:, 0] / self._unit
        self._level_errors = 1 / np.sqrt(weights.sum(axis=1))
        self._levels = Departures(self._level_gaps, self._level_errors, freedom=len(levels) - 1)

        # Fitting has taken some of the noise out of each cell.
        kept_noise = (1 - weights / weights.sum(axis=1, keepdims=True)) * (1 - weights / weights.sum(axis=0))
        restored = self._particulars / np.sqrt(np.maximum(kept_noise, 1e-12))
        freedom = max(int(is_filled.sum()) - sum(counts.shape) + 1, 0)
        self._departures = Departures(restored[is_filled], self._errors[is_filled], freedom)

    def _cautious(self, own: Floats, means: Floats, usual_means: Floats, counts: Floats) -> Floats:
        """The variance of one reward, in the unit, such that neither a rare reward nor the lack of one looks sure.

        It is measured around the usual mean, and is at least the usual one. All are then scaled back to the table's.
        """
        around_usual = own + (means - usual_means) ** 2
        # A thin segment may only have missed the table's rare large rewards, and counts as having had one.
        typical_reward = 1.0 if self._binary else self._unit**2 / max(abs(np.average(means, weights=counts)), 1e-100)
        least = np.minimum(self._unit**2, typical_reward**2 / counts.sum(axis=1, keepdims=True))
        usual = usual_means * (1 - usual_means) if self._binary else _by_segment(around_usual, counts)
        variances = np.maximum(around_usual, np.maximum(usual, least))
        return variances / np.average(variances, weights=counts)  # type: ignore[no-any-return]

    def draw(self, keys: NDArray[np.uint64]) -> Floats:
        """True means by cell and run. Each run's are a pure function of its key."""
        runs_at_once = max(1, CHUNK_CELLS // (32 * self._errors.size))
        chunks = [keys[start : start + runs_at_once] for start in range(0, len(keys), runs_at_once)]
        means = np.concatenate([self._draw(chunk) for chunk in chunks]).T
        return means.clip(0, 1) if self._binary else means

    def _draw(self, keys: NDArray[np.uint64]) -> Floats:
        """What is particular is drawn last, given the rest, so that a well-known cell stays near what it showed."""
        level_keys: NDArray[np.uint64] = random_bits(keys, 0)  # type: ignore[arg-type, assignment]
        cell_keys: NDArray[np.uint64] = random_bits(level_keys, 0)  # type: ignore[arg-type, assignment]
        arms = self._arms.draw(keys).T[:, None]
        levels = self._levels.draw(level_keys, self._level_gaps, self._level_errors)[..., None]
        gaps = self._particulars + (self._arm_means - arms) / self._unit + (self._level_gaps[:, None] - levels)
        particulars = self._departures.draw(cell_keys, gaps.reshape(len(keys), -1), self._errors.ravel())
        return (arms + self._unit * levels).reshape(len(keys), -1) + self._unit * particulars


def _by_segment(values: Floats, weights: Floats) -> Floats:
    return np.average(values, axis=1, weights=weights, keepdims=True)


def _fit(means: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each arm's mean and each segment's level, whose sums come nearest to the cells. The levels average 0."""
    arm_means = np.zeros(means.shape[1])
    for _ in range(SWEEPS):
        levels = _by_segment(means - arm_means, weights)
        levels -= np.average(levels[:, 0], weights=weights.sum(axis=1))
        arm_means = np.average(means - levels, axis=0, weights=weights)
    return arm_means, levels


def _corrections(observed: Observations, counts: Floats) -> Floats:
    """How far comparing within other groups, such as dates, has moved each arm from what its cells show."""
    shown = np.array([arm.mean for arm in observed.arms])
    shared = (counts > 0).all(axis=1)
    if observed.columns.get("segment") in observed.uneven_in and shared.any():
        shown = np.average(observed.segment_means[shared], axis=0, weights=counts[shared].sum(axis=1))
    moves = np.array([arm.fair_mean for arm in observed.arms]) - shown
    return moves - moves.mean()  # type: ignore[no-any-return]


def _pooled_sd(variances: Floats, counts: Floats) -> float:
    """Of one reward around the mean of its cell."""
    return float(np.sqrt((variances * counts).sum() / max(counts.sum() - np.count_nonzero(counts), 1)))


def _with_precision(observed: Observations, means: Floats, precisions: Floats) -> Observations:
    """The arms as they are known within segments, where the differences between segments add no noise."""
    if observed.binary:
        means = means.clip(0, 1)
        variances = np.maximum(means * (1 - means), 1 / observed.size)
    else:
        variances = cautious_sds(observed) ** 2
    arms = []
    for arm, mean, count in zip(observed.arms, means.tolist(), (precisions * variances).tolist(), strict=True):
        arms.append(replace(arm, like_for_like=(mean, count * arm.fair_count / arm.count)))
    return replace(observed, arms=tuple(arms))


@lru_cache(maxsize=4)
def segment_truth_of(observed: Observations) -> SegmentTruth:
    return SegmentTruth(observed)
