"""Worlds by name."""

from bandit_core.hooks.registry import Catalogue
from bandit_core.worlds.contract import Motion, Rewards

REWARDS = Catalogue(
    Rewards,
    "rewards",
    "rewards",
    "bandit_core.worlds.rewards",
    ("gaussian", "bernoulli", "binomial", "poisson", "exponential", "beta", "lognormal"),
)
# A built-in motion is switched on by its own keys, and a user's by `motion`.
MOTIONS = Catalogue(Motion, "motion", "motion", "bandit_core.worlds.motions", ("drift", "changes", "season"))
