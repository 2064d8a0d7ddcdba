"""The step loop, compiled once for all policies and worlds.

A step is a pipeline: a visitor may arrive, the policy chooses, the world pays, the score is kept, feedback delivers
what is due, and a test may stop the run. Each stage works on all runs of a block, and takes the named arrays that it
needs. Those without a comment are by run.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import typeof, types

from bandit_core.compiler.native import call_kernel
from bandit_core.compiler.programs import compile_function
from bandit_core.engine.copies import no_copies
from bandit_core.engine.feedback import Feedback, Mail, deliver_now, post, receive
from bandit_core.engine.scoring import Score, close_bin, count_bins_before, keep_score
from bandit_core.engine.stopping import Race, fetch_rewards, look, send_choices
from bandit_core.engine.visitors import Visitors, count_reward, count_step, meet, tally_pull
from bandit_core.hooks.layout import CLOCK
from bandit_core.hooks.state import Floats

FINE, CHOOSE_FAILED, PAY_FAILED, LEARN_FAILED, JUDGE_FAILED = range(5)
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
    pulled: Floats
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


def advance(
    seat: Seat,
    house: House,
    mail: Mail,
    visitors: Visitors | None,
    race: Race | None,
    score: Score,
    trace: Trace,
    start: int,
    stop: int,
) -> int:
    """Play the steps after `start`, up to `stop`. Without `visitors` or a `race`, their part is compiled away."""
    open_bin = count_bins_before(score.bin_ends, start + 1)
    for t in range(start, stop):
        set_clock(seat.clock, t)
        live = seat.clock[0]._live
        if visitors is not None:  # noqa: SIM102 (Numba prunes only a plain test)
            if seat.choose:
                meet(visitors, t)
                count_step(visitors.copies)
        if live and seat.choose and not call_kernel(seat.choose, seat.clock):
            return CHOOSE_FAILED
        if not seat.learn:
            break
        if race is not None:
            send_choices(race, seat.choice[:live])

        set_clock(house.clock, t)
        if not call_kernel(house.pay, house.clock):
            return PAY_FAILED

        optimal_before = score.sums.bin_optimal[0]
        best = house.best[t - start if house.moving else 0]
        keep_score(score.sums, house.paid, house.expected, best, house.sign, house.tolerance)
        if visitors is not None:
            tally_pull(visitors, t - start, house.pulled[0])
        if len(trace.pulls):
            was_optimal = score.sums.bin_optimal[0] > optimal_before
            record(trace, t - start, int(house.pulled[0]), house.paid[0], was_optimal, score.sums.regret[0])

        if live:
            paid = house.paid
            if race is not None:
                fetch_rewards(race, house.paid, live)
                paid = race.paid[:live]
            outcome = feed_back(seat, house, mail, visitors, t, paid)
            if outcome != FINE:
                return outcome
            if race is not None:  # noqa: SIM102
                if not look(race, seat.clock, mail, t + 1):
                    return JUDGE_FAILED

        if open_bin < len(score.bin_ends) and t + 1 == score.bin_ends[open_bin]:
            close_bin(score, open_bin)
            open_bin += 1
    return FINE


def feed_back(seat: Seat, house: House, mail: Mail, visitors: Visitors | None, t: int, paid: Floats) -> int:
    """`paid` is of the live runs."""
    is_late = house.delay > 0 or house.batch > 1
    choice = seat.choice[: len(paid)]
    chance = seat.choice_chance[: len(paid)]
    if is_late:
        post(mail, t, choice, chance, paid, house.sign, house.offset)
    else:
        deliver_now(seat.feedback, choice, chance, paid, house.sign, house.offset)
    if house.batch == 1 or (t + 1) % house.batch == 0:
        return learn_until(seat, mail, visitors, t + 1 - house.delay, is_late)
    return FINE


def set_clock(clock: Any, t: int) -> None:
    clock[0].t = t
    clock[0].s = t + 1


def learn_until(seat: Seat, mail: Mail, visitors: Visitors | None, due: int, is_late: bool) -> int:
    """Learn each reward of the first `due` pulls that has not been learnt."""
    clock = seat.clock[0]
    first = clock.learnt
    for pull in range(first, due):
        changes = pull - first  # since the scores were worked out
        if visitors is not None:  # noqa: SIM102
            if is_late:
                meet(visitors, pull)
                changes += 1
        if seat.rescores and changes:
            clock._rescoring = changes
            if not call_kernel(seat.choose, seat.clock):
                return CHOOSE_FAILED
            clock._rescoring = 0
        if is_late:
            receive(mail, pull, seat.feedback, clock._live)
        clock.learnt = pull + 1
        if visitors is not None:
            count_reward(visitors.copies)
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


def advance_uncompiled(*arguments: Any) -> int:
    return advance(*map(_with_attributes, arguments))


def _with_attributes(value: Any) -> Any:
    """Compiled code reads the fields of any record as attributes, and Python only those of a recarray."""
    if isinstance(value, tuple):
        return type(value)(*map(_with_attributes, value))
    return value.view(np.recarray) if isinstance(value, np.ndarray) and value.dtype.names else value


@cache
def compiled_loop(has_context: bool, can_stop: bool) -> Any:
    row = np.zeros(1)
    rows = np.zeros((2, 2))
    clock = np.zeros(1, CLOCK)
    examples = (
        Seat(0, 0, clock, False, row, row, Feedback(row, row, row)),
        House(0, clock, row, row, row, rows, False, 1.0, 0.0, 0.0, 0, 1),
        Mail.empty(slots=2, arms=2, lanes=2),
        Visitors(0, clock, row, no_copies(), rows, rows) if has_context else None,
        Race(0, clock, False, 1, 1, row, rows, np.zeros(1, np.int64), row, row, row) if can_stop else None,
        Score.empty(runs=1, lanes=2, bin_ends=np.ones(2, np.int64), moments=np.zeros((2, 2, 2))),
        Trace(np.zeros(1, PULL), rows, rows, False),
    )
    return compile_function(advance, types.int64(*map(typeof, examples), types.int64, types.int64))
