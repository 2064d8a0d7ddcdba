"""Knowing how far a terminal is behind.

SSH and TCP buffer minutes of a slow link, so a write that returns proves nothing. Instead each frame ends by asking
where the cursor is, which the terminal answers once it has drawn everything before. Each question first moves the
cursor to a column of its own, so one answer also settles all earlier ones, even if they were lost.
"""

import re
import threading
import time
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

FRAMES_IN_FLIGHT = 3
COLUMNS = 16  # that questions take in turn, from the second on
LEAST_PATIENCE = 1.0  # seconds of silence after which answers may have been lost
ANSWER = re.compile(r"\x1b\[\d+;(\d+)R")
START_OF_ANSWER = re.compile(r"\x1b(\[[\d;]*)?\Z")
REST_OF_ANSWER = re.compile(r"\[(\d+;\d+R|[\d;]*\Z)")


class _Question(NamedTuple):
    column: int
    time: float


class Pacer:
    """`more_is_coming` waits a moment for further input, and says whether there is some."""

    def __init__(self, more_is_coming: Callable[[], bool]) -> None:
        self._more_is_coming = more_is_coming
        self._lock = threading.Lock()  # answers arrive on the input thread
        self._turns = count()
        self._open: list[_Question] = []
        self._round_trip: float | None = None  # until the first answer
        self._last_heard = time.monotonic()
        self._repeats = 0  # questions asked into the present silence
        self._echoes_columns = True
        self._held = ""
        self._after_escape = False

    def question(self) -> str:
        """What to send after a frame. A terminal that never answers is asked only once."""
        with self._lock:
            if self._round_trip is None and self._open:
                return ""
            column = 2 + next(self._turns) % COLUMNS
            self._open.append(_Question(column, time.monotonic()))
            return f"\x1b[{column}G\x1b[6n"

    @property
    def behind(self) -> bool:
        return len(self._open) >= FRAMES_IN_FLIGHT

    def reminder(self) -> str:
        """A further question, if the last ones have gone unanswered for suspiciously long."""
        if self._silence() < self._patience() * 2**self._repeats:
            return ""
        self._repeats += 1
        return self.question()

    @property
    def expects_answers(self) -> bool:
        """Whether some are still likely to arrive."""
        if self._round_trip is None:
            return bool(self._open) and self._silence() < 2 * LEAST_PATIENCE
        return bool(self._open) and (self._echoes_columns or self._silence() < self._patience())

    def _silence(self) -> float:
        with self._lock:
            if not self._open:
                return 0.0
            return time.monotonic() - max(self._last_heard, self._open[0].time)

    def _patience(self) -> float:
        return max(LEAST_PATIENCE, 2 * (self._round_trip or 0))

    def without_answers(self, text: str) -> str:
        """The rest of some input. Half an answer is held back, or its digits would count as keys."""
        if self._after_escape and self._open and REST_OF_ANSWER.match(text):
            self._held = "\x1b"  # what was passed on as the Escape key began an answer after all
        text = ANSWER.sub(self._settle, self._held + text)
        self._held = ""
        start = START_OF_ANSWER.search(text) if self._open else None
        if start and (start[1] or self._more_is_coming()):
            self._held = start[0]
            text = text[: start.start()]
        self._after_escape = text.endswith("\x1b")
        return text

    def _settle(self, answer: re.Match[str]) -> str:
        with self._lock:
            if not self._open:
                return ""
            columns = [question.column for question in self._open]
            self._echoes_columns = int(answer[1]) in columns
            if self._echoes_columns:
                answered = columns.index(int(answer[1]))
            else:  # the window is too narrow for the columns, so answers are counted
                answered = len(columns) - 1 if self._repeats else 0
            self._last_heard = time.monotonic()
            self._round_trip = self._last_heard - self._open[answered].time
            self._repeats = 0
            del self._open[: answered + 1]
            return ""
