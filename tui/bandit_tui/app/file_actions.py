"""The app's dealings with files: opening, saving and exporting. The slow parts run in workers."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App

from bandit_core.analysis.studies import Study
from bandit_core.analysis.styling import Styling
from bandit_core.analysis.traces import trace_charts
from bandit_core.common.errors import Cancelled
from bandit_core.common.text import printable
from bandit_core.data.questions import Question
from bandit_core.experiment.model import Experiment
from bandit_core.files.disk import Reporter, check_writable, write_text
from bandit_core.files.documents import Opened
from bandit_core.files.experiments import save_experiment
from bandit_core.files.exports import (
    FIGURES,
    check_export,
    check_replay,
    check_trace_export,
    export,
    export_figure,
    export_pulls,
    export_traces,
)
from bandit_core.running.tracing import POINTS, trace_run
from bandit_tui.app.dialogs.asking import complain
from bandit_tui.app.dialogs.files import Export, ExportDialog, FilePicker
from bandit_tui.app.dialogs.question import QuestionPicker
from bandit_tui.app.dialogs.writing import Writing, WritingDialog
from bandit_tui.app.screens.base import LabScreen, Subject
from bandit_tui.app.state.jobs import failure_text
from bandit_tui.app.state.lab import Lab
from bandit_tui.options.resolving import resolve

FOR_FIGURES = "log=x,y size=3.3,2.5 caption=false"
FOR_TABLES = "columns=regret,median,p90 math=true"
QUICK_SECONDS = 0.5  # an export that takes longer shows its progress


class FileActions:
    def __init__(self, app: App[None], lab: Lab, on_opened: Callable[[Opened], None]) -> None:
        self._app = app
        self._lab = lab
        self._on_opened = on_opened
        self._options = ""  # of the last export, to start the next from
        self.writing: list[Writing] = []

    def pick_and_open(self) -> None:
        def picked(path: Path | None) -> None:
            if path is None:
                return
            if path.suffix.lower() in (".toml", ".json"):
                self.open({"experiment": str(path)})
            else:
                self.open({"data": [path]})

        self._app.push_screen(FilePicker(), picked)

    def open(self, given: dict[str, Any]) -> None:
        """Open what these command-line options name."""

        def finish(outcome: Opened | Exception) -> None:
            if isinstance(outcome, Question) and "data" in given:
                self.ask(given, outcome)
            elif isinstance(outcome, Exception):
                complain(self._app, failure_text(outcome))
            else:
                self._on_opened(outcome)

        self._in_worker(partial(_read, given), finish)

    def ask(self, given: dict[str, Any], question: Question) -> None:
        def try_out(options: dict[str, Any], then: Callable[[Any], None]) -> None:
            self._in_worker(partial(_read, given | options), then)

        def answered(options: dict[str, Any] | None) -> None:
            if options:
                self.open(given | options)

        self._app.push_screen(QuestionPicker(question, try_out), answered)

    def export(self, subject: Subject, experiment_first: bool = False) -> None:
        stem = self._lab.preset or _file_stem(subject.experiment.title)
        is_ready = subject.found is not None and subject.found.complete
        if not is_ready and not experiment_first:
            self._app.notify("Results can be exported once all runs are in.", severity="warning")
        results = self._result_exports(subject, stem) if is_ready else []
        saving = self._experiment_export(subject.experiment, stem)
        exports = [saving, *results] if experiment_first else [*results, saving]
        exports.append(self._pulls_export(stem))
        traces = self._trace_exports(subject.traced or (self._lab.policy,), stem)
        exports = [*traces, *exports] if subject.traced and not experiment_first else [*exports, *traces]
        exports.append(self._screen_export(stem))

        def answered(answer: tuple[Export, Path, str] | None) -> None:
            if answer:
                self._write(*answer)

        self._app.push_screen(ExportDialog(exports, self._options), answered)

    def _experiment_export(self, experiment: Experiment, stem: str) -> Export:
        def save(path: Path, progress: Reporter) -> None:
            save_experiment(experiment, path)
            self._app.call_later(self._lab.note_saved, experiment)

        check = partial(check_writable, suffixes=[".toml"], inputs=self._lab.tables)
        return Export("The experiment, to open or run again (TOML)", f"{stem}.toml", save, check)

    def _pulls_export(self, stem: str) -> Export:
        lab = self._lab
        results = lab.results
        policy = lab.policy

        def check(path: Path) -> None:
            check_writable(path, [".csv"], lab.tables)
            if results:
                check_replay(results, policy)

        write = partial(export_pulls, lab.experiment, policy=policy, run=lab.run)
        return Export("Every pull of the watched run (CSV)", f"{stem}-pulls.csv", write, check)

    def _trace_exports(self, places: tuple[int, ...], stem: str) -> list[Export]:
        lab = self._lab
        results = lab.results
        options: Any = {"window": lab.axis.window, "log_steps": lab.log_steps, "visitor": lab.visitor}
        trace = partial(trace_run, lab.experiment, places, lab.run, **options)
        draw = partial(trace_charts, log_x=lab.log_steps, truth=lab.shows_truth)

        def check(path: Path) -> None:
            check_trace_export(path, lab.experiment, lab.tables)
            if results:
                for place in places:
                    check_replay(results, place)

        def write(path: Path, progress: Callable[[float], object], **styling: Any) -> None:
            traces = trace(progress=lambda so_far: progress(len(so_far.steps) / POINTS))
            export_traces(traces, path, draw(traces), progress=progress, **styling)

        return [
            Export(
                "The watched run's traces as a figure (PDF, PNG or SVG)",
                f"{stem}-trace.pdf",
                write,
                check,
                FIGURES,
                FOR_FIGURES,
            ),
            Export("The watched run's traces as a table (CSV)", f"{stem}-trace.csv", write, check),
        ]

    def _screen_export(self, stem: str) -> Export:
        picture = self._app.export_screenshot(simplify=True)  # before the dialog covers it
        check = partial(check_writable, suffixes=[".svg"], inputs=self._lab.tables)
        name = f"{stem}-{self._app.current_mode}-screen.svg"
        return Export("A picture of this screen (SVG)", name, lambda path, progress: write_text(path, [picture]), check)

    def _result_exports(self, subject: Subject, stem: str) -> list[Export]:
        found = subject.found
        assert found
        is_study = isinstance(found, Study)

        def check(path: Path) -> None:
            check_export(path, found.experiment, is_study, self._lab.tables)

        write = partial(export, found, charts=subject.charts)
        draw = partial(export_figure, subject.charts, subject.caption) if subject.caption else write
        table = "sweep" if is_study else "curves"
        if is_study:
            stem += "-sweep"
        exports = [
            Export(f"The {table} as a tidy table (CSV)", f"{stem}.csv", write, check),
            Export("All results, to open again (JSON)", f"{stem}.json", write, check),
        ]
        if subject.charts:
            title = "A figure of this screen's charts (PDF, PNG or SVG)"
            exports.insert(0, Export(title, f"{stem}.pdf", draw, check, FIGURES, FOR_FIGURES))
        return [
            *exports,
            Export("A report, for a colleague (Markdown)", f"{stem}.md", write, check, example=FOR_TABLES),
            Export("A table, for a paper (LaTeX)", f"{stem}.tex", write, check, example=FOR_TABLES),
        ]

    def _write(self, chosen: Export, path: Path, options: str) -> None:
        self._options = options
        styling = Styling.parse(options).fields() if chosen.example else {}
        writing = Writing(path)

        def finish(outcome: object) -> None:
            writing.finished = True
            self.writing.remove(writing)
            if isinstance(outcome, Cancelled):
                self._app.notify(f"Did not write {printable(str(path))}", markup=False)
            elif isinstance(outcome, Exception):
                complain(self._app, failure_text(outcome))
            else:
                self._app.notify(f"Wrote {printable(str(path))}", markup=False)

        def show_progress() -> None:
            if not writing.finished and isinstance(self._app.screen, LabScreen):  # never over another dialog
                self._app.push_screen(WritingDialog(writing))

        self.writing.append(writing)
        self._in_worker(lambda: chosen.write(path, progress=writing.report, **styling), finish)
        self._app.set_timer(QUICK_SECONDS, show_progress)

    def cancel(self) -> None:
        for writing in self.writing:
            writing.cancel.set()

    def _in_worker(self, task: Callable[[], Any], then: Callable[[Any], None]) -> None:
        def work() -> None:
            try:
                outcome = task()
            except Exception as error:
                outcome = error
            self._app.call_later(then, outcome)

        self._app.run_worker(work, thread=True, group="files")


def _file_stem(title: str) -> str:
    words = re.sub(r"\W+", "-", title.lower())
    return words[:40].strip("-") or "experiment"


def _read(given: dict[str, Any]) -> Opened:
    opened = resolve(given.get("experiment"), given)
    _ = opened.experiment.scenario.evidence  # worked out here, and not while a screen is drawn
    return opened
