"""Runs that stop at different times. The functions are compiled into the step loop.

A run that stops changes places with the last live one in the policy's state, so the policy's kernels cover only the
first lanes and stay vectorised. The world keeps the runs in their own order, and pays a stopped one for its answer.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.compiler.native import call_kernel
from bandit_core.engine.feedback import Mail
from bandit_core.hooks.state import Floats


class Race(NamedTuple):
    judge: int  # the address of the kernel that makes the test
    clock: Any  # the start of its header
    is_own: bool  # the policy's own rule may stop without any new reward
    look: int
    last_look: int
    verdicts: Floats  # by lane: the arm to stop on, or below 0
    cells: Floats  # all of the policy's state
    run_in_lane: NDArray[np.int64]
    paid: Floats  # by lane
    pulled: Floats  # by run: its choice or, once it has stopped, its answer
    stop_step: Floats  # by run, or 0


def send_choices(race: Race, choices: Floats) -> None:
    for lane in range(len(choices)):
        race.pulled[race.run_in_lane[lane]] = choices[lane]


def fetch_rewards(race: Race, paid: Floats, live: int) -> None:
    for lane in range(live):
        race.paid[lane] = paid[race.run_in_lane[lane]]


def look(race: Race, policy_clock: Any, mail: Mail, step: int) -> bool:
    """Make the test if it is due, and retire the runs that pass. Returns whether all went well."""
    policy = policy_clock[0]
    judge = race.clock[0]
    has_news = race.is_own or judge.learnt != policy.learnt
    if (race.look > 1 and step % race.look) or step > race.last_look or not has_news:
        return True
    judge.learnt = policy.learnt
    judge._live = policy._live
    if not call_kernel(race.judge, race.clock):
        return False
    for lane in range(policy._live - 1, -1, -1):  # from the last, so that those moved have been seen to
        if race.verdicts[lane] >= 0:
            run = race.run_in_lane[lane]
            race.pulled[run] = race.verdicts[lane]
            race.stop_step[run] = step
            policy._live -= 1
            _change_places(race, mail, lane, policy._live)
    return True


def _change_places(race: Race, mail: Mail, one: int, other: int) -> None:
    lanes = race.run_in_lane
    lanes[one], lanes[other] = lanes[other], lanes[one]
    for rows in (race.cells, mail.arms, mail.rewards, mail.chances, mail.unseen):
        for row in range(len(rows)):
            rows[row, one], rows[row, other] = rows[row, other], rows[row, one]
