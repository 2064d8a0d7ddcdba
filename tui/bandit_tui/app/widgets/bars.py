"""The header and the footer."""

from collections.abc import Sequence

from bandit_core.common.text import printable
from bandit_tui.drawing.rows import Row, Span, fit, width_of

SCREENS = ("live", "results", "sweep", "play")
Key = tuple[str, str, str]  # as shown, what it does, and its action
ALWAYS: tuple[Key, ...] = (("?", "Help", "app.help"), ("q", "Quit", "app.quit"))


def tabs_row(screen: str, title: str, width: int) -> Row:
    """As space runs out, the title goes first and then the names of the other screens."""
    tabs = []
    for key, name in enumerate(SCREENS, 1):
        text = f" {key} {name.title()} " if width >= 36 or name == screen else f" {key} "
        tabs.append(Span(text, "chosen" if name == screen else "dim", f"app.show('{name}')"))
    room = width - width_of(tabs) - 1
    brand = Span(" bandit-tui " * (room > 40), "key")
    return [brand, *tabs, Span(fit(f" {printable(title)}", room - len(brand.text)) if room > 8 else "", "strong")]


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
