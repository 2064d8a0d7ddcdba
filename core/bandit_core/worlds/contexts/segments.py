"""Visitors of a few kinds, each with its own means."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_ARMS, MAX_SEGMENTS
from bandit_core.common.settings import Settings
from bandit_core.common.text import brief, count_of, printable
from bandit_core.hooks.state import Floats
from bandit_core.worlds.contexts.base import Context, Crowd, Visitor
from bandit_core.worlds.contract import Real, Size, check_one_for_each_arm


class Segment(Settings):
    """One `[[scenario.segment]]` table."""

    name: str | None = Field(default=None, description="What it is called. Empty: its number.")
    share: Size = Field(default=1.0, description="How often it comes, against the other segments.")
    means: tuple[Real, ...] = Field(description="Give each arm's mean in this segment, such as [0.1, 0.2].")


def read_segments(tables: Any) -> Any:
    """Tables become `Segment`s here, so that an error says which one is at fault."""
    if isinstance(tables, Mapping):
        tables = [tables]
    if isinstance(tables, str):
        raise InputError("segment takes tables with means. To name a column, put it under [scenario.data].", "segment")
    if not isinstance(tables, list | tuple):
        return tables
    segments = []
    for place, table in enumerate(tables, 1):
        try:
            segments.append(Segment(**table) if isinstance(table, Mapping) else table)
        except InputError as error:
            raise InputError(f"In segment {place}: {error}", "segment") from None
    return tuple(segments) or None


def check_segment_count(segments: int, arms: int, key: str) -> None:
    if segments > MAX_SEGMENTS:
        raise InputError(f"There are {segments:,} segments, but the limit is {MAX_SEGMENTS:,}. Merge some.", key)
    if segments * arms > MAX_ARMS:
        problem = f"{segments:,} segments of {arms:,} arms make {segments * arms:,} means"
        raise InputError(f"{problem}, but the limit is {MAX_ARMS:,}. Merge some segments.", key)


@dataclass(frozen=True, eq=False)
class Segments(Context):
    """The features are one-hot."""

    names: tuple[str, ...]
    shares: Floats  # which sum to 1
    means: Floats  # by segment and arm, before any motion. For a table, those observed.

    can_move = True

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> "Segments":
        names = tuple(segment.name or str(place) for place, segment in enumerate(segments, 1))
        arms = len(segments[0].means)
        if not arms:
            raise InputError(f"Segment {brief(names[0])} has no means. Give one for each arm.", "segment")
        check_segment_count(len(segments), arms, "segment")
        for name, segment in zip(names, segments, strict=True):
            check_one_for_each_arm(segment.means, arms, f"Segment {brief(name)}", "segment")
        name, times = Counter(names).most_common(1)[0]
        if times > 1:
            raise InputError(f"Two segments are named {brief(name)}. Give each its own name.", "segment")
        shares = np.array([segment.share for segment in segments], float)
        if not shares.any():
            raise InputError("Every segment has a share of 0, so nobody would come. Raise one.", "segment")
        return cls(names, shares / shares.sum(), np.array([segment.means for segment in segments], float))

    @property
    def size(self) -> int:
        return len(self.names)

    def summary(self) -> str:
        return count_of(self.size, "segment")

    def facts(self, visitor: Visitor) -> list[str]:
        return [self.title(visitor.number)]

    def headings(self) -> list[str]:
        return ["segment"]

    def record(self, visitor: Visitor) -> list[str]:
        return [self.names[visitor.number]]

    def title(self, segment: int) -> str:
        """A bare number would say nothing."""
        name = printable(self.names[segment])
        return f"segment {name}" if name.isdecimal() else name

    def crowd(self, segments: Sequence[int]) -> Crowd:
        x = np.zeros((len(segments), self.size))
        x[range(len(segments)), segments] = 1
        return Crowd(np.array(segments), x)
