"""The options that say how to read a table."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from bandit_core.common.errors import InputError
from bandit_core.common.settings import Settings

STANDARD_INPUT = "-"  # as the file
NO_COLUMN = "none"  # as `count`, `user` or `within`: the table has no such column, whatever it looks like
OF_A_TEST = ("arm", "reward", "count", "success", "trial", "user", "blank", "cumulative", "within", "segment")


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
    segment: str | None = Field(default=None, description="The column that says which kind of visitor a row is of.")
    label: str | None = Field(default=None, description="The column that names the one right arm for each row.")
    features: tuple[str, ...] = Field(default=(), description="With label: the columns to go by. Empty: all others.")

    @model_validator(mode="before")
    @classmethod
    def _accept_loose_values(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        values = dict(values)
        if isinstance(values.get("where"), str):
            values["where"] = (values["where"],)
        if isinstance(values.get("features"), str):
            values["features"] = tuple(name.strip() for name in values["features"].split(",") if name.strip())
        if isinstance(values.get("blank"), str):
            values["blank"] = values["blank"].strip().lower()
        for key in ("success", "trial"):
            if isinstance(values.get(key), int):  # such as success = 1, or success = true
                values[key] = str(values[key])
        return values

    @model_validator(mode="after")
    def _check_label(self) -> Self:
        if self.features and not self.label:
            raise InputError("--features needs a labelled table. Name its column of labels with --label.", "data")
        for key in OF_A_TEST:
            if self.label and getattr(self, key) is not None:
                problem = f"--{key} cannot be combined with --label, whose labels are the arms and set the rewards"
                raise InputError(f"{problem}. Remove one.", "data")
        return self


def is_switched_off(option: str | None) -> bool:
    return option is not None and option.strip().lower() == NO_COLUMN
