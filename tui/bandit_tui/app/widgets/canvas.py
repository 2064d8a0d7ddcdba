"""The base of every drawn pane: it sends the terminal only what has changed."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import takewhile, zip_longest

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from bandit_tui.drawing.rows import Role, Row, Span, colour_of, style_of, width_of

Painter = Callable[[int], list[Row]]


class Canvas(ScrollView, can_focus=False):
    """Shows what its painter makes for the width at hand, and scrolls when that is too tall."""

    ALLOW_SELECT = False
    pinned = 0  # rows at the top that do not scroll

    def __init__(self, title: str = "", *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._painter: Painter = lambda width: []
        self._rows: list[Row] = []
        self._painted_size = Size()
        self._key: object = None
        self._titles = ("", "", "")
        self._base_style = Style()
        self._dark = True
        self.set_titles(title)

    def set_titles(self, title: str, subtitle: str = "", slot: int | None = None) -> None:
        """`slot` gives the title a series' colour."""
        colour = "" if slot is None else colour_of(slot, self.app.current_theme.dark)
        if (title, subtitle, colour) != self._titles:
            self._titles = title, subtitle, colour
            self.border_title = Content.styled(title, colour) if colour else Content(title)
            self.border_subtitle = Content(subtitle)

    def show(self, painter: Painter) -> None:
        self._painter = painter
        self.repaint()

    def show_once(self, key: object, painter: Painter) -> None:
        """Like `show`, but it does nothing while `key` stays the same."""
        if key != self._key:
            self._key = key
            self.show(painter)

    def paint(self, width: int, height: int, top: int) -> tuple[list[Row], int]:
        """The rows in view, and how many there are in all."""
        rows = self._painter(width)
        return rows[: self.pinned] + rows[self.pinned + top : top + height], len(rows)

    def repaint(self) -> None:
        width, height = self._painted_size = self.scrollable_content_region.size
        if width < 1:
            return
        old_rows = self._rows
        self._rows, total = self.paint(width, height, self.scroll_offset.y)
        pairs = list(zip_longest(old_rows, self._rows, fillvalue=Row()))
        if total != self.virtual_size.height:
            self.virtual_size = Size(0, total)
        for y, (was, now) in enumerate(pairs[:height]):
            if was != now:
                start, end = _changed_cells(was, now)
                self.refresh(Region(start, y, max(1, end - start), 1))

    def on_resize(self) -> None:
        self.repaint()

    def watch_show_vertical_scrollbar(self) -> None:
        self.repaint()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.repaint()

    def reveal(self, row: int) -> None:
        """Scroll just enough to bring a row into view."""
        least_top = row - (self.scrollable_content_region.height - 1)
        most_top = row - self.pinned
        self.scroll_to(y=min(max(self.scroll_offset.y, least_top), most_top), animate=False, immediate=True)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.scrollable_content_region.size != self._painted_size:  # Textual now and then sends no Resize
            self.repaint()
        # Slow to look up, and the same for every line.
        self._base_style = self.rich_style
        self._dark = self.app.current_theme.dark
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        row = self._rows[y] if y < len(self._rows) else []
        segments = [
            Segment(span.text, _style(self._base_style, self._dark, span.role, span.shaded))
            for span in row
            if span.text
        ]
        return Strip(segments).adjust_cell_length(self.size.width, self._base_style)

    async def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if not offset or offset.y >= len(self._rows):
            return
        if action := _action_at(self._rows[offset.y], offset.x):
            await self.app.run_action(action, self.screen)


class Pane(Canvas, can_focus=True):
    """A canvas with a border, which can take the focus and fill the screen."""

    help_text = ""
    DEFAULT_CLASSES = "pane"


def _changed_cells(was: Row, now: Row) -> tuple[int, int]:
    """From the first span that differs, up to the last."""

    def width_in_common(one: Iterable[Span], other: Iterable[Span]) -> int:
        pairs = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
        return width_of([span for span, _ in pairs])

    end = max(width_of(was), width_of(now))
    if width_of(was) == width_of(now):
        end -= width_in_common(reversed(was), reversed(now))
    return width_in_common(was, now), end


def _action_at(row: Row, column: int) -> str:
    end = 0
    for span in row:
        end += width_of([span])
        if column < end:
            return span.action
    return ""


@cache
def _style(base: Style, dark: bool, role: Role, shaded: bool) -> Style:
    return base + style_of(role, dark, shaded)
