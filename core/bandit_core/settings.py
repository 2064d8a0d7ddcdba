"""The base of everything that users configure: strict, frozen, and with errors fit to be read."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.fields import FieldInfo

from bandit_core.errors import InputError, suggestion
from bandit_core.limits import MAX_SWEEP_VALUES
from bandit_core.text import brief

EXPECTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "bool_type": "true or false",
    "string_type": "text in quotes",
    "tuple_type": "a list, such as [1, 2]",
    "model_type": "a table of keys",
    "dict_type": "a table of keys",
}
COUNTS = ("runs", "steps", "seed", "score_from", "step", "run")  # never lists, so a comma in them groups thousands
BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    if not TYPE_CHECKING:  # type checkers derive the signature from the fields

        def __init__(self, /, **values):
            try:
                super().__init__(**values)
            except ValidationError as error:
                raise _readable(error, type(self)) from None

    @model_validator(mode="before")
    @classmethod
    def _loosen(cls, values: Any) -> Any:
        return {key: plain(value) for key, value in values.items()} if isinstance(values, Mapping) else values

    def edit(self, **changes: Any) -> Self:
        """A validated copy with some keys changed. None restores a key's default."""
        values = self.fields() | changes
        return type(self)(**{key: value for key, value in values.items() if value is not None})

    def fields(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in type(self).model_fields}


def plain(value: Any) -> Any:
    """Let 1e5 be a whole number, and any list or array a tuple."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return tuple(plain(item) for item in value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e100:
        return int(value)
    return value


def allowed(field: FieldInfo) -> str:
    """A field's bounds in words."""
    limits = [(words, getattr(bound, key, None)) for bound in field.metadata for key, words in BOUNDS.items()]
    return " and ".join(f"{words} {brief(limit)}" for words, limit in limits if limit is not None)


def _readable(error: ValidationError, model: type[Settings]) -> InputError:
    # A misspelt key explains the other errors, and the deepest one names the item of a list rather than the list.
    worst = max(error.errors(), key=lambda each: (each["type"] == "extra_forbidden", len(each["loc"])))
    context, key = worst.get("ctx", {}), str(worst["loc"][0]) if worst["loc"] else ""
    if isinstance(cause := context.get("error"), InputError):
        return cause
    if worst["type"] == "extra_forbidden":
        advice = suggestion(key, model.model_fields) if model.model_fields else "It takes no parameters."
        return InputError(f"Unknown key {brief(key)}. {advice}", key)
    if worst["type"] == "missing":
        return InputError(f"{key} is missing. {model.model_fields[key].description}", key)
    if bound := next((name for name in BOUNDS if name in context), None):
        wanted = allowed(model.model_fields[key]) or f"{BOUNDS[bound]} {brief(context[bound])}"
    else:
        wanted = EXPECTED.get(worst["type"]) or context.get("expected", "")
    advice = f"it must be {wanted}" if wanted else worst["msg"].lower()
    verb = "has" if any(isinstance(part, int) for part in worst["loc"]) else "is"
    return InputError(f"{key} {verb} {brief(worst['input'])}, but {advice}.", key)


def parse_values(text: str, key: str) -> Any:
    """What was typed in a form or an option: a number, true or false, a word, a list with commas, or a range."""
    listed, text = "[" in text or "," in text, text.strip().removeprefix("[").removesuffix("]")
    if ".." in text:
        return _parse_range(text, key)
    if key in COUNTS and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
        return _parse_word(text.replace(",", ""))
    if listed:
        return [_parse_word(item.strip()) for item in text.rstrip(", ").split(",") if text]
    return _parse_word(text) if text else None


def as_list(values: Any) -> list[Any]:
    """For keys that hold a list even when one value, or none, was typed."""
    return values if isinstance(values, list) else [] if values is None else [values]


def _parse_word(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    with suppress(ValueError, ArithmeticError):
        top, bottom = text.split("/")
        return float(top) / float(bottom)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def _parse_range(text: str, key: str) -> list[float]:
    """`0..1:5` is five evenly spaced values, and `1..100:3:log` is 1, 10, 100."""
    match = re.fullmatch(r"(.+?)\.\.([^:]+):(\d{1,3})(:log)?", text.replace(" ", ""))
    ends = [_parse_word(end) for end in match.group(1, 2)] if match else []
    usable = match and all(type(end) in (int, float) and abs(end) < 1e19 and (end > 0 or not match[4]) for end in ends)
    if match and usable and 2 <= int(match[3]) <= MAX_SWEEP_VALUES:
        values = (np.geomspace if match[4] else np.linspace)(float(ends[0]), float(ends[1]), int(match[3]))
        return [float(f"{value:.7g}") for value in values]
    raise InputError(
        f"{key} is {brief(text)}, but a range looks like 0..1:5 or 0.01..10:4:log, "
        f"with 2 to {MAX_SWEEP_VALUES} values and, for log, ends above 0.",
        key,
    )


def spell_value(value: Any) -> str:
    """The text that `parse_values` reads back."""
    if isinstance(value, list | tuple):
        return ", ".join(map(spell_value, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
