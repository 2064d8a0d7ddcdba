"""The list of policies in the set-up column."""

from collections.abc import Sequence

from rich.segment import Segment
from textual.binding import Binding
from textual.content import Content
from textual.strip import Strip
from textual.widgets import OptionList

from bandit_core.experiment.model import Experiment
from bandit_tui.app.widgets.lists import LineList
from bandit_tui.drawing.rows import colour_of, marker


class LineUp(LineList):
    BINDINGS = [Binding("backspace", "screen.remove_policy", "Remove the policy")]

    def __init__(self) -> None:
        super().__init__(id="line-up")
        self._labels: Sequence[tuple[int, str]] = ()  # each with its colour's slot
        self._watched = 0

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda theme: self._fill())

    def show(self, experiment: Experiment, watched: int) -> None:
        labels = list(zip(experiment.colours, experiment.labels, strict=True))
        self._watched = watched
        if labels == self._labels:
            self.point_at(watched)
        else:
            self._labels = labels
            self._fill()

    def action_cursor_up(self) -> None:
        if self.highlighted:
            super().action_cursor_up()
        else:
            self.screen.focus_previous()

    def action_cursor_down(self) -> None:
        if self.highlighted == self.option_count - 1:
            self.screen.focus_next()
        else:
            super().action_cursor_down()

    def _fill(self) -> None:
        dark = self.app.current_theme.dark
        self.offer(Content.styled(f" {marker(slot)} {label}", colour_of(slot, dark)) for slot, label in self._labels)
        self.styles.height = len(self._labels)  # with `auto`, each layout would measure every policy
        self.point_at(self._watched)

    def marked(self, line: Strip) -> Strip:
        """A pointer is drawn over the first cell, since changing an item makes Textual measure them all again."""
        if not line.cell_length:
            return line
        pointer = Segment("▶", next(iter(line)).style)
        return Strip([pointer, *line.crop(1)])

    async def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index == self.highlighted:  # otherwise a later move has overtaken this one
            await self.run_action(f"screen.watch({event.option_index})")
