from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field, model_validator

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_STEPS
from bandit_core.common.settings import Settings
from bandit_core.common.text import count_of
from bandit_core.hooks.hooked import parameter
from bandit_core.worlds.contract import Motion, Real, Rewards, check_jump


class Change(Settings):
    step: int = Field(description="The first step with the new means.", ge=1, le=MAX_STEPS)
    means: tuple[Real, ...] = Field(description="The means from that step on.")
    segment: str | None = Field(default=None, description="The segment whose means these are. Empty: all of them.")


class Changes(Motion):
    """Abrupt switches.

    Rule: each `[[scenario.change]]` has a `step`, counted from 1, and the `means` from that step on. With a
    `segment`, they are for that one alone.
    """

    name = "changes"

    change: tuple[Change, ...] = parameter((), "New means from a step on, such as 500: 0.9, 0.1; 800: ...")

    @model_validator(mode="before")
    @classmethod
    def _read_tables(cls, values: Any) -> Any:
        tables = values.get("change")
        if isinstance(tables, Mapping):
            tables = [tables]
        if not isinstance(tables, list | tuple):
            return values
        return {"change": tuple(_read(table, place) for place, table in enumerate(tables, 1))}

    def jumps(self) -> Mapping[int, Sequence[float]]:
        return {change.step: change.means for change in self.change}

    def is_active(self) -> bool:
        return bool(self.change)

    def check(self, rewards: Rewards, means: Sequence[float], arms: int) -> None:
        for change in self.change:
            check_jump(change.step, change.means, rewards, arms)
        (step, _), times = Counter((change.step, change.segment) for change in self.change).most_common(1)[0]
        if times > 1:
            raise InputError(f"Two changes have the step {step:,}. Keep one of them.", "change")

    def summary(self) -> str:
        return count_of(len(self.change), "change")


def _read(table: Any, place: int) -> Any:
    try:
        return Change(**table) if isinstance(table, Mapping) else table
    except InputError as error:
        raise InputError(f"In change {place}: {error}", "change") from None
