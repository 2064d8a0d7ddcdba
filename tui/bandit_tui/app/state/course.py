"""A place in a lesson."""

from typing import NamedTuple

from bandit_tui.lessons.reading import Lesson, Stop, paragraph


class Course(NamedTuple):
    """A stop with a question has two pages: the question, and then what it says."""

    lesson: Lesson
    page: int = 0

    @property
    def pages(self) -> list[tuple[int, bool]]:
        """Each one's stop, and whether it asks."""
        pages = []
        for place, stop in enumerate(self.lesson.stops):
            if stop.keys.ask:
                pages.append((place, True))
            pages.append((place, False))
        return pages

    @property
    def place(self) -> int:
        return self.pages[self.page][0]

    @property
    def is_asking(self) -> bool:
        return self.pages[self.page][1]

    @property
    def is_at_end(self) -> bool:
        return self.page == len(self.pages) - 1

    @property
    def stop(self) -> Stop:
        return self.lesson.stops[self.place]

    @property
    def text(self) -> str:
        return paragraph(self.stop.keys.ask if self.is_asking else self.stop.keys.say)
