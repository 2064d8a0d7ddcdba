"""The `[scenario.data]` table of an experiment."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, InstanceOf, model_validator

from bandit_core.data.observations import Observations
from bandit_core.settings import Settings


class DataSource(Settings):
    file: str = Field(description="The table to read, relative to the experiment file.")
    arm: str | None = Field(default=None, description="The column that names the arm.")
    reward: str | None = Field(default=None, description="The column of rewards or successes.")
    count: str | None = Field(default=None, description="The column of trials, in a table of totals.")
    # Read once and then carried along, so that edits, clusters and saved results do not need the file.
    observed: InstanceOf[Observations] | None = Field(default=None, exclude=True, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _accept_paths(cls, values: Any) -> Any:
        if isinstance(values, dict) and isinstance(file := values.get("file"), Path):
            return values | {"file": str(file)}
        return values

    @model_validator(mode="after")
    def _read(self) -> Self:
        if self.observed is None:
            from bandit_core.data.reader import read_observations

            path = Path(self.file).expanduser()
            observed = read_observations(path, self.arm, self.reward, self.count)
            vars(self).update(file=str(path.resolve()), observed=observed)
        return self
