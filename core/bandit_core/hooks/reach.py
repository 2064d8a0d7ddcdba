"""Finds all the code and constants that a plain function reaches, and gives them a digest. It needs no Numba."""

import dis
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from bandit_core.hooks.hooked import Hooked
from bandit_core.hooks.state import Fields

STABLE_PACKAGES = ("builtins", "math", "numba", "numpy")
Function = Callable[..., Any]


class Reach:
    """What some functions can call or read, directly or not. `methods` are followed when their name is used.

    Without `into_ours`, this package's own functions count by their names alone.
    """

    def __init__(
        self, roots: Iterable[Function], methods: Mapping[str, Function] | None = None, into_ours: bool = True
    ) -> None:
        self.functions: list[Any] = []
        self.names: set[str] = set()
        self.cacheable = True  # false if it reads something whose changes the digest would miss
        self._methods = methods or {}
        self._into_ours = into_ours
        self._hash = hashlib.sha256()
        for root in roots:
            self._record(root)

    def digest(self, *also: object) -> str:
        return hashlib.sha256(self._hash.digest() + repr(also).encode()).hexdigest()[:20]

    def _note(self, *facts: object) -> None:
        """The brackets of a tuple's repr keep neighbouring facts apart, so 2, 25 is not 22, 5."""
        self._hash.update(repr(facts).encode())

    def _record(self, value: Any, names: Iterable[str] = ()) -> None:
        """`names` are those that the reader of the value uses, and so may look up in a module."""
        value = getattr(value, "py_func", value)
        if isinstance(value, type) and issubclass(value, tuple):  # a named tuple
            self._note("class", value.__name__, getattr(value, "_fields", None))
            self.cacheable &= home_of(value).startswith("bandit_core.")
        elif is_stable(value) or (is_ours(value) and not self._into_ours):
            self._note(type(value).__name__, home_of(value).partition(".")[0], getattr(value, "__name__", ""))
        elif isinstance(value, FunctionType):
            self._visit(value)
        elif isinstance(value, ModuleType):
            for name, member in members_used(value, names).items():
                self._note("member", name)
                self._record(member, set(names) - {name})
        elif isinstance(value, tuple):
            self._note("tuple", len(value), getattr(value, "_fields", None))
            for item in value:
                self._record(item)
        elif isinstance(value, np.ndarray):
            self._note("array", value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest())
        elif isinstance(value, int | float | complex | str | bytes | np.generic | None):
            self._note(type(value).__name__, value)
        else:
            self.cacheable = False

    def _visit(self, function: Any) -> None:
        if function in self.functions:
            self._note("again", self.functions.index(function))
            return
        self.functions.append(function)
        names = names_used(function)
        self.names.update(names)
        for code in code_objects(function.__code__):
            constants = [_spelt(constant) for constant in code.co_consts]
            self._note(code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, constants)
        self._note([(name, _spelt(value)) for name, value in getattr(function, "numba_options", {}).items()] or None)
        self._record((function.__defaults__, tuple((function.__kwdefaults__ or {}).items())))
        for name in names:
            if name in self._methods:
                self._note("method", name)
                self._record(self._methods[name])
        self.cacheable &= not function.__closure__
        for cell in function.__closure__ or ():
            self._record(cell.cell_contents, names)
        for name, value in globals_read(function).items():
            self._note("global", name)
            self._record(value, names)


def methods_of(kind: type) -> dict[str, FunctionType]:
    ours = [base for base in reversed(kind.__mro__) if issubclass(base, Hooked | Fields) and base is not Fields]
    return {name: value for base in ours for name, value in vars(base).items() if isinstance(value, FunctionType)}


def reach_of(kind: type[Hooked], run_class: type[Fields], hooks: Iterable[str] | None = None) -> Reach:
    """All that some hooks, or else all of them, can call."""
    methods = methods_of(kind)
    return Reach([methods[hook] for hook in hooks or kind.HOOKS if hook in methods], methods_of(run_class) | methods)


def _spelt(constant: object) -> object:
    """The same in every process, which a set's order and a code object's address are not."""
    if isinstance(constant, set | frozenset):
        return sorted(map(repr, constant))
    return "code" if isinstance(constant, CodeType) else constant


def home_of(value: Any) -> str:
    return value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None) or "?"


def is_stable(value: Any) -> bool:
    """Whether it belongs to a library that Numba knows, whose version stands for its code."""
    is_code = callable(value) or isinstance(value, ModuleType)
    return isinstance(value, np.ufunc) or (is_code and home_of(value).partition(".")[0] in STABLE_PACKAGES)


def is_ours(value: Any) -> bool:
    return isinstance(value, FunctionType) and home_of(value).startswith("bandit_core.")


def members_used(module: ModuleType, names: Iterable[str]) -> dict[str, Any]:
    return {name: vars(module)[name] for name in sorted(names) if name in vars(module)}


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def names_used(function: Any) -> list[str]:
    return [name for code in code_objects(function.__code__) for name in code.co_names]


def globals_read(function: Any) -> dict[str, Any]:
    """As the compiler should see them."""
    scope = function.__globals__
    loads = (step.argval for step in instructions(function.__code__) if step.opname == "LOAD_GLOBAL")
    return {name: getattr(scope[name], "compiled_as", scope[name]) for name in loads if name in scope}


@cache
def instructions(code: CodeType) -> list[dis.Instruction]:
    return [step for inner in code_objects(code) for step in dis.get_instructions(inner)]
