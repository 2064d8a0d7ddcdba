"""The frame of every dialog."""

from collections.abc import Iterable
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Label

from bandit_core.common.text import printable
from bandit_tui.app.textual_internals import forget_closed_widgets
from bandit_tui.app.widgets.canvas import Canvas
from bandit_tui.drawing.rows import Row, Span, fit

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    BINDINGS = [Binding("escape", "answer(None)", "Close")]
    HINT = "Enter confirms, Esc cancels"

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = Content(printable(self._heading))
            frame.border_subtitle = self.HINT
            yield from self.body()
            yield Label(classes="flag", id="problem", markup=False)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def on_unmount(self) -> None:
        forget_closed_widgets()

    def flag(self, problem: str) -> None:
        self.query_one("#problem", Label).update(printable(problem))
        self.set_class(bool(problem), "flagged")

    def action_answer(self, answer: Answer | None) -> None:
        if self.is_active:  # a second key or click may arrive while it closes
            self.dismiss(answer)


class ListDialog(Dialog[Answer]):
    """A text box keeps the focus, while the arrow keys and the mouse work a list."""

    BINDINGS = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "move(-10)"),
        Binding("pagedown", "move(10)"),
    ]
    HINT = "↑↓ choose, Enter confirms, Esc cancels"

    def __init__(self, heading: str) -> None:
        super().__init__(heading)
        self.options, self.chosen = Canvas(id="options"), 0
        self._texts: list[str] = []

    def offer(self, texts: Iterable[str]) -> None:
        self._texts, self.chosen = [printable(text) for text in texts], 0
        self.action_move(0)

    def _rows(self, width: int) -> list[Row]:
        return [
            [Span(fit(text, width), "chosen" if place == self.chosen else "", f"click({place})")]
            for place, text in enumerate(self._texts)
        ]

    def action_move(self, places: int) -> None:
        self.chosen = (self.chosen + places) % max(len(self._texts), 1)
        self.options.show(self._rows)
        self.options.reveal(self.chosen)
        self.show_chosen()

    def action_click(self, place: int) -> None:
        """The first click chooses, and a second confirms."""
        self.confirm() if place == self.chosen else self.action_move(place - self.chosen)

    def show_chosen(self) -> None:
        """Called when another item, or another list, is chosen."""

    def on_input_submitted(self) -> None:
        self.confirm()

    def confirm(self) -> None:
        raise NotImplementedError
