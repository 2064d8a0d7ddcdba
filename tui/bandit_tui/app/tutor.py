"""Takes the app through a lesson."""

from collections.abc import Callable

from textual.app import App

from bandit_core.analysis.charts import runs_average
from bandit_core.files.documents import Opened
from bandit_tui.app.dialogs.browser import Browser, Choice
from bandit_tui.app.state.course import Course
from bandit_tui.app.state.lab import Lab
from bandit_tui.lessons.reading import LESSONS, Lesson, lesson_notes, read_lesson

PLAY_SECONDS = 10


class Tutor:
    def __init__(
        self, app: App[None], lab: Lab, load: Callable[[Opened, str | None], None], show: Callable[[str], None]
    ) -> None:
        self._app = app
        self._lab = lab
        self._load = load
        self._show = show

    def offer(self, after: str = "") -> None:
        """The lessons to choose from, starting with the one that follows `after`."""

        def chosen(name: str | None) -> None:
            if name:
                self.begin(read_lesson(name))

        choices = []
        for name in LESSONS:
            title, summary = lesson_notes(name)
            choices.append(Choice(name, title, [summary]))
        first = (LESSONS.index(after) + 1) % len(LESSONS) if after in LESSONS else 0
        self._app.push_screen(Browser("Lessons", choices, first), chosen)

    def begin(self, lesson: Lesson) -> None:
        self._turn_to(Course(lesson))

    def turn(self, direction: int) -> None:
        course = self._lab.course
        if course and course.is_at_end and direction > 0:
            self.leave()
            self.offer(after=course.lesson.name)
        elif course:
            self._turn_to(course._replace(page=max(course.page + direction, 0)))

    def leave(self) -> None:
        self._lab.course = None
        self._lab.shows_truth = True
        self._lab.playhead.until = None
        self._show(self._app.current_mode)

    def _turn_to(self, course: Course) -> None:
        lab = self._lab
        keys, experiment, preset = course.stop
        if lab.opened.experiment is not experiment or lab.edits.can_undo:
            lab.course = course  # so that no notice covers its words
            self._load(Opened(experiment), preset)
        lab.course = course
        lab.policy = keys.watch - 1
        lab.run = keys.run - 1
        lab.hidden = frozenset()
        lab.listed_until = None
        lab.log_steps = experiment.view.log_steps and not keys.window
        lab.running_average = runs_average(experiment)
        lab.shows_truth = not (keys.hide_truth or course.is_asking)
        lab.axis.show((keys.window[0], keys.window[1]) if keys.window else None, keys.step)
        playhead = lab.playhead
        playhead.go_to(keys.step)
        playhead.until = None if course.is_asking else keys.until
        playhead.paused = not playhead.until
        if keys.until:
            playhead.pace = keys.pace or max(1, round((keys.until - keys.step) / PLAY_SECONDS))
        self._show(keys.screen)
