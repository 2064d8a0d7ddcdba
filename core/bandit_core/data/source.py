"""The `[scenario.data]` table of an experiment."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, InstanceOf, model_validator

from bandit_core.common.errors import InputError, suggestion
from bandit_core.data.cells import folded, key_of
from bandit_core.data.observations import Observations
from bandit_core.data.options import STANDARD_INPUT, ReadingOptions
from bandit_core.data.saving import from_plain_data
from bandit_core.data.vocabulary import names_control


class DataSource(ReadingOptions):
    file: str = Field(description="The table to read, relative to the experiment file.")
    control: str | None = Field(default=None, description="The arm to compare the others with.")
    truth: Literal["drawn", "observed"] = Field(
        default="drawn", description="Draw each run's true means from what the table allows, or take the observed ones."
    )
    # Read once and then carried along, so that edits, clusters and saved results do not need the file.
    observed: InstanceOf[Observations] | None = Field(default=None, exclude=True, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _accept_paths_and_saved_arms(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        if isinstance(values.get("file"), Path):
            values = values | {"file": str(values["file"])}
        if isinstance(values.get("observed"), dict):
            values = values | {"observed": from_plain_data(values["observed"])}
        return values

    @model_validator(mode="after")
    def _read(self) -> Self:
        if self.observed is None:
            self._take(self._from_file())
        elif self.observed.labelled and not self.observed.labelled.kept_rows and self.is_on_disk:
            with suppress(InputError):  # the results open all the same
                found = self._from_file()
                if found.labelled and found.labelled.digest == self.observed.labelled.digest:
                    self._take(found)
        _ = self.control_place  # so that a misspelt control is refused now
        return self

    def _from_file(self) -> Observations:
        from bandit_core.data.reader import read_observations

        options = {key: getattr(self, key) for key in ReadingOptions.model_fields}
        return read_observations(Path(self.file).expanduser(), **options)

    def _take(self, observed: Observations) -> None:
        vars(self)["observed"] = observed
        if self.file != STANDARD_INPUT:
            vars(self)["file"] = str(Path(self.file).expanduser().resolve())

    def edit(self, **changes: Any) -> Self:
        """A validated copy. The table is read again only if the changes bear on how."""
        if changes.keys() & {"file", *ReadingOptions.model_fields}:
            changes = {"observed": None} | changes
        return super().edit(**changes)

    @property
    def observations(self) -> Observations:
        assert self.observed
        return self.observed

    @property
    def is_on_disk(self) -> bool:
        return self.file != STANDARD_INPUT and os.path.isfile(self.file)

    @property
    def name(self) -> str:
        return "standard input" if self.file == STANDARD_INPUT else Path(self.file).name

    @property
    def control_place(self) -> int:
        names = [arm.name for arm in self.observations.arms]
        if not self.control:
            controls = [place for place, name in enumerate(names) if names_control(name)]
            return min(controls, key=lambda place: "control" not in names[place].lower(), default=0)
        keys = [folded(name) for name in names]
        if key_of(self.control) not in keys:
            raise InputError(f"--control: there is no arm '{self.control}'. {suggestion(self.control, names)}", "data")
        return keys.index(key_of(self.control))
