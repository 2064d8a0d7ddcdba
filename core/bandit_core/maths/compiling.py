"""How a plain function asks for its own way of being compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled_with(**options: Any) -> Callable[[Function], Function]:
    """Give a helper of compiled code some options of Numba's."""

    def mark(function: Function) -> Function:
        function.numba_options = options  # type: ignore[attr-defined]
        return function

    return mark


def compiled_as(substitute: Any) -> Callable[[Function], Function]:
    """For a function that runs only as plain Python. Compiled code calls `substitute`, which must do the same."""

    def mark(function: Function) -> Function:
        function.compiled_as = substitute  # type: ignore[attr-defined]
        return function

    return mark
