"""Edited experiments that would otherwise be lost. They are written to the user's state folder as they are made."""

import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from bandit_core.common.errors import BanditError
from bandit_core.experiment.model import Experiment
from bandit_core.files.experiments import save_experiment
from bandit_tui.options.running import RunOptions
from bandit_tui.options.spelling import command_for, command_for_file

DRAFT = ".draft.toml"  # ends the name of a file that nobody has been told of yet
LONGEST_COMMAND = 2000


def _new_path(suffix: str) -> Path:
    name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(2)}{suffix}"
    return user_state_path("bandit-tui", ensure_exists=True) / name


def _announced(draft: Path) -> Path:
    return draft.replace(draft.with_name(draft.name.removesuffix(DRAFT) + ".toml"))


class _Unsaved(NamedTuple):
    experiment: Experiment
    preset: str | None  # that it was made from


class Keeper:
    def __init__(self, run_options: RunOptions) -> None:
        self._run_options = run_options
        self._writer = ThreadPoolExecutor(1, "bandit-keeper")  # in order, and off the interface's thread
        self._unsaved: _Unsaved | None = None
        self._draft: Path | None = None
        self._written: Experiment | None = None

    def keep(self, experiment: Experiment, preset: str | None) -> None:
        self._unsaved = _Unsaved(experiment, preset)
        self._writer.submit(self._update_draft)

    def forget(self) -> None:
        """The edits have been saved or undone."""
        self._unsaved = None
        self._writer.submit(self._update_draft)

    def _update_draft(self) -> None:
        unsaved = self._unsaved  # read once, since the interface's thread may change it
        experiment = unsaved.experiment if unsaved else None
        if experiment is self._written and self._draft and self._draft.exists():
            return
        self._written = None
        with suppress(OSError, BanditError):
            if experiment:
                self._draft = self._draft or _new_path(DRAFT)
                save_experiment(experiment, self._draft, with_arms=True)
                if self._run_options.plugins:
                    command = command_for_file(self._draft, self._run_options)
                    self._draft.with_suffix(".txt").write_text(command, encoding="utf-8")
                self._written = experiment
            elif self._draft:
                self._draft.unlink(missing_ok=True)
                self._draft.with_suffix(".txt").unlink(missing_ok=True)

    def hand_over(self) -> str:
        """A sentence on how to get the unsaved edits back, if there are any. Later edits go to another file."""
        self._writer.submit(self._update_draft).result()
        unsaved = self._unsaved
        draft = self._draft
        self._unsaved = None
        self._draft = None
        if not unsaved:
            return ""
        with suppress(OSError):
            if draft and self._written:
                draft.with_suffix(".txt").unlink(missing_ok=True)
                command = command_for_file(_announced(draft), self._run_options)
                return f"Your edited experiment is kept. Open it with: {command}"
        command = command_for(unsaved.experiment, unsaved.preset, self._run_options, "app")
        return f"Your edited experiment could not be saved. This brings it back: {command}"


def is_first_start() -> bool:
    """It is so only once. Where that cannot be remembered, it never is."""
    with suppress(OSError):
        (user_state_path("bandit-tui", ensure_exists=True) / "started").touch(exist_ok=False)
        return True
    return False


def left_behind() -> list[str]:
    """A sentence for each draft that an app did not live to tell of."""
    notes = []
    with suppress(OSError):
        for draft in sorted(user_state_path("bandit-tui").glob(f"*{DRAFT}")):
            kept = _announced(draft)
            command = command_for_file(kept, RunOptions())
            with suppress(OSError):
                command = draft.with_suffix(".txt").read_text(encoding="utf-8").replace(draft.name, kept.name)
                draft.with_suffix(".txt").unlink()
            notes.append(f"Unsaved edits from an earlier start are kept. Open them with: {command}")
    return notes


def reproducing_command(experiment: Experiment, preset: str | None, run_options: RunOptions, verb: str) -> str:
    """Options where they will do. An experiment too large for them, or without its table, goes into a file."""
    command = command_for(experiment, preset, run_options, verb)
    data = experiment.scenario.data
    if len(command) > LONGEST_COMMAND or (data and not data.is_on_disk):
        with suppress(OSError, BanditError):
            path = _new_path(".toml")
            save_experiment(experiment, path, with_arms=True)
            return command_for_file(path, run_options, verb)
    return command
