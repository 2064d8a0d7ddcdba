"""Textual's command palette, made quiet for slow links and safe for keys that arrive in a burst."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from textual import on
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.command import CommandList, CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input, OptionList
from textual.worker import WorkerCancelled

from bandit_tui.app.textual_internals import forget_closed_widgets


class Command(NamedTuple):
    description: str
    key: str
    perform: Callable[[], Any]


class _Commands(Provider):
    def __init__(self, screen: Screen[Any], *arguments: Any) -> None:
        super().__init__(screen, *arguments)
        palette = screen.app.screen
        self._commands = palette.commands if isinstance(palette, Palette) else ()
        self._width = max((len(command.description) for command in self._commands), default=0)

    def _line(self, command: Command) -> Content:
        return Content(f"{command.description:<{self._width}}  {command.key}")

    async def discover(self) -> Hits:
        for command in self._commands:
            yield DiscoveryHit(self._line(command), command.perform, text=command.description)

    async def search(self, query: str) -> Hits:
        """Commands that have every word, or that key. Those with the words together come first."""
        query = query.lower()
        for command in self._commands:
            text = self._line(command).plain.lower()
            if all(word in text for word in query.split()):
                score = 1.0 if query in command.description.lower() else 0.5
                yield Hit(score, self._line(command), command.perform, text=command.description)


class Palette(CommandPalette):
    # Textual's own paging fails on a list that has had no room to be drawn.
    BINDINGS = [Binding("pageup", "move(-10)"), Binding("pagedown", "move(10)")]

    def __init__(self, commands: Sequence[Command]) -> None:
        super().__init__([_Commands], placeholder="Type to search")
        self.commands = commands

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False
        frame = self.query_one("Vertical")
        frame.border_title = "Commands"
        frame.border_subtitle = "↑↓ choose, Enter confirms, Esc cancels"

    def on_unmount(self) -> None:
        forget_closed_widgets()

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        """Runs before Textual's handler, which would take the first command of an earlier search."""
        for worker in list(self.workers):
            if worker.node is self:
                with suppress(WorkerCancelled):
                    await worker.wait()
        self._drop_if_closing(event)

    @on(Input.Changed)
    @on(OptionList.OptionSelected)
    def _drop_if_closing(self, event: Message) -> None:
        """Textual's handlers would search a list that has gone, or run a command twice."""
        if not self.is_active:
            event.prevent_default()

    def action_move(self, places: int) -> None:
        commands = self.query_one(CommandList)
        commands.highlighted = (commands.highlighted or 0) + places

    def dismiss(self, result: None = None) -> AwaitComplete:
        if not self.is_active:  # a second key or click may arrive while it closes
            return AwaitComplete()
        return super().dismiss(result)
