"""What the engine knows of each run at its end, for measures to be worked out from."""

from typing import NamedTuple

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
    is_best: NDArray[np.bool_]  # at the last step
    regret_of_arms: Floats  # the regret of pulling each arm at every step
    stop_step: Floats  # or the last step
    has_stopped: NDArray[np.bool_]
    was_best: NDArray[np.bool_]  # when the run stopped, or else at the last step
    errors: Floats  # then: each arm's observed mean minus its true one, in the user's sign


class Setting(NamedTuple):
    """What decides which measures say anything about an experiment."""

    steps: int
    arms_move: bool
    can_stop: bool
    seeks_best_arm: bool
