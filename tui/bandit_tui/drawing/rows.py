"""Rows of coloured text. Their words are never read as markup, so users' names are safe in them."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.style import Style
from rich.text import Text

from bandit_core.common.text import printable

MARKERS = "●■▲◆▼+×○"
# Okabe and Ito's colour-blind-safe hues, moved onto the 256-colour cube so that they survive SSH.
SERIES_COLOURS = {
    True: ("#5fd7ff", "#ffaf00", "#00af5f", "#ff87d7", "#ffff5f", "#ff5f00", "#5f5fff", "#e4e4e4"),
    False: ("#0087d7", "#d78700", "#00875f", "#af5f87", "#878700", "#d70000", "#5f00d7", "#303030"),
}
ROLES = {  # on dark and on light
    "dim": ("#9e9e9e", "#626262"),
    "faint": ("#6c6c6c", "#9e9e9e"),
    "strong": ("bold", "bold"),
    "accent": ("#5fafff", "#005faf"),
    "key": ("bold #5fafff", "bold #005faf"),
    "truth": ("#87d787", "#008700"),
    "notice": ("#ffaf5f", "#af5f00"),
    "error": ("bold #ff5f5f", "bold #d70000"),
    "chosen": ("bold reverse", "bold reverse"),
}
_MEASURER = Console()


class Span(NamedTuple):
    text: str
    role: str | int = ""  # a name from ROLES, or a series' slot
    action: str = ""  # what a click on it does


Row = list[Span]


@cache
def style_of(role: str | int, dark: bool = True) -> Style:
    if isinstance(role, int):
        return Style(color=SERIES_COLOURS[dark][role % len(MARKERS)])
    return Style.parse(ROLES[role][not dark]) if role else Style()


def marker(slot: int) -> str:
    """Past eight series the colours repeat, each time with other markers."""
    return MARKERS[(slot + slot // len(MARKERS)) % len(MARKERS)]


def width_of(row: Row) -> int:
    return sum(cell_len(span.text) for span in row)


def fit(text: str, width: int) -> str:
    """Padded or cut to exactly this many cells."""
    return set_cell_size(text, width) if cell_len(text) <= width or width < 1 else set_cell_size(text, width - 1) + "…"


def fit_label(text: str, width: int) -> str:
    """Like `fit`, but it keeps the end too, which is what tells settings of one policy apart."""
    tail = text[len(text) - max(width - 4, 0) // 2 :]
    return fit(text, width) if cell_len(text) <= width else fit(text, width - cell_len(tail)) + tail


def joined(cells: Iterable[Span]) -> Row:
    """Neighbours of one colour as one span, since every change of colour costs bytes."""
    merged, role = [], None
    for cell in cells:
        role = role if cell.text == " " and role not in (None, "chosen") else cell.role
        merged.append((role, cell.text))
    return [Span("".join(text for _, text in run), role) for role, run in groupby(merged, lambda pair: pair[0])]


def wrapped(text: str, width: int, role: str | int = "") -> list[Row]:
    return (
        [[Span(line.plain.rstrip(), role)] for line in Text(printable(text)).wrap(_MEASURER, max(width, 2))]
        if text
        else []
    )


def paragraphs(texts: Iterable[str], width: int, role: str | int = "") -> list[Row]:
    return [row for text in texts for row in wrapped(text, width, role)]


def flowed(items: Sequence[Row], width: int, gap: int = 2) -> list[Row]:
    """Items side by side, on as many rows as they need."""
    rows: list[Row] = []
    for item in items:
        if rows and width_of(rows[-1]) + gap + width_of(item) <= width:
            rows[-1] += [Span(" " * gap), *item]
        else:
            rows.append(list(item))
    return rows


def table(
    header: Sequence[str], body: Sequence[Sequence[Span]], width: int, left: int = 1, shortest: int = 28
) -> list[Row]:
    """The first `left` columns align left. To fit, the last of those is cut to `shortest`, or columns drop off."""
    lines = [[Span(title, "dim") for title in header], *body]
    widths = [max(cell_len(line[column].text) for line in lines) for column in range(len(header))]
    while (excess := sum(widths) + 2 * (len(widths) - 1) - width) > 0 and len(widths) > left:
        if (len(widths) <= left + 2 and widths[left - 1] - excess >= 5) or widths[left - 1] - excess >= shortest:
            break
        widths.pop()
    widths[left - 1] -= max(0, excess)
    rows = []
    for line in lines:
        cells = enumerate(zip(line, widths, strict=False))
        texts = [
            (cell, fit_label(cell.text, size) if column < left else cell.text.rjust(size))
            for column, (cell, size) in cells
        ]
        rows.append([cell._replace(text="  " * bool(column) + text) for column, (cell, text) in enumerate(texts)])
    return rows
