"""What theory says about a scenario."""

from bandit_core.experiment.scenario import Scenario
from bandit_core.hooks.locating import blaming_plugins
from bandit_core.worlds.state import TrueArm


@blaming_plugins()
def lai_robbins(scenario: Scenario) -> float | None:
    """C such that, in the long run, no sound policy has regret below C·ln t. None where the bound does not apply."""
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
