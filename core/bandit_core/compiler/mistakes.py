"""Finding mistakes in a user's policy, and saying where they are."""

import dis
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from types import FunctionType, ModuleType, NoneType
from typing import Any, get_args

from bandit_core.common.errors import PolicyError
from bandit_core.experiment.plugins import source_file
from bandit_core.policies.catalogue import is_built_in
from bandit_core.policies.contract import ChancePolicy, IndexPolicy, Policy
from bandit_core.policies.state import ARM_FIELDS, HEADER, RUN_FIELDS, Run

HOOKS = ("start", "prepare", "index", "preference", "chance", "choose", "learn", "learn_all", "answer_score")
CAUSES = re.compile(
    r"(?:Untyped global name|Unknown attribute|NameError:|No implementation of function|Cannot unify|"
    r"'\w+' cannot be changed|Use of unsupported|Invalid use of|too many positional|missing a required).*"
)


def where(kind: type[Policy], line: int | None = None) -> str:
    return Path(source_file(kind)).name + (f", line {line}" if line else "")


def check_class(kind: type[Policy], reached: Sequence[Any]) -> None:
    """Refuse what would otherwise be ignored, or fail obscurely. `reached` is all that its hooks can call."""
    if not is_built_in(kind):
        for line, problem in (*_class_problems(kind, reached), *_foreign_randomness(kind, reached)):
            raise PolicyError(f"{where(kind, line)}: {problem}")


def _class_problems(kind: type[Policy], reached: Sequence[Any]) -> Iterator[tuple[int | None, str]]:
    base = ChancePolicy if issubclass(kind, ChancePolicy) else IndexPolicy
    if base is IndexPolicy and getattr(kind, "index", IndexPolicy.index) is IndexPolicy.index:
        yield None, f"policy '{kind.name}' needs to subclass IndexPolicy and define index(self, arm, run)."
    for name, method in vars(kind).items():
        if not isinstance(method, FunctionType):
            continue
        line, hook = method.__code__.co_firstlineno, getattr(base, name, None) if name in HOOKS else None
        if hook and (wanted := hook.__code__.co_varnames[: hook.__code__.co_argcount]):
            if method.__code__.co_argcount != len(wanted):
                yield line, f"{name} must take ({', '.join(wanted)})."
        elif method not in reached and not hasattr(base, name) and (near := get_close_matches(name, HOOKS, 1, 0.8)):
            yield line, f"{name} is never called. Did you mean '{near[0]}'?"
    taken = {"arm_state": (*ARM_FIELDS, "number"), "run_state": (*RUN_FIELDS, *HEADER, *vars(Run), "arms", "memory")}
    for key, reserved in taken.items():
        if isinstance(names := getattr(kind, key), str):
            yield None, f'{key} must be a tuple, such as ("{names}",).'
        elif clash := set(names) & set(reserved):
            yield None, f"'{clash.pop()}' in {key} is already in use. Choose another name."


def _foreign_randomness(kind: type[Policy], reached: Sequence[Any]) -> Iterator[tuple[int | None, str]]:
    for function, step, following in _own_steps(kind, reached):
        value = function.__globals__.get(step.argval) if step.opname == "LOAD_GLOBAL" else None
        owner = getattr(value, "__self__", value)  # random.gauss is a method of a hidden generator
        home = owner.__name__ if isinstance(owner, ModuleType) else type(owner).__module__
        if home.startswith(("random", "numpy.random")) or (home == "numpy" and following.argval == "random"):
            problem = "these random numbers ignore the seed. Use run.random(), run.normal() or run.any_arm()."
            yield step.positions and step.positions.lineno, problem


def _own_steps(kind: type[Policy], reached: Sequence[Any]) -> Iterator[tuple[Any, Any, Any]]:
    """Each instruction of the user's own file, with the one after it."""
    for function in reached:
        if function.__code__.co_filename == source_file(kind):
            yield from ((function, *pair) for pair in pairwise(dis.get_instructions(function)))


def scalar_kind(kind: type[Policy], name: str) -> str:
    annotation: Any = kind.model_fields[name].annotation
    options = set(get_args(annotation) or [annotation])
    if len(scalar := options - {NoneType}) != 1 or not scalar <= {float, int, bool}:
        raise PolicyError(f"{where(kind)}: the parameter '{name}' must be a float, an int or a bool.")
    return str(scalar.pop().__name__) + "?" * (NoneType in options)


def compile_message(kind: type[Policy], reached: Sequence[Any], error: Exception) -> str:
    """The cause and the user's own line, out of Numba's pages."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    cause = (CAUSES.findall(text)[-1:] or text.splitlines() or [type(error).__name__])[0]
    cause = re.sub(r"_[0-9a-f]{20}\w*", "", cause)[:160].rstrip(':."')
    lines = [int(line) for line in re.findall(rf'{re.escape(where(kind))}(?:", line | \()(\d+)', text)]
    lines += [step.positions.lineno for _, step, _ in _own_steps(kind, reached) if f"'{step.argval}'" in cause]
    advice = "Hooks may use numbers, math functions, and the fields of self, arm and run."
    return f"{where(kind, lines[0] if lines else None)}: Numba cannot compile this: {cause}. {advice}"
