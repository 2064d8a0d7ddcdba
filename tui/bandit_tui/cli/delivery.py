"""Printing what a command found, and writing its files."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from bandit_core.analysis.charts import check_chart
from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.analysis.styling import Styling
from bandit_core.analysis.tables import columns_named
from bandit_core.common.errors import BanditError, InputError
from bandit_core.experiment.model import Experiment
from bandit_core.files.documents import report, to_json
from bandit_core.files.exports import FIGURES, check_export, export
from bandit_core.running.simulation import Progress
from bandit_tui.cli.exit_codes import PIPE_CLOSED
from bandit_tui.cli.printer import Printer
from bandit_tui.cli.progress import ShowProgress, progress_bar
from bandit_tui.cli.reports import print_results, print_study

Write = Callable[..., None]  # takes `progress`
FOR_FIGURES = ("chart", "log", "xlim", "ylim", "size", "band")


def styling_options(given: dict[str, Any]) -> dict[str, Any]:
    return {key: given[key] for key in Styling.model_fields if key in given}


def check_outputs(given: dict[str, Any], experiment: Experiment, is_study: bool, inputs: Sequence[Path]) -> None:
    """Before there is work to lose."""
    for name in given.get("chart", ()):
        check_chart(experiment, name)
    styling = Styling(**styling_options(given))
    columns_named(styling.columns or (), experiment)
    for key in FOR_FIGURES:
        paths = [*given.get("out", ()), *(() if key == "chart" else given.get("trace", ()))]
        if key in given and not any(path.suffix.lower() in FIGURES for path in paths):
            raise InputError(f"--{key} is for a figure. Add --out with a .png, .svg or .pdf file.")
    for out in given.get("out", ()):
        check_export(out, experiment, is_study, inputs)


@contextmanager
def working(given: dict[str, Any]) -> Iterator[ShowProgress | None]:
    """Shows progress, unless a debugger needs the terminal, and keeps a plug-in's prints out of JSON."""
    with redirect_stdout(sys.stderr if given["json"] else sys.stdout):
        if given.get("debug"):
            yield None
        else:
            with progress_bar(sys.stderr, given["plain"]) as show:
                yield show


def deliver(found: Results | Study, given: dict[str, Any], more: dict[Path, Write] | None = None) -> int:
    """Print, and then write each file. No failure among these costs the others."""
    options = styling_options(given) | {"keep_amounts": given["keep_amounts"]}
    charts = None if isinstance(found, Study) else given.get("chart")
    outs = sorted(given.get("out", ()), key=lambda out: out.suffix.lower() != ".json")  # all else can be made from it
    writes: dict[Path, Write] = {out: partial(export, found, out, charts, **options) for out in outs}
    failures: list[Exception] = []
    try:
        _print(found, given)
        sys.stdout.flush()
    except (OSError, BanditError) as error:
        failures.append(error)
    for path, write in (writes | (more or {})).items():
        try:
            with working(given) as show:
                write(progress=partial(_show_writing, show, path) if show else None)
        except (BanditError, MemoryError) as error:
            failures.insert(0, error)
    if failures and not isinstance(failures[0], BrokenPipeError):
        raise failures[0]
    return PIPE_CLOSED if failures else 0


def _show_writing(show: ShowProgress, path: Path, fraction: float) -> None:
    show(Progress(f"Writing {path.name}", fraction))


def _print(found: Results | Study, given: dict[str, Any]) -> None:
    printer = Printer(sys.stdout, given["plain"])
    if given["json"]:
        print(to_json(report(found), indent=2))
    elif isinstance(found, Results):
        print_results(printer, found, Styling(**styling_options(given)).columns)
    else:
        print_study(printer, found)
