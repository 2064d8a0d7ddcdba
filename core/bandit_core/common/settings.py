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
        return {key: getattr(self, key) for key in type(self).model_fields} | (self.model_extra or {})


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
    phrases = []
    for constraint in field.metadata:
        for key, words in BOUNDS.items():
            if (limit := getattr(constraint, key, None)) is not None:
                phrases.append(f"{words} {brief(limit)}")
    return " and ".join(phrases)


def _readable(error: ValidationError, model: type[Settings]) -> InputError:
    # A misspelt key explains the other errors, and the deepest one names the item of a list rather than the list.
    worst = max(error.errors(), key=lambda each: (each["type"] == "extra_forbidden", len(each["loc"])))
    context = worst.get("ctx", {})
    key = str(worst["loc"][0]) if worst["loc"] else ""
    if isinstance(cause := context.get("error"), InputError):
        return cause
    if worst["type"] == "extra_forbidden":
        advice = suggestion(key, model.model_fields) if model.model_fields else "It takes no parameters."
        return InputError(f"Unknown key {brief(key)}. {advice}", key)
    if worst["type"] == "missing":
        return InputError(f"{key} is missing. {model.model_fields[key].description}", key)
    is_in_a_list = any(isinstance(part, int) for part in worst["loc"])
    verb = "has" if is_in_a_list else "is"
    wanted = _wanted(worst["type"], context, model.model_fields.get(key))
    advice = f"it must be {wanted}" if wanted else worst["msg"].lower()
    return InputError(f"{key} {verb} {brief(worst['input'])}, but {advice}.", key)


def _wanted(error_type: str, context: Mapping[str, Any], field: FieldInfo | None) -> str:
    """What a value should have been, or nothing where pydantic's own words must do."""
    for bound, words in BOUNDS.items():
        if bound in context:
            return (allowed(field) if field else "") or f"{words} {brief(context[bound])}"
    return EXPECTED.get(error_type) or str(context.get("expected", ""))
