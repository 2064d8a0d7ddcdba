"""The Textual app: several screens over one lab."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Literal

from textual.app import App
from textual.binding import Binding
from textual.filter import LineFilter, NoColor

from bandit_core.common.text import listed
from bandit_core.data.questions import Question
from bandit_core.experiment.presets import PRESETS, preset_notes
from bandit_core.files.documents import Opened, open_any
from bandit_tui.app import textual_internals
from bandit_tui.app.dialogs.asking import Confirm, Notice
from bandit_tui.app.dialogs.browser import Browser, Choice
from bandit_tui.app.dialogs.palette import Palette
from bandit_tui.app.dialogs.writing import WritingDialog
from bandit_tui.app.file_actions import FileActions
from bandit_tui.app.help import help_rows, palette_commands
from bandit_tui.app.screens.base import LabScreen
from bandit_tui.app.screens.catalogue import SCREENS
from bandit_tui.app.screens.live import LiveScreen
from bandit_tui.app.screens.sweep import SweepScreen
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.state.recovery import left_behind, reproducing_command
from bandit_tui.app.themes import DARK, LIGHT, PlainGlyphs
from bandit_tui.app.tutor import Tutor
from bandit_tui.drawing.evidence import reading_rows
from bandit_tui.drawing.rows import Row, wrapped
from bandit_tui.garbage import collect_garbage_from_now
from bandit_tui.lessons.reading import Lesson
from bandit_tui.options.running import RunOptions

FRAME_SECONDS = 1 / 12
MOST_THREADS = 256


class BanditApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "bandit-tui"
    ESCAPE_TO_MINIMIZE = False
    ALLOW_SELECT = False  # panes act on clicks, and Textual fails to select in a widget that has just gone
    BINDINGS = [
        *(
            Binding(str(number), f"show('{screen.NAME}')", f"The {screen.NAME.title()} screen")
            for number, screen in enumerate(SCREENS, 1)
        ),
        Binding("p", "presets", "Browse the presets"),
        Binding("L", "lessons", "Guided lessons"),
        Binding("enter,pagedown", "turn_page(1)", "The lesson's next stop", priority=True),
        Binding("backspace,pageup", "turn_page(-1)", "The lesson's previous stop", priority=True),
        Binding("ctrl+z", "travel(-1)", "Undo an edit", priority=True),
        Binding("ctrl+y", "travel(1)", "Redo an edit", priority=True),
        Binding("o", "open", "Open an experiment, results or data"),
        Binding("e", "export", "Export results or a figure"),
        Binding("ctrl+s", "save", "Save the experiment"),
        Binding("y", "show_command", "Show the reproducing command"),
        Binding("u", "show_data", "Show what the table of data says"),
        Binding("t", "toggle_theme", "Light or dark theme"),
        Binding("ctrl+p", "command_palette", "Command palette", priority=True),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", "Quit, even from a text field", priority=True),
    ]

    def __init__(
        self,
        opened: Opened,
        preset: str | None = None,
        run_options: RunOptions | None = None,
        *,
        paused: bool = False,
        plain: bool = False,
        undecided: tuple[dict[str, Any], Question] | None = None,
        lesson: Lesson | None = None,
        greeting: Literal["", "lessons", "hint"] = "",
    ) -> None:
        """`undecided` holds options whose table raised a question. `greeting` offers the lessons, or points to them."""
        self.lab = Lab(self, run_options or RunOptions(), self.update)
        # App.__init__ reads these two.
        self.MODES = {screen.NAME: partial(screen, self.lab) for screen in SCREENS}  # type: ignore[misc]
        self.DEFAULT_MODE = opened.experiment.view.screen  # type: ignore[misc]
        super().__init__()
        self.lab.open(opened, preset, paused)
        self.file_actions = FileActions(self, self.lab, on_opened=lambda opened: self.open(opened, None))
        self._tutor = Tutor(self, self.lab, self._load, self._show_afresh)
        self._lesson = lesson
        self._greeting = greeting
        self._paused = paused
        self._undecided = undecided
        self._plain_glyphs = PlainGlyphs() if plain else None
        self._ticked_at = time.monotonic()
        self._parting_notes: list[str] = []
        self._quit_question: Confirm | None = None
        self.animation_level = "none"  # every frame of an animation is bytes on the wire
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = DARK.name

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = list(super().get_line_filters())
        if self.no_color:
            filters.append(NoColor())
        if self._plain_glyphs:
            filters.append(self._plain_glyphs)
        return filters

    def on_load(self) -> None:
        textual_internals.start_tasks_lazily()
        textual_internals.guard_paging()
        # Workers that a plug-in holds up must not use up the default pool, which has only a few threads.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(MOST_THREADS))

    def on_ready(self) -> None:
        self.call_after_refresh(self._begin)  # the first frame does not wait for Numba

    def _begin(self) -> None:
        collect_garbage_from_now()
        self.set_interval(FRAME_SECONDS, self.tick)
        self.lab.begun = True
        self._start_opened()
        self.update()
        for note in left_behind():
            self._parting_notes.append(note)
            self.notify(note, timeout=20, markup=False)
        if self._undecided:
            self.file_actions.ask(*self._undecided)
        elif self._lesson:
            self._tutor.begin(self._lesson)
        elif self._greeting == "lessons":
            self._tutor.offer()
        elif self._greeting == "hint":
            self.notify("New here? Press L for lessons.", timeout=12)

    def on_unmount(self) -> None:
        self.lab.cancel()
        self.file_actions.cancel()

    @property
    def front(self) -> LabScreen:
        return next(screen for screen in self.screen_stack if isinstance(screen, LabScreen))

    @property
    def settled(self) -> bool:
        """Whether all work is done and on screen, so that nothing will change until the user acts."""
        if not self.lab.begun or not self.front.ready:
            return False
        if any(not worker.is_finished for worker in self.workers) or self.lab.status != self.lab.job.status:
            return False
        if self.screen is self.front:
            return self.front.settled
        return not isinstance(self.screen, WritingDialog)

    def tick(self) -> None:
        if textual_internals.terminal_is_behind(self) or not self.screen_stack or not self.is_running:
            return  # a dropped frame: the next one covers its time
        now = time.monotonic()
        seconds = now - self._ticked_at
        self._ticked_at = now
        if self.lab.poll():
            self.update()
        if self.screen is self.front and self.front.ready:
            self.front.tick(seconds)

    def update(self) -> None:
        if self.is_running and self.screen_stack:
            self.front.update()

    def post_display_hook(self) -> None:
        textual_internals.end_frame(self)

    def _load(self, opened: Opened, preset: str | None) -> None:
        if note := self.lab.keeper.hand_over():
            self._parting_notes.append(note)
            if not self.lab.course:  # it would cover the lesson's words
                self.notify(note, markup=False)
        self.lab.open(opened, preset, self._paused)
        self._start_opened()

    def open(self, opened: Opened, preset: str | None) -> None:
        self._load(opened, preset)
        # The screen stays, unless the experiment asks for its own, or the last one was a study.
        wanted = opened.experiment.view.screen
        if wanted != LiveScreen.NAME or self.current_mode == SweepScreen.NAME:
            self.action_show(wanted)
        self.update()

    def _start_opened(self) -> None:
        if not self.lab.results and not self.lab.job.running:
            self.lab.simulate()
        if self.lab.experiment.scenario.data:
            self.action_show_data()

    def action_show(self, mode: str) -> None:
        if mode != self.current_mode and len(self.screen_stack) == 1:
            self.switch_mode(mode)

    def _show_afresh(self, mode: str) -> None:
        self.front.minimize()
        self.front.set_focus(None)
        self.action_show(mode)
        self.update()
        self.call_after_refresh(self.update)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """These keys come before a screen's own, but only where they are meant."""
        if action not in ("turn_page", "travel"):
            return True
        if not self.screen_stack or not isinstance(self.screen, LabScreen):
            return False
        return action == "travel" or (self.lab.course is not None and not self.screen.field)

    def action_lessons(self) -> None:
        self._tutor.offer()

    def action_turn_page(self, direction: int) -> None:
        self._tutor.turn(direction)

    def action_leave_lesson(self) -> None:
        self._tutor.leave()

    def action_travel(self, direction: int) -> None:
        field = self.front.field
        if field and field.is_edited and direction < 0:
            field.abandon()
        elif not self.lab.travel(direction):
            self.notify("There is nothing to redo." if direction > 0 else "There is nothing to undo.", timeout=2)
        self.update()

    def action_presets(self) -> None:
        def open_preset(name: str | None) -> None:
            if name:
                self.open(open_any(name), name)

        choices = []
        for name in PRESETS:
            title, description = preset_notes(name)
            choices.append(Choice(name, title, [description]))
        self.push_screen(Browser("Presets", choices), open_preset)

    def action_open(self) -> None:
        self.file_actions.pick_and_open()

    def action_export(self) -> None:
        self.file_actions.export(self.front.subject())

    def action_save(self) -> None:
        self.file_actions.export(self.front.subject(), experiment_first=True)

    def action_show_data(self) -> None:
        scenario = self.lab.experiment.scenario
        if scenario.data:
            self.push_screen(Notice("What the table says", partial(reading_rows, scenario, most=1000)))
        else:
            self.notify("This experiment uses no table. Press o to open one.")

    def action_show_command(self) -> None:
        experiment = self.front.subject().experiment
        command = reproducing_command(experiment, self.lab.preset, self.lab.run_options, self.front.VERB)
        self.copy_to_clipboard(command)
        other_notes = [note for note in self._parting_notes if not note.startswith("bandit-tui")]
        self._parting_notes = [*other_notes, command]

        def rows(width: int) -> list[Row]:
            remark = "It has been sent to the clipboard, and is printed again when you quit."
            return [*wrapped(command, width), [], *wrapped(remark, width, "dim")]

        self.push_screen(Notice("To reproduce this", rows))

    def action_toggle_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def action_help(self) -> None:
        self.push_screen(Notice("Help", partial(help_rows, self.front, self.lab.experiment.about)))

    async def action_quit(self) -> None:
        if not self.file_actions.writing or self.screen is self._quit_question:
            self.exit()
            return
        names = listed([writing.path.name for writing in self.file_actions.writing])
        self._quit_question = Confirm("Quit?", f"{names} is still being written. Quit and abandon it?")
        self.push_screen(self._quit_question, self._quit_if)

    def _quit_if(self, confirmed: bool | None) -> None:
        if confirmed:
            self.exit()

    def parting_notes(self) -> list[str]:
        if note := self.lab.keeper.hand_over():
            self._parting_notes.append(note)
        return self._parting_notes

    def action_command_palette(self) -> None:
        if self.screen is self.front:
            self.push_screen(Palette(palette_commands(self.front)))
