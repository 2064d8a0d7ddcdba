"""Starting the app, and tidying up after it."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from typing import Any

from bandit_core.common.errors import InputError
from bandit_core.data.options import STANDARD_INPUT
from bandit_core.data.questions import Question
from bandit_core.files.disk import discard_drafts
from bandit_core.files.documents import Opened
from bandit_tui.cli.printer import Printer
from bandit_tui.drawing.glyphs import needs_plain_glyphs
from bandit_tui.lessons.reading import read_lesson
from bandit_tui.options.resolving import preset_named, resolve
from bandit_tui.options.running import RunOptions

PATIENCE_SECONDS = 3  # after a signal, for a terminal that has stopped taking output


def launch(given: dict[str, Any], paused: bool, lesson_name: str | None = None) -> int:
    """An empty `lesson_name` opens the list of lessons."""
    run_options = RunOptions.of(given)
    lesson = read_lesson(lesson_name) if lesson_name else None
    source = given.get("experiment")
    undecided = None
    try:
        opened = resolve(source, given)
    except Question as error:
        if "data" not in given:
            raise
        opened = resolve(None, {})  # something to show behind the question
        undecided = (given, error)
    if given.get("data") == [STANDARD_INPUT]:
        _take_keys_from_the_terminal()
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise InputError(
            "The app needs a terminal. Over SSH use `ssh -t`, and in a script or pipe use `bandit-tui run`."
        )

    from bandit_tui.app.lab_app import BanditApp
    from bandit_tui.app.state.recovery import is_first_start
    from bandit_tui.app.textual_internals import pace_output

    preset = preset_named(source) if source or "data" not in given else None
    plain = given["plain"] or needs_plain_glyphs()
    if lesson:
        opened = Opened(lesson.stops[0].experiment)
        preset = lesson.stops[0].preset
    greeting: Any = "hint" if is_first_start() else ""
    if lesson_name == "":
        greeting = "lessons"
    app = BanditApp(
        opened, preset, run_options, paused=paused, plain=plain, undecided=undecided, lesson=lesson, greeting=greeting
    )
    pace_output(app)
    # A loop of our own, which unlike asyncio.run does not wait for workers when the app ends.
    loop = asyncio.new_event_loop()

    def end(number: int, frame: object) -> None:
        def give_up() -> None:
            app.parting_notes()
            discard_drafts()
            os._exit(128 + number)  # without flushing, which would wait for the terminal

        loop.call_soon_threadsafe(partial(app.exit, return_code=128 + number))
        threading.Timer(PATIENCE_SECONDS, give_up).start()

    for name in ("SIGTERM", "SIGHUP", "SIGINT"):
        if number := getattr(signal, name, None):
            signal.signal(number, end)
    sys.setswitchinterval(0.001)  # the compiler holds the GIL, and keys must not wait for it
    app.run(loop=loop)
    with suppress(OSError):
        for note in app.parting_notes():
            Printer(sys.stderr).line(note)
    return app.return_code or 0


def _take_keys_from_the_terminal() -> None:
    """The pipe that brought the table has run dry."""
    with suppress(OSError):
        terminal = os.open(os.ttyname(sys.stderr.fileno()), os.O_RDWR)
        os.dup2(terminal, sys.stdin.fileno())
