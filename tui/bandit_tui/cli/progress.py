"""The progress bar of the command line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

import rich.progress
from rich.console import Console
from rich.table import Column

from bandit_core.common.text import printable
from bandit_core.running.simulation import Progress
from bandit_tui.drawing.glyphs import in_ascii, needs_plain_glyphs

BAR_WIDTH = 24
ShowProgress = Callable[[Progress], None]


class _AsciiConsole(Console):
    """Rich chooses the bar's glyphs by the encoding."""

    @property
    def encoding(self) -> str:
        return "ascii"


@contextmanager
def progress_bar(stream: TextIO, plain: bool) -> Iterator[ShowProgress | None]:
    """A bar that leaves no trace, and stays out of logs and pipes."""
    if not stream.isatty():
        yield None
        return
    plain = plain or needs_plain_glyphs()
    bar = rich.progress.Progress(
        rich.progress.BarColumn(BAR_WIDTH),
        rich.progress.TextColumn(
            "{task.description}", markup=False, table_column=Column(no_wrap=True, overflow="crop")
        ),
        console=_AsciiConsole(file=stream) if plain else Console(file=stream),
        transient=True,
        auto_refresh=False,  # it is drawn only when it has changed
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=BAR_WIDTH, visible=False)
    shown = None

    def show(latest: Progress) -> None:
        nonlocal shown
        cells = round(BAR_WIDTH * latest.fraction)
        words = printable(latest.describe())
        if (cells, words) != shown:
            shown = (cells, words)
            description = in_ascii(words) if plain else words
            bar.update(task, completed=cells, description=description, visible=True, refresh=True)

    with bar:
        yield show
