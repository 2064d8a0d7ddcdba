"""What all contexts have in common."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.text import count_of
from bandit_core.hooks.state import Floats


class Visitor(NamedTuple):
    number: int  # of their segment or their row, from 0
    x: Floats  # their features


class Crowd(NamedTuple):
    """Visitors to ask about at once."""

    numbers: NDArray[np.int64]
    x: Floats  # by visitor and feature

    @classmethod
    def of(cls, visitor: Visitor) -> "Crowd":
        return cls(np.array([visitor.number]), visitor.x[None])


class Context:
    """At each step a visitor arrives, the same one for all policies, and the arms' means depend on who it is."""

    can_move: ClassVar[bool] = False  # whether its arms can have motions

    @property
    def size(self) -> int:
        """The number of features."""
        raise NotImplementedError

    def summary(self) -> str:
        return count_of(self.size, "feature")

    def facts(self, visitor: Visitor) -> list[str]:
        """What a policy is told of a visitor, as a person would read it."""
        raise NotImplementedError

    def headings(self) -> list[str]:
        """Of the columns that `record` fills."""
        raise NotImplementedError

    def record(self, visitor: Visitor) -> Sequence[str | float]:
        """Who a visitor was, for a log of pulls."""
        raise NotImplementedError
