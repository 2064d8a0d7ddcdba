"""What a table said about each arm."""

from dataclasses import dataclass, field
from typing import Literal

from bandit_core.errors import InputError

Role = Literal["arm", "reward", "count"]


@dataclass(frozen=True)
class ObservedArm:
    name: str
    count: int
    mean: float
    # The rewards to resample from. Empty when the table's rewards are all 0 or 1, since the mean says it all.
    values: tuple[float, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Observations:
    arms: tuple[ObservedArm, ...]
    shape: Literal["totals", "log", "columns"]
    columns: dict[Role, str]  # the columns that were used, as the file spells them
    rows_used: int
    skipped: dict[str, int]  # rows left out, by reason

    @property
    def binary(self) -> bool:
        return not self.arms[0].values


class ColumnChoiceError(InputError):
    """The table can be read in several ways. `candidates` lists the columns that could play each role, best first."""

    def __init__(self, message: str, candidates: dict[Role, list[str]]) -> None:
        super().__init__(message, "data")
        self.candidates = candidates
