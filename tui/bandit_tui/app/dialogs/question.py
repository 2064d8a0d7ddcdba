"""The reader's question about a table, over a preview of its rows and of the arms that each answer gives."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding

from bandit_core.data.questions import Answer, Question
from bandit_core.files.documents import Opened
from bandit_tui.app.dialogs.base import ListDialog
from bandit_tui.app.state.jobs import failure_text
from bandit_tui.app.widgets.canvas import Canvas
from bandit_tui.drawing.evidence import arms_rows
from bandit_tui.drawing.rows import Row, Span, fit, table, wrapped

Options = dict[str, Any]
Outcome = Opened | Exception
MOST_ARMS = 3
WIDEST_CELL = 18


class QuestionPicker(ListDialog[Options]):
    """`try_out` reads the table with an answer's options, off this thread, and passes on what came of it."""

    BINDINGS = [Binding("enter", "confirm", "Read the table"), Binding("q", "app.quit", "Quit")]

    def __init__(self, question: Question, try_out: Callable[[Options, Callable[[Outcome], None]], None]) -> None:
        super().__init__("How should this table be read?")
        self._question = question
        self._try_out = try_out
        self._outcomes: dict[int, Outcome] = {}
        self._trying = False
        self._first_rows = Canvas(id="first-rows")
        self._arms = Canvas(id="resulting-arms")

    def body(self) -> ComposeResult:
        doubt = Canvas(id="doubt")
        doubt.show(lambda width: wrapped(self._question.doubt, width, "strong"))
        yield self._first_rows
        yield doubt
        yield self.options
        yield self._arms

    def on_mount(self) -> None:
        self.offer(map(_described, self._question.answers))

    def _preview_rows(self, width: int) -> list[Row]:
        if not self._question.preview:
            return []
        header, *body = ([fit(cell, WIDEST_CELL).rstrip() for cell in row] for row in self._question.preview)
        order = list(range(len(header)))
        if sum(max(map(len, column)) + 2 for column in zip(header, *body, strict=True)) > width:
            named = self._question.answers[self.chosen].options.values()  # these must be among the columns that fit
            order.sort(key=lambda place: self._question.preview[0][place] not in named)
        cells = [[Span(row[place]) for place in order] for row in body]
        return table([header[place] for place in order], cells, width)

    def show_chosen(self) -> None:
        self._first_rows.show(self._preview_rows)
        self._arms.show(self._outcome_rows)
        if self.chosen not in self._outcomes and not self._trying:  # one at a time, since a table may be large
            self._trying = True
            self._try_out(self._question.answers[self.chosen].options, partial(self._arrive, self.chosen))

    def _arrive(self, place: int, outcome: Outcome) -> None:
        self._outcomes[place] = outcome
        self._trying = False
        if self.is_attached:
            self.show_chosen()

    def _outcome_rows(self, width: int) -> list[Row]:
        outcome = self._outcomes.get(self.chosen)
        if isinstance(outcome, Opened):
            return arms_rows(outcome.experiment.scenario, width, MOST_ARMS)
        if isinstance(outcome, Question):
            return wrapped(f"One more question follows. {outcome.doubt}", width, "dim")
        if outcome:
            return wrapped(failure_text(outcome), width, "error")
        return [[Span("Reading…", "dim")]]

    def action_confirm(self) -> None:
        self.confirm()

    def confirm(self) -> None:
        self.action_answer(self._question.answers[self.chosen].options)


def _described(answer: Answer) -> str:
    settings = []
    for key, value in answer.options.items():
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, list):
            value = ", ".join(value)
        settings.append(f"{key}: {value}")
    text = ", ".join(settings)
    return f"{text}  ({answer.meaning})" if answer.meaning else text
