"""The step loop, compiled once for all policies and worlds.

A step is a pipeline: the policy chooses, the world pays, the score is kept, and feedback delivers what is due. Each
stage works on all runs of a block, and takes the named arrays that it needs. Those without a comment are by run.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import typeof, types

from bandit_core.compiler.native import call_kernel
from bandit_core.compiler.programs import compile_function
from bandit_core.engine.feedback import Feedback, Mail, deliver_now, post, receive
from bandit_core.engine.scoring import Score, close_bin, count_bins_before, keep_score
from bandit_core.hooks.layout import CLOCK
from bandit_core.hooks.state import Floats

FINE, CHOOSE_FAILED, PAY_FAILED, LEARN_FAILED = range(4)
PULL = np.dtype([("arm", np.int64), ("reward", float), ("exploit", bool), ("optimal", bool), ("regret", float)])


class Seat(NamedTuple):
    """The policy."""

    choose: int  # the address of its kernel, or 0 to let the choices that are there stand
    learn: int  # or 0 to stop at the first choice
    clock: Any  # the start of its header
    rescores: bool  # whether it chooses afresh between the rewards of a batch
    choice: Floats
    choice_chance: Floats
    feedback: Feedback


class House(NamedTuple):
    """The world."""

    pay: int  # the address of its kernel
    clock: Any
    paid: Floats
    expected: Floats  # of the arm that was pulled
    best: Floats  # by step of the slice and run: the best arm's merit
    moving: bool  # if not, `best` has one row for all steps
    sign: float  # a policy sees offset + sign * reward
    offset: float
    tolerance: float
    delay: int
    batch: int


class Trace(NamedTuple):
    """The first run's pulls, for a replay."""

    pulls: Any  # by step of the slice, or empty
    counts: Floats  # by arm and run
    estimates: Floats
    always_estimated: bool  # whether an arm has an estimate before its first reward


def advance(seat: Seat, house: House, mail: Mail, score: Score, trace: Trace, start: int, stop: int) -> int:
    """Play the steps after `start`, up to `stop`."""
    open_bin = count_bins_before(score.bin_ends, start + 1)
    is_late = house.delay > 0 or house.batch > 1
    for t in range(start, stop):
        set_clock(seat.clock, t)
        if seat.choose and not call_kernel(seat.choose, seat.clock):
            return CHOOSE_FAILED
        if not seat.learn:
            break

        set_clock(house.clock, t)
        if not call_kernel(house.pay, house.clock):
            return PAY_FAILED

        optimal_before = score.bin_optimal[0]
        best = house.best[t - start if house.moving else 0]
        keep_score(score, house.paid, house.expected, best, house.sign, house.tolerance)
        if len(trace.pulls):
            was_optimal = score.bin_optimal[0] > optimal_before
            record(trace, t - start, int(seat.choice[0]), house.paid[0], was_optimal, score.regret[0])

        if is_late:
            post(mail, t, seat.choice, seat.choice_chance, house.paid, house.sign, house.offset)
        else:
            deliver_now(seat.feedback, seat.choice, seat.choice_chance, house.paid, house.sign, house.offset)
        if house.batch == 1 or (t + 1) % house.batch == 0:
            outcome = learn_until(seat, mail, t + 1 - house.delay, is_late)
            if outcome != FINE:
                return outcome

        if open_bin < len(score.bin_ends) and t + 1 == score.bin_ends[open_bin]:
            close_bin(score, open_bin)
            open_bin += 1
    return FINE


def set_clock(clock: Any, t: int) -> None:
    clock[0].t = t
    clock[0].s = t + 1


def learn_until(seat: Seat, mail: Mail, due: int, is_late: bool) -> int:
    """Learn each reward of the first `due` pulls that has not been learnt."""
    clock = seat.clock[0]
    first = clock.learnt
    for pull in range(first, due):
        if seat.rescores and pull > first:
            clock._rescoring = pull - first
            if not call_kernel(seat.choose, seat.clock):
                return CHOOSE_FAILED
            clock._rescoring = 0
        if is_late:
            receive(mail, pull, seat.feedback)
        clock.learnt = pull + 1
        if not call_kernel(seat.learn, seat.clock):
            return LEARN_FAILED
    return FINE


def record(trace: Trace, row: int, arm: int, reward: float, optimal: bool, regret: float) -> None:
    best_estimate = -np.inf
    for other in range(len(trace.counts)):
        if trace.always_estimated or trace.counts[other, 0]:
            best_estimate = max(best_estimate, trace.estimates[other, 0])
    has_estimate = trace.always_estimated or trace.counts[arm, 0] > 0
    pull = trace.pulls[row]
    pull.arm = arm
    pull.reward = reward
    pull.exploit = has_estimate and trace.estimates[arm, 0] >= best_estimate
    pull.optimal = optimal
    pull.regret = regret


@cache
def compiled_loop() -> Any:
    row = np.zeros(1)
    rows = np.zeros((2, 2))
    clock = np.zeros(1, CLOCK)
    examples = (
        Seat(0, 0, clock, False, row, row, Feedback(row, row, row)),
        House(0, clock, row, row, rows, False, 1.0, 0.0, 0.0, 0, 1),
        Mail.empty(slots=2, arms=2, lanes=2),
        Score.empty(runs=1, lanes=2, bin_ends=np.ones(2, np.int64)),
        Trace(np.zeros(1, PULL), rows, rows, False),
    )
    return compile_function(advance, types.int64(*map(typeof, examples), types.int64, types.int64))
