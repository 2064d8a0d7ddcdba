"""Makes copies of plain functions that Numba can compile.

Policies and mathematics are written without decorators, so that they can be read, listed and debugged without Numba.
"""

from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Any

from bandit_core.compiler.cache import jit
from bandit_core.compiler.helpers import HelperCompiler
from bandit_core.compiler.loop_guard import GuardedCompiler
from bandit_core.hooks.reach import Function, Reach, globals_read, is_ours, is_stable, members_used, names_used


class Copier:
    """Copies functions so that the plain functions which they call are compiled and inlined.

    If it `unrolls`, helpers that can are inlined before they are optimised, so that their loops see fixed lengths.
    """

    def __init__(self, digest: str, unrolls: bool = False, **options: Any) -> None:
        self._digest = digest
        self._unrolls = unrolls
        self._options = options

    def copy(self, function: Any) -> Function:
        # Loading cached code imports the module that it names, and a plug-in file cannot be imported.
        scope = function.__globals__ | {"__name__": __name__}
        for name, value in globals_read(function).items():
            scope[name] = self._compilable(value, names_used(function))
        copy = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, function.__closure__)
        # Symbols in cached machine code are named after this, and must not meet those of another build.
        copy.__qualname__ = f"{function.__qualname__}_{self._digest}"
        return copy

    def _compilable(self, value: Any, names: Iterable[str]) -> Any:
        if is_stable(value):
            return value
        if isinstance(value, FunctionType):
            return self.inlined(value)
        if isinstance(value, ModuleType):
            module = ModuleType(value.__name__)
            for name, member in members_used(value, names).items():
                setattr(module, name, self._compilable(member, set(names) - {name}))
            return module
        return value

    def inlined(self, function: Function) -> Any:
        reach = Reach([function])
        key = (function, reach.digest(self._options, self._unrolls, "" if reach.cacheable else self._digest))
        if key not in _HELPERS:
            options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, **self._options}
            options |= getattr(function, "numba_options", {})
            if options.pop("can_unroll", False) and self._unrolls:
                options["inline"] = "always"
            if not is_ours(function):
                options["pipeline_class"] = GuardedCompiler
            elif not hasattr(function, "numba_options"):  # those run faster for being optimised on their own first
                options["pipeline_class"] = HelperCompiler
            _HELPERS[key] = jit(Copier(key[1], self._unrolls, **self._options).copy(function), **options)
        return _HELPERS[key]


_HELPERS: dict[tuple[Function, str], Any] = {}  # shared, so that each is compiled once in a process
