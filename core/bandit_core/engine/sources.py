"""Finds all the code and constants that a plain function reaches, and makes copies of it that Numba can compile.

Policies and mathematics are written without decorators, so that they can be read, listed and debugged without Numba.
"""

import dis
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

STABLE_PACKAGES = ("builtins", "math", "numba", "numpy")
Function = Callable[..., Any]


class Reach:
    """What some functions can call or read, directly or not. `methods` are followed when their name is used."""

    def __init__(self, roots: Iterable[Function], methods: Mapping[str, Function] | None = None) -> None:
        self.functions: list[Any] = []
        self.names: set[str] = set()
        self.cacheable = True  # false if it reads something whose changes the digest would miss
        self._methods, self._hash = methods or {}, hashlib.sha256()
        for root in roots:
            self._visit(root)

    def digest(self, *also: object) -> str:
        return hashlib.sha256(self._hash.digest() + repr(also).encode()).hexdigest()[:20]

    def _visit(self, function: Any) -> None:
        if function in self.functions:
            return
        self.functions.append(function)
        for code in _code_objects(function.__code__):
            constants = [constant for constant in code.co_consts if not isinstance(constant, CodeType)]
            self._hash.update(repr((code.co_code, code.co_names, constants, function.__defaults__)).encode())
            self.names.update(code.co_names)
            for name in code.co_names:
                if name in self._methods:
                    self._visit(self._methods[name])
        self.cacheable &= not function.__closure__
        for value in _globals_read(function).values():
            self._record(getattr(value, "py_func", value))

    def _record(self, value: Any) -> None:
        if isinstance(value, FunctionType) and not _is_stable(value):
            self._visit(value)
        elif isinstance(value, tuple):
            for item in value:
                self._record(item)
        elif isinstance(value, np.ndarray):
            self._hash.update(repr((value.dtype, value.shape)).encode() + value.tobytes())
        elif isinstance(value, int | float | str | np.generic | None):
            self._hash.update(repr(value).encode())
        else:
            self.cacheable &= _is_stable(value)
            self._hash.update(getattr(value, "__name__", "").encode())


class Copier:
    """Copies functions so that the plain functions which they call are compiled and inlined."""

    def __init__(self, digest: str, **options: Any) -> None:
        self._digest, self._options = digest, options

    def copy(self, function: Any) -> Function:
        # Loading cached code imports the module that it names, and a plug-in file cannot be imported.
        scope = function.__globals__ | {"__name__": __name__}
        for name, value in _globals_read(function).items():
            if isinstance(value, FunctionType) and not _is_stable(value):
                scope[name] = self.inlined(value)
        copy = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, function.__closure__)
        # Symbols in cached machine code are named after this, and must not meet those of another build.
        copy.__qualname__ = f"{function.__qualname__}_{self._digest}"
        return copy

    def inlined(self, function: Function) -> Any:
        key = (function, Reach([function]).digest(self._options))
        if key not in _HELPERS:
            options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, **self._options}
            _HELPERS[key] = numba.njit(**options)(Copier(key[1], **self._options).copy(function))
        return _HELPERS[key]


_HELPERS: dict[tuple[Function, str], Any] = {}  # shared, so that each is compiled once in a process


def _is_stable(value: Any) -> bool:
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None) or "?"
    return isinstance(value, np.ufunc) or home.partition(".")[0] in STABLE_PACKAGES


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


def _globals_read(function: Any) -> dict[str, Any]:
    scope = function.__globals__
    return {name: scope[name] for name in _global_names(function.__code__) if name in scope}


@cache
def _global_names(code: CodeType) -> list[str]:
    instructions = (step for inner in _code_objects(code) for step in dis.get_instructions(inner))
    return [step.argval for step in instructions if step.opname == "LOAD_GLOBAL"]
