"""The user's own line and construct, out of Numba's pages."""

import dis
import linecache
import re
import sysconfig
from collections.abc import Iterator, Sequence
from inspect import CO_GENERATOR
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from bandit_core.hooks.hooked import Hooked
from bandit_core.hooks.locating import source_file
from bandit_core.hooks.reach import code_objects, instructions, is_ours

LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
# Constructs that Numba refuses in words of its own, by the start of their instruction.
CONSTRUCTS = {
    "BUILD_STRING": "an f-string",
    "FORMAT_": "an f-string",
    "IMPORT_NAME": "an import inside a hook",
    "STORE_GLOBAL": "changing a global",
    "BEFORE_WITH": "a with block",
    "CHECK_EXC_MATCH": "an except that names an exception",
    "SET_ADD": "a set comprehension",
    "LOAD_BUILD_CLASS": "a class",
    "UNPACK_EX": "unpacking with *",
    "DICT_MERGE": "** in a call",
}
# Numba's words for a cause, the most telling first, and ours.
CAUSES = {
    r"(?:Untyped global name|NameError: name) '(\w+)'": "the name '{}'",
    r"assigned to variable '(\w+)' in globals": "the global list '{}'",
    r"Unknown attribute '(\w+)'": "the attribute '{}'",
    r"Cannot resolve setattr: \(.*?\)\.(\w+)": "setting '{}'",
    r"('\w+') cannot be changed": "changing {}",
    r"Cannot unify .* for '(\w+)": "giving '{}' values of different types",
    r"Cannot unify()": "values of different types",
    r"Can't unify return type()": "returning values of different types",
    r"Function\(<(?:built-in function|function|class|ufunc) '?([\w.]+)": "{} with these arguments",
    r"(?:too many positional|missing a required|unexpected keyword|not support keyword) argument()": "these arguments",
    r"Cannot infer the type of variable '(\w+)": "the empty collection '{}'",
}
OPERATORS = {"getitem": "indexing", "setitem": "indexing", "static_getitem": "indexing", "contains": "`in`"}
REMEDIES = {"a generator": "Write a for loop, or put it in [ ].", "the global list": "Make it a tuple or an array."}
REMEDIES_BY_SIGN = {  # in Numba's own message
    r"setitem\(readonly array": "run.x and list parameters cannot be changed. Copy them into a vector of your own.",
    r"maths.vectors\.py": "dot, multiply, run.quadratic and the like take vectors, and matrices declared as symmetric.",
}
ADVICE = "Hooks may use numbers, loops, math, arrays, and the fields of self, arm and run."


class Fault(NamedTuple):
    file: str
    line: int
    construct: str


def compile_message(kind: type[Hooked], reached: Sequence[Any], error: Exception) -> str:
    users = [function for function in reached if not is_ours(function)]
    own = [function.__code__ for function in users if _is_beside(function.__code__, source_file(kind))]
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    fault = _fault_in_a_library(text, users, own) or _fault_in(text, own, error)
    advice = next((words for start, words in REMEDIES.items() if fault.construct.startswith(start)), ADVICE)
    advice = next((words for sign, words in REMEDIES_BY_SIGN.items() if re.search(sign, text)), advice)
    source = _source(fault.file, fault.line)[:70]
    quoted = f" in `{source}`" if source else ""
    return f"{Path(fault.file).name}, line {fault.line}: Numba cannot compile {fault.construct}{quoted}. {advice}"


def _is_beside(code: CodeType, file: str) -> bool:
    """Whether it is the user's own, as opposed to a library's."""
    return code.co_filename == file or not code.co_filename.startswith(LIBRARIES)


def _source(file: str, line: int) -> str:
    linecache.checkcache(file)
    return linecache.getline(file, line).strip()


def _fault_in_a_library(text: str, users: Sequence[Any], own: Sequence[CodeType]) -> Fault | None:
    """The user's call of a library that failed to compile."""
    foreign = [function for function in users if function.__code__ not in own]
    if any(Path(function.__code__.co_filename).name in text for function in foreign):
        for function in foreign:
            if place := _first_use(own, f"'{function.__name__}'"):
                return Fault(*place, f"the library function '{function.__name__}'")
    return None


def _fault_in(text: str, own: Sequence[CodeType], error: Exception) -> Fault:
    place = _place_in(text, own, error)
    cause = _cause_in(text, _source(*place) if place else "")
    unsupported = list(_unsupported(own))
    for fault in unsupported:
        if (fault.file, fault.line) == place:
            return fault
    if unsupported and not (cause and place):
        return unsupported[0]
    file, line = place or _first_use(own, cause) or (own[0].co_filename, own[0].co_firstlineno)
    return Fault(file, line, cause or "something")


def _cause_in(text: str, source: str) -> str:
    for pattern, words in CAUSES.items():
        for name in reversed(re.findall(pattern, text)):
            is_numbas_own = "'{}'" in words and source and name not in source
            if not is_numbas_own:
                return words.format(OPERATORS.get(name, name))
    return ""


def _place_in(text: str, own: Sequence[CodeType], error: Exception) -> tuple[str, int] | None:
    """Numba names the innermost place first. It may shorten a file's path."""
    files = {Path(code.co_filename).name: code.co_filename for code in own}
    places = re.findall(r'([^\s/\\"]+)(?:", line | \()(\d+)', f"{text} {getattr(error, 'loc', '')}")
    return next(((files[name], int(line)) for name, line in places if name in files), None)


def _unsupported(own: Sequence[CodeType]) -> Iterator[Fault]:
    for outer in own:
        for code in code_objects(outer):
            if code.co_flags & CO_GENERATOR:
                yield Fault(code.co_filename, code.co_firstlineno, "a generator")
        for step in instructions(outer):
            for start, construct in CONSTRUCTS.items():
                if step.opname.startswith(start):
                    yield Fault(outer.co_filename, _line_of(step) or outer.co_firstlineno, construct)


def _first_use(own: Sequence[CodeType], cause: str) -> tuple[str, int] | None:
    """Where the quoted name in a cause stands."""
    for code in own:
        for step in instructions(code):
            if f"'{step.argval}'" in cause and (line := _line_of(step)):
                return code.co_filename, line
    return None


def _line_of(step: dis.Instruction) -> int | None:
    return step.positions.lineno if step.positions else None
