"""Going on from runs that are saved, and saving those that are in when a command is interrupted."""

import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.common.errors import BanditError, InputError
from bandit_core.common.text import count_of
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.variants import variants
from bandit_core.files.documents import Opened, is_partial, load_results
from bandit_core.files.exports import export
from bandit_core.running.parts import why_not_a_start
from bandit_tui.cli.printer import Printer


class Resumer:
    def __init__(self, opened: Opened, given: dict[str, Any], outs: Sequence[Path], is_study: bool) -> None:
        self._experiment = opened.experiment
        self._given = given
        self._is_study = is_study
        self._out = next((out for out in outs if out.suffix.lower() == ".json"), None)
        self._saved = opened.study or opened.results or opened.earlier
        self._earlier: Results | Study | None = None
        self._used_file: Path | None = None
        self.latest: Results | Study | None = None  # the runs that are in

    @cached_property
    def _first_to_run(self) -> Experiment:
        return variants(self._experiment)[0] if self._is_study else self._experiment

    def _why_not(self, found: Results | Study) -> str:
        return why_not_a_start(_parts_of(found)[0], self._first_to_run)

    @property
    def only_adds(self) -> bool:
        """Whether the results will hold all that the opened file does, and so may take its place."""
        saved = self._saved
        if not saved or saved.experiment.sweep.axes != self._experiment.sweep.axes or self._why_not(saved):
            return False
        is_same_kind = isinstance(saved, Study) == bool(self._is_study and self._experiment.sweep.axes)
        return is_same_kind and (not saved.complete or "runs" in self._given)

    def earlier(self) -> Results | Study | None:
        """What to go on from: an interrupted run of this command, or else the file that was opened."""
        for path in filter(is_partial, [_beside(self._out), self._out] if self._out else []):
            try:
                found = load_results(path)
                problem = self._why_not(found)
            except BanditError:
                problem = "they cannot be opened here"
            if not problem:
                self._used_file = path
                return self._going_on(found, path.name)
            if not self._given["rerun"]:
                remedy = "Finish it with its own command, choose another --out, or add --rerun to replace it"
                raise InputError(f"{path.name} holds part of another job: {problem}. {remedy}.")
        if not self._saved:
            return None
        if not (problem := self._why_not(self._saved)):
            return self._going_on(self._saved, Path(self._given["experiment"]).name)
        if "runs" in self._given and not self._is_study:
            _say(f"The saved runs are of no use: {problem}.")
        return self._saved  # a sweep may still find some of its points in it

    def _going_on(self, found: Results | Study, name: str) -> Results | Study:
        _say(f"Going on from the {count_of(_runs_in(found), 'run')} in {name}.")
        self._earlier = found
        return found

    def save_partial(self) -> None:
        """Never over a file that is whole."""
        if not self._out:
            return
        if not self.latest or _runs_in(self.latest) <= _runs_in(self._earlier):
            _say("No new run was in, so nothing is saved.")
            return
        path = self._out if is_partial(self._out) or not self._out.exists() else _beside(self._out)
        try:
            export(self.latest, path, keep_amounts=self._given["keep_amounts"])
        except BanditError as error:
            _say(str(error))
        else:
            _say(f"Saved {count_of(_runs_in(self.latest), 'run')} in {path}, as partial. The same command finishes it.")

    def tidy_up(self) -> None:
        """Once the whole results are written."""
        if self._used_file and self._used_file != self._out:
            self._used_file.unlink(missing_ok=True)


def _beside(out: Path) -> Path:
    return out.with_suffix(".partial.json")


def _parts_of(found: Results | Study) -> Sequence[Results]:
    return found.results if isinstance(found, Study) else [found]


def _runs_in(found: Results | Study | None) -> int:
    return sum(part.runs for part in _parts_of(found)) if found else 0


def _say(sentence: str) -> None:
    Printer(sys.stderr).line(f"bandit-tui: {sentence}")
