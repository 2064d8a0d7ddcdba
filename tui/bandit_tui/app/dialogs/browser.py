"""A list with search and a description of the highlighted item."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.widgets import Input

from bandit_tui.app.dialogs.base import ListDialog
from bandit_tui.app.widgets.canvas import Canvas
from bandit_tui.app.widgets.form import TextBox
from bandit_tui.drawing.rows import paragraphs


class Choice(NamedTuple):
    name: str
    title: str
    paragraphs: Sequence[str]

    def mentions(self, words: Sequence[str]) -> bool:
        text = " ".join([self.name, self.title, *self.paragraphs]).lower()
        return all(word in text for word in words)


class Browser(ListDialog[str]):
    def __init__(self, heading: str, choices: Sequence[Choice], first: int = 0) -> None:
        super().__init__(heading)
        self._first = first
        self._choices = choices
        self._found = choices

    def body(self) -> ComposeResult:
        yield TextBox(placeholder="Type to search")
        yield self.options
        yield Canvas(id="description")

    def on_mount(self) -> None:
        self._search("")
        self.action_move(self._first)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._search(event.value.lower().strip())

    def _search(self, query: str) -> None:
        """Choices that have every word somewhere, those with it in their name first."""
        found = [choice for choice in self._choices if choice.mentions(query.split())]
        self._found = sorted(found, key=lambda choice: (choice.name != query, query not in choice.name.lower()))
        width = max(len(choice.name) for choice in self._choices)
        self.offer(f"{choice.name:<{width}}  {choice.title}" for choice in self._found)

    def show_chosen(self) -> None:
        texts = self._found[self.chosen].paragraphs if self._found else ["Nothing matches."]
        description = self.query_one("#description", Canvas)
        description.show(lambda width: paragraphs(texts, width))

    def confirm(self) -> None:
        if self._found:
            self.action_answer(self._found[self.chosen].name)
