"""A second process that takes a share of the compiling. Numba compiles one function at a time in any one process.

The assistant leaves its machine code in the cache. If it fails, what is missing is simply compiled when it is needed.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from bandit_core.compiler.cache import compiling, is_loaded_by

Task = Callable[[], object]  # compiles something of ours, and can be pickled
_employed = threading.Lock()  # one is enough, however quickly experiments follow each other


def compile_together(tasks: Iterable[Task]) -> None:
    missing = [task for task in tasks if not is_loaded_by(task)]
    own_share = len(missing) // 2 + 1  # the assistant has to start first
    if len(missing) > own_share and _employed.acquire(blocking=False):
        try:
            with suppress(OSError):
                _share_out(missing[:own_share], missing[own_share:])
        finally:
            _employed.release()


def _share_out(own: Sequence[Task], assistants: Sequence[Task]) -> None:
    command = [sys.executable, "-P", "-m", __name__]  # -P keeps files of the working folder from being imported
    silent = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=silent, stderr=silent) as assistant:
        assert assistant.stdin
        pickle.dump(assistants, assistant.stdin)
        assistant.stdin.flush()
        for task in own:
            task()
        compiling.set()
        assistant.wait()
        compiling.clear()


def _assist() -> None:
    gc.disable()
    tasks = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_employer, daemon=True).start()
    for task in tasks:
        task()


def _end_with_employer() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


if __name__ == "__main__":
    try:
        _assist()
    finally:
        os._exit(0)  # an orderly end would take a further third of a second
