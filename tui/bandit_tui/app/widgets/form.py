"""Forms made from declared fields. A form tries all its pending edits together, and keeps those that fail."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Input, Label, Select

from bandit_core.common.errors import BanditError
from bandit_core.common.text import printable


class Field(NamedTuple):
    key: str
    help: str
    text: str
    choices: Sequence[str] = ()
    placeholder: str = ""
    label: str = ""


class TextBox(Input):
    """An input whose cursor does not blink, which would cost bytes for ever."""

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True)
        self.cursor_blink = False


def _options(field: Field) -> list[tuple[Content, str]]:
    """The choices, and the field's own value even where it is not among them."""
    return [(Content(printable(choice)), choice) for choice in dict.fromkeys([*field.choices, field.text])]


class FieldRow(VerticalGroup):
    def __init__(self, field: Field) -> None:
        super().__init__(classes=f"key-{field.key}")
        self.field = field
        self.problem = ""
        self.editor: TextBox | Select[str] = TextBox(field.text, field.placeholder)
        if field.choices:
            self.editor = Select(_options(field), value=field.text, allow_blank=False, compact=True)
        self._flag = Label(classes="flag", markup=False)

    def compose(self) -> ComposeResult:
        label = self.field.label or self.field.key.replace("_", " ")
        yield HorizontalGroup(Label(label, markup=False), self.editor)
        yield self._flag

    @property
    def text(self) -> str:
        if self.editor.is_mounted and self.editor.value is not Select.NULL:
            return str(self.editor.value)
        return self.field.text

    @property
    def is_edited(self) -> bool:
        return self.text != self.field.text

    def can_show(self, field: Field) -> bool:
        offered = not field.choices or field.text in field.choices or field.text == self.field.text
        return offered and field._replace(text="") == self.field._replace(text="")

    def accept(self, field: Field) -> None:
        self.field = field
        self.editor.value = field.text

    def flag(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            self.set_class(bool(problem), "flagged")
            self._flag.update(printable(problem))


class Form(VerticalGroup):
    """`apply` gets the text of each edited field, and raises to refuse."""

    def __init__(self, fields: Callable[[], Iterable[Field]], apply: Callable[[dict[str, str]], Any], id: str) -> None:
        super().__init__(id=id)
        self._fields = fields
        self._apply = apply
        self.rows: dict[str, FieldRow] = {}

    def compose(self) -> ComposeResult:
        self.rows = {field.key: FieldRow(field) for field in self._fields()}
        yield from self.rows.values()

    def sync(self, keep_pending: bool = True) -> None:
        """Show the fields as they now are. Rows that stay keep the focus."""
        fields = {field.key: field for field in self._fields()}
        for key, row in list(self.rows.items()):
            if key not in fields or not row.can_show(fields[key]):
                self.rows.pop(key).remove()
        previous: FieldRow | None = None
        for key, field in fields.items():
            if key not in self.rows:
                self.rows[key] = FieldRow(field)
                self._insert(self.rows[key], after=previous)
            elif not keep_pending or not self.rows[key].is_edited:
                self.rows[key].accept(field)
                self.rows[key].flag("")
            previous = self.rows[key]

    def _insert(self, row: FieldRow, after: FieldRow | None) -> None:
        if after is not None:
            self.mount(row, after=after)
        elif self.children:
            self.mount(row, before=0)
        else:
            self.mount(row)

    @on(Input.Submitted)
    @on(Input.Blurred)
    @on(Select.Changed)
    def _commit(self, event: Input.Submitted | Input.Blurred | Select.Changed) -> None:
        event.stop()
        edits = {key: row.text for key, row in self.rows.items() if row.is_edited}
        try:
            if edits:
                self._apply(edits)
        except BanditError as error:
            touched = [key for key in edits if self.rows[key].editor is event.control]
            suspects = [getattr(error, "field", ""), *touched, *edits]
            culprit = next(key for key in suspects if key in self.rows)
            for key, row in self.rows.items():
                row.flag(str(error) if key == culprit else "")
            self.call_after_refresh(self.rows[culprit].scroll_visible, animate=False)
        else:
            self.sync(keep_pending=False)
