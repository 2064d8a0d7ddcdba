"""The header and the footer."""

from collections.abc import Sequence

from bandit_core.text import printable
from bandit_tui.drawing.rows import Row, Span, fit, width_of

SCREENS = ("live", "results", "sweep", "play")
Key = tuple[str, str, str]  # as shown, what it does, and its action
ALWAYS: tuple[Key, ...] = (("?", "Help", "app.help"), ("q", "Quit", "app.quit"))


def header_row(screen: str, title: str, status: Row, width: int) -> Row:
    """As space runs out, the title goes first and then the names of the other screens."""
    for short in (False, True):
        tabs = [
            Span(
                f" {key} " if short and name != screen else f" {key} {name.title()} ",
                "chosen" if name == screen else "dim",
                f"app.show('{name}')",
            )
            for key, name in enumerate(SCREENS, 1)
        ]
        if (room := width - width_of(tabs) - width_of(status) - 2) >= 0:
            break
    room, brand = max(room, 0), Span(" bandit-tui " * (room > 40), "key")
    middle = fit(f" {printable(title)}" * (room > 8), room - len(brand.text))
    return [brand, *tabs, Span(middle + " ", "strong"), *status]


def footer_row(keys: Sequence[Key], width: int) -> Row:
    """As many of the screen's keys as fit, and always help and quit."""

    def spans(key: Key) -> Row:
        return [Span(f" {key[0]} ", "key", key[2]), Span(f"{key[1]} ", "", key[2])]

    row: Row = []
    last = [span for key in ALWAYS for span in spans(key)]
    for key in keys:
        if width_of(row + spans(key) + last) <= width:
            row += spans(key)
    return row + last
