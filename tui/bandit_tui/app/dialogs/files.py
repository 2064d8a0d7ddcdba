"""Dialogs to open a file, and to export."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult
from textual.widgets import Input, Label

from bandit_core.analysis.styling import Styling
from bandit_core.common.errors import BanditError
from bandit_core.common.text import printable
from bandit_core.files.disk import check_writable
from bandit_tui.app.dialogs.asking import Confirm
from bandit_tui.app.dialogs.base import ListDialog
from bandit_tui.app.widgets.form import TextBox

OPENABLE = (".toml", ".json", ".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xls", ".ods", ".parquet", ".jsonl", ".ndjson")
MOST_LISTED = 500


def _names_in(folder: str) -> list[str]:
    """Those of folders end in a slash. A folder that cannot be read has none."""
    with suppress(OSError, ValueError, RuntimeError), os.scandir(Path(folder).expanduser()) as entries:
        return sorted(f"{entry.name}/" if entry.is_dir() else entry.name for entry in entries)
    return []


def _completions(folder: str, start: str) -> list[str]:
    names = [name for name in _names_in(folder) if name.lower().endswith(("/", *OPENABLE))]
    if not start:
        names = [name for name in names if not name.startswith(".")]
    matches = [name for name in [*names, "../"] if name.lower().startswith(start.lower())]
    matches.sort(key=lambda name: name != start)  # an exact match first
    return matches[:MOST_LISTED]


class FilePicker(ListDialog[Path]):
    """Lists what completes the path typed so far."""

    def __init__(self) -> None:
        super().__init__("Open an experiment (.toml), results (.json) or a table of data")
        self._paths: list[str] = []

    def body(self) -> ComposeResult:
        box = TextBox(placeholder="Type a path, or choose below")
        box.select_on_focus = False
        yield box
        yield self.options

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        folder, slash, start = self.query_one(Input).value.rpartition("/")
        matches = _completions(folder + slash, start)
        self._paths = [folder + slash + name for name in matches]
        self.offer(matches)

    def confirm(self) -> None:
        box = self.query_one(Input)
        path = self._paths[self.chosen] if self._paths else box.value
        if path.endswith("/"):
            box.value = path
            box.cursor_position = len(path)
        elif os.path.isfile(full := os.path.expanduser(path)):
            self.action_answer(Path(full))
        else:
            self.flag(f"There is no file {path}.")


class Export(NamedTuple):
    title: str
    name: str
    write: Callable[..., object]  # takes the path, `progress`, and any options
    check: Callable[[Path], None]  # raises if the path will not do
    suffixes: Sequence[str] = ()  # that it can take besides the one of its name
    example: str = ""  # of the options of `Styling`, if it takes them

    def takes(self, path: Path) -> bool:
        return path.suffix.lower() in (Path(self.name).suffix, *self.suffixes)


class ExportDialog(ListDialog[tuple[Export, Path, str]]):
    """Its answer ends with the options that were typed."""

    def __init__(self, exports: Sequence[Export], options: str) -> None:
        super().__init__("Save or export")
        self._exports = exports
        self._styling = TextBox(options, id="styling")

    def body(self) -> ComposeResult:
        yield self.options
        yield Label(printable(f"File name, in {Path.cwd()}"), classes="caption", markup=False)
        yield TextBox(self._exports[0].name)
        yield self._styling

    def on_mount(self) -> None:
        self.offer(export.title for export in self._exports)

    def show_chosen(self) -> None:
        example = self._exports[self.chosen].example
        self._styling.visible = bool(example)
        self._styling.placeholder = f"Tab for options: {example}"
        box = self.query_one(Input)
        if box.value in (export.name for export in self._exports):
            box.value = self._exports[self.chosen].name
            box.select_all()

    def confirm(self) -> None:
        path = Path(os.path.expanduser(self.query_one(Input).value.strip()))
        chosen = self._exports[self.chosen]
        # A typed ending outranks the list, since the file has to be what its name says.
        export = next((each for each in (chosen, *self._exports) if each.takes(path)), chosen)
        try:
            check_writable(path, export.suffixes or [Path(export.name).suffix])
            export.check(path)
            Styling.parse(self._styling.value)
        except BanditError as error:
            self.flag(str(error))
            return

        def go_ahead(yes: bool | None) -> None:
            if yes:
                self.call_later(self.action_answer, (export, path, self._styling.value))

        if path.exists():
            self.app.push_screen(Confirm("Overwrite?", f"{path} exists. Replace it?"), go_ahead)
        else:
            go_ahead(True)
