"""The frame of every dialog."""

from collections.abc import Iterable
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Label, OptionList

from bandit_core.common.text import printable
from bandit_tui.app.textual_internals import forget_closed_widgets
from bandit_tui.app.widgets.lists import LineList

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
        self.options = LineList(id="options")
        self.options.can_focus = False
        self.chosen = 0

    def offer(self, texts: Iterable[str]) -> None:
        self.options.offer(Content(printable(text)) for text in texts)
        self._choose(0)

    def _choose(self, place: int) -> None:
        self.chosen = place % max(self.options.option_count, 1)
        self.options.point_at(self.chosen)
        self.show_chosen()

    def action_move(self, places: int) -> None:
        self._choose(self.chosen + places)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        """The first click chooses, and a second confirms."""
        if event.option_index == self.chosen:
            self.confirm()
        else:
            self._choose(event.option_index)

    def show_chosen(self) -> None:
        """Called when another item, or another list, is chosen."""

    def on_input_submitted(self) -> None:
        self.confirm()

    def confirm(self) -> None:
        raise NotImplementedError
