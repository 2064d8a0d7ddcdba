"""Loading users' policies from files, and finding the line of a mistake in them."""

import traceback
from pathlib import Path
from types import FunctionType

from bandit_core.errors import InputError, PolicyError
from bandit_core.policies.catalogue import BUILT_IN, canonical, is_built_in
from bandit_core.policies.contract import DEFINED, Policy

_loaded: dict[Path, tuple[bytes, list[type[Policy]]]] = {}


def load_plugin(file: str | Path) -> list[type[Policy]]:
    """Run a Python file, after which its policies can be used by name. Call it again to pick up edits."""
    path = Path(file).expanduser().resolve()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the plug-in {file}: {error.strerror}.", "plugin") from None
    old_source, old_policies = _loaded.get(path, (None, []))
    if source == old_source:
        return old_policies
    before = len(DEFINED)
    try:
        # Not an import: Python's bytecode cache misses a quick edit that keeps the file's size.
        exec(compile(source, str(path), "exec"), {"__name__": f"bandit_plugin_{path.stem}", "__file__": str(path)})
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
    DEFINED[:] = [kind for kind in DEFINED if kind not in old_policies]
    _loaded[path] = source, policies
    return policies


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
