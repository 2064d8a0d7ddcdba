"""The installed program in a real pseudo-terminal, with an emulator to read its screen."""

import os
import sys
import termios
import time
from pathlib import Path

import pexpect
import psutil
import pyte

PROGRAM = str(Path(sys.executable).with_name("bandit-tui"))
PATIENCE = 120
LEAVE_FULL_SCREEN, SHOW_CURSOR = b"\x1b[?1049l", b"\x1b[?25h"


def environment(**changes):
    kept = {
        key: value
        for key, value in os.environ.items()
        if key not in ("COLORTERM", "COLUMNS", "LINES", "LC_ALL", "TMUX")
    }
    return kept | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | changes


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Terminal:
    def __init__(self, *command, **variables):
        self.child = pexpect.spawn(command[0], list(command[1:]), env=environment(**variables), dimensions=(40, 120))
        self.screen, self.output, self.answering, self.held_back = pyte.Screen(120, 40), b"", True, []
        self.screen.write_process_input = self._answer
        self._stream = pyte.ByteStream(self.screen)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.child.close(force=True)

    def _answer(self, text):
        self.child.send(text) if self.answering else self.held_back.append(text)

    def read(self):
        try:
            fresh = self.child.read_nonblocking(65536, 0.05)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return b""
        self.output += fresh
        self._stream.feed(fresh.replace(b"\x1b[<u", b""))  # which the emulator would print
        return fresh

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def wait_for(self, words):
        try:
            wait_until(lambda: (self.read(), words in self.text)[1])
        except AssertionError:
            raise AssertionError(f"{words!r} never appeared in:\n{self.text}") from None

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)

    def finish(self):
        """The exit status, once the terminal is as it was."""
        wait_until(lambda: not self.read() and not self.child.isalive())
        while self.read():
            pass
        assert b"Traceback" not in self.output
        if b"\x1b[?1049h" in self.output:
            assert LEAVE_FULL_SCREEN in self.output and SHOW_CURSOR in self.output.rpartition(LEAVE_FULL_SCREEN)[2]
            assert termios.tcgetattr(self.child.child_fd)[3] & termios.ECHO
        return self.child.exitstatus
