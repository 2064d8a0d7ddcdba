"""Loading users' policies and worlds from files."""

import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from bandit_core.common.errors import InputError, PolicyError
from bandit_core.hooks.hooked import DEFINED, Hooked
from bandit_core.hooks.locating import located
from bandit_core.hooks.registry import canonical
from bandit_core.policies.catalogue import POLICIES
from bandit_core.worlds.catalogue import MOTIONS, REWARDS


class _Loaded(NamedTuple):
    sources: dict[Path, bytes]  # of the file, and of those beside it that it imported
    neighbours: list[ModuleType]
    classes: list[type[Hooked]]


_loaded: dict[Path, _Loaded] = {}


def load_plugin(file: str | Path) -> list[type[Hooked]]:
    """Run a Python file, after which its policies and worlds can be used by name. Call it again to pick up edits."""
    path = Path(file).expanduser().resolve()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the plug-in {file}: {error.strerror}.", "plugin") from None
    old = _loaded.get(path, _Loaded({}, [], []))
    if old.sources and all(each.is_file() and each.read_bytes() == text for each, text in old.sources.items()):
        return old.classes
    before = len(DEFINED)
    try:
        neighbours = _execute(source, path)
        classes = [kind for kind in DEFINED[before:] if not kind.is_built_in()]
        for kind in classes:
            kind.model_rebuild()
        taken = [kind.name for kind in classes if _has_a_built_in_name(kind)]
    except (Exception, SystemExit) as error:
        DEFINED[before:] = [kind for kind in DEFINED[before:] if kind.is_built_in()]
        raise PolicyError(located(error, str(path))) from None
    if taken:
        raise PolicyError(f"{path.name}: the name '{taken[0]}' belongs to a built-in one. Choose another.")
    if not classes:
        raise PolicyError(
            f'{path.name} defines no policy or world. Subclass IndexPolicy or Rewards, and give it a name = "...".'
        )
    DEFINED[:] = [kind for kind in DEFINED if kind not in old.classes]
    files = [Path(str(module.__file__)) for module in neighbours]
    _loaded[path] = _Loaded({path: source} | {each: each.read_bytes() for each in files}, neighbours, classes)
    return classes


def _has_a_built_in_name(kind: type[Hooked]) -> bool:
    catalogues = (POLICIES, REWARDS, MOTIONS)
    return any(issubclass(kind, each.base) and canonical(kind.name) in each.built_in for each in catalogues)


def _execute(source: bytes, path: Path) -> list[ModuleType]:
    """Run the file so that it can import those beside it, and return the ones that it did."""
    # Each plug-in gets its neighbours afresh: they may have been edited, or be another folder's of the same name.
    for module in neighbour_modules():
        sys.modules.pop(module.__name__, None)
    known = set(sys.modules)
    importlib.invalidate_caches()
    # Python's bytecode cache misses a quick edit that keeps a file's size, so none is written or used here.
    wrote_bytecode = sys.dont_write_bytecode
    sys.dont_write_bytecode = True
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
