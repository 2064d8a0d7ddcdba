"""The options of a figure or a table for print, for the app, the command line and Python alike."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from bandit_core.common.errors import InputError
from bandit_core.common.settings import Settings
from bandit_core.common.text import brief
from bandit_core.common.values import as_list, parse_values, split_words

PAIRS = {"xlim": "10,1000", "ylim": "0,50", "size": "3.3,2.5"}  # with an example of each
LISTS = (*PAIRS, "log", "columns")


class Styling(Settings):
    log: tuple[Literal["x", "y"], ...] | None = Field(default=None, description="The log axes. Empty: as on screen.")
    xlim: tuple[float, ...] | None = Field(default=None, description="The ends of the x axis.")
    ylim: tuple[float, ...] | None = Field(default=None, description="The ends of the y axis.")
    size: tuple[Annotated[float, Field(ge=1, le=30)], ...] | None = Field(default=None, description="In inches.")
    caption: bool = Field(default=True, description="Whether to say what is shown.")
    bound: bool = Field(default=True, description="Whether to draw bounds, and the best possible reward.")
    math: bool = Field(default=False, description="Whether $...$ in a label is mathematics.")
    band: float = Field(default=80, description="The middle per cent of runs around a median.", ge=1, le=100)
    columns: tuple[str, ...] | None = Field(default=None, description="A table's measures and quantiles of regret.")

    @model_validator(mode="before")
    @classmethod
    def _read_text(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        if isinstance(values.get("log"), bool):
            raise InputError("log names the axes: x, y, both as in x,y, or none.", "log")
        return {key: _read(key, value) if isinstance(value, str) else value for key, value in values.items()}

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, example in PAIRS.items():
            pair = getattr(self, key)
            if pair is not None and len(pair) != 2:
                raise InputError(f"{key} is {brief(pair)}, but it must be two numbers, such as {example}.", key)
        for axis, ends in (("x", self.xlim), ("y", self.ylim)):
            if ends and not -1e100 < ends[0] < ends[1] < 1e100:
                raise InputError(f"{axis}lim is {brief(ends)}, but it must rise, such as 10,1000.", f"{axis}lim")
            if ends and axis in (self.log or ()) and ends[0] <= 0:
                raise InputError(f"{axis}lim starts at {ends[0]:g}, but a log axis must start above 0.", f"{axis}lim")
        return self

    @classmethod
    def parse(cls, text: str) -> Self:
        """From such as 'log=x,y size=3.3,2.5 caption=false'."""
        try:
            keys: Any = dict(word.split("=", 1) for word in split_words(text))
        except ValueError:
            raise InputError(f"Cannot read {brief(text)}. Write it like log=x,y size=3.3,2.5 caption=false.") from None
        return cls(**keys)


def _read(key: str, text: str) -> Any:
    text = text.lower()
    if key in PAIRS:
        text = re.sub(r"x|×|\.\.|:", ",", text)
    if key == "log":
        text = text.replace("xy", "x,y")
    value = parse_values(text, key)
    return tuple(as_list(value)) if key in LISTS else value
