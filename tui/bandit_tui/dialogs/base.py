"""The frame of every dialog."""

from collections.abc import Iterable
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Label, OptionList

from bandit_core.text import printable

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    BINDINGS = [Binding("escape", "answer(None)", "Close")]
    HINT = "Enter confirms, Esc cancels"

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title, frame.border_subtitle = Content(printable(self._heading)), self.HINT
            yield from self.body()
            yield Label(classes="flag", id="problem", markup=False)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def flag(self, problem: str) -> None:
        self.query_one("#problem", Label).update(printable(problem))
        self.set_class(bool(problem), "flagged")

    def action_answer(self, answer: Answer | None) -> None:
        if self.is_active:  # a second key or click may arrive while it closes
            self.dismiss(answer)


class ListDialog(Dialog[Answer]):
    """A text box keeps the focus, while the arrow keys work a list."""

    BINDINGS = [
        Binding("up", "move('cursor_up')"),
        Binding("down", "move('cursor_down')"),
        Binding("pageup", "move('page_up')"),
        Binding("pagedown", "move('page_down')"),
    ]
    HINT = "↑↓ choose, Enter confirms, Esc cancels"

    def __init__(self, heading: str) -> None:
        super().__init__(heading)
        self.options = OptionList(compact=True)
        self.options.can_focus = False

    def offer(self, texts: Iterable[str]) -> None:
        self.options.set_options(Content(printable(text)) for text in texts)
        self.options.highlighted = 0 if self.options.option_count else None

    async def action_move(self, action: str) -> None:
        await self.options.run_action(action)
