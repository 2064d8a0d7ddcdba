"""The `bandit-tui` command."""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from bandit_tui.cli.exit_codes import INTERRUPTED, PIPE_CLOSED

_interrupted = False


def _interrupt(number: int, frame: object) -> None:
    """Libraries turn an interruption into errors of their own, so it is also noted here."""
    global _interrupted
    _interrupted = True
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
