"""The Textual app: four screens over one lab."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from textual.app import App
from textual.binding import Binding
from textual.filter import LineFilter, NoColor

from bandit_core.common.text import listed, printable
from bandit_core.data.questions import Question
from bandit_core.experiment.presets import PRESETS, preset_notes
from bandit_core.files.documents import Opened, open_any
from bandit_tui.app.dialogs.asking import Confirm, Notice
from bandit_tui.app.dialogs.browser import Browser, Choice
from bandit_tui.app.dialogs.writing import WritingDialog
from bandit_tui.app.file_actions import Filing
from bandit_tui.app.help import bindings_of, help_rows, key_name
from bandit_tui.app.screens.base import LabScreen
from bandit_tui.app.screens.live import LiveScreen
from bandit_tui.app.screens.play import PlayScreen
from bandit_tui.app.screens.results import ResultsScreen
from bandit_tui.app.screens.sweep import SweepScreen
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.state.recovery import left_behind, reproducing_command
from bandit_tui.app.themes import DARK, LIGHT, PlainGlyphs
from bandit_tui.drawing.evidence import reading_rows
from bandit_tui.drawing.rows import wrapped
from bandit_tui.garbage import collect_garbage_from_now
from bandit_tui.options.running import RunOptions

FRAME_SECONDS = 1 / 12
MOST_THREADS = 256


class BanditApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "bandit-tui"
    MODES = {screen.NAME: screen for screen in (LiveScreen, ResultsScreen, SweepScreen, PlayScreen)}
    ENABLE_COMMAND_PALETTE = False  # ours is the same list as the presets', and needs no emoji or blinking cursor
    ESCAPE_TO_MINIMIZE = False
    ALLOW_SELECT = False  # panes act on clicks, and Textual fails to select in a widget that has just gone
    BINDINGS = [
        *(Binding(str(key), f"show('{name}')", f"The {name.title()} screen") for key, name in enumerate(MODES, 1)),
        Binding("p", "presets", "Browse the presets"),
        Binding("o", "open", "Open an experiment, results or data"),
        Binding("e", "export", "Export results or a figure"),
        Binding("ctrl+s", "save", "Save the experiment"),
        Binding("y", "show_command", "Show the reproducing command"),
        Binding("u", "show_data", "Show what the table of data says"),
        Binding("t", "toggle_theme", "Light or dark theme"),
        Binding("ctrl+p", "palette", "Command palette", priority=True),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", "Quit, even from a text field", priority=True),
    ]

    def __init__(
        self, opened: Opened, preset: str | None = None, setup: RunOptions | None = None, *, paused: bool = False,
        plain: bool = False, undecided: tuple[dict[str, Any], Question] | None = None,
    ) -> None:  # fmt: skip
        """`undecided` holds options whose table raised a question."""
        self.DEFAULT_MODE = opened.experiment.view.screen  # type: ignore[misc]
        super().__init__()
        self.lab, self.filing = Lab(self, setup or RunOptions(), self.update), Filing(self)
        self.lab.open(opened, preset, paused)
        self._paused, self._undecided, self._ticked = paused, undecided, time.monotonic()
        self._plain = [PlainGlyphs()] * plain
        self._kept: list[str] = []
        self._quit_question: Confirm | None = None
        self.begun = False  # whether the first frame is out, and slow things may start
        self.animation_level = "none"  # every frame of an animation is bytes on the wire
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = DARK.name

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *[NoColor()] * self.no_color, *self._plain]

    def on_load(self) -> None:
        # From Python 3.12 Textual starts tasks eagerly, and an Input then fails if its screen is not yet on the stack.
        asyncio.get_running_loop().set_task_factory(None)
        # Workers that a plug-in holds up must not use up the default pool, which has only a few threads.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(MOST_THREADS))

    def on_ready(self) -> None:
        self.call_after_refresh(self._begin)  # the first frame does not wait for Numba

    def _begin(self) -> None:
        collect_garbage_from_now()
        self.set_interval(FRAME_SECONDS, self.tick)
        self.begun = True
        self._start_opened()
        self.update()
        for note in left_behind():
            self._kept.append(note)
            self.notify(note, timeout=20, markup=False)
        if self._undecided:
            self.filing.ask(*self._undecided)

    def on_unmount(self) -> None:
        self.lab.cancel()
        self.filing.cancel()

    @property
    def front(self) -> LabScreen:
        return next(screen for screen in self.screen_stack if isinstance(screen, LabScreen))

    @property
    def settled(self) -> bool:
        """Whether all work is done and on screen, so that nothing will change until the user acts."""
        working = any(not worker.is_finished for worker in self.workers) or self.lab.status != self.lab.job.status()
        is_shown = self.front.settled if self.screen is self.front else not isinstance(self.screen, WritingDialog)
        return self.begun and not working and self.front.ready and is_shown

    def tick(self) -> None:
        if getattr(self._driver, "behind", False) or not self.screen_stack or not self.is_running:
            return  # a dropped frame: the next one covers its time
        seconds, self._ticked = time.monotonic() - self._ticked, time.monotonic()
        if self.lab.poll():
            self.update()
        if self.screen is self.front and self.front.ready:
            self.front.tick(seconds)

    def update(self) -> None:
        if self.is_running and self.screen_stack:
            self.front.update()

    def post_display_hook(self) -> None:
        if end_frame := getattr(self._driver, "end_frame", None):
            end_frame()

    def open(self, opened: Opened, preset: str | None) -> None:
        if note := self.lab.keeper.hand_over():
            self._kept.append(note)
            self.notify(note, markup=False)
        self.lab.open(opened, preset, self._paused)
        self._start_opened()
        if len(self.screen_stack) == 1 and "sweep" in (opened.experiment.view.screen, self.current_mode):
            self.switch_mode(opened.experiment.view.screen)
        self.update()

    def _start_opened(self) -> None:
        if not self.lab.results and not self.lab.job.running:
            self.lab.simulate()
        if self.lab.experiment.scenario.data:
            self.action_show_data()

    def complain(self, problem: str) -> None:
        self.notify(printable(problem), severity="error", timeout=12, markup=False)

    def action_show(self, mode: str) -> None:
        if mode != self.current_mode and len(self.screen_stack) == 1:
            self.switch_mode(mode)

    def action_presets(self) -> None:
        choices = [Choice(name, title, [text]) for name in PRESETS for title, text in [preset_notes(name)]]
        self.push_screen(Browser("Presets", choices), lambda name: self.open(open_any(name), name) if name else None)

    def action_open(self) -> None:
        self.filing.pick_and_open()

    def action_export(self) -> None:
        self.filing.export()

    def action_save(self) -> None:
        self.filing.export(experiment_first=True)

    def action_show_data(self) -> None:
        scenario = self.lab.experiment.scenario
        if scenario.data:
            self.push_screen(Notice("What the table says", partial(reading_rows, scenario, most=1000)))
        else:
            self.notify("This experiment uses no table. Press o to open one.")

    def action_show_command(self) -> None:
        verb = "sweep" if self.current_mode == "sweep" else "run"
        command = reproducing_command(self.front.subject().experiment, self.lab.preset, self.lab.setup, verb)
        self.copy_to_clipboard(command)
        self._kept = [note for note in self._kept if not note.startswith("bandit-tui")] + [command]
        note = "It has been sent to the clipboard, and is printed again when you quit."
        self.push_screen(
            Notice(
                "To reproduce this",
                lambda width: [*wrapped(command, width), [], *wrapped(note, width, "dim")],
            )
        )

    def action_toggle_theme(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def action_help(self) -> None:
        screen, about = self.front, self.lab.experiment.about
        self.push_screen(Notice("Help", partial(help_rows, screen, about)))

    async def action_quit(self) -> None:
        if not self.filing.writing or self.screen is self._quit_question:
            self.exit()
            return
        names = listed([writing.path.name for writing in self.filing.writing])
        self._quit_question = Confirm("Quit?", f"{names} is still being written. Quit and abandon it?")
        self.push_screen(self._quit_question, lambda yes: self.exit() if yes else None)

    def parting_notes(self) -> list[str]:
        self._kept += filter(None, [self.lab.keeper.hand_over()])
        return self._kept

    def action_palette(self) -> None:
        if self.screen is not self.front:
            return
        actions = {
            binding.description: (key_name(binding), partial(self.run_action, binding.action, node))
            for node in (self.front, self)
            for binding in bindings_of(node)
            if binding.key not in ("ctrl+p", "ctrl+c", "escape")
        }
        choices = [Choice(description, key, []) for description, (key, _) in actions.items()]

        async def perform(name: str | None) -> None:
            if name:
                await actions[name][1]()

        self.push_screen(Browser("Commands", choices), perform)
