"""Turns a class with its kernels, or a plain function, into machine code."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from numba import types

from bandit_core.common.errors import PolicyError
from bandit_core.compiler import sequences  # noqa: F401 (it registers itself with Numba)
from bandit_core.compiler.cache import compile_cached
from bandit_core.compiler.diagnostics import compile_message
from bandit_core.compiler.mistakes import check_class
from bandit_core.compiler.native import address_of
from bandit_core.compiler.sources import Copier
from bandit_core.compiler.views import METHODS, KernelFrame, Shape
from bandit_core.hooks.hooked import Hooked
from bandit_core.hooks.layout import Layout
from bandit_core.hooks.reach import Reach, methods_of, reach_of
from bandit_core.hooks.state import Fields, Frame

Kernel = Callable[[Frame], bool]  # maps hooks over a block of runs, and returns whether all went well

_building = threading.Lock()
_COMPILED: dict[str, Any] = {}  # an address alone would not keep the machine code alive
_UNCACHED: list[Reach] = []


@dataclass(frozen=True)
class Recipe:
    """How to make a class ready for the engine."""

    kind: type[Hooked]
    layout: Layout
    kernels: tuple[Kernel, ...]
    run_class: type[Fields]
    arm_class: type[Fields] | None = None


@dataclass(frozen=True)
class Program:
    recipe: Recipe
    addresses: Mapping[Kernel, int]  # of each kernel in machine code. Empty when debugging.


def compile_function(function: Callable[..., Any], signature: Any) -> Any:
    """A function of arrays and numbers, compiled to run without the GIL. Its arguments' types are not checked."""
    digest = Reach([function]).digest(str(signature))
    # It allocates nothing, so it need not count references.
    options: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
    copy = Copier(digest, **options).copy(function)
    _COMPILED[digest] = compile_cached(copy, signature, digest, nogil=True, no_cfunc_wrapper=True, **options)
    return _COMPILED[digest].get_overload(signature)  # past the dispatcher, which takes longer than a short slice


def build(recipe: Recipe, debug: bool) -> Program:
    if debug and recipe.kind.is_built_in():
        return Program(recipe, {})  # without waiting for what is being compiled
    with _building:
        if recipe.kind.is_built_in():
            return _build(recipe, debug, version="")
        # A user's code is read again for every run, since a constant that it uses may have been changed.
        reach = reach_of(recipe.kind, recipe.run_class)
        return _build(recipe, debug, version=reach.digest() if reach.cacheable else reach)


@lru_cache(maxsize=256)
def _build(recipe: Recipe, debug: bool, version: object) -> Program:
    reach = reach_of(recipe.kind, recipe.run_class)
    check_class(recipe.kind, reach.functions)
    if debug:
        return Program(recipe, {})
    try:
        return Program(recipe, _compile(recipe, reach))
    except PolicyError:
        raise
    except Exception as error:
        if recipe.kind.is_built_in():
            raise
        raise PolicyError(compile_message(recipe.kind, reach.functions, error)) from error


def _compile(recipe: Recipe, reach: Reach) -> dict[Kernel, int]:
    kind = recipe.kind
    is_users = not recipe.kind.is_built_in()
    constants: dict[str, Any] = {
        name: getattr(kind, name, None) for name in sorted(reach.names) if name not in kind.model_fields
    }
    flags = tuple((name, value) for name, value in constants.items() if type(value) in (bool, int, float))
    run_methods = methods_of(recipe.run_class)
    digest = reach.digest(recipe.layout, flags, is_users, Reach([*recipe.kernels, *run_methods.values()]).digest())
    if not reach.cacheable:
        digest += f"_{id(reach):x}"
        _UNCACHED.append(reach)  # so that its id is not used again
    if digest not in _COMPILED:
        # Our own classes allocate nothing, and counting references to an array would stop a loop from vectorising.
        options: dict[str, Any] = {"error_model": "numpy", "_nrt": is_users}
        copier = Copier(digest, bool(recipe.layout.fixed_lengths), boundscheck=is_users, **options)
        for name, method in run_methods.items():
            METHODS[digest, "run", name] = copier.inlined(method)
        for name, method in methods_of(kind).items():
            if method in reach.functions:
                METHODS[digest, "owner", name] = copier.inlined(method)
        signature = types.boolean(KernelFrame(Shape(digest, recipe.layout, flags, checked=is_users)))
        options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        compiled = []
        for place, kernel in enumerate(recipe.kernels):
            key = f"{digest}{place}" if reach.cacheable else None
            compiled.append(compile_cached(copier.copy(kernel), signature, key, **options))
        _COMPILED[digest] = compiled
    return dict(zip(recipe.kernels, map(address_of, _COMPILED[digest]), strict=True))
