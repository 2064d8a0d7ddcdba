"""Getting along with real terminals: slow links, stray bytes, few glyphs, and hang-ups. For POSIX systems."""

import os
import time
from codecs import getincrementaldecoder
from contextlib import suppress
from functools import partial
from typing import Any

from textual import events
from textual.drivers import linux_driver
from textual.message import Message

ASK_CURSOR = "\x1b[6n"
FRAMES_IN_FLIGHT = 3
PATIENCE_SECONDS = 10


class _Forgiving:
    """A terminal that has hung up fails every write. That would end Textual's writer, and the app would wait for it."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._file.flush()


class PacedDriver(linux_driver.LinuxDriver):
    """Knows how far the terminal is behind.

    SSH and TCP buffer minutes of a slow link, so a write that returns proves nothing. Instead each frame ends with a
    question that the terminal answers once it has drawn everything before it.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._file = _Forgiving(self._file)  # type: ignore[assignment]
        self._asked = self._answered = 0
        self._heard = time.monotonic()
        # Textual's decoder is strict, so a Latin-1 key would end the app. It offers no other way in.
        linux_driver.getincrementaldecoder = lambda name: partial(getincrementaldecoder(name), "replace")  # type: ignore[attr-defined]

    def end_frame(self) -> None:
        if self._answered or not self._asked:  # a terminal that never answers is asked only once
            self._heard = time.monotonic() if self._asked <= self._answered else self._heard
            self._asked += 1
            self.write(ASK_CURSOR)

    @property
    def behind(self) -> bool:
        if time.monotonic() - self._heard > PATIENCE_SECONDS and self._answered:
            self._asked = self._answered  # answers were lost
        blocked = self._writer_thread is not None and self._writer_thread._queue.qsize() > 2
        return blocked or self._asked - self._answered >= FRAMES_IN_FLIGHT

    def process_message(self, message: Message) -> None:
        if isinstance(message, events.CursorPosition):
            self._answered, self._heard = self._answered + 1, time.monotonic()
        else:
            super().process_message(message)

    def disable_input(self) -> None:
        """Collect the answers that are still on their way, or the shell would get them as typing."""
        deadline = time.monotonic() + 2
        while 0 < self._answered < self._asked and time.monotonic() < deadline and os.isatty(self.fileno):
            time.sleep(0.005)
        super().disable_input()
