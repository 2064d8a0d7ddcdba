"""What the engine knows of each run at its end, for measures to be worked out from."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.hooks.state import Floats


class Stretch(NamedTuple):
    """Sums over some steps, by run."""

    steps: int
    reward: Floats
    optimal_pulls: Floats


class RunRecord(NamedTuple):
    """Of one policy. Arrays are by run, or by arm and run."""

    regret: Floats
    scored: Stretch  # from `score_from` on
    last_tenth: Stretch
    pulls: Floats
    answer: Floats  # the chance that each arm is the policy's answer, which tied arms share
    merits: Floats  # each arm's mean reward at the last step, negated when minimising
    gaps: Floats  # each arm's merit below the best
    is_best: NDArray[np.bool_]  # at the last step
    regret_of_arms: Floats  # the regret of pulling each arm at every step
    stop_step: Floats  # or the last at which it could have
    has_stopped: NDArray[np.bool_]
    was_best: NDArray[np.bool_]  # when the run stopped, or else at the last step
    answer_error: Floats  # then: the answer's observed mean minus its true one, in the user's sign
    ceilings: Floats  # the best mean reward with the context and without it, from `score_from` on

    def of_answer(self, by_arm: Any) -> Floats:
        return weighted(self.answer, by_arm)


def weighted(answer: Floats, by_arm: Any) -> Floats:
    """By run: the answer's figure, averaged over arms that tie."""
    return np.einsum("ar,ar->r", answer, by_arm)  # type: ignore[no-any-return]


class Setting(NamedTuple):
    """What decides which measures say anything about an experiment."""

    steps: int
    arms_move: bool
    can_stop: bool
    seeks_best_arm: bool
    has_context: bool
