"""What theory says about a scenario."""

from functools import lru_cache
from math import inf, isclose, log
from types import SimpleNamespace
from typing import Any

from bandit_core.experiment.scenario import Scenario
from bandit_core.hooks.locating import blaming_plugins
from bandit_core.policies.statistics.divergence import divergence
from bandit_core.policies.statistics.proportions import update_proportions
from bandit_core.worlds.state import TrueArm


def lai_robbins(scenario: Scenario) -> float | None:
    """C such that, in the long run, no sound policy has regret below C·ln t. None where the bound does not apply."""
    return _lai_robbins(id(scenario), scenario)


@lru_cache(maxsize=1)  # every chart asks, and many arms take a while
@blaming_plugins()
def _lai_robbins(identity: int, scenario: Scenario) -> float | None:
    """An equal scenario is not enough, since the code of its world may have changed."""
    if not scenario.first_means or not scenario.stationary or scenario.draws_truth:
        return None
    rewards = scenario.world.rewards
    arms = [TrueArm(number, mean) for number, mean in enumerate(scenario.first_means)]
    best = max(arms, key=lambda arm: scenario.sign * rewards.expected(arm))
    constant = 0.0
    for arm in arms:
        information = rewards.information(arm, best)
        if information is None:
            return None
        if information > 0:
            constant += abs(rewards.expected(best) - rewards.expected(arm)) / information
    return constant or None


@blaming_plugins()
def least_pulls(scenario: Scenario, risk: float) -> float | None:
    """No policy that errs at most risk/2 of the time on any arms can stop sooner on average: T*·kl(δ, 1 - δ).

    None where the bound does not apply, or where the policies' reward model is not the rewards' own.
    """
    if not scenario.first_means or not scenario.stationary or scenario.draws_truth or not 2 <= scenario.size <= 200:
        return None
    model = scenario.reward_model
    means = [model.offset + model.sign * mean for mean in scenario.mean_rewards or ()]
    if means.count(max(means)) > 1:
        return None
    arms = [SimpleNamespace(number=number, mean=mean, ratio=0.5) for number, mean in enumerate(means)]
    best: Any = max(arms, key=lambda arm: arm.mean)
    run: Any = SimpleNamespace(arms=arms, family=model.family, width=model.width, trials=model.trials)
    true_arms = [TrueArm(number, mean) for number, mean in enumerate(scenario.first_means)]
    for arm, true_arm in zip(arms, true_arms, strict=True):
        exact = scenario.world.rewards.information(true_arm, true_arms[best.number])
        if exact is None or not (
            exact == inf or isclose(exact, divergence(run, arm.mean, best.mean), abs_tol=1e-12, rel_tol=1e-6)
        ):
            return None
    delta = risk / 2
    return (1 - 2 * delta) * log((1 - delta) / delta) / update_proportions(run, best, rounds=12)
