"""The app's dealings with files: opening, saving and exporting. The slow parts run in workers."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bandit_core.charts import Chart
from bandit_core.data.questions import Question
from bandit_core.files.documents import Opened
from bandit_core.files.experiments import save_experiment
from bandit_core.files.exports import FIGURES, export, export_pulls
from bandit_core.results import Results
from bandit_core.sweeps import Study
from bandit_core.text import printable
from bandit_tui.cli.request import resolve
from bandit_tui.dialogs.files import Export, ExportDialog, FilePicker
from bandit_tui.dialogs.question import QuestionPicker
from bandit_tui.jobs import failure_text

if TYPE_CHECKING:
    from bandit_tui.app import BanditApp


class Filing:
    def __init__(self, app: "BanditApp") -> None:
        self._app = app
        self.writing = 0  # files being written, which quitting waits for

    def pick_and_open(self) -> None:
        def picked(path: Path | None) -> None:
            if path:
                self.open({"experiment": str(path)} if path.suffix.lower() in (".toml", ".json") else {"data": [path]})

        self._app.push_screen(FilePicker(), picked)

    def open(self, given: dict[str, Any]) -> None:
        """Open what these command-line options name."""

        def finish(outcome: Opened | Exception) -> None:
            if isinstance(outcome, Question) and "data" in given:
                self.ask(given, outcome)
            elif isinstance(outcome, Exception):
                self._app.complain(failure_text(outcome))
            else:
                self._app.open(outcome, None)

        self._in_worker(lambda: _prepared(resolve(given.get("experiment"), given)), finish)

    def ask(self, given: dict[str, Any], question: Question) -> None:
        def try_out(options: dict[str, Any], then: Callable[[Any], None]) -> None:
            self._in_worker(lambda: _prepared(resolve(given.get("experiment"), given | options)), then)

        picker = QuestionPicker(question, try_out)
        self._app.push_screen(picker, lambda options: self.open(given | options) if options else None)

    def export(self, experiment_first: bool = False) -> None:
        lab, (experiment, found, charts) = self._app.lab, self._app.front.subject()
        stem = lab.preset or re.sub(r"\W+", "-", experiment.title.lower())[:40].strip("-") or "experiment"
        main, results = lab.experiment, _result_exports(found, charts, stem) if found and found.complete else []

        def save(path: Path) -> None:
            save_experiment(experiment, path)
            lab.saved = main.table()

        if not results and not experiment_first:
            self._app.notify("Results can be exported once all runs are in.", severity="warning")
        saving = Export("The experiment, to open or run again (TOML)", f"{stem}.toml", save)
        pulls = partial(export_pulls, main, policy=lab.policy, run=lab.run)
        exports = [saving, *results] if experiment_first else [*results, saving]
        exports.append(Export("Every pull of the watched run (CSV)", f"{stem}-pulls.csv", pulls))
        self._app.push_screen(ExportDialog(exports), lambda answer: self._write(*answer) if answer else None)

    def _write(self, chosen: Export, path: Path) -> None:
        def finish(outcome: object) -> None:
            self.writing -= 1
            if isinstance(outcome, Exception):
                self._app.complain(failure_text(outcome))
            else:
                self._app.notify(f"Wrote {printable(str(path))}", markup=False)

        self.writing += 1
        self._in_worker(lambda: chosen.write(path), finish)

    def _in_worker(self, task: Callable[[], Any], then: Callable[[Any], None]) -> None:
        def work() -> None:
            try:
                outcome = task()
            except Exception as error:
                outcome = error
            self._app.call_later(then, outcome)

        self._app.run_worker(work, thread=True, group="files")


def _prepared(opened: Opened) -> Opened:
    _ = opened.experiment.scenario.evidence  # worked out here, and not while a screen is drawn
    return opened


def _result_exports(found: Results | Study, charts: list[Chart], stem: str) -> list[Export]:
    table, stem = ("sweep", f"{stem}-sweep") if isinstance(found, Study) else ("curves", stem)
    write = partial(export, found, charts=charts) if charts else partial(export, found)
    exports = [
        Export("A figure of this screen's charts (PDF, PNG or SVG)", f"{stem}.pdf", write, FIGURES),
        Export(f"The {table} as a tidy table (CSV)", f"{stem}.csv", write),
        Export("All results, to open again (JSON)", f"{stem}.json", write),
    ]
    if isinstance(found, Results):
        exports.append(Export("A report with the verdict, for a colleague (Markdown)", f"{stem}.md", write))
    return exports
