"""What a table allows the true means to be. docs/your-data.md gives the reasons for this model.

On a scale where one reward has sd 1, the arms lie around a common centre, with Cauchy scatter of scale τ. The centre
has a flat prior, and log τ a uniform one. A Cauchy is a mixture of normals, so given the centre, τ and an arm's own
normal width, all is Gaussian. Each of those three is summed over a grid.
"""

from functools import lru_cache
from math import pi
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.data.observations import Observations
from bandit_core.hooks.state import Floats
from bandit_core.maths.random_numbers import random_bits, uniform

TAUS = np.geomspace(1e-4, 1, 25)
WIDTH_STEP = 0.5  # between the logarithms of neighbouring widths
MOST_FITTED_ARMS = 1000  # more would add little to what is known of the centre and τ
CHUNK_CELLS = 2**18
SAMPLE_CELLS = 200_000


class Uniforms(NamedTuple):
    """Uniform numbers by run, and for each value."""

    shared: Floats
    of_widths: Floats
    of_values: Floats

    @classmethod
    def of(cls, keys: NDArray[np.uint64], values: int) -> "Uniforms":
        luck: Floats = uniform(random_bits(keys[:, None], np.arange(1, 2 * values + 2)))  # type: ignore[arg-type, assignment]
        return cls(luck[:, 0], luck[:, 1 : values + 1], luck[:, values + 1 :])


class Scatter:
    """How true values lie around a centre, for each τ. `span` is about the largest gap that it has to explain."""

    def __init__(self, span: float, or_normal: bool = False) -> None:
        self.widths = np.exp(np.arange(np.log(TAUS[0] / 5), np.log(100 * max(1.0, span)), WIDTH_STEP))
        ratios = TAUS[:, None] / self.widths
        self._width_chances = np.sqrt(2 / pi) * WIDTH_STEP * ratios * np.exp(-(ratios**2) / 2)  # by τ and width
        if or_normal:  # as many more choices, in each of which all values have about the width τ
            nearness = np.maximum(1 - np.abs(np.log(ratios)) / WIDTH_STEP, 0)
            self._width_chances = np.vstack([self._width_chances, nearness])
        self.choices = len(self._width_chances)

    def _densities(self, gaps: Floats, errors: Floats) -> Floats:
        """How likely each observed gap from the centre is, for each width along a new last axis."""
        variances = errors[..., None] ** 2 + self.widths**2
        return np.exp(gaps[..., None] ** 2 / (-2 * variances)) / np.sqrt(variances)  # type: ignore[no-any-return]

    def likelihoods(self, gaps: Floats, errors: Floats) -> Floats:
        """By gap and τ."""
        return self._densities(gaps, errors) @ self._width_chances.T  # type: ignore[no-any-return]

    def draw(
        self, centres: Floats | float, gaps: Floats, errors: Floats, tau_places: NDArray[np.intp], luck: Uniforms
    ) -> Floats:
        """True values by run and gap, given each run's centre and τ."""
        from scipy.special import ndtri

        chances = np.cumsum(self._densities(gaps, errors) * self._width_chances[tau_places, None], axis=-1)
        widths = self.widths[(chances < luck.of_widths[..., None] * chances[..., -1:]).sum(axis=-1)]
        trust = widths**2 / (widths**2 + errors**2)  # in the observed gap, against the centre
        return centres + trust * gaps + np.sqrt(trust) * errors * ndtri(luck.of_values)  # type: ignore[no-any-return]


class Truth:
    def __init__(self, observed: Observations) -> None:
        self._binary = observed.binary
        means = np.array([arm.fair_mean for arm in observed.arms])
        counts = np.array([arm.fair_count for arm in observed.arms])
        if observed.binary:  # Anscombe's form, under which no successes is not certainty
            self._origin = 0.0
            self._unit = 1.0
            self._scores = 2 * np.arcsin(np.sqrt((means * counts + 3 / 8) / (counts + 3 / 4)))
            self._errors = 1 / np.sqrt(counts + 1 / 2)
        else:
            self._origin = float(means.mean())
            self._unit = pooled_sd(observed)
            self._scores = (means - self._origin) / self._unit
            self._errors = cautious_sds(observed) / self._unit / np.sqrt(counts)
        self._scatter = Scatter(span=float(np.ptp(self._scores)))
        self._centres, chances = self._fit()
        self._cumulative = np.cumsum(chances) / chances.sum()

    def _fit(self) -> tuple[Floats, Floats]:
        """A grid of centres, and the posterior by centre and τ. The grid is made finer where the posterior lies."""
        fitted = np.unique(np.linspace(0, len(self._scores) - 1, MOST_FITTED_ARMS).astype(int))
        scores = self._scores[fitted]
        errors = self._errors[fitted]
        landmarks = np.argsort(scores)[np.linspace(0, len(scores) - 1, 7).astype(int)]
        reaches = np.array([0.5, 1, 2, 4, 16, 64])
        nearby = scores[landmarks, None] + errors[landmarks, None] * np.concatenate([-reaches, [0], reaches])
        coarse = np.unique([*nearby.ravel(), scores.min() - 3, scores.max() + 3])
        centres = coarse
        chances = self._posterior(coarse, scores, errors)
        for points in (40, 120):
            masses = chances.sum(axis=1)
            quantiles = (np.arange(points) + 0.5) / points * masses.sum()
            centres = np.unique([*coarse, *np.interp(quantiles, np.cumsum(masses) - masses / 2, centres)])
            chances = self._posterior(centres, scores, errors)
        return centres, chances

    def _posterior(self, centres: Floats, scores: Floats, errors: Floats) -> Floats:
        logs = np.empty((len(centres), len(TAUS)))
        for place, centre in enumerate(centres):
            logs[place] = np.log(self._scatter.likelihoods(scores - centre, errors)).sum(axis=0)
        return np.exp(logs - logs.max()) * np.gradient(centres)[:, None]  # type: ignore[no-any-return]

    def draw(self, keys: NDArray[np.uint64]) -> Floats:
        """True means by arm and run. Each run's are a pure function of its key."""
        runs_at_once = max(1, CHUNK_CELLS // (len(self._scores) * len(self._scatter.widths)))
        chunks = [keys[start : start + runs_at_once] for start in range(0, len(keys), runs_at_once)]
        scores = np.concatenate([self._draw_scores(chunk) for chunk in chunks]).T
        if self._binary:
            return np.sin(scores.clip(0, pi) / 2) ** 2  # type: ignore[no-any-return]
        return self._origin + self._unit * scores

    def _draw_scores(self, keys: NDArray[np.uint64]) -> Floats:
        luck = Uniforms.of(keys, len(self._scores))
        centre_places, tau_places = np.divmod(np.searchsorted(self._cumulative[:-1], luck.shared), len(TAUS))
        centres = self._centres[centre_places, None]
        return self._scatter.draw(centres, self._scores - centres, self._errors, tau_places, luck)


@lru_cache(maxsize=4)
def truth_of(observed: Observations) -> Truth:
    return Truth(observed)


@lru_cache(maxsize=4)
def plausible_means(observed: Observations) -> Floats:
    """Many truths, by arm and draw. They are the same whatever the seed."""
    draws = int(np.clip(SAMPLE_CELLS // len(observed.arms), 200, 20_000))
    return truth_of(observed).draw(random_bits(np.ones(1, np.uint64), np.arange(1, draws + 1)))  # type: ignore[arg-type]


def pooled_sd(observed: Observations) -> float:
    """Of one amount around its arm's mean. It is widened as Student's t would be, since few amounts say little."""
    arms = observed.arms
    squares = sum(arm.count * (arm.sd or 0) ** 2 for arm in arms)
    if not squares:  # no arm has varied yet, which does not show that none can
        return float(np.std([arm.mean for arm in arms]) / np.sqrt(observed.size / len(arms))) or 1e-100
    return float(np.sqrt(squares / max(observed.size - len(arms) - 2, 0.5)))


def cautious_sds(observed: Observations) -> Floats:
    """At least the pooled one: under a heavy tail, an arm that has met no large amount only looks steady."""
    return np.maximum([arm.sd or 0.0 for arm in observed.arms], pooled_sd(observed))
