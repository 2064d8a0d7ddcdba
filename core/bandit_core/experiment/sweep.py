"""The `[sweep]` table: a measure, and up to two numbers of the experiment to vary."""

from collections.abc import Iterator, Mapping
from math import prod
from typing import Any, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from bandit_core.common.errors import InputError, check_known
from bandit_core.common.limits import MAX_SWEEP_POINTS, MAX_SWEEP_VALUES
from bandit_core.common.settings import Settings, plain
from bandit_core.common.text import brief, listed
from bandit_core.measures.catalogue import MEASURES

USUAL_KEYS = ("delay", "batch", "drift", "arms", "sd", "spread", "center", "trials")  # which JSON always has


class Axis(NamedTuple):
    key: str
    values: tuple[float, ...]


class Sweep(Settings):
    """The first of its other keys runs along the chart, and the second has a curve for each value."""

    model_config = ConfigDict(extra="allow")

    measure: str = Field(default="regret", description="What to plot against the parameter.")

    @model_validator(mode="before")
    @classmethod
    def _flatten(cls, values: Any) -> Any:
        return dict(_dotted(values)) if isinstance(values, Mapping) else values

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_known("measure", self.measure, MEASURES)
        if len(self.varied) > 2:
            raise InputError(f"The sweep has {listed(self.varied)}, but it can vary only two.", self.varied[2])
        for key, values in self.axes:
            if not isinstance(values, tuple) or not all(map(is_number, values)):
                raise InputError(
                    f"The sweep of {brief(key)} is {brief(values)}, but it must be a list of numbers.", key
                )
            if not 1 <= len(values) <= MAX_SWEEP_VALUES:
                wanted = f"it must have from 1 to {MAX_SWEEP_VALUES}"
                raise InputError(f"The sweep of {key} has {len(values):,} values, but {wanted}.", key)
        if (points := prod(len(axis.values) for axis in self.axes)) > MAX_SWEEP_POINTS:
            problem = f"The sweep has {points:,} pairs of values, but the limit is {MAX_SWEEP_POINTS:,}"
            raise InputError(f"{problem}. Give fewer.", self.varied[1])
        return self

    @property
    def axes(self) -> list[Axis]:
        return [Axis(*pair) for pair in (self.model_extra or {}).items()]

    @property
    def varied(self) -> list[str]:
        """The keys."""
        return [axis.key for axis in self.axes]

    def table(self) -> dict[str, Any]:
        """Plain data. The keys in use come first, in their order."""
        return self.model_dump(mode="json") | {key: None for key in USUAL_KEYS if key not in self.varied}


def _dotted(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """TOML reads `means.2 = [...]` as a table within a table."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}.{inner}", item) for inner, item in _dotted(value))
        elif value is not None:
            yield key, plain(value)


def is_number(value: object) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300  # type: ignore[arg-type]
