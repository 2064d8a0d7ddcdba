"""Mistakes in a user's class that would otherwise be ignored, or fail obscurely."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise
from types import FunctionType, ModuleType
from typing import Any

from bandit_core.common.errors import PolicyError
from bandit_core.hooks.hooked import Hooked
from bandit_core.hooks.locating import source_file, where
from bandit_core.hooks.reach import instructions

Problem = tuple[int | None, str]  # a line, and what is wrong there


def check_class(kind: type[Hooked], reached: Sequence[Any]) -> None:
    """`reached` is all that its hooks can call."""
    if not kind.is_built_in():
        for line, problem in (*_hook_problems(kind, reached), *_foreign_randomness(kind, reached)):
            raise PolicyError(f"{where(kind, line)}: {problem}")


def _signature(method: Any) -> tuple[str, ...]:
    return method.__code__.co_varnames[: method.__code__.co_argcount]  # type: ignore[no-any-return]


def _hook_problems(kind: type[Hooked], reached: Sequence[Any]) -> Iterator[Problem]:
    base = kind.contract()
    if not any(map(kind.overrides, base.NEEDED_HOOKS)):
        hooks = [f"{hook}({', '.join(_signature(getattr(base, hook)))})" for hook in base.NEEDED_HOOKS[:2]]
        yield None, f"'{kind.name}' needs to define {' or '.join(hooks) or 'its hooks on IndexPolicy or ChancePolicy'}."
    for name, method in vars(kind).items():
        if not isinstance(method, FunctionType):
            continue
        line = method.__code__.co_firstlineno
        if name in base.HOOKS and hasattr(base, name):
            wanted = _signature(getattr(base, name))
            if len(_signature(method)) != len(wanted):
                yield line, f"{name} must take ({', '.join(wanted)})."
        elif method not in reached and not hasattr(base, name):
            for near in get_close_matches(name, base.HOOKS, 1, 0.8):
                yield line, f"{name} is never called. Did you mean '{near}'?"


def _foreign_randomness(kind: type[Hooked], reached: Sequence[Any]) -> Iterator[Problem]:
    own = [function for function in reached if function.__code__.co_filename == source_file(kind)]
    for function in own:
        for step, following in pairwise(instructions(function.__code__)):
            value = function.__globals__.get(step.argval) if step.opname == "LOAD_GLOBAL" else None
            owner = getattr(value, "__self__", value)  # random.gauss is a method of a hidden generator
            home = owner.__name__ if isinstance(owner, ModuleType) else type(owner).__module__
            if home.startswith(("random", "numpy.random")) or (home == "numpy" and following.argval == "random"):
                problem = (
                    "these random numbers ignore the seed. Use run.random(), run.normal(), run.beta() or the like."
                )
                yield step.positions and step.positions.lineno, problem
