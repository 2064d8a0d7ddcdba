"""The base of everything that users configure: strict, frozen, and with errors fit to be read."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.fields import FieldInfo

from bandit_core.common.errors import InputError, suggestion
from bandit_core.common.text import brief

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
