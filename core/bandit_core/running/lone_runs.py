"""A block of one run, and ways to look into it. Replays and traces share them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.state import Floats, State
from bandit_core.policies.contract import Policy
from bandit_core.policies.features import uses_context
from bandit_core.policies.statistics.evidence import threshold
from bandit_core.running.decisions import MOST_ARMS, blaming
from bandit_core.worlds.contexts.base import Crowd, Visitor
from bandit_core.worlds.reward_model import RewardModel

if TYPE_CHECKING:
    from bandit_core.engine.block import Block
    from bandit_core.engine.player import Player


class Trial(NamedTuple):
    """How a stopping rule stands."""

    evidence: float  # NaN for a rule of the policy's own that does not say
    threshold: float
    stop_step: int  # or 0
    answer: int | None  # the arm that it stopped on


def lone_run(
    experiment: Experiment, places: Sequence[int], run: int, debug: bool = False, uncompiled: bool = False
) -> "Block":
    """A block of just one run, for some of the line-up, that keeps no curves."""
    from bandit_core.engine.block import Block
    from bandit_core.engine.plan import Plan

    if not 0 <= run < experiment.runs:
        raise InputError(f"There is no run {run}: the {experiment.runs:,} runs are counted from 0.", "run")
    policies = [experiment.lineup[place].policy for place in places]
    no_points = np.empty(0, np.int64)
    return Block(Plan(experiment, policies, no_points, debug, uncompiled), range(run, run + 1))


def estimates_in(state: State, policy: Policy, model: RewardModel) -> Floats:
    """Of the first run, in the user's units. NaN where the policy has none yet."""
    has_one = (state.arm_field("n")[:, 0] > 0) | policy.starts_with_estimates
    return np.where(has_one, model.in_user_units(state.arm_field("estimate")[:, 0]), np.nan)


def estimates_for(player: "Player", visitor: Visitor | None, step: int, model: RewardModel) -> Floats:
    """The same after `step`, for a visitor who need not be the one that the policy saw last."""
    from bandit_core.engine.probes import forecast

    if not uses_context(player.policy):
        return estimates_in(player.state, player.policy, model)
    crowd = Crowd.of(visitor or Visitor(0, np.empty(0)))
    return model.in_user_units(forecast(player, crowd, step).estimates[:, 0])  # type: ignore[no-any-return]


def view_of(player: "Player", state: State, model: RewardModel) -> Any:
    """The run as a policy's uncompiled methods see it. Nothing would repeat a draw that they rejected."""
    return player.instance.frame(state, family=model.family, _defers_rejections=False).runs[0]


def trial_of(player: "Player", model: RewardModel) -> Trial | None:
    """In a block of one run."""
    stopper = player.stopper
    if not stopper:
        return None
    if stopper.is_own:
        run = view_of(player, player.state.snapshot(), model)
        with blaming(player.policy):
            evidence = float(player.policy.progress(run)) if run.k <= MOST_ARMS else np.nan
        bar = threshold(run)
    else:
        evidence, bar = stopper.weigh()
    stop_step = int(player.stop_step[0])
    return Trial(evidence, bar, stop_step, int(stopper.race.pulled[0]) if stop_step else None)
