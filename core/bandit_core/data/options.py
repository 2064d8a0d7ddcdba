"""The options that say how to read a table."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, model_validator

from bandit_core.common.settings import Settings

STANDARD_INPUT = "-"  # as the file
NO_COLUMN = "none"  # as `count`, `user` or `within`: the table has no such column, whatever it looks like


class ReadingOptions(Settings):
    arm: str | None = Field(default=None, description="The column that names the arm.")
    reward: str | None = Field(default=None, description="The column of rewards, successes or outcomes.")
    count: str | None = Field(default=None, description="The column of trials, or none if each row is one.")
    success: str | None = Field(default=None, description="The outcome or event that is a success.")
    trial: str | None = Field(default=None, description="The event that is a trial. Without it, every row is one.")
    user: str | None = Field(default=None, description="One pull for each user in this column, or none.")
    blank: Literal["zero", "skip"] | None = Field(default=None, description="What an empty reward is: zero or skip.")
    cumulative: bool | None = Field(default=None, description="Whether the totals are running ones.")
    within: str | None = Field(default=None, description="Compare arms within this column's groups, or none.")
    where: tuple[str, ...] = Field(default=(), description="Keep the rows with COLUMN=VALUE or COLUMN!=VALUE.")
    sheet: str | None = Field(default=None, description="The sheet of a workbook.")

    @model_validator(mode="before")
    @classmethod
    def _accept_loose_values(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        values = dict(values)
        if isinstance(values.get("where"), str):
            values["where"] = (values["where"],)
        if isinstance(values.get("blank"), str):
            values["blank"] = values["blank"].strip().lower()
        for key in ("success", "trial"):
            if isinstance(values.get(key), int):  # such as success = 1, or success = true
                values[key] = str(values[key])
        return values


def is_switched_off(option: str | None) -> bool:
    return option is not None and option.strip().lower() == NO_COLUMN
