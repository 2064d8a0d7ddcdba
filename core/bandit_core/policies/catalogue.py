"""Policies by name."""

from bandit_core.hooks.registry import Catalogue
from bandit_core.policies.contract import Policy

# In the order of the reference.
BUILT_IN = (
    "uniform",
    "epsilon-greedy",
    "epsilon-n-greedy",
    "explore-then-commit",
    "softmax",
    "pursuit",
    "gradient",
    "ucb",
    "ucb1",
    "ucb2",
    "ucb1-tuned",
    "ucb1-normal",
    "ucb-v",
    "moss",
    "bayes-ucb",
    "kl-ucb",
    "kl-ucb-plus",
    "imed",
    "thompson",
    "exp3",
    "tsallis-inf",
    "discounted-ucb",
    "sliding-window-ucb",
    "discounted-thompson",
    "glr-kl-ucb",
    "top-two-thompson",
    "track-and-stop",
    "lucb",
    "successive-elimination",
    "successive-rejects",
    "sequential-halving",
    "linucb",
    "linear-thompson",
    "linear-epsilon-greedy",
    "squarecb",
)
POLICIES = Catalogue(Policy, "policy", "name", "bandit_core.policies.builtin", BUILT_IN)


def policy_names() -> list[str]:
    return POLICIES.names()


def policy_class(name: str) -> type[Policy]:
    return POLICIES.find(name)
