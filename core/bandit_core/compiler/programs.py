"""Turns a policy's class, or a plain function, into machine code."""

import ctypes
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from types import FunctionType
from typing import Any, TypeVar

import numpy as np
from numba import types

from bandit_core.common.errors import PolicyError
from bandit_core.compiler.cache import compile_cached
from bandit_core.compiler.mistakes import HOOKS, check_class, compile_message, scalar_kind
from bandit_core.compiler.reach import Reach, globals_read, instructions, is_ours
from bandit_core.compiler.sources import Copier
from bandit_core.compiler.views import METHODS, Shape, View
from bandit_core.engine import kernels
from bandit_core.policies.catalogue import is_built_in
from bandit_core.policies.contract import ChancePolicy, IndexPolicy, Policy
from bandit_core.policies.state import ARM_FIELDS, RUN_FIELDS, Floats, Frame, Layout, Run
from bandit_core.policies.statistics.posterior import posterior_draw
from bandit_core.worlds.reward_model import RewardModel

Kernel = Callable[[Frame], bool]
Function = TypeVar("Function", bound=Callable[..., Any])
_building = threading.Lock()


@dataclass(frozen=True)
class Program:
    """A policy's class, ready for the loop."""

    layout: Layout
    kernels: tuple[Kernel, ...]  # to choose, to learn and to answer, as plain Python
    addresses: tuple[int, ...]  # of the same in machine code. Empty when debugging.


def compile_function(function: Callable[..., Any], signature: Any) -> Any:
    """A function of arrays and numbers, compiled to run without the GIL. Its arguments' types are not checked."""
    digest = Reach([function]).digest(str(signature))
    options = {"error_model": "numpy", "_nrt": False}  # it allocates nothing, so it need not count references
    copy = Copier(digest, **options).copy(function)
    compiled = compile_cached(copy, signature, digest, nogil=True, no_cfunc_wrapper=True, **options)
    _COMPILED[digest] = (compiled,)  # the entry point alone would not keep the machine code alive
    return compiled.get_overload(signature)  # past the dispatcher, which takes longer than a short slice


def compiled_with(**options: Any) -> Callable[[Function], Function]:
    """Give a helper of compiled code some options of Numba's."""

    def mark(function: Function) -> Function:
        function.numba_options = options  # type: ignore[attr-defined]
        return function

    return mark


def program_for(policy: Policy, model: RewardModel, debug: bool = False) -> Program:
    kind = type(policy)
    with _building:
        # A user's code is read again for every run, since a constant that it uses may have been changed.
        version = "" if is_built_in(kind) else _version(kind)
        return _build(kind, model.family, policy.tries_each_arm(model), debug, version)


def _version(kind: type[Policy]) -> object:
    reach = _reach(kind)
    return reach.digest() if reach.cacheable else reach


def _methods(kind: type) -> dict[str, FunctionType]:
    ours = [base for base in reversed(kind.__mro__) if base is Run or issubclass(base, Policy)]
    return {name: value for base in ours for name, value in vars(base).items() if isinstance(value, FunctionType)}


def _reach(kind: type[Policy], hooks: Iterable[str] = HOOKS) -> Reach:
    methods = _methods(kind)
    return Reach([methods[hook] for hook in hooks if hook in methods], _methods(Run) | methods)


def _may_repeat_index(kind: type[Policy]) -> bool:
    """Whether only `index` draws from a posterior, it changes nothing, and chance cannot alter how often it draws."""
    if "rejected" in _reach(kind, [hook for hook in HOOKS if hook != "index"]).names:
        return False
    own = [function for function in _reach(kind, ["index"]).functions if not is_ours(function)]
    steps = [step.opname for function in own for step in instructions(function.__code__)]
    if any("BACKWARD" in step or step in ("FOR_ITER", "STORE_ATTR", "STORE_SUBSCR") for step in steps):
        return False
    branches = any("JUMP" in step for step in steps)
    return not branches or [_draw_count(function) for function in own] == [1] + [0] * (len(own) - 1)


def _draw_count(function: Any) -> int:
    """The places where a function draws. Keeping a way to draw in a variable counts as two."""
    names = {"posterior_draw", "random", "normal", "any_arm", "bits"}
    names |= {name for name, value in globals_read(function).items() if value is posterior_draw}
    pairs = pairwise(instructions(function.__code__))
    uses = [following for step, following in pairs if isinstance(step.argval, str) and step.argval in names]
    return len(uses) + sum(following.opname.startswith("STORE") for following in uses)


@lru_cache(maxsize=256)
def _build(kind: type[Policy], family: int, forced_round: bool, debug: bool, version: object) -> Program:
    reach = _reach(kind)
    check_class(kind, reach.functions)
    switches = {
        "forced_round": forced_round,
        "defers_rejections": "rejected" in reach.names and _may_repeat_index(kind),
        "keeps_variance": "variance" in reach.names,
        "has_preferences": getattr(kind, "preference", ChancePolicy.preference) is not ChancePolicy.preference,
    }
    layout = Layout(
        family if "family" in reach.names else -1,  # most policies need only one build for all reward models
        tuple(kind.model_fields),
        (*RUN_FIELDS, *kind.run_state),
        (*ARM_FIELDS, *kind.arm_state),
        tuple(switches.items()),
    )
    choose = kernels.choose_by_index if issubclass(kind, IndexPolicy) else kernels.choose_by_chance
    plain = (choose, kernels.learn, kernels.answer)
    if debug:
        return Program(layout, plain, ())
    try:
        return Program(layout, plain, tuple(map(_address, _compile(kind, layout, plain, reach))))
    except PolicyError:
        raise
    except Exception as error:
        raise PolicyError(compile_message(kind, reach.functions, error)) from error


def _address(compiled: Any) -> int:
    (result,) = compiled.overloads.values()
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def _compile(kind: type[Policy], layout: Layout, plain: tuple[Kernel, ...], reach: Reach) -> tuple[Any, ...]:
    constants: dict[str, Any] = {
        name: getattr(kind, name, None) for name in sorted(reach.names) if name not in kind.model_fields
    }
    flags = tuple((name, value) for name, value in constants.items() if type(value) in (bool, int, float))
    facts = (layout, tuple(scalar_kind(kind, name) for name in layout.parameters), flags, not is_built_in(kind))
    digest = reach.digest(facts, Reach(plain, _methods(Run)).digest())
    if not reach.cacheable:
        digest += f"_{id(reach):x}"
        _UNCACHED.append(reach)  # so that its id is not used again
    if digest not in _COMPILED:
        copier = Copier(digest, error_model="numpy", boundscheck=not is_built_in(kind))
        for role, owner in (("run", Run), ("policy", kind)):
            for name, method in _methods(owner).items():
                if method in reach.functions or owner is Run:
                    METHODS[digest, role, name] = copier.inlined(method)
        signature = types.boolean(View("frame", Shape(digest, *facts)))
        options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        _COMPILED[digest] = tuple(
            compile_cached(copier.copy(kernel), signature, f"{digest}{n}" if reach.cacheable else None, **options)
            for n, kernel in enumerate(plain)
        )
    return _COMPILED[digest]


_COMPILED: dict[str, tuple[Any, ...]] = {}
_UNCACHED: list[Reach] = []


# Numba's own convention: a status, from the places for the result and an exception, and the argument.
_KERNEL_TYPE = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.POINTER(ctypes.c_bool), ctypes.c_void_p, ctypes.c_void_p)


def python_callback(kernel: Callable[[], bool]) -> Any:
    """Lets the compiled loop call plain Python."""

    @_KERNEL_TYPE
    def callback(result: Any, exception: int, array: int) -> int:
        with np.errstate(all="ignore"):
            result[0] = bool(kernel())
        return 0

    return callback


def call_from_python(address: int, state: Floats) -> bool:
    """Whether the kernel at this address went well."""
    sound, exception = ctypes.c_bool(), ctypes.c_void_p()
    status = _KERNEL_TYPE(address)(ctypes.byref(sound), ctypes.addressof(exception), state.ctypes.data)
    return status == 0 and sound.value
