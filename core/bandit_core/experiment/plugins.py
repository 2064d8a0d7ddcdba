"""Loading users' policies from files, and finding the line of a mistake in them."""

import importlib
import sys
import traceback
from pathlib import Path
from types import FunctionType, ModuleType
from typing import NamedTuple

from bandit_core.common.errors import InputError, PolicyError
from bandit_core.policies.catalogue import BUILT_IN, canonical, is_built_in
from bandit_core.policies.contract import DEFINED, Policy


class _Loaded(NamedTuple):
    sources: dict[Path, bytes]  # of the file, and of those beside it that it imported
    neighbours: list[ModuleType]
    policies: list[type[Policy]]


_loaded: dict[Path, _Loaded] = {}


def load_plugin(file: str | Path) -> list[type[Policy]]:
    """Run a Python file, after which its policies can be used by name. Call it again to pick up edits."""
    path = Path(file).expanduser().resolve()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the plug-in {file}: {error.strerror}.", "plugin") from None
    old = _loaded.get(path, _Loaded({}, [], []))
    if old.sources and all(each.is_file() and each.read_bytes() == text for each, text in old.sources.items()):
        return old.policies
    before = len(DEFINED)
    try:
        neighbours = _execute(source, path)
        policies = [kind for kind in DEFINED[before:] if not is_built_in(kind)]
        for kind in policies:
            kind.model_rebuild()
        taken = [kind.name for kind in policies if canonical(kind.name) in BUILT_IN]
    except (Exception, SystemExit) as error:
        DEFINED[before:] = filter(is_built_in, DEFINED[before:])
        raise PolicyError(located(error, str(path))) from None
    if taken:
        raise PolicyError(f"{path.name}: the name '{taken[0]}' belongs to a built-in policy. Choose another.")
    if not policies:
        raise PolicyError(f'{path.name} defines no policy. Subclass IndexPolicy and give the class a name = "...".')
    DEFINED[:] = [kind for kind in DEFINED if kind not in old.policies]
    files = [Path(str(module.__file__)) for module in neighbours]
    _loaded[path] = _Loaded({path: source} | {each: each.read_bytes() for each in files}, neighbours, policies)
    return policies


def _execute(source: bytes, path: Path) -> list[ModuleType]:
    """Run the file so that it can import those beside it, and return the ones that it did."""
    # Each plug-in gets its neighbours afresh: they may have been edited, or be another folder's of the same name.
    for module in neighbour_modules():
        sys.modules.pop(module.__name__, None)
    known = set(sys.modules)
    importlib.invalidate_caches()
    # Python's bytecode cache misses a quick edit that keeps a file's size, so none is written or used here.
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.append(str(path.parent))  # last, so that a file called random.py shadows nothing
    try:
        exec(compile(source, str(path), "exec"), {"__name__": f"bandit_plugin_{path.stem}", "__file__": str(path)})
        return _imported_beside(path, known)
    except BaseException:
        for module in _imported_beside(path, known):
            del sys.modules[module.__name__]
        raise
    finally:
        sys.path.pop(len(sys.path) - 1 - sys.path[::-1].index(str(path.parent)))
        sys.dont_write_bytecode = wrote_bytecode


def _imported_beside(path: Path, known: set[str]) -> list[ModuleType]:
    beside = []
    for name in sys.modules.keys() - known:
        home = path.parent.joinpath(*name.split("."))
        if getattr(sys.modules[name], "__file__", None) in (f"{home}.py", str(home / "__init__.py")):
            beside.append(sys.modules[name])
    return beside


def neighbour_modules() -> list[ModuleType]:
    """The files beside plug-ins that are now imported."""
    modules = [module for loaded in _loaded.values() for module in loaded.neighbours]
    return [module for module in modules if sys.modules.get(module.__name__) is module]


def source_file(kind: type[Policy]) -> str:
    methods = (value for base in kind.__mro__ for value in vars(base).values() if isinstance(value, FunctionType))
    return next(method.__code__.co_filename for method in methods if not method.__name__.startswith("_"))


def located(error: BaseException, file: str) -> str:
    """An exception in one line, with the last line of `file` that it came through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    detail = str(error)
    if isinstance(error, SyntaxError):
        lines, detail = [error.lineno], error.msg
    where = f", line {lines[-1]}" if lines and lines[-1] else ""
    first_line = detail.strip().partition("\n")[0]
    return f"{Path(file).name}{where}: {type(error).__name__}: {first_line}"
