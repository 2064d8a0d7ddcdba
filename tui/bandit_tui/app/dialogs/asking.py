"""Dialogs that ask one thing, or tell one."""

from collections.abc import Callable

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from bandit_core.common.settings import plain
from bandit_core.common.text import brief, printable
from bandit_core.common.values import parse_values
from bandit_tui.app.dialogs.base import Dialog
from bandit_tui.app.widgets.canvas import Canvas, Painter
from bandit_tui.app.widgets.form import TextBox
from bandit_tui.drawing.rows import Span, wrapped


class NumberPrompt(Dialog[int]):
    def __init__(self, heading: str, low: int, high: int) -> None:
        super().__init__(heading)
        self._low = low
        self._high = high

    def body(self) -> ComposeResult:
        yield TextBox(placeholder=f"{self._low:,} to {self._high:,}")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        value = None if ".." in event.value else plain(parse_values(event.value, "step"))
        if type(value) is int and self._low <= value <= self._high:
            self.action_answer(value)
        else:
            self.flag(f"{brief(event.value)} is not a whole number from {self._low:,} to {self._high:,}.")


def ask_for_number(app: App[None], heading: str, low: int, high: int, then: Callable[[int], None]) -> None:
    def answered(number: int | None) -> None:
        if number is not None:
            then(number)

    app.push_screen(NumberPrompt(heading, low, high), answered)


def complain(app: App[None], problem: str) -> None:
    app.notify(printable(problem), severity="error", timeout=12, markup=False)


class Page(Canvas, can_focus=True):
    pass


class Notice(Dialog[bool]):
    """Text to read, which scrolls."""

    BINDINGS = [
        Binding("enter,question_mark", "answer(None)", "Close"),
        Binding("q", "app.quit", "Quit"),
        *(Binding(str(number), f"leave_for({number})") for number in range(1, 10)),
    ]
    HINT = "↑↓ scroll, Esc closes"

    def __init__(self, heading: str, painter: Painter) -> None:
        super().__init__(heading)
        self._painter = painter

    def body(self) -> ComposeResult:
        page = Page()
        page.show(self._painter)
        yield page

    def action_leave_for(self, number: int) -> None:
        """The screens' number keys work here too."""
        screens = list(self.app.MODES)
        if number <= len(screens):
            self.action_answer(None)
            self.app.call_later(self.app.run_action, f"show('{screens[number - 1]}')")


class Confirm(Notice):
    BINDINGS = [Binding("y", "answer(True)", "Yes"), Binding("n", "answer(False)", "No")]
    HINT = "Esc cancels"

    def __init__(self, heading: str, question: str) -> None:
        answers = [
            Span("y ", "key"),
            Span("Yes", "", "answer(True)"),
            Span("   n ", "key"),
            Span("No", "", "answer(False)"),
        ]
        super().__init__(heading, lambda width: [*wrapped(question, width), answers])
