"""Policies by name: the built-in ones, and those that users define."""

import inspect
import re
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

from bandit_core.common.errors import InputError, PolicyError, suggestion
from bandit_core.common.text import brief
from bandit_core.policies.contract import DEFINED, Policy

ENTRY_POINT_GROUP = "bandit_tui.policies"
# In the order of the reference. Each lives in the module of its name.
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
)


def canonical(name: str) -> str:
    """So that `KL_UCB` and `kl ucb` both mean `kl-ucb`."""
    return re.sub(r"[\s_]+", "-", name.strip().lower())


def is_built_in(kind: type[Policy]) -> bool:
    return kind.__module__.startswith("bandit_core.policies.")


@cache
def load_installed_plugins() -> None:
    """Import the packages that offer policies through an entry point."""
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except Exception as error:
            raise PolicyError(f"The installed plug-in '{entry.name}' failed to load: {error}") from None


def policy_names() -> list[str]:
    load_installed_plugins()
    return list(dict.fromkeys([*BUILT_IN, *(canonical(kind.name) for kind in DEFINED)]))


def policy_class(name: str) -> type[Policy]:
    """The built-in policy of this name, or else the latest that a user has defined."""
    wanted = canonical(name)
    if wanted in BUILT_IN:
        import_module(f"bandit_core.policies.builtin.{wanted.replace('-', '_')}")
    else:
        load_installed_plugins()
    for kind in reversed(DEFINED):
        if canonical(kind.name) == wanted and is_built_in(kind) == (wanted in BUILT_IN):
            return kind
    advice = suggestion(wanted, policy_names())
    if not advice.startswith("Did"):
        advice = "`bandit-tui list` names them all, and --plugin FILE.py loads your own."
    raise InputError(f"Unknown policy {brief(name)}. {advice}", "name")


def policy_notes(kind: type[Policy]) -> dict[str, str]:
    """A policy's docstring by heading: Summary, and for the built-in ones Rule, Use, Fails and Source."""
    parts = re.split(r"^(Rule|Use|Fails|Source):", inspect.cleandoc(kind.__doc__ or ""), flags=re.MULTILINE)
    pairs = zip(["Summary", *parts[1::2]], parts[::2], strict=True)
    return {heading: " ".join(text.split()) for heading, text in pairs}
