"""The `bandit-tui` command."""

import gc
import os
import signal
import sys
import time
from contextlib import suppress
from typing import NoReturn

from bandit_tui.cli.exit_codes import INTERRUPTED, PIPE_CLOSED

REPEAT_SECONDS = 2  # within which a second interruption is a double press, and must not cut short a partial save
_interrupted = 0.0


def _interrupt(number: int, frame: object) -> None:
    """Libraries turn an interruption into errors of their own, so it is also noted here."""
    global _interrupted
    if _interrupted and time.monotonic() - _interrupted < REPEAT_SECONDS:
        return
    _interrupted = time.monotonic()
    raise KeyboardInterrupt


def main() -> NoReturn:
    # Simulations do no linear algebra, and starting its threads would only delay the first frame.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # until `collect_garbage_from_now`: starting up makes many objects and little garbage
    for number in (signal.SIGINT, signal.SIGTERM):  # as an exception, so that a file being written is cleaned up
        signal.signal(number, _interrupt)
    try:
        from bandit_tui.cli.commands import dispatch

        status = dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception as error:
        if not _interrupted and not isinstance(error, BrokenPipeError):
            raise
        status = INTERRUPTED if _interrupted else PIPE_CLOSED
    leave(status)


def leave(status: int) -> NoReturn:
    """End at once: a thread may be deep in the compiler, which cannot be interrupted."""
    if disk := sys.modules.get("bandit_core.files.disk"):
        disk.discard_drafts()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
