"""What theory says about a scenario."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from bandit_core.experiment.scenario import Scenario
from bandit_core.policies.state import Floats
from bandit_core.policies.statistics.divergence import divergence
from bandit_core.worlds.reward_model import BOUNDED, EXPONENTIAL, GAUSSIAN, POISSON

FAMILIES = {
    "bernoulli": BOUNDED,
    "binomial": BOUNDED,
    "gaussian": GAUSSIAN,
    "poisson": POISSON,
    "exponential": EXPONENTIAL,
}


def lai_robbins(scenario: Scenario) -> float | None:
    """C such that, in the long run, no sound policy has regret below C·ln t. None where the bound does not apply."""
    means, family = scenario.mean_rewards, FAMILIES.get(scenario.kind)
    if not means or family is None or not scenario.stationary or scenario.payouts or scenario.draws_truth:
        return None
    best, trials, constant = max(means) if scenario.goal == "maximize" else min(means), scenario.trials or 1, 0.0
    if family != GAUSSIAN and (best == 0 or (family == BOUNDED and best == trials)):
        return None  # a single reward can rule an arm out
    for mean, sd in zip(means, scenario.noises, strict=True):
        model: Any = SimpleNamespace(family=family, trials=trials, width=2 * sd if family == GAUSSIAN else trials)
        if model.width > 1e-100 and (information := divergence(model, mean, best)) > 0:
            constant += abs(best - mean) / information
    return float(constant) or None


def reward_masses(scenario: Scenario, arm: int, mean: float, edges: Floats) -> Floats:
    """The chance that a reward of an arm with this mean falls between each pair of neighbouring edges."""
    from scipy import special

    kind, scale, counts = scenario.kind, scenario.scales[arm], np.floor(np.maximum(edges, 0))
    if kind == "resampled" and scenario.observed:
        amounts = scenario.amounts(arm) + (mean - scenario.observed.arms[arm].mean)
        below = np.searchsorted(amounts, edges, "right") / len(amounts)
    elif kind == "gaussian":
        below = special.ndtr((edges - mean) / max(scenario.noises[arm], 1e-100))
    elif kind == "bernoulli":
        below = np.where(edges >= scale, 1.0, 1 - mean / (scale or 1))
    elif kind == "binomial":
        below = special.bdtr(np.minimum(counts, scale), int(scale), min(mean / scale, 1.0))
    else:
        below = special.pdtr(counts, mean) if kind == "poisson" else -np.expm1(-np.maximum(edges, 0) / mean)
    return np.diff(below if kind in ("resampled", "gaussian") else np.where(edges < 0, 0.0, below))


def reward_range(scenario: Scenario, means: Floats) -> tuple[float, float]:
    """Where nearly all rewards of arms with these means fall."""
    low, high = float(means.min()), float(means.max())
    if scenario.kind == "bernoulli":
        return 0.0, max(scenario.scales)
    if scenario.kind == "exponential":
        return 0.0, 4 * high
    if scenario.kind in ("binomial", "poisson"):
        return max(0.0, low - 4 * high**0.5), min(high + 4 * high**0.5 + 1, scenario.trials or np.inf)
    reach = 1.5 * scenario.reward_model.width
    return low - reach, high + reach
