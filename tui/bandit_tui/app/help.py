"""The help page and the command palette, both made from the bindings themselves."""

from collections.abc import Iterator

from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.keys import format_key

from bandit_tui.app.screens.base import LabScreen
from bandit_tui.app.widgets.canvas import Pane
from bandit_tui.app.widgets.setup import Group
from bandit_tui.drawing.rows import Row, Span, fit, width_of, wrapped

KEY_WIDTH = 9


def bindings_of(node: DOMNode) -> Iterator[Binding]:
    """The ones that this project declares, the most particular first."""
    for kind in type(node).__mro__:
        if kind.__module__.startswith("bandit_tui"):
            yield from vars(kind).get("BINDINGS", ())


def key_name(binding: Binding) -> str:
    first = binding.key.split(",")[0]
    return {"escape": "esc", "enter": "enter", "delete": "delete"}.get(first) or format_key(first)


def help_rows(screen: LabScreen, about: str, width: int) -> list[Row]:
    """The focused pane first, then the screen's keys, then its other panes."""
    panes = [pane for pane in screen.query(".pane") if isinstance(pane, Pane | Group) and pane.border_title]
    sections = {pane: _section(_title(pane), pane.help_text, width) for pane in panes}
    rows = [row for pane in panes if pane.has_focus or pane.has_focus_within for row in sections.pop(pane)]
    rows += _section(f"The {screen.NAME.title()} screen", screen.HELP or "", width)
    rows += _key_rows([*bindings_of(screen), *bindings_of(screen.app)], width)
    rows += _section("What to look for", about, width) if about else []
    return rows + [row for section in sections.values() for row in section]


def _title(pane: Pane | Group) -> str:
    return Content.from_markup(str(pane.border_title)).plain.partition(":")[0]


def _section(title: str, text: str, width: int) -> list[Row]:
    return [[Span(title, "strong")], *wrapped(text, width), []]


def _key_rows(bindings: list[Binding], width: int) -> list[Row]:
    keys = [[Span(fit(key_name(binding), KEY_WIDTH), "key"), Span(binding.description)] for binding in bindings]
    column = max(map(width_of, keys)) + 2
    if 2 * column - 2 > width:
        return [*keys, []]
    half = -(-len(keys) // 2)
    pairs = zip(keys[:half], [*keys[half:], []], strict=False)
    return [*([*left, Span(" " * (column - width_of(left))), *right] for left, right in pairs), []]
