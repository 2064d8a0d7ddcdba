"""The help page and the command palette, both made from the bindings themselves."""

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from math import ceil

from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.keys import format_key

from bandit_tui.app.dialogs.palette import Command
from bandit_tui.app.screens.base import LabScreen
from bandit_tui.app.widgets.canvas import Pane
from bandit_tui.app.widgets.setup import Group
from bandit_tui.app.widgets.traces import TracePane
from bandit_tui.drawing.rows import Row, Span, fit, width_of, wrapped

KEY_WIDTH = 10
KEY_NAMES = {
    "escape": "esc",
    "enter": "enter",
    "delete": "delete",
    "backspace": "backspace",
}  # for which Textual has rare glyphs
NOT_IN_PALETTE = ("ctrl+p", "ctrl+c", "escape")


def bindings_of(node: DOMNode) -> Iterator[Binding]:
    """The ones that this project declares, the most particular first."""
    unused = node.unused_actions() if isinstance(node, LabScreen) else []
    if not getattr(getattr(node, "lab", None), "course", None):
        unused.append("turn_page")
    for kind in type(node).__mro__:
        if kind.__module__.startswith("bandit_tui"):
            declared = vars(kind).get("BINDINGS", ())
            yield from (binding for binding in declared if binding.action.partition("(")[0] not in unused)


def key_name(binding: Binding) -> str:
    first = binding.key.split(",")[0]
    return KEY_NAMES.get(first) or format_key(first)


def palette_commands(screen: LabScreen) -> list[Command]:
    commands = []
    for node in (screen, screen.app):
        for binding in bindings_of(node):
            if binding.key not in NOT_IN_PALETTE:
                perform = partial(screen.app.run_action, binding.action, node)
                commands.append(Command(binding.description, key_name(binding), perform))
    return commands


def help_rows(screen: LabScreen, about: str, width: int) -> list[Row]:
    """The focused pane first, then the screen's keys, then its other panes."""
    panes = [pane for pane in screen.query(".pane") if isinstance(pane, Pane | Group) and pane.border_title]
    panes = list({pane.help_text: pane for pane in sorted(panes, key=lambda pane: pane.has_focus)}.values())
    focused = [pane for pane in panes if pane.has_focus or pane.has_focus_within]
    others = [pane for pane in panes if pane not in focused]
    rows = _pane_sections(focused, width)
    rows += _section(f"The {screen.NAME.title()} screen", screen.HELP or "", width)
    rows += _key_rows([*bindings_of(screen), *bindings_of(screen.app)], width)
    if about:
        rows += _section("What to look for", about, width)
    return rows + _pane_sections(others, width)


def _pane_sections(panes: list[Pane | Group], width: int) -> list[Row]:
    return [row for pane in panes for row in _section(_title(pane), pane.help_text, width)]


def _title(pane: Pane | Group) -> str:
    if isinstance(pane, TracePane):
        return "Trace"
    return Content.from_markup(str(pane.border_title)).plain.partition(":")[0].partition(" for ")[0]


def _section(title: str, text: str, width: int) -> list[Row]:
    return [[Span(title, "strong")], *wrapped(text, width), []]


def _key_rows(bindings: list[Binding], width: int) -> list[Row]:
    """In two columns where they fit."""
    keys = [[Span(fit(key_name(binding), KEY_WIDTH), "key"), Span(binding.description)] for binding in bindings]
    column = max(map(width_of, keys)) + 2
    if 2 * column - 2 > width:
        return [*keys, []]
    half = ceil(len(keys) / 2)
    rows = []
    for left, right in zip_longest(keys[:half], keys[half:], fillvalue=Row()):
        gap = Span(" " * (column - width_of(left)))
        rows.append([*left, gap, *right])
    return [*rows, []]
