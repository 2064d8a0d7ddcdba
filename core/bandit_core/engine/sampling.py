"""Checking a user's rewards against a sample of them."""

import numpy as np

from bandit_core.common.errors import PolicyError
from bandit_core.engine import world_kernels
from bandit_core.engine.luck import Luck
from bandit_core.engine.plan import Plan
from bandit_core.hooks.locating import where_hook
from bandit_core.hooks.state import Floats

SAMPLES = 2**14
SAMPLED_CELLS = 2**20
CHECKED_ARMS = 3


def check_expected(plan: Plan) -> None:
    """Refuse a user's rewards whose `expected` is not their mean, since every regret would be silently wrong."""
    scenario = plan.experiment.scenario
    rewards = scenario.world.rewards
    if rewards.is_built_in() or plan.debug:
        return
    lanes = min(SAMPLES, max(SAMPLED_CELLS // scenario.size, 64))
    luck = Luck(plan, first_run=0, lanes=lanes)
    luck.draw(0, 1)
    width = scenario.reward_model.width
    for arm in np.unique(np.linspace(0, scenario.size - 1, CHECKED_ARMS).astype(int)):
        paid, expected = _pay(luck, arm)
        errors = paid - expected
        # A rare large reward may not have come up, so the declared scale counts too.
        sd = errors.std() if rewards.ceiling() else max(errors.std(), width / 2)
        unseen_tail = 50 * max(width / 2, abs(errors).max()) / lanes  # under a heavy tail, this is most of the error
        if abs(errors.mean()) > 6 * sd / np.sqrt(lanes) + unseen_tail + 1e-12 * abs(expected.mean()):
            problem = f"arm {arm + 1} of '{rewards.name}' pays {paid.mean():.4g} on average, not {expected.mean():.4g}"
            remedy = "Make expected(self, arm) give the mean of what reward gives."
            raise PolicyError(f"{where_hook(type(rewards), 'reward')}: {problem}. {remedy}")


def _pay(luck: Luck, arm: int) -> tuple[Floats, Floats]:
    """Each run's reward at the first step, and its expected value."""
    state = luck.rewards.state
    state.attach(choices=np.full(luck.lanes, float(arm)))
    luck.call(luck.rewards, world_kernels.pay)
    return state.run_field("_paid").copy(), state.run_field("_expected").copy()
