"""The progress of a long export."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import ProgressBar

from bandit_core.common.errors import Cancelled
from bandit_tui.app.dialogs.base import Dialog

POLL_SECONDS = 0.2


@dataclass(eq=False)
class Writing:
    """What an export's worker and the interface share."""

    path: Path
    fraction: float = 0.0
    finished: bool = False
    cancel: threading.Event = field(default_factory=threading.Event)

    def report(self, fraction: float) -> None:
        self.fraction = fraction
        if self.cancel.is_set():
            raise Cancelled


class WritingDialog(Dialog[None]):
    BINDINGS = [Binding("x", "cancel", "Cancel"), Binding("q", "app.quit", "Quit")]
    HINT = "x cancels, Esc lets it go on unseen"

    def __init__(self, writing: Writing) -> None:
        super().__init__(f"Writing {writing.path.name}")
        self._writing = writing

    def body(self) -> ComposeResult:
        yield ProgressBar(total=1, show_eta=False)

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self._follow)

    def _follow(self) -> None:
        self.query_one(ProgressBar).update(progress=self._writing.fraction)
        if self._writing.finished:
            self.action_answer(None)

    def action_cancel(self) -> None:
        self._writing.cancel.set()
        self.action_answer(None)
