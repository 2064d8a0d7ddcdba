"""The step loop that all policies share: choose, pay, deliver what is due, and keep score."""

from functools import cache
from typing import Any

import numpy as np
from numba import types

from bandit_core.compiler.native import call_kernel
from bandit_core.compiler.programs import compile_function, compiled_with
from bandit_core.engine.luck import (
    ARMS_TYPE,
    BERNOULLI,
    BINOMIAL,
    CUBE,
    GAUSSIAN,
    MATRIX,
    POISSON,
    RESAMPLED,
    VECTOR,
    Arms,
)
from bandit_core.maths.random_numbers import binomial, poisson
from bandit_core.policies.state import HEADER, RUN_FIELDS, Floats

T, S, LEARNT, RESCORING = (HEADER.index(name) for name in ("t", "s", "learnt", "rescoring"))
CHOICE, PULLED, CHANCE = (RUN_FIELDS.index(name) for name in ("choice", "pulled", "chance"))
# Rows of the tally. The first three are sums over the open bin, and the next three over the whole run, in the order
# of `curves.SERIES`. The last two describe the step at hand.
REWARD, OPTIMAL, BEST, TOTAL_REWARD, TOTAL_OPTIMAL, REGRET, MEAN, PAID = range(8)
TALLY_ROWS = 8
# Entries of the wiring.
CHOOSE, LEARN, RESCORE, RUNS, COUNT_ROW, ESTIMATE_ROW, ALWAYS_ESTIMATED = range(7)
FINE, CHOOSE_FAILED, LEARN_FAILED, ANSWER_FAILED = range(4)


def advance(
    arms: Arms, wiring: Any, state: Floats, cells: Floats, pending: Floats, tally: Floats, unseen: Floats,
    moments: Floats, ends: Any, means: Floats, best: Floats, noise: Floats, start: int, stop: int,
    trace: Floats,
) -> int:  # fmt: skip
    """Play the steps after `start` up to `stop`.

    With no kernel to choose, the choices already in `cells` stand. With none to learn, it stops at the first choice.
    """
    point, late = _bins_before(ends, start + 1), arms.delay > 0 or arms.batch > 1
    for t in range(start, stop):
        state[T], state[S] = t, t + 1
        if wiring[CHOOSE] and not call_kernel(wiring[CHOOSE], state):
            return CHOOSE_FAILED
        if not wiring[LEARN]:
            break
        row = t - start if arms.drift else 0
        _pay(arms, cells[CHOICE], means[row], noise[t - start], tally[MEAN], tally[PAID])
        optimal_before = tally[OPTIMAL, 0]
        _score(arms, best[row], tally)
        if len(trace):
            _record(wiring, len(arms.scales), cells, tally, optimal_before, trace[t - start])
        if late:
            _send(arms, cells, tally[PAID], pending[t % len(pending)])
            _count(cells[CHOICE], 1, unseen)
        else:
            _send(arms, cells, tally[PAID], cells[PULLED:])
        if arms.batch == 1 or (t + 1) % arms.batch == 0:
            first = int(state[LEARNT])
            for pull in range(first, t + 1 - arms.delay):
                if wiring[RESCORE] and pull > first:
                    state[RESCORING] = pull - first
                    if not call_kernel(wiring[CHOOSE], state):
                        return CHOOSE_FAILED
                    state[RESCORING] = 0
                if late:
                    _receive(pending[pull % len(pending)], cells[PULLED:])
                    _count(cells[PULLED], -1, unseen)
                state[LEARNT] = pull + 1
                if not call_kernel(wiring[LEARN], state):
                    return LEARN_FAILED
        if point < len(ends) and t + 1 == ends[point]:
            _close_bin(tally, wiring[RUNS], t + 1 - (ends[point - 1] if point else 0), t + 1, moments[point])
            point += 1
    return FINE


def _bins_before(ends: Any, step: int) -> int:
    low, high = 0, len(ends)
    while low < high:  # np.searchsorted would double the time to compile
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ends[middle] < step else (low, middle)
    return low


def _arm(choice: float) -> Any:
    """An unsigned index, which spares the test for counting from the end."""
    return np.uint32(np.int32(choice))


def _pay(arms: Arms, choices: Floats, means: Floats, noise: Floats, mean: Floats, paid: Floats) -> None:
    lanes = range(len(choices))
    for lane in lanes:
        mean[lane] = means[_arm(choices[lane]), lane]
    if arms.kind == GAUSSIAN:
        for lane in lanes:
            paid[lane] = mean[lane] + arms.noises[_arm(choices[lane])] * noise[lane]
    elif arms.kind == BERNOULLI:
        for lane in lanes:
            scale = arms.scales[_arm(choices[lane])]
            paid[lane] = scale * (noise[lane] < mean[lane])
            mean[lane] *= scale
    else:
        for lane in lanes:
            arm = _arm(choices[lane])
            paid[lane] = _sample(arms, int(arm), mean[lane], noise[lane])
            mean[lane] *= arms.scales[arm]


def _sample(arms: Arms, arm: int, mean: float, noise: float) -> float:
    if arms.kind == BINOMIAL:
        return binomial(noise, arms.scales[arm], mean)
    if arms.kind == POISSON:
        return poisson(noise, mean)
    if arms.kind == RESAMPLED:
        first, last = arms.sample_starts[arm], arms.sample_starts[arm + 1]
        return float(arms.samples[first + int(noise * (last - first))] + (mean - arms.sample_means[arm]))
    return mean * noise


def _score(arms: Arms, best: Floats, tally: Floats) -> None:
    for lane in range(len(best)):
        gap = best[lane] - arms.sign * tally[MEAN, lane]
        optimal = gap <= arms.tie * abs(best[lane])
        tally[OPTIMAL, lane] += optimal
        tally[REGRET, lane] += 0.0 if optimal else gap
    for lane in range(len(best)):
        tally[REWARD, lane] += tally[PAID, lane]
        tally[BEST, lane] += arms.sign * best[lane]


def _record(wiring: Any, arms: int, cells: Floats, tally: Floats, optimal_before: float, entry: Floats) -> None:
    """The first run's pull: arm, reward, whether the arm had the best estimate, was optimal, and regret so far."""
    pulled, top, own = int(cells[CHOICE, 0]), -np.inf, np.nan
    for arm in range(arms):
        if wiring[ALWAYS_ESTIMATED] or cells[wiring[COUNT_ROW] + arm, 0]:
            estimate = cells[wiring[ESTIMATE_ROW] + arm, 0]
            top, own = max(top, estimate), estimate if arm == pulled else own
    entry[0], entry[1], entry[2] = pulled, tally[PAID, 0], own >= top
    entry[3], entry[4] = tally[OPTIMAL, 0] > optimal_before, tally[REGRET, 0]


def _send(arms: Arms, cells: Floats, paid: Floats, slot: Floats) -> None:
    for lane in range(len(paid)):
        slot[0, lane] = cells[CHOICE, lane]
    for lane in range(len(paid)):
        slot[1, lane] = arms.offset + arms.sign * paid[lane]
    for lane in range(len(paid)):
        slot[2, lane] = cells[CHANCE, lane]


def _count(pulled: Floats, change: int, unseen: Floats) -> None:
    for lane in range(len(pulled)):
        unseen[_arm(pulled[lane]), lane] += change


def _receive(slot: Floats, feedback: Floats) -> None:
    for part in range(len(slot)):
        for lane in range(slot.shape[1]):
            feedback[part, lane] = slot[part, lane]


def _close_bin(tally: Floats, runs: int, width: int, step: int, moments: Floats) -> None:
    for lane in range(tally.shape[1]):
        tally[TOTAL_REWARD, lane] += tally[REWARD, lane]
        tally[TOTAL_OPTIMAL, lane] += tally[OPTIMAL, lane]
    for series in range(len(moments)):
        mean, squares = _moments(tally[series], runs)
        steps = 1.0 if series == REGRET else float(width if series < TOTAL_REWARD else step)  # the rest are averages
        moments[series, 0], moments[series, 1] = mean / steps, squares / steps**2
    for series in range(TOTAL_REWARD):
        for lane in range(tally.shape[1]):
            tally[series, lane] = 0


@compiled_with(fastmath={"reassoc"}, forceinline=False)
def _moments(values: Floats, runs: int) -> tuple[float, float]:
    """The mean and the sum of squared deviations. Measuring from the first value keeps digits when means are huge."""
    origin, total, squares = values[0], 0.0, 0.0
    for lane in range(runs):
        total += values[lane] - origin
        squares += (values[lane] - origin) ** 2
    return origin + total / runs, max(squares - total * total / runs, 0.0)


@cache
def compiled_loop() -> Any:
    whole, wholes = types.int64, types.int64[::1]
    arrays = (wholes, VECTOR, MATRIX, CUBE, MATRIX, MATRIX, CUBE, wholes, CUBE, MATRIX, MATRIX)
    return compile_function(advance, whole(ARMS_TYPE, *arrays, whole, whole, MATRIX))
