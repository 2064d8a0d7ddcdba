"""Machine code kept between starts, in the user's cache folder.

Numba's own cache watches only the file that defines a function, and trusts what it finds. Here each build has a folder
named after all that went into it, and a checksum.
"""

import hashlib
import os
import shutil
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite.binding import set_option
from numba.core import inline_closurecall
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

KEEP_SECONDS = 30 * 24 * 3600
# Numba's settings that have no bearing on machine code. Any other, such as NUMBA_OPT, gets builds of its own.
HARMLESS = ("CACHE_DIR", "COLOR_SCHEME", "DEBUG_CACHE", "NUMBA_DEFAULT_NUM_THREADS", "NUMBA_NUM_THREADS")
compiling = threading.Event()  # set during real compiling, as opposed to loading
_loading_only = ContextVar("loading_only", default=False)


class _NotCachedError(Exception):
    pass


def is_loaded_by(task: Callable[[], object]) -> bool:
    """Do a task only as far as the cache allows. Returns whether that was all of it."""
    token = _loading_only.set(True)
    try:
        task()
    except _NotCachedError:
        return False
    finally:
        _loading_only.reset(token)
    return True


def compile_cached(function: Callable[..., Any], signature: Any, digest: str | None, **options: Any) -> Any:
    """The compiled function. Without a digest, or a folder that can be written, it is compiled afresh."""
    with _our_settings(), _interleaving(), warnings.catch_warnings():
        warnings.simplefilter("ignore", numba.NumbaWarning)
        try:
            if digest:
                with suppress(OSError):
                    return _through_folder(function, signature, _root() / f"{digest}-{_toolchain()}", options)
            compiling.set()
            return numba.njit(signature, **options)(function)
        finally:
            compiling.clear()


@contextmanager
def _our_settings() -> Iterator[None]:
    with global_compiler_lock:
        numba.config.reload_config()  # or the compiler would, and undo this
        previous = numba.config.DISABLE_JIT, inline_closurecall.enable_inline_arraycall
        numba.config.DISABLE_JIT = 0  # it is meant for the user's own code, and the engine cannot run uncompiled
        # This shortcut for np.array([... for arm in run.arms]) fails on any iterator but Numba's own.
        inline_closurecall.enable_inline_arraycall = False
        try:
            yield
        finally:
            numba.config.DISABLE_JIT, inline_closurecall.enable_inline_arraycall = previous


@contextmanager
def _interleaving() -> Iterator[None]:
    """Have loops work on two vectors at once. LLVM takes this only as an option of the whole process.

    A logarithm or a draw is one long chain of steps that wait for each other, so a second vector comes nearly free.
    """
    set_option("bandit-tui", "-force-vector-interleave=2")
    try:
        yield
    finally:
        set_option("bandit-tui", "-force-vector-interleave=0")


def jit(function: Callable[..., Any], **options: Any) -> Any:
    """For a function that compiled code calls. It is compiled along with its caller."""
    with _our_settings():
        return numba.njit(**options)(function)


def _root() -> Path:
    return Path(os.environ.get("BANDIT_TUI_CACHE") or user_cache_path("bandit-tui")) / "compiled"


@cache
def _toolchain() -> str:
    """What shapes machine code besides the function's own source."""
    here = Path(__file__).parent
    sources = [path.read_bytes() for path in [*sorted(here.glob("*.py")), here.parent / "hooks" / "layout.py"]]
    settings = {name: value for name, value in vars(numba.config).items() if name.isupper() and name not in HARMLESS}
    facts = (sources, str(here), sys.version, numba.__version__, np.__version__, sorted(settings.items()))
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


def _through_folder(function: Callable[..., Any], signature: Any, folder: Path, options: dict[str, Any]) -> Any:
    seal = folder / "checksum"
    if not (seal.is_file() and seal.read_bytes() == _checksum(folder)):
        if _loading_only.get():
            folder.mkdir(parents=True, exist_ok=True)  # where that fails, no other process can fill it either
            raise _NotCachedError
        compiling.set()
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        _prune(folder.parent)
    seal.touch()  # fails if the folder is read-only, before Numba looks for another
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError as error:  # the function has no source file, or another copy has just cleared the folder
        raise OSError from error
    finally:
        numba.config.CACHE_DIR = previous
    compiled.compile(signature)
    compiled.disable_compile()
    if compiled.stats.cache_misses:
        with suppress(OSError):
            seal.write_bytes(_checksum(folder))
    return compiled


def _checksum(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*/*.nb[ic]")))).digest()


def _prune(root: Path) -> None:
    for seal in root.glob("*/checksum"):
        with suppress(OSError):
            if seal.stat().st_mtime < time.time() - KEEP_SECONDS:
                shutil.rmtree(seal.parent)
