"""What all contexts have in common."""

from typing import ClassVar, NamedTuple

from bandit_core.hooks.state import Floats


class Visitor(NamedTuple):
    number: int  # of their segment or their row, from 0
    x: Floats  # their features


class Context:
    """At each step a visitor arrives, the same one for all policies, and the arms' means depend on who it is."""

    can_move: ClassVar[bool] = False  # whether its arms can have motions

    @property
    def size(self) -> int:
        """The number of features."""
        raise NotImplementedError

    def summary(self) -> str:
        raise NotImplementedError

    def facts(self, visitor: Visitor) -> list[str]:
        """What a policy is told of a visitor, as a person would read it."""
        raise NotImplementedError
