"""Textual's list, as the dialogs and the line-up use it."""

from collections.abc import Iterable

from rich.style import Style
from textual import events
from textual.content import Content
from textual.strip import Strip
from textual.widgets import OptionList


class LineList(OptionList):
    """One line for each item. Items are `Content`, so that a user's text is never read as markup."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id, compact=True)

    def offer(self, items: Iterable[Content]) -> None:
        self.clear_options()
        self.add_options(items)

    def point_at(self, place: int) -> None:
        """Move the highlight without the message that a user's move sends."""
        with self.prevent(OptionList.OptionHighlighted):
            self.highlighted = place

    def render_line(self, y: int) -> Strip:
        line = super().render_line(y)
        if self.scroll_offset.y + y == self.highlighted:
            return self.marked(line)
        return line

    def marked(self, line: Strip) -> Strip:
        """The highlighted line. Reverse video also shows without colour, but Textual drops it from a list's CSS."""
        return line.apply_style(Style(bold=True, reverse=True))

    def on_click(self, event: events.Click) -> None:
        if event.style.meta.get("option", 0) >= self.option_count:
            event.prevent_default()  # the list has shrunk since the click, and Textual would look the item up
