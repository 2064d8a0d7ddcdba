"""What the screens have in common."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup
from textual.screen import Screen

from bandit_core.analysis.charts import Chart
from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.experiment.model import Experiment
from bandit_tui.app.state.lab import Lab
from bandit_tui.app.widgets.bars import ALWAYS, IN_A_FIELD, LEAVING_A_FIELD, Key, footer_row, tabs_row
from bandit_tui.app.widgets.canvas import Canvas, Pane
from bandit_tui.app.widgets.chart import ChartPane
from bandit_tui.app.widgets.form import FieldRow, row_of
from bandit_tui.drawing.rows import Row, Span, width_of, wrapped

# With fewer columns or rows, some panes fold away.
ROOMY_WIDTH = 110
ROOMY_HEIGHT = 30


class Subject(NamedTuple):
    """What saving, exporting and the reproducing command are about, on one screen."""

    experiment: Experiment
    found: Results | Study | None
    charts: list[Chart]
    caption: str = ""  # for charts that are not of what was found
    traced: tuple[int, ...] = ()  # the policies whose traces are the screen's figure


class LabScreen(Screen[None]):
    """A screen gives its NAME and HELP, `panes` and `update_panes`, and is listed in `catalogue.SCREENS`."""

    AUTO_FOCUS = ""
    ALLOW_IN_MAXIMIZED_VIEW = "#header, #bottom"
    BINDINGS = [
        Binding("escape", "back_out", "Leave a field, the zoom or a lesson"),
        Binding("z", "zoom", "Fill the screen with the focused pane"),
    ]
    NAME = ""
    KEYS: Sequence[Key] = ()  # for the footer, the most useful first
    WITHOUT: Sequence[str] = ()  # inherited actions that it has no use for
    VERB = "run"  # of the command that reproduces it

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self.ready = False

    def compose(self) -> ComposeResult:
        self.lay_out()  # before there are widgets to restyle
        yield HorizontalGroup(Canvas(id="tabs"), Canvas(id="status"), id="header")
        yield from self.panes()
        yield VerticalGroup(Canvas(id="lesson"), Canvas(id="footer"), id="bottom")

    def panes(self) -> ComposeResult:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.ready = True
        self.update()

    def on_chart_pane_cursor_moved(self) -> None:
        self.update()

    def on_descendant_focus(self) -> None:
        if self.ready:
            self._update_bars()

    def on_descendant_blur(self) -> None:
        self.on_descendant_focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in self.unused_actions()

    def unused_actions(self) -> list[str]:
        """Those that its help leaves out, and whose keys do nothing."""
        return [*self.WITHOUT] if self.lab.experiment.scenario.context else [*self.WITHOUT, "cycle_visitor"]

    @property
    def field(self) -> FieldRow | None:
        """The one that has the focus."""
        return row_of(self.focused)

    def on_screen_resume(self) -> None:
        self.update()

    @property
    def settled(self) -> bool:
        return True

    def tick(self, seconds: float) -> None:
        """Called for each frame, while this screen is in front and the terminal keeps up."""

    def update(self) -> None:
        """Show the lab as it now is. Panes redraw only what has changed, so this is cheap to call."""
        if self.ready:
            self._show_lesson()
            self.update_panes()
            self._update_bars()

    def _update_bars(self) -> None:
        title = self.lab.experiment.title
        self.canvas("tabs").show_once(title, lambda width: [tabs_row(list(self.app.MODES), self.NAME, title, width)])
        keys, always = self._footer_keys()
        self.canvas("footer").show_once((keys, always), lambda width: [footer_row(keys, always, width)])
        status = self.status()
        self.canvas("status").styles.width = width_of(status) + 1
        self.canvas("status").show_once(status, lambda width: [status])

    def _footer_keys(self) -> tuple[Sequence[Key], Sequence[Key]]:
        if self.field:
            return [key for key in IN_A_FIELD if self.field.field.dial or key.description != "Nudge"], LEAVING_A_FIELD
        if course := self.lab.course:
            onward = Key("enter", "Answer" if course.is_asking else "Next", "app.turn_page(1)")
            back = Key("backspace", "Back", "app.turn_page(-1)")
            return [onward, back, Key("esc", "Leave", "app.leave_lesson"), *self.keys()], ALWAYS
        return self.keys(), ALWAYS

    def _show_lesson(self) -> None:
        course = self.lab.course
        self.set_class(course is not None, "in-lesson")
        if course:
            pane = self.canvas("lesson")
            role = "notice" if course.is_asking else ""
            pane.set_titles(course.lesson.title, f"{course.place + 1} of {len(course.lesson.stops)}")
            pane.show_once(course.text, lambda width: wrapped(course.text, width, role))

    def update_panes(self) -> None:
        raise NotImplementedError

    def show_about(self) -> None:
        if reason := self.lab.outdated:
            about = f"The charts are saved results, and the watched run is a new one: {reason}. x reruns."
            role = "notice"
        else:
            about = self.lab.experiment.about if self.lab.shows_truth else "The truth is masked. m shows it."
            role = "dim"
        self.canvas("about").show_once(about, lambda width: wrapped(about, width, role))

    def on_resize(self) -> None:
        self.lay_out()
        self.call_after_refresh(self.update)

    def lay_out(self) -> None:
        width, height = self.app.size
        self.set_class(width < ROOMY_WIDTH or height < ROOMY_HEIGHT, "compact")

    @cached_property
    def chart_panes(self) -> list[ChartPane]:
        return list(self.query(ChartPane))

    def canvas(self, id: str) -> Canvas:
        return self.query_one(f"#{id}", Canvas)

    def status(self) -> Row:
        return [Span(self.lab.status.text, "notice")]

    def keys(self) -> Sequence[Key]:
        return self.KEYS

    def subject(self) -> Subject:
        return Subject(self.lab.experiment, self.lab.results, [])

    async def action_back_out(self) -> None:
        if self.field:
            self.field.abandon()
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.set_focus(None)
        elif self.lab.course:
            await self.app.run_action("leave_lesson")

    def _first_chart(self) -> ChartPane | None:
        """One that is on show, if any is."""
        drawn = [pane for pane in self.chart_panes if pane.chart]
        return min(drawn, key=lambda pane: not pane.display, default=None)

    def pane_to_zoom(self) -> Pane | None:
        """The focused pane or else the first chart, unless that is a chart with nothing to show."""
        pane = self.focused if isinstance(self.focused, Pane) else self._first_chart()
        if isinstance(pane, ChartPane) and not pane.chart:
            return None
        return pane

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif pane := self.pane_to_zoom():
            self.maximize(pane, container=False)
            pane.focus()
        self.call_after_refresh(self.update)
