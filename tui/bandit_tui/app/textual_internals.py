"""Getting along with real terminals: slow links, stray bytes, few glyphs, and hang-ups. For POSIX systems."""

import os
import select
import time
from codecs import getincrementaldecoder
from contextlib import suppress
from functools import partial
from typing import Any

from textual.drivers import linux_driver

from bandit_tui.app.pacing import Pacer

SPLIT_SECONDS = 0.15  # to wait after a lone Escape, which may begin an answer
PARTING_SECONDS = 2.8  # just short of the time after which a signal ends the app regardless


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
    """Drops frames while the terminal is behind. `pacing` says how it knows."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._file = _Forgiving(self._file)  # type: ignore[assignment]
        self._pacer = Pacer(lambda: bool(select.select([self.fileno], [], [], SPLIT_SECONDS)[0]))
        self._ending = False
        # Textual offers no other way to see input before its parser does.
        linux_driver.getincrementaldecoder = lambda name: partial(_Decoder, self._pacer)  # type: ignore[attr-defined, assignment]

    def end_frame(self) -> None:
        if not self._ending:
            self._ask(self._pacer.question())

    def _ask(self, question: str) -> None:
        if question:  # the cursor goes back, since an input method opens where it is
            self.write(f"{question}\x1b[{self._app.cursor_position.x + 1}G")

    @property
    def behind(self) -> bool:
        if self._pacer.behind:
            self._ask(self._pacer.reminder())
        blocked = self._writer_thread is not None and self._writer_thread._queue.qsize() > 2
        return blocked or self._pacer.behind

    def disable_input(self) -> None:
        """Collect the answers that are still on their way, or the shell would get them as typing."""
        if not self._ending and self._pacer.expects_answers:
            self._ask(self._pacer.question())  # its answer settles any that were lost
            deadline = time.monotonic() + PARTING_SECONDS
            while self._pacer.expects_answers and time.monotonic() < deadline and os.isatty(self.fileno):
                time.sleep(0.005)
        self._ending = True
        super().disable_input()


class _Decoder:
    """Textual's own is strict, so a Latin-1 key would end the app."""

    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer
        self._decoder = getincrementaldecoder("utf-8")("replace")

    def decode(self, data: bytes, final: bool = False) -> str:
        return self._pacer.without_answers(self._decoder.decode(data, final))
