"""Colours and glyphs. Every colour lies on the 256-colour cube, which is what arrives over SSH."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from bandit_tui.drawing.glyphs import in_ascii


def _theme(
    name: str, *, dark: bool, text: str, muted: str, paper: str, well: str, line: str, accent: str, error: str
) -> Theme:
    return Theme(
        name,
        primary=accent,
        accent=accent,
        error=error,
        foreground=text,
        background=paper,
        surface=paper,
        panel=well,
        dark=dark,
        variables={
            "block-cursor-text-style": "bold reverse",  # so that it also shows without colour
            "block-cursor-foreground": accent,
            "block-cursor-background": paper,
            "block-cursor-blurred-text-style": "bold",
            "block-cursor-blurred-background": well,
            "border": accent,
            "border-blurred": line,
            "scrollbar": line,
            "scrollbar-background": paper,
            "text-muted": muted,
        },
    )


DARK = _theme(
    "dark",
    dark=True,
    text="#dadada",
    muted="#9e9e9e",
    paper="#121212",
    well="#303030",
    line="#626262",
    accent="#5fafff",
    error="#ff5f5f",
)
LIGHT = _theme(
    "light",
    dark=False,
    text="#262626",
    muted="#626262",
    paper="#ffffff",
    well="#e4e4e4",
    line="#a8a8a8",
    accent="#005faf",
    error="#d70000",
)


class PlainGlyphs(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(in_ascii(text), style, control) for text, style, control in segments]
