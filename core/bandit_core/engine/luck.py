"""The arms and the noise of a block of runs, drawn once for the whole line-up."""

from bisect import bisect
from functools import cache
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numba import typeof, types
from numpy.typing import NDArray

from bandit_core.compiler.programs import compile_function
from bandit_core.data.inference.truth import truth_of
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.scenario import RANGES, Scenario
from bandit_core.maths.elementary import quick_log
from bandit_core.maths.random_numbers import normal, random_bits, uniform
from bandit_core.policies.state import Floats

KINDS = ("gaussian", "exponential", "bernoulli", "binomial", "poisson", "resampled")
GAUSSIAN, EXPONENTIAL, BERNOULLI, BINOMIAL, POISSON, RESAMPLED = range(len(KINDS))
MEANS, DRIFT, NOISE, POLICY = range(4)  # each run has a key for each of these streams
SLICE_CELLS = 2**17  # a slice of luck fits the processor's cache, and takes milliseconds to use up


class Arms(NamedTuple):
    """A scenario, as compiled code reads it."""

    kind: int
    sign: float
    offset: float
    low: float
    high: float
    drift: float
    tie: float  # the relative gap within which two means are equal
    delay: int
    batch: int
    scales: Floats
    noises: Floats
    samples: Floats  # every arm's observations, sorted, so that the same luck is the same quantile on each arm
    sample_starts: NDArray[np.int64]
    sample_means: Floats

    @classmethod
    def of(cls, scenario: Scenario) -> "Arms":
        model, (low, high, _) = scenario.reward_model, RANGES.get(scenario.kind, RANGES["gaussian"])
        samples = [scenario.amounts(arm) for arm in range(scenario.size)] if scenario.kind == "resampled" else []
        return cls(
            KINDS.index(scenario.kind),
            model.sign,
            model.offset,
            low,
            high,
            scenario.drift,
            1e-15 if scenario.payouts else 0.0,  # 0.1 × 3 is not quite 0.3 × 1
            scenario.delay,
            scenario.batch,
            np.array(scenario.scales),
            np.array(scenario.noises),
            np.concatenate([np.empty(0), *samples]),
            np.cumsum([0, *map(len, samples)], dtype=np.int64),
            np.array(scenario.first_means if samples else [], float),
        )


ARMS_TYPE = typeof(Arms.of(Scenario(arms=1)))
VECTOR, MATRIX, CUBE = types.float64[::1], types.float64[:, ::1], types.float64[:, :, ::1]


class Luck:
    """`means`, `best` and `noise` hold the slice last drawn, by step. Arms that stand still have one row."""

    def __init__(self, experiment: Experiment, arms: Arms, first_run: int, lanes: int, longest: int) -> None:
        scenario, self.arms = experiment.scenario, arms
        seeds: Any = random_bits(random_bits(np.array([experiment.seed], np.uint64), 1), np.arange(1, 5))  # type: ignore[arg-type]
        keys: Any = random_bits(seeds[:, None], np.arange(first_run + 1, first_run + lanes + 1))  # type: ignore[arg-type]
        self.keys = keys
        self._changes = {change.step - 1: change.means for change in scenario.change}
        self._change_times = [*sorted(self._changes), inf]
        self.current = np.empty((scenario.size, lanes))
        if scenario.data and scenario.draws_truth:
            self.current[:] = truth_of(scenario.data.observations).draw(self.keys[MEANS])
        elif scenario.first_means:
            self.current[:] = np.array(scenario.first_means)[:, None]
        else:
            compiled_luck()[0](arms, self.keys[MEANS], scenario.center or 0.0, _spread(scenario), self.current)
        cells = lanes * (scenario.size // 2 + 1 if scenario.drift else scenario.size // 64 + 1)
        self.slice_steps = max(1, min(longest, SLICE_CELLS // cells))
        rows = self.slice_steps if scenario.drift else 1
        self.means, self.best = np.empty((rows, scenario.size, lanes)), np.empty((rows, lanes))
        self.noise = np.empty((self.slice_steps, lanes))

    def draw(self, start: int, stop: int) -> int:
        """Draw the steps after `start`, up to `stop` or as many as make a slice. Returns where the slice ends."""
        stop = int(min(stop, start + self.slice_steps, self._change_times[bisect(self._change_times, start)]))
        if changed := self._changes.get(start):
            self.current[:] = np.array(changed)[:, None]
        settled = 0 if start == 0 or changed else -1
        compiled_luck()[1](self.arms, self.keys, start, stop, settled, self.current, self.means, self.best, self.noise)
        return stop

    def mean_rewards(self) -> Floats:
        """By arm and run, at the last step drawn."""
        return self.current * self.arms.scales[:, None]

    def best_arms(self) -> NDArray[np.bool_]:
        merits = self.arms.sign * self.mean_rewards()
        return merits.max(axis=0) - merits <= self.arms.tie * abs(merits.max(axis=0))  # type: ignore[no-any-return]


def _spread(scenario: Scenario) -> float:
    return 1.0 if scenario.spread is None else scenario.spread


def draw_means(arms: Arms, keys: Any, center: float, spread: float, means: Floats) -> None:
    for arm in range(len(means)):
        for lane in range(len(keys)):
            bits = random_bits(keys[lane], arm + 1)
            means[arm, lane] = center + spread * (normal(bits) if arms.kind == GAUSSIAN else uniform(bits))


def draw_slice(
    arms: Arms,
    keys: Any,
    start: int,
    stop: int,
    settled: int,
    current: Floats,
    means: Floats,
    best: Floats,
    noise: Floats,
) -> None:
    """Row `settled`, if there is one, shows the means as they were set, before any drift."""
    count, lanes = current.shape
    for row in range(stop - start if arms.drift else 1):
        for lane in range(lanes):
            best[row, lane] = -inf
        for arm in range(count):
            if arms.drift and row != settled:
                _walk(arms, keys[DRIFT], (start + row) * count + arm, current[arm])
            _publish(current[arm], arms.sign * arms.scales[arm], means[row, arm], best[row])
    for row in range(stop - start):
        _draw_noise(arms.kind, keys[NOISE], start + row + 1, noise[row])


def _walk(arms: Arms, keys: Any, counter: int, means: Floats) -> None:
    for lane in range(len(means)):
        means[lane] += arms.drift * normal(random_bits(keys[lane], counter))
    if arms.high == 1:  # a chance is reflected at both ends, however far it has overshot
        for lane in range(len(means)):
            means[lane] = abs(means[lane] - 2 * np.rint(means[lane] / 2))
    elif arms.low >= 0:
        for lane in range(len(means)):
            means[lane] = max(abs(means[lane]), arms.low)


def _publish(current: Floats, factor: float, means: Floats, best: Floats) -> None:
    for lane in range(len(current)):
        means[lane] = current[lane]
        best[lane] = max(best[lane], factor * current[lane])


def _draw_noise(kind: int, keys: Any, counter: int, noise: Floats) -> None:
    if kind == GAUSSIAN:
        for lane in range(len(noise)):
            noise[lane] = normal(random_bits(keys[lane], counter))
    else:
        for lane in range(len(noise)):
            noise[lane] = uniform(random_bits(keys[lane], counter))
    if kind == EXPONENTIAL:
        for lane in range(len(noise)):
            noise[lane] = -quick_log(noise[lane])


@cache
def compiled_luck() -> tuple[Any, Any]:
    whole, real = types.int64, types.float64
    return (
        compile_function(draw_means, types.void(ARMS_TYPE, types.uint64[::1], real, real, MATRIX)),
        compile_function(
            draw_slice, types.void(ARMS_TYPE, types.uint64[:, ::1], whole, whole, whole, MATRIX, CUBE, MATRIX, MATRIX)
        ),
    )
