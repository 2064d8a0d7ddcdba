"""Finding the file and the line of a mistake in a user's class."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType

from bandit_core.common.errors import BanditError, PolicyError
from bandit_core.hooks.hooked import DEFINED, Hooked


def source_file(kind: type[Hooked]) -> str:
    methods = (value for base in kind.__mro__ for value in vars(base).values() if isinstance(value, FunctionType))
    return next(method.__code__.co_filename for method in methods if not method.__name__.startswith("_"))


def where(kind: type[Hooked], line: int | None = None) -> str:
    name = Path(source_file(kind)).name
    return f"{name}, line {line}" if line else name


def where_hook(kind: type[Hooked], hook: str) -> str:
    code = getattr(kind, hook).__code__
    return where(kind, code.co_firstlineno if code.co_filename == source_file(kind) else None)


def located(error: BaseException, file: str) -> str:
    """An exception in one line, with the last line of `file` that it came through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    detail = str(error)
    if isinstance(error, SyntaxError):
        lines = [error.lineno]
        detail = error.msg
    place = f", line {lines[-1]}" if lines and lines[-1] else ""
    first_line = detail.strip().partition("\n")[0]
    return f"{Path(file).name}{place}: {type(error).__name__}: {first_line}"


@contextmanager
def blaming_plugins() -> Iterator[None]:
    """Turn an exception that came through a user's class into one line that says where."""
    try:
        yield
    except BanditError:
        raise
    except Exception as error:
        files = {source_file(kind) for kind in DEFINED if not kind.is_built_in()}
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if frame.filename in files and not frame.filename.startswith(str(Path(__file__).parents[1])):
                raise PolicyError(located(error, frame.filename)) from error
        raise
