"""What the compiler needs to know of a policy's or a world's class. It needs no Numba."""

from collections.abc import Mapping
from functools import lru_cache
from types import NoneType
from typing import Annotated, Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.errors import PolicyError
from bandit_core.hooks.hooked import Hooked, is_list
from bandit_core.hooks.layout import Parameter
from bandit_core.hooks.locating import where


@lru_cache(maxsize=256)
def parameters_of(kind: type[Hooked]) -> tuple[Parameter, ...]:
    return tuple(_parameter(kind, name) for name in kind.model_fields)


def _parameter(kind: type[Hooked], name: str) -> Parameter:
    field = kind.model_fields[name]
    options = _plain_types(field.annotation)
    numbers = options - {NoneType}
    if numbers == {np.ndarray}:
        return Parameter(name, "float", listed=True)
    if len(numbers) != 1 or not numbers <= {float, int, bool} or (is_list(field) and numbers == {bool}):
        raise PolicyError(
            f"{where(kind)}: the parameter '{name}' must be a float, an int, a bool or a list of numbers."
        )
    is_listed = is_list(field) or name in getattr(kind, "per_arm", ())
    return Parameter(name, numbers.pop().__name__, NoneType in options, is_listed)


def _plain_types(annotation: Any) -> set[Any]:
    """Those at the leaves of an annotation such as `float | tuple[float, ...]`."""
    inner = get_args(annotation)[:1] if get_origin(annotation) is Annotated else get_args(annotation)
    return {leaf for each in inner if each is not ... for leaf in _plain_types(each)} if inner else {annotation}


def lists_of(owner: Hooked) -> Mapping[str, NDArray[Any]]:
    """Its list parameters as arrays."""
    lists = {}
    for parameter in parameters_of(type(owner)):
        value = getattr(owner, parameter.name)
        if parameter.listed and value is not None:
            item = np.int64 if parameter.kind == "int" else np.float64
            lists[parameter.name] = np.atleast_1d(np.asarray(value, item))
    return lists
