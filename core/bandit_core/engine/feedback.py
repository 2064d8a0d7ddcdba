"""Getting rewards to a policy, at once or late. The functions are compiled into the step loop."""

from typing import Any, NamedTuple

import numpy as np

from bandit_core.hooks.state import Floats, aligned_zeros


class Feedback(NamedTuple):
    """One pull of each run, as the policy learns it."""

    arm: Floats
    reward: Floats
    chance: Floats


class Mail(NamedTuple):
    """Pulls whose rewards are on their way: a ring of slots, by slot and run."""

    arms: Floats
    rewards: Floats
    chances: Floats
    unseen: Floats  # how many there are, by arm and run

    @classmethod
    def empty(cls, slots: int, arms: int, lanes: int) -> "Mail":
        return cls(*aligned_zeros(3, slots, lanes), unseen=np.zeros((arms, lanes)))  # type: ignore[misc]


def deliver_now(feedback: Feedback, choice: Floats, chance: Floats, paid: Floats, sign: float, offset: float) -> None:
    _copy(choice, feedback.arm)
    _copy(chance, feedback.chance)
    for lane in range(len(paid)):
        feedback.reward[lane] = offset + sign * paid[lane]


def post(mail: Mail, pull: int, choice: Floats, chance: Floats, paid: Floats, sign: float, offset: float) -> None:
    slot = pull % len(mail.arms)
    deliver_now(Feedback(mail.arms[slot], mail.rewards[slot], mail.chances[slot]), choice, chance, paid, sign, offset)
    _count(choice, 1, mail.unseen)


def receive(mail: Mail, pull: int, feedback: Feedback, lanes: int) -> None:
    slot = pull % len(mail.arms)
    _copy(mail.arms[slot], feedback.arm)
    _copy(mail.rewards[slot], feedback.reward)
    _copy(mail.chances[slot], feedback.chance)
    _count(feedback.arm[:lanes], -1, mail.unseen)


def _copy(source: Floats, target: Floats) -> None:
    for lane in range(len(source)):  # assigning a slice would take far longer to compile
        target[lane] = source[lane]


def _count(arms: Floats, change: int, unseen: Floats) -> None:
    for lane in range(len(arms)):
        arm: Any = np.uint32(np.int32(arms[lane]))  # unsigned, which spares the test for counting from the end
        unseen[arm, lane] += change
