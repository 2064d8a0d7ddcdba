"""The header and the footer."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bandit_core.common.text import count_of, printable
from bandit_tui.drawing.rows import Row, Span, fit, width_of

BRAND = Span(" bandit-tui ", "key")
ROOM_FOR_BRAND = 40
ROOM_FOR_TITLE = 8


class Key(NamedTuple):
    """An entry of the footer."""

    shown: str
    description: str
    action: str


ALWAYS = (Key("?", "Help", "app.help"), Key("q", "Quit", "app.quit"))
IN_A_FIELD = (
    Key("enter", "Apply", ""),
    Key("↑↓", "Field", ""),
    Key("pgup/dn", "Nudge", ""),
    Key("^z", "Undo", "app.travel(-1)"),
    Key("^y", "Redo", "app.travel(1)"),
)
LEAVING_A_FIELD = (Key("esc", "Abandon", "back_out"), Key("^c", "Quit", "app.quit"))


def tabs_row(screens: Sequence[str], current: str, title: str, width: int) -> Row:
    """As space runs out, the title goes first and then the names of the other screens."""
    tabs = _tabs(screens, current, named=screens)
    if width_of(tabs) > width:
        tabs = _tabs(screens, current, named=[current])
    room = width - width_of(tabs) - 1
    if room > ROOM_FOR_BRAND:
        tabs.insert(0, BRAND)
        room -= len(BRAND.text)
    if room > ROOM_FOR_TITLE:
        tabs.append(Span(fit(f" {printable(title)}", room), "strong"))
    return tabs


def _tabs(screens: Sequence[str], current: str, named: Sequence[str]) -> Row:
    tabs = []
    for number, name in enumerate(screens, 1):
        text = f" {number} {name.title()} " if name in named else f" {number} "
        role = "chosen" if name == current else "dim"
        tabs.append(Span(text, role, f"app.show('{name}')"))
    return tabs


# Textual's Footer makes a widget of each key, anew whenever the focus moves. In its place the first frame took 362 ms
# of CPU for 331, and a move of the focus 49 ms for 7. At 80 columns it also pushed help and quit out of sight.
def footer_row(keys: Sequence[Key], always: Sequence[Key], width: int) -> Row:
    """As many of the keys as fit before those that are always shown."""
    row: Row = []
    last = _spans(always)
    for key in keys:
        longer = row + _spans([key])
        if width_of(longer + last) <= width:
            row = longer
    return row + last


def _spans(keys: Iterable[Key]) -> Row:
    row = []
    for key in keys:
        row.append(Span(f" {key.shown} ", "key", key.action))
        row.append(Span(f"{key.description} ", "", key.action))
    return row


def with_hints(note: str, hints: Sequence[str], width: int) -> str:
    """A pane's subtitle, after as many hints of its keys as fit."""
    fitting = list(hints)
    while fitting and len(text := f"{'  '.join(fitting)} ─ {note}") > width - 4:
        fitting.pop()
    return text if fitting else note


def runs_so_far(done: int, total: int) -> str:
    runs = count_of(total, "run")
    return runs if done == total else f"{done:,} of {runs}"
