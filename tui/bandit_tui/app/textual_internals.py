"""All that depends on Textual's private parts, each with its reason. Check this file first after an upgrade."""

import asyncio
import os
import select
import sys
import time
from codecs import getincrementaldecoder
from contextlib import suppress
from functools import partial
from typing import Any

from textual._styles_cache import StylesCache
from textual.app import App
from textual.widgets import OptionList

from bandit_tui.app.pacing import Pacer

SPLIT_SECONDS = 0.15  # to wait after a lone Escape, which may begin an answer
PARTING_SECONDS = 2.8  # just short of the time after which a signal ends the app regardless
MOST_QUEUED_WRITES = 2


def start_tasks_lazily() -> None:
    """From Python 3.12 Textual starts tasks eagerly, and an Input then fails if its screen is not yet on the stack."""
    asyncio.get_running_loop().set_task_factory(None)


def _move_page_once_drawn(options: OptionList, direction: Any, move_page: Any = OptionList._move_page) -> None:
    if (options.highlighted or 0) in options._index_to_line:
        move_page(options, direction)


def guard_paging() -> None:
    """PageDown crashes any list that has not been drawn yet, such as that of a drop-down which is just opening."""
    OptionList._move_page = _move_page_once_drawn  # type: ignore[method-assign, assignment]


def forget_closed_widgets() -> None:
    """This cache is keyed on each widget's own, and would keep the lines of every closed dialog."""
    StylesCache.get_inner_outer.cache_clear()


def pace_output(app: App[None]) -> None:
    """Call before the app runs. Windows keeps Textual's own driver, and so drops no frames."""
    if sys.platform != "win32":
        app.driver_class = PacedDriver


def terminal_is_behind(app: App[None]) -> bool:
    """Only the driver knows, and an app has no public way to reach its driver."""
    return getattr(app._driver, "behind", False)


def end_frame(app: App[None]) -> None:
    """Textual tells the app that a frame is out, but not the driver."""
    if tell_driver := getattr(app._driver, "end_frame", None):
        tell_driver()


class _ForgivingFile:
    """A terminal that has hung up fails every write. That would end Textual's writer, and the app would wait for it."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._file.flush()


class _Decoder:
    """Takes the terminal's answers out of the input, and forgives a Latin-1 key, which would end Textual's own."""

    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer
        self._decoder = getincrementaldecoder("utf-8")("replace")

    def decode(self, data: bytes, final: bool = False) -> str:
        return self._pacer.without_answers(self._decoder.decode(data, final))


if sys.platform != "win32":  # the Linux driver needs termios
    from textual.drivers import linux_driver

    class PacedDriver(linux_driver.LinuxDriver):
        """Drops frames while the terminal is behind. `pacing` says how it knows."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)
            self._file = _ForgivingFile(self._file)  # type: ignore[assignment]
            self._pacer = Pacer(self._more_is_coming)
            self._ending = False
            # Textual offers no other way to see input before its parser does.
            linux_driver.getincrementaldecoder = lambda name: partial(_Decoder, self._pacer)  # type: ignore[attr-defined, assignment]

        def _more_is_coming(self) -> bool:
            readable, _, _ = select.select([self.fileno], [], [], SPLIT_SECONDS)
            return bool(readable)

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
            # A terminal that never answers shows that it is behind only by the length of the writer's queue.
            writer = self._writer_thread
            is_blocked = writer is not None and writer._queue.qsize() > MOST_QUEUED_WRITES
            return is_blocked or self._pacer.behind

        def disable_input(self) -> None:
            """Collect the answers that are still on their way, or the shell would get them as typing."""
            if not self._ending and self._pacer.expects_answers:
                self._ask(self._pacer.question())  # its answer settles any that were lost
                deadline = time.monotonic() + PARTING_SECONDS
                while self._pacer.expects_answers and time.monotonic() < deadline and os.isatty(self.fileno):
                    time.sleep(0.005)
            self._ending = True
            super().disable_input()
