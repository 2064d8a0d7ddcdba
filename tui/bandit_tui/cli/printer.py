"""Writing rows and progress to a stream, in the colours and glyphs that it can take."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from rich.console import Console
from rich.text import Text

from bandit_core.common.text import printable
from bandit_core.running.simulation import Progress
from bandit_tui.drawing.glyphs import in_ascii, needs_plain_glyphs
from bandit_tui.drawing.rows import Row, Span, style_of, wrapped

WIDEST = 120


class Printer:
    def __init__(self, stream: TextIO, plain: bool = False) -> None:
        self._stream, self._console, self._plain = stream, Console(file=stream), plain or needs_plain_glyphs()
        self.width = max(20, min(self._console.width, WIDEST)) if stream.isatty() else 100

    def rows(self, rows: Iterable[Row]) -> None:
        with self._console.capture() as captured:
            for row in rows:
                text = Text.assemble(*((self.glyphs(span.text), style_of(span.role)) for span in row))
                text.rstrip()
                self._console.print(text, soft_wrap=True)
        self._stream.write(captured.get())

    def line(self, text: str = "", role: str = "") -> None:
        self.rows([[Span(printable(text), role)]])

    def paragraph(self, text: str, role: str = "") -> None:
        self.rows(wrapped(text, self.width, role))

    def glyphs(self, text: str) -> str:
        return in_ascii(text) if self._plain else text

    @contextmanager
    def progress(self) -> Iterator[Callable[[Progress], None] | None]:
        """A bar that leaves no trace, and stays out of logs and pipes."""
        if not self._stream.isatty():
            yield None
            return

        shown = ""

        def show(latest: Progress) -> None:
            nonlocal shown
            done = round(24 * latest.fraction)
            bar = f"{'█' * done}{'░' * (24 - done)} {latest.describe()}"[: self.width - 1]
            if bar != shown:
                shown = bar
                print(f"\r{self.glyphs(printable(bar))}\x1b[K", end="", file=self._stream, flush=True)

        try:
            yield show
        finally:
            print("\r\x1b[K", end="", file=self._stream, flush=True)
