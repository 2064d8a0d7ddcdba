"""Rows of coloured text. Their words are never read as markup, so users' names are safe in them."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.style import Style
from rich.text import Text

from bandit_core.common.text import printable

MARKERS = "●■▲◆▼+×○"
# Okabe and Ito's colour-blind-safe hues, moved onto the 256-colour cube so that they survive SSH.
SERIES_ON_DARK = ("#5fd7ff", "#ffaf00", "#00af5f", "#ff87d7", "#ffff5f", "#ff5f00", "#5f5fff", "#e4e4e4")
SERIES_ON_LIGHT = ("#0087d7", "#d78700", "#00875f", "#af5f87", "#878700", "#d70000", "#5f00d7", "#303030")
PALE_ON_DARK = ("#5f87af", "#af875f", "#5f875f", "#875f87", "#87875f", "#875f5f", "#5f5f87", "#808080")
PALE_ON_LIGHT = ("#87d7ff", "#ffd787", "#87d7af", "#d7afd7", "#d7d787", "#ffafaf", "#d7afff", "#bcbcbc")
SHADES = ("#303030", "#e4e4e4")  # grey, since the cube has no tints quiet enough to lie behind a curve
ROLES = {  # on dark and on light
    "dim": ("#9e9e9e", "#626262"),
    "faint": ("#6c6c6c", "#9e9e9e"),
    "strong": ("bold", "bold"),
    "accent": ("#5fafff", "#005faf"),
    "key": ("bold #5fafff", "bold #005faf"),
    "truth": ("#87d787", "#008700"),
    "notice": ("#ffaf5f", "#af5f00"),
    "error": ("bold #ff5f5f", "bold #d70000"),
    "body": ("#005faf", "#87d7ff"),
    "truth on body": ("#87d787 on #005faf", "#008700 on #87d7ff"),
    "notice on body": ("#ffaf5f on #005faf", "#af5f00 on #87d7ff"),
    "prize": ("bold #121212 on #ffd700", "bold #262626 on #ffd700"),
    "chosen": ("bold reverse", "bold reverse"),
}
WITH_BACKGROUND = ("truth on body", "notice on body", "prize", "chosen")  # these show even on a blank
COLUMN_GAP = 2
_MEASURER = Console()


class Pale(NamedTuple):
    """A series' colour, toned down."""

    slot: int


Role = str | int | Pale  # a name from ROLES, or a series' slot


class Span(NamedTuple):
    text: str
    role: Role = ""
    action: str = ""  # what a click on it does
    shaded: bool = False


Row = list[Span]


def colour_of(slot: int, dark: bool) -> str:
    colours = SERIES_ON_DARK if dark else SERIES_ON_LIGHT
    return colours[slot % len(colours)]


@cache
def style_of(role: Role, dark: bool = True, shaded: bool = False) -> Style:
    if shaded:
        return style_of(role, dark) + Style(bgcolor=SHADES[0] if dark else SHADES[1])
    if isinstance(role, Pale):
        colours = PALE_ON_DARK if dark else PALE_ON_LIGHT
        return Style(color=colours[role.slot % len(colours)])
    if isinstance(role, int):
        return Style(color=colour_of(role, dark))
    if not role:
        return Style()
    on_dark, on_light = ROLES[role]
    return Style.parse(on_dark if dark else on_light)


def marker(slot: int) -> str:
    """Past eight series the colours repeat, each time with other markers."""
    return MARKERS[(slot + slot // len(MARKERS)) % len(MARKERS)]


def width_of(row: Row) -> int:
    return sum(cell_len(span.text) for span in row)


def fit(text: str, width: int) -> str:
    """Padded or cut to exactly this many cells."""
    if cell_len(text) <= width or width < 1:
        return set_cell_size(text, width)
    return set_cell_size(text, width - 1) + "…"


def fit_label(text: str, width: int) -> str:
    """Like `fit`, but it keeps the end too, which is what tells settings of one policy apart."""
    if cell_len(text) <= width:
        return fit(text, width)
    tail_length = max(width - 4, 0) // 2
    tail = text[len(text) - tail_length :]
    return fit(text, width - cell_len(tail)) + tail


def joined(cells: Iterable[Span]) -> Row:
    """Neighbours of one colour as one span, since every change of colour costs bytes."""
    runs: list[tuple[Span, list[str]]] = []
    for cell in cells:
        if runs:
            first, texts = runs[-1]
            is_colourless = cell.text == " " and first.role not in WITH_BACKGROUND
            if cell.shaded == first.shaded and (cell.role == first.role or is_colourless):
                texts.append(cell.text)
                continue
        runs.append((cell, [cell.text]))
    return [first._replace(text="".join(texts)) for first, texts in runs]


def wrapped(text: str, width: int, role: Role = "") -> list[Row]:
    if not text:
        return []
    lines = Text(printable(text)).wrap(_MEASURER, max(width, 2))
    return [[Span(line.plain.rstrip(), role)] for line in lines]


def paragraphs(texts: Iterable[str], width: int, role: Role = "") -> list[Row]:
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


# For 7 columns and 500 rows this takes 3.5 ms of CPU, Rich's Table 125 ms and Textual's DataTable 43 ms. For 10 rows
# it is 0.1 ms against Rich's 3, and Play draws its table at every pull.
def table(
    header: Sequence[str], body: Sequence[Sequence[Span]], width: int, left: int = 1, shortest: int = 28
) -> list[Row]:
    """The first `left` columns align left. To fit, the last of those is cut to `shortest`, or columns drop off."""
    lines = [[Span(title, "dim") for title in header], *body]
    natural = [max(cell_len(line[column].text) for line in lines) for column in range(len(header))]
    widths = _fitted(natural, width, left, shortest)
    rows = []
    for line in lines:
        row = []
        for column, (cell, size) in enumerate(zip(line, widths, strict=False)):
            text = fit_label(cell.text, size) if column < left else cell.text.rjust(size)
            if column > 0:
                text = " " * COLUMN_GAP + text
            row.append(Span(text, cell.role, cell.action))
        rows.append(row)
    return rows


def _fitted(natural: list[int], width: int, left: int, shortest: int) -> list[int]:
    """The widths of the columns that stay."""
    widths = list(natural)
    names = left - 1  # the column that can be cut
    while True:
        excess = max(0, sum(widths) + COLUMN_GAP * (len(widths) - 1) - width)
        figures = len(widths) - left
        # Names give up more room to save the last two columns of figures.
        least = min(shortest, 5) if figures <= 2 else shortest
        if not excess or figures <= 0 or widths[names] - excess >= least:
            widths[names] -= excess
            return widths
        widths.pop()
