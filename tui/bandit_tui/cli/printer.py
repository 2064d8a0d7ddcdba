"""Writing rows to a stream, in the colours and glyphs that it can take."""

from collections.abc import Iterable
from typing import TextIO

from rich.console import Console
from rich.text import Text

from bandit_core.common.text import printable
from bandit_tui.drawing.glyphs import in_ascii, needs_plain_glyphs
from bandit_tui.drawing.rows import Row, Span, style_of, wrapped

NARROWEST = 20
WIDEST = 120
WIDTH_IN_A_PIPE = 100


class Printer:
    def __init__(self, stream: TextIO, plain: bool = False) -> None:
        self._stream = stream
        self._console = Console(file=stream)
        self._plain = plain or needs_plain_glyphs()
        self.width = WIDTH_IN_A_PIPE
        self.table_width = 1000  # a file has room for every column
        if stream.isatty():
            self.width = max(NARROWEST, min(self._console.width, WIDEST))
            self.table_width = max(NARROWEST, self._console.width)

    def rows(self, rows: Iterable[Row]) -> None:
        with self._console.capture() as captured:
            for row in rows:
                text = Text.assemble(
                    *((self.glyphs(span.text), style_of(span.role, shaded=span.shaded)) for span in row)
                )
                text.rstrip()
                self._console.print(text, soft_wrap=True)
        self._stream.write(captured.get())

    def line(self, text: str = "", role: str = "") -> None:
        self.rows([[Span(printable(text), role)]])

    def paragraph(self, text: str, role: str = "") -> None:
        self.rows(wrapped(text, self.width, role))

    def glyphs(self, text: str) -> str:
        return in_ascii(text) if self._plain else text
