"""Work that runs in a Textual worker while the screen asks for its newest state."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from textual.app import App

from bandit_core.common.errors import BanditError, Cancelled
from bandit_core.running.simulation import Progress

Found = TypeVar("Found")


def failure_text(error: Exception) -> str:
    return str(error) if isinstance(error, BanditError) else f"Something went wrong: {type(error).__name__}: {error}"


class Job(Generic[Found]):
    """The worker only overwrites these attributes, so nothing can queue up behind a slow terminal."""

    def __init__(self, found: Found | None = None) -> None:
        self.found, self.running, self.error = found, False, ""
        self.progress = Progress("Starting")
        self.cancel = threading.Event()

    def start(self, app: App[None], task: Callable[[], Found]) -> None:
        def work() -> None:
            try:
                self.found = task()
            except Cancelled:
                pass
            except Exception as error:
                self.error = failure_text(error)
            finally:
                self.running = False

        self.running = True
        app.run_worker(work, thread=True, group="jobs")

    def report(self, progress: Progress, found: Found | None) -> None:
        self.progress, self.found = progress, found or self.found

    def status(self) -> str:
        """What stands between the user and complete results, if anything."""
        if self.running:
            return "Cancelling…" if self.cancel.is_set() else self.progress.describe()
        return "Failed" if self.error else "Cancelled" if self.cancel.is_set() else ""
