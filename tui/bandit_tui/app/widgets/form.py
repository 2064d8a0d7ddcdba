"""Forms made from declared fields. A form tries all its pending edits together, and keeps those that fail."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Label, Select

from bandit_core.common.errors import BanditError
from bandit_core.common.text import printable
from bandit_tui.app.widgets.nudges import Dial, nudged

PART_OF = "_of_"  # in the key of a field that is one of several, such as means_of_2


class Field(NamedTuple):
    key: str
    help: str
    text: str
    choices: Sequence[str] = ()
    placeholder: str = ""
    label: str = ""
    dial: Dial = ""  # how it is nudged, if it is a number


class TextBox(Input):
    """An input whose cursor does not blink, which would cost bytes for ever."""

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True)
        self.cursor_blink = False
        self._is_fresh = True  # until it has been clicked or typed in

    def on_blur(self) -> None:
        self._is_fresh = True

    def on_key(self) -> None:
        self._is_fresh = False

    def on_click(self) -> None:
        """The first click selects it all, so that typing replaces it. A second places the cursor."""
        if self._is_fresh and self.select_on_focus:
            self.select_all()
        self._is_fresh = False


def _options(field: Field) -> list[tuple[Content, str]]:
    """The choices, and the field's own value even where it is not among them."""
    return [(Content(printable(choice)), choice) for choice in dict.fromkeys([*field.choices, field.text])]


class Picker(Select[str], inherit_bindings=False):
    """A drop-down that leaves ↑ and ↓ to move between fields."""

    BINDINGS = [Binding("enter,space", "show_overlay")]


class FieldRow(HorizontalGroup):
    def __init__(self, field: Field) -> None:
        super().__init__(classes=f"key-{field.key} key-{field.key.partition(PART_OF)[0]}")
        self.field = field
        self.problem = ""
        self.editor: TextBox | Picker = TextBox(field.text, field.placeholder)
        if field.choices:
            self.editor = Picker(_options(field), value=field.text, allow_blank=False, compact=True)

    def compose(self) -> ComposeResult:
        label = self.field.label or self.field.key.replace("_", " ")
        yield Label(label, markup=False)
        yield self.editor

    @property
    def text(self) -> str:
        if self.editor.is_mounted and self.editor.value is not Select.NULL:
            return str(self.editor.value)
        return self.field.text

    @property
    def is_edited(self) -> bool:
        return self.text != self.field.text

    def can_show(self, field: Field) -> bool:
        if field.text != self.field.text and not self.editor.is_mounted:
            return False  # a drop-down that is half built fails to take a new value
        offered = not field.choices or field.text in field.choices or field.text == self.field.text
        return offered and field._replace(text="") == self.field._replace(text="")

    def accept(self, field: Field) -> None:
        self.field = field
        if self.editor.is_mounted and self.editor.value != field.text:
            self.editor.value = field.text

    def flag(self, problem: str) -> None:
        self.problem = problem
        self.set_class(bool(problem), "flagged")

    def abandon(self) -> None:
        self.accept(self.field)
        self.flag("")


def row_of(editor: Widget | None) -> FieldRow | None:
    ancestors = editor.ancestors if editor else []
    return next((node for node in ancestors if isinstance(node, FieldRow)), None)


class Form(VerticalGroup):
    """`apply` gets the text of each edited field, and raises to refuse. The screen shows its `problem`."""

    BINDINGS = [
        Binding("up", "app.focus_previous"),
        Binding("down", "app.focus_next"),
        Binding("pageup,shift+up", "nudge(1)"),
        Binding("pagedown,shift+down", "nudge(-1)"),
    ]

    class Judged(Message):
        """Its problem may have changed."""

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

    @property
    def problem(self) -> str:
        return next((printable(row.problem) for row in self.rows.values() if row.problem), "")

    def action_nudge(self, direction: int) -> None:
        for row in self.rows.values():
            if row.editor.has_focus:
                self._nudge(row, direction)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._turn_wheel(event, 1)

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._turn_wheel(event, -1)

    def _turn_wheel(self, event: events.MouseEvent, direction: int) -> None:
        """Where the form scrolls, the wheel turns only the field that has the focus."""
        scrolls = any(node.max_scroll_y for node in self.ancestors if isinstance(node, VerticalScroll))
        for row in list(self.rows.values()):
            is_aimed_at = row.region.contains_point(event.screen_offset) and row.field.dial
            if is_aimed_at and (row.editor.has_focus or not scrolls):
                event.stop()
                self._nudge(row, direction)

    def _nudge(self, row: FieldRow, direction: int) -> None:
        if text := nudged(row.text, row.field.dial, direction):
            with suppress(BanditError):  # the dial has reached its end
                self._apply({row.field.key: text})
                self.sync(keep_pending=False)
                self.post_message(self.Judged())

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
        self.post_message(self.Judged())
