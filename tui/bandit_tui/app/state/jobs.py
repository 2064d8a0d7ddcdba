"""Work that runs in a Textual worker while the screen asks for its newest state."""

import threading
from collections.abc import Callable
from enum import Enum, auto
from typing import Generic, NamedTuple, TypeVar

from textual.app import App

from bandit_core.common.errors import BanditError, Cancelled
from bandit_core.running.simulation import Progress

Found = TypeVar("Found")


class Stage(Enum):
    STARTING = auto()
    CONNECTING = auto()
    COMPILING = auto()
    SIMULATING = auto()
    CANCELLING = auto()
    CANCELLED = auto()
    FAILED = auto()
    DONE = auto()


class Status(NamedTuple):
    stage: Stage
    text: str  # what stands between the user and complete results, if anything


NO_PROGRESS = Progress("Starting")
STARTING = Status(Stage.STARTING, NO_PROGRESS.describe())
DONE = Status(Stage.DONE, "")
STAGE_BY_OPENING = {
    "Connecting": Stage.CONNECTING,
    "Compiling": Stage.COMPILING,
    "Simulating": Stage.SIMULATING,
    "Done": Stage.SIMULATING,  # a sweep has more to run, so a job is done only when its worker ends
}


def stage_of(progress: Progress) -> Stage:
    """The core gives its stage in words, and this is the only place that reads them."""
    for opening, stage in STAGE_BY_OPENING.items():
        if progress.stage.startswith(opening):
            return stage
    return Stage.STARTING


def failure_text(error: Exception) -> str:
    if isinstance(error, BanditError):
        return str(error)
    return f"Something went wrong: {type(error).__name__}: {error}"


class Job(Generic[Found]):
    """The worker only overwrites these attributes, so nothing can queue up behind a slow terminal."""

    def __init__(self, found: Found | None = None) -> None:
        self.found = found
        self.running = False
        self.error = ""
        self.progress = NO_PROGRESS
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
        self.progress = progress
        self.found = found or self.found

    @property
    def status(self) -> Status:
        if self.running:
            if self.cancel.is_set():
                return Status(Stage.CANCELLING, "Cancelling…")
            progress = self.progress
            return Status(stage_of(progress), progress.describe())
        if self.error:
            return Status(Stage.FAILED, "Failed")
        if self.cancel.is_set():
            return Status(Stage.CANCELLED, "Cancelled")
        return DONE
