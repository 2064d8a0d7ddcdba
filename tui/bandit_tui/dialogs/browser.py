"""A list with search and a description of the highlighted item."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, OptionList

from bandit_core.text import printable
from bandit_tui.dialogs.base import ListDialog
from bandit_tui.drawing.rows import wrapped
from bandit_tui.widgets.canvas import Canvas
from bandit_tui.widgets.form import TextBox


class Choice(NamedTuple):
    name: str
    title: str
    paragraphs: Sequence[str]


class Browser(ListDialog[str]):
    def __init__(self, heading: str, choices: Sequence[Choice]) -> None:
        super().__init__(heading)
        self._choices = self._found = choices

    def body(self) -> ComposeResult:
        yield TextBox(placeholder="Type to search")
        yield self.options
        yield Canvas(id="description")

    def on_mount(self) -> None:
        self._search("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._search(event.value.lower().strip())

    def _search(self, query: str) -> None:
        """Choices that have every word somewhere, those with it in their name first."""
        texts = (
            (choice, " ".join([choice.name, choice.title, *choice.paragraphs]).lower()) for choice in self._choices
        )
        found = [choice for choice, text in texts if all(word in text for word in query.split())]
        self._found = sorted(found, key=lambda choice: (choice.name != query, query not in choice.name))
        self.offer(f"{choice.name:<21} {choice.title}" for choice in self._found)
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        place = self.options.highlighted
        paragraphs = ["Nothing matches."] if place is None else self._found[place].paragraphs
        self.query_one(Canvas).show(
            lambda width: [row for text in paragraphs for row in wrapped(printable(text), width)]
        )

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _take(self) -> None:
        if self.options.highlighted is not None:
            self.action_answer(self._found[self.options.highlighted].name)
