"""Colours and glyphs. Every colour lies on the 256-colour cube, which is what arrives over SSH."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from bandit_tui.drawing.glyphs import in_ascii


def _theme(name: str, dark: bool, text: str, paper: str, well: str, line: str, accent: str, error: str) -> Theme:
    # Reverse video marks the cursor, so that it also shows without colour.
    variables = {"block-cursor-text-style": "bold reverse", "block-cursor-blurred-text-style": "bold"}
    variables |= {"block-cursor-foreground": accent, "block-cursor-background": paper, "border": accent}
    variables |= {"block-cursor-blurred-background": well, "border-blurred": line, "scrollbar": line}
    variables |= {"scrollbar-background": paper, "text-muted": "#9e9e9e" if dark else "#626262"}
    return Theme(
        name, accent, accent=accent, error=error, foreground=text, background=paper, surface=paper, panel=well,
        dark=dark, variables=variables,
    )  # fmt: skip


DARK = _theme("dark", True, "#dadada", "#121212", "#303030", "#626262", "#5fafff", "#ff5f5f")
LIGHT = _theme("light", False, "#262626", "#ffffff", "#e4e4e4", "#a8a8a8", "#005faf", "#d70000")


class PlainGlyphs(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(in_ascii(text), style, control) for text, style, control in segments]
