"""What a table said about each arm."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bandit_core.data.sketches import Sketch, sketch_of
from bandit_core.worlds.contexts.rows import LabelledRows

Shape = Literal["totals", "means", "outcomes", "log", "columns", "labelled"]


@dataclass(frozen=True)
class ObservedArm:
    name: str
    count: int
    mean: float
    sd: float | None = None  # of one amount, dividing by the count. Rewards of 0 or 1 need none.
    # The mean over the same mix of groups as the other arms', and the count of pulls that it is worth.
    like_for_like: tuple[float, float] | None = None
    amounts: NDArray[np.float64] | None = field(default=None, repr=False, compare=False)  # in rising order
    saved_sketch: Sketch | None = field(default=None, repr=False, compare=False)

    @cached_property
    def sketch(self) -> Sketch | None:
        """The shape of the amounts, where the table listed them."""
        if self.saved_sketch or self.amounts is None:
            return self.saved_sketch
        return sketch_of(self.amounts)

    def stand_ins(self, exact: bool) -> NDArray[np.float64]:
        """What it pays at its observed mean, in rising order: if `exact` and still at hand, the amounts themselves."""
        if exact and self.amounts is not None:
            return self.amounts
        assert self.sketch
        return self.mean + self.sketch.deviations(self.sd or 0.0)

    @property
    def fair_mean(self) -> float:
        return self.like_for_like[0] if self.like_for_like else self.mean

    @property
    def fair_count(self) -> float:
        return self.like_for_like[1] if self.like_for_like else self.count


@dataclass(frozen=True)
class ObservedSegment:
    name: str
    arms: tuple[ObservedArm, ...]  # one that has no rows here has a count of 0, and a guess at its mean

    @property
    def count(self) -> int:
        return sum(arm.count for arm in self.arms)


@dataclass(frozen=True, eq=False)
class Observations:
    arms: tuple[ObservedArm, ...]
    shape: Shape
    columns: dict[str, str]  # by role, as the file spells them
    rows_used: int
    skipped: dict[str, int]  # rows left out, by reason
    notes: tuple[str, ...] = ()  # whatever else was done to the rows
    uneven_in: tuple[str, ...] = ()  # the columns between whose groups the split of traffic differs
    from_0_to_1: bool = False  # whether it lists amounts, and all lie in that range
    segments: tuple[ObservedSegment, ...] = ()
    labelled: LabelledRows | None = None  # an arm's count is then of its own rows, and its mean is their share

    def __post_init__(self) -> None:
        amounts = [arm.amounts for arm in self.arms if arm.amounts is not None]
        if amounts:
            vars(self)["from_0_to_1"] = all(bool(each[0] >= 0 and each[-1] <= 1) for each in amounts)

    @property
    def binary(self) -> bool:
        return self.arms[0].sd is None

    @property
    def lists_amounts(self) -> bool:
        return self.arms[0].amounts is not None or self.arms[0].saved_sketch is not None

    @cached_property
    def size(self) -> int:
        return sum(arm.count for arm in self.arms)

    @cached_property
    def segment_means(self) -> NDArray[np.float64]:
        """By segment and arm."""
        return np.array([[arm.mean for arm in segment.arms] for segment in self.segments])

    @property
    def comparable(self) -> bool:
        """False if the arms never ran side by side."""
        return not self.uneven_in or self.arms[0].like_for_like is not None
