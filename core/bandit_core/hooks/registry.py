"""Policies and worlds by name: the built-in ones, and those that users define."""

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Generic, TypeVar

from bandit_core.common.errors import InputError, PolicyError, suggestion
from bandit_core.common.text import brief
from bandit_core.hooks.hooked import DEFINED, Hooked

ENTRY_POINT_GROUP = "bandit_tui.policies"
Kind = TypeVar("Kind", bound=Hooked)


def canonical(name: str) -> str:
    """So that `KL_UCB` and `kl ucb` both mean `kl-ucb`."""
    return re.sub(r"[\s_]+", "-", name.strip().lower())


@cache
def load_installed_plugins() -> None:
    """Import the packages that offer policies or worlds through an entry point."""
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except Exception as error:
            raise PolicyError(f"The installed plug-in '{entry.name}' failed to load: {error}") from None


@dataclass(frozen=True)
class Catalogue(Generic[Kind]):
    """All classes on one base. Each built-in one lives in the module of its name, in `package`."""

    base: type[Kind]
    noun: str
    key: str  # that names one in an experiment
    package: str
    built_in: tuple[str, ...]

    def names(self) -> list[str]:
        return [*self.built_in, *self.users_names()]

    def users_names(self) -> list[str]:
        load_installed_plugins()
        own = [kind for kind in DEFINED if issubclass(kind, self.base) and not kind.is_built_in()]
        return list(dict.fromkeys(canonical(kind.name) for kind in own if canonical(kind.name) not in self.built_in))

    def find(self, name: str) -> type[Kind]:
        """The built-in class of this name, or else the latest that a user has defined."""
        wanted = canonical(name)
        is_built_in = wanted in self.built_in
        if is_built_in:
            import_module(f"{self.package}.{wanted.replace('-', '_')}")
        else:
            load_installed_plugins()
        for kind in reversed(DEFINED):
            if issubclass(kind, self.base) and canonical(kind.name) == wanted and kind.is_built_in() == is_built_in:
                return kind
        advice = suggestion(wanted, self.names())
        if not advice.startswith("Did"):
            advice = "`bandit-tui list` names them all, and --plugin FILE.py loads your own."
        raise InputError(f"Unknown {self.noun} {brief(name)}. {advice}", self.key)
