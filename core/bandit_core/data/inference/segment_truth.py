"""What a table with segments allows the true means to be. docs/contexts.md gives the reasons for this model.

A mean is the arm's own, drawn as for any table, plus the segment's level, plus what is particular to that arm in that
segment. Only the last can make personalising pay. Before the table is seen, it is as likely as not that there is none.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bandit_core.data.inference.truth import CHUNK_CELLS, Luck, Scatter, pooled_sd, truth_of
from bandit_core.data.observations import Observations
from bandit_core.hooks.state import Floats
from bandit_core.maths.random_numbers import random_bits

SWEEPS = 30  # which take the arms' and the segments' levels out of an uneven table


class Departures:
    """True departures from 0: none at all, or else a Cauchy or a normal scatter."""

    def __init__(self, gaps: Floats, errors: Floats, freedom: int, inflation: Floats | float = 1.0) -> None:
        """`freedom` counts the independent `gaps`. Fitting has shrunk their noise, and `inflation` restores it."""
        self._gaps = gaps
        self._errors = errors
        self._scatter = Scatter(span=float(np.abs(gaps).max()), or_normal=True)
        restored = gaps * inflation
        with np.errstate(divide="ignore"):
            of_some = np.log(self._scatter.likelihoods(restored, errors)).sum(axis=0)
        of_none = np.sum(-((restored / errors) ** 2) / 2 - np.log(errors))
        logs = np.append(of_some, of_none) * freedom / len(gaps)
        chances = np.exp(logs - logs.max()) * np.append(np.ones(self._scatter.choices), self._scatter.choices)
        self._cumulative = np.cumsum(chances) / chances.sum()

    def draw(self, keys: NDArray[np.uint64]) -> Floats:
        """By run and departure."""
        luck = Luck.of(keys, len(self._gaps))
        places = np.searchsorted(self._cumulative[:-1], luck.shared)
        drawn = self._scatter.draw(0.0, self._gaps, self._errors, places % self._scatter.choices, luck)
        drawn[places == self._scatter.choices] = 0
        return drawn


class SegmentTruth:
    def __init__(self, observed: Observations) -> None:
        self._observed = observed
        cells = [segment.arms for segment in observed.segments]
        counts = np.array([[arm.count for arm in arms] for arms in cells], float)
        means = observed.segment_means
        self._counts = counts
        self._filled = counts > 0
        self._shares = counts.sum(axis=1) / counts.sum()

        offsets = means - [arm.fair_mean for arm in observed.arms]
        particulars = self._without_levels(offsets, SWEEPS)
        levels = self._by_segment(offsets - particulars)
        self._centre = self._shares @ levels

        own = means * (1 - means) if observed.binary else np.array([[arm.sd for arm in arms] for arms in cells]) ** 2
        self._unit = _pooled_sd(own, counts) or pooled_sd(observed)
        variances = self._cautious(own, particulars, means - particulars) / self._unit**2

        level_errors = np.sqrt(self._by_segment(variances) / counts.sum(axis=1))
        self._levels = Departures((levels - self._centre) / self._unit, level_errors, freedom=len(levels) - 1)
        kept_noise = (1 - counts / counts.sum(axis=1, keepdims=True)) * (1 - counts / counts.sum(axis=0))
        self._particulars = Departures(
            gaps=particulars[self._filled] / self._unit,
            errors=np.sqrt(variances[self._filled] / counts[self._filled]),
            freedom=max(int(self._filled.sum()) - sum(counts.shape) + 1, 0),
            inflation=1 / np.sqrt(np.maximum(kept_noise[self._filled], 1e-6)),
        )

    def _cautious(self, own: Floats, particulars: Floats, usual_means: Floats) -> Floats:
        """The variance of one reward in each cell, such that neither a rare reward nor the lack of one looks sure.

        It is measured around the usual mean, and is at least the usual one. All are then scaled back to the table's.
        """
        around_usual = own + particulars**2
        if self._observed.binary:  # a segment with no success yet counts as having had one
            least = np.minimum(1 / self._counts.sum(axis=1, keepdims=True), self._unit**2)
            usual = np.maximum(usual_means * (1 - usual_means), least)
        else:
            usual = np.maximum(self._by_segment(around_usual)[:, None], self._unit**2)
        variances = np.maximum(around_usual, usual)
        return variances * self._unit**2 / np.average(variances, weights=self._counts)  # type: ignore[no-any-return]

    def _by_segment(self, values: Floats) -> Floats:
        """The mean over each segment's rows."""
        return (values * self._counts).sum(axis=-1) / self._counts.sum(axis=-1)  # type: ignore[no-any-return]

    def _without_levels(self, values: Floats, sweeps: int) -> Floats:
        """Less each segment's and each arm's mean. A cell with no rows has nothing particular."""
        for _ in range(sweeps):
            values = values - self._by_segment(values)[..., None]
            values = values - (values * self._counts).sum(axis=-2, keepdims=True) / self._counts.sum(axis=0)
        return values * self._filled

    def draw(self, keys: NDArray[np.uint64]) -> Floats:
        """True means by segment and arm, flattened, and by run. Each run's are a pure function of its key."""
        runs_at_once = max(1, CHUNK_CELLS // (32 * self._counts.size))
        chunks = [keys[start : start + runs_at_once] for start in range(0, len(keys), runs_at_once)]
        means = np.concatenate([self._draw(chunk) for chunk in chunks]).reshape(len(keys), -1).T
        return means.clip(0, 1) if self._observed.binary else means

    def _draw(self, keys: NDArray[np.uint64]) -> Floats:
        arms = truth_of(self._observed).draw(keys).T
        levels = self._levels.draw(random_bits(keys, 0))  # type: ignore[arg-type]
        levels -= (levels * self._shares).sum(axis=1, keepdims=True)
        particulars = np.zeros((len(keys), *self._counts.shape))
        particulars[:, self._filled] = self._particulars.draw(random_bits(random_bits(keys, 0), 0))  # type: ignore[arg-type]
        departures = levels[..., None] + self._without_levels(particulars, sweeps=3)
        return arms[:, None] + (self._centre + self._unit * departures)  # type: ignore[no-any-return]


def _pooled_sd(variances: Floats, counts: Floats) -> float:
    """Of one reward around the mean of its cell."""
    return float(np.sqrt((variances * counts).sum() / max(counts.sum() - np.count_nonzero(counts), 1)))


@lru_cache(maxsize=4)
def segment_truth_of(observed: Observations) -> SegmentTruth:
    return SegmentTruth(observed)
