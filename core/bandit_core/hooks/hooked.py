"""The base of policies and worlds: a named class with declared parameters, whose hooks are compiled."""

import inspect
import re
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from types import GenericAlias, UnionType
from typing import Annotated, Any, ClassVar, Union, get_args, get_origin

from pydantic import Field, model_validator
from pydantic.fields import FieldInfo

from bandit_core.common.settings import Settings, plain

DEFINED: list[type["Hooked"]] = []  # every class that has been given a name, oldest first


def parameter(default: Any, help: str, *, symbol: str | None = None, **bounds: Any) -> Any:
    """Declare a parameter. The bounds are `ge`, `gt`, `le` and `lt`, and `symbol` is its short name in labels."""
    return Field(plain(default) if isinstance(default, list) else default, description=help, title=symbol, **bounds)


def is_list(field: FieldInfo) -> bool:
    """Whether hooks see this parameter as a list of numbers. One that may also be a single number counts."""
    return any(get_origin(option) in (tuple, list) for option in (field.annotation, *get_args(field.annotation)))


def takes_a_number(field: FieldInfo) -> bool:
    is_only_a_list = get_origin(field.annotation) is tuple
    options = () if is_only_a_list else (field.annotation, *get_args(field.annotation))
    plain_options = [get_args(each)[0] if get_origin(each) is Annotated else each for each in options]
    return int in plain_options or float in plain_options


def takes_a_whole_number(field: FieldInfo) -> bool:
    return int in (field.annotation, *get_args(field.annotation))


def takes_a_share(field: FieldInfo) -> bool:
    return any(getattr(bound, "le", None) == 1 for bound in field.metadata)


def _with_tuples(annotation: Any, bounds: Sequence[Any]) -> Any:
    """Settings are frozen, so a parameter that is declared as a list is held as a tuple. Bounds go to each number."""
    if get_origin(annotation) in (list, tuple):
        return GenericAlias(tuple, (_with_tuples(get_args(annotation)[0], bounds), ...))
    if get_origin(annotation) in (Union, UnionType):
        return reduce(or_, (_with_tuples(option, bounds) for option in get_args(annotation)))
    return Annotated[annotation, *bounds] if bounds and annotation in (int, float) else annotation


class Hooked(Settings):
    """The docstring of a subclass is its page in the reference."""

    name: ClassVar[str]
    HOOKS: ClassVar[tuple[str, ...]] = ()  # the methods that are compiled
    NEEDED_HOOKS: ClassVar[tuple[str, ...]] = ()  # a subclass must define one of these

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        for field in cls.model_fields.values():
            if is_list(field):
                field.annotation = _with_tuples(field.annotation, field.metadata)
                field.metadata = []
        if "name" in vars(cls):
            DEFINED.append(cls)

    @model_validator(mode="before")
    @classmethod
    def _accept_a_list_of_one(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        values = dict(values)
        for key, field in cls.model_fields.items():
            if is_list(field) and not takes_a_number(field) and isinstance(values.get(key), int | float):
                values[key] = (values[key],)
        return values

    @classmethod
    def is_built_in(cls) -> bool:
        return cls.__module__.startswith("bandit_core.")

    @classmethod
    def contract(cls) -> type["Hooked"]:
        """The nearest class of ours that it builds on, such as IndexPolicy."""
        ours = (base for base in cls.__mro__ if issubclass(base, Hooked) and base.is_built_in())
        return next(base for base in ours if "NEEDED_HOOKS" in vars(base))

    @classmethod
    def overrides(cls, hook: str) -> bool:
        return getattr(cls, hook) is not getattr(cls.contract(), hook)


def notes_on(kind: type[Hooked]) -> dict[str, str]:
    """A class's docstring by heading: Summary, and for the built-in ones such as Rule, Use, Fails and Source."""
    parts = re.split(r"^(Rule|Use|Fails|Source):", inspect.cleandoc(kind.__doc__ or ""), flags=re.MULTILINE)
    pairs = zip(["Summary", *parts[1::2]], parts[::2], strict=True)
    return {heading: " ".join(text.split()) for heading, text in pairs}
