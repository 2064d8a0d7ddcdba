"""`run` and `sweep`: simulate without the app, then print and export."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, get_args

from bandit_core.analysis.charts import ChartName, check_chart
from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.common.errors import BanditError, InputError, check_known
from bandit_core.files.disk import Reporter, check_writable
from bandit_core.files.documents import Opened, report, to_json
from bandit_core.files.experiments import inputs_of
from bandit_core.files.exports import (
    FIGURES,
    check_export,
    check_replay,
    check_trace_export,
    export,
    export_pulls,
    export_traces,
)
from bandit_core.running.simulation import Progress, run
from bandit_core.running.sweeps import sweep, variants
from bandit_core.running.tracing import check_traceable, trace_run
from bandit_tui.cli.exit_codes import PIPE_CLOSED
from bandit_tui.cli.printer import Printer
from bandit_tui.cli.progress import ShowProgress, progress_bar
from bandit_tui.cli.reports import print_results, print_study
from bandit_tui.garbage import collect_garbage_from_now
from bandit_tui.options.resolving import resolve
from bandit_tui.options.running import RunOptions

Write = Callable[..., None]  # takes `progress`


def run_command(
    given: dict[str, Any], as_json: bool, outs: list[Path], charts: list[Any], pulls: Path | None, traces: list[Path]
) -> int:
    for name in charts:
        check_known("chart", name, get_args(ChartName))
    if charts and not any(out.suffix.lower() in FIGURES for out in outs):
        raise InputError("--chart chooses the panels of a figure. Add --out with a .png, .svg or .pdf file.")
    _check_apart({"--pulls": [pulls] if pulls else [], "--trace": traces, "--out": outs})
    setup, opened = _prepare(given, outs, pulls)
    for name in charts:
        check_chart(opened.experiment, name)
    for path in traces:
        check_trace_export(path, opened.experiment, opened.tables)
        check_traceable(len(opened.experiment.lineup))
    results = opened.results
    if not results:
        with _working(given, as_json) as show:
            results = run(opened.experiment, progress=show, **setup.options)
    writes: dict[Path, Write] = {
        out: partial(export, results, out, charts or ["regret"], keep_amounts=given["keep_amounts"]) for out in outs
    }
    if pulls:
        check_replay(results)
        writes[pulls] = partial(export_pulls, opened.experiment, pulls)
    for path in traces:
        writes[path] = partial(_write_traces, results, path)
    return _deliver(results, writes, given, as_json)


def _check_apart(files_by_option: dict[str, list[Path]]) -> None:
    owners: dict[Path, str] = {}
    for option, paths in files_by_option.items():
        for path in paths:
            if owners.setdefault(path.resolve(), option) != option:
                raise InputError(
                    f"{owners[path.resolve()]} and {option} both name {path}. Give each a file of its own."
                )


def _write_traces(results: Results, path: Path, progress: Reporter) -> None:
    for label in results.labels:
        check_replay(results, label)
    export_traces(trace_run(results.experiment), path, progress=progress)


def sweep_command(given: dict[str, Any], as_json: bool, outs: list[Path]) -> int:
    setup, opened = _prepare(given, outs, is_study=True)
    experiment = opened.experiment
    variants(experiment)  # raises if there is nothing to sweep
    study = opened.study
    if opened.results and not experiment.sweep.key:
        study = Study(experiment, (opened.results,))
    if not study:
        with _working(given, as_json) as show:
            progress = (lambda latest, _: show(latest)) if show else None
            study = sweep(experiment, progress=progress, **setup.options)
    writes: dict[Path, Write] = {out: partial(export, study, out, keep_amounts=given["keep_amounts"]) for out in outs}
    return _deliver(study, writes, given, as_json)


def _prepare(
    given: dict[str, Any], outs: list[Path], pulls: Path | None = None, is_study: bool = False
) -> tuple[RunOptions, Opened]:
    collect_garbage_from_now()
    setup = RunOptions.of(given)
    opened = resolve(given.get("experiment"), given)
    inputs = [*opened.tables, *inputs_of(opened.experiment)]
    if "experiment" in given:
        inputs.append(Path(given["experiment"]).expanduser())
    for out in outs:
        check_export(out, opened.experiment, is_study, inputs)
    if pulls:
        check_writable(pulls, [".csv"], inputs)
    return setup, opened


@contextmanager
def _working(given: dict[str, Any], as_json: bool) -> Iterator[ShowProgress | None]:
    """Shows progress, unless a debugger needs the terminal, and keeps a plug-in's prints out of JSON."""
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        if given["debug"]:
            yield None
        else:
            with progress_bar(sys.stderr, given["plain"]) as show:
                yield show


def _deliver(found: Results | Study, writes: dict[Path, Write], given: dict[str, Any], as_json: bool) -> int:
    """Print, and then write each file. No failure among these costs the others."""
    failures: list[Exception] = []
    try:
        _print(found, given, as_json)
        sys.stdout.flush()
    except OSError as error:
        failures.append(error)
    for path, write in writes.items():
        try:
            with _working(given, as_json) as show:
                write(progress=partial(_show_writing, show, path) if show else None)
        except (BanditError, MemoryError) as error:
            failures.insert(0, error)
    if failures and not isinstance(failures[0], BrokenPipeError):
        raise failures[0]
    return PIPE_CLOSED if failures else 0


def _show_writing(show: ShowProgress, path: Path, fraction: float) -> None:
    show(Progress(f"Writing {path.name}", fraction))


def _print(found: Results | Study, given: dict[str, Any], as_json: bool) -> None:
    printer = Printer(sys.stdout, given["plain"])
    if as_json:
        print(to_json(report(found), indent=2))
    elif isinstance(found, Results):
        print_results(printer, found)
    else:
        print_study(printer, found)
