"""`run` and `sweep`: simulate without the app, then print and export."""

import sys
from pathlib import Path
from typing import Any, get_args

from bandit_core.charts import Chart, ChartName, curve_chart, study_chart
from bandit_core.errors import InputError, suggestion
from bandit_core.experiment import Experiment
from bandit_core.files.disk import check_writable
from bandit_core.files.documents import Opened, report, to_json
from bandit_core.files.exports import FIGURES, check_export, export, export_pulls
from bandit_core.results import Results
from bandit_core.simulation import run
from bandit_core.sweeps import Study, sweep, variants
from bandit_core.text import brief, count_of
from bandit_core.verdicts import verdict
from bandit_tui.cli import collect_garbage_from_now
from bandit_tui.cli.printer import Printer
from bandit_tui.cli.request import Setup, resolve
from bandit_tui.drawing.findings import all_settings_rows, observation_rows, ranking_rows
from bandit_tui.drawing.plot import Plot, legend
from bandit_tui.drawing.rows import flowed

CHART_HEIGHT = 14


def run_command(given: dict[str, Any], as_json: bool, outs: list[Path], charts: list[Any], pulls: Path | None) -> int:
    for name in set(charts) - set(get_args(ChartName)):
        raise InputError(f"Unknown chart {brief(name)}. {suggestion(name, get_args(ChartName))}")
    if charts and not any(out.suffix.lower() in FIGURES for out in outs):
        raise InputError("--chart chooses the panels of a figure. Add --out with a .png, .svg or .pdf file.")
    if pulls:
        check_writable(pulls, [".csv"])
        if pulls.resolve() in [out.resolve() for out in outs]:
            raise InputError(f"--pulls and --out both name {pulls}. Give each a file of its own.")
    setup, (experiment, results, _) = _prepare(given, outs, pulls)
    if not results:
        with Printer(sys.stderr, given["plain"]).progress() as show:
            results = run(experiment, progress=None if setup.debug else show, **setup.options)
    for out in outs:
        export(results, out, charts or ["regret"])
    if pulls:
        export_pulls(experiment, pulls)
    if as_json:
        print(to_json(report(results), indent=2))
    else:
        _print_results(Printer(sys.stdout, given["plain"]), results)
    return 0


def sweep_command(given: dict[str, Any], as_json: bool, outs: list[Path]) -> int:
    setup, (experiment, results, study) = _prepare(given, outs)
    variants(experiment)
    study = study or (Study(experiment, (results,)) if results and not experiment.sweep.key else None)
    if not study:
        with Printer(sys.stderr, given["plain"]).progress() as show:
            progress = (lambda latest, _: show(latest)) if show and not setup.debug else None
            study = sweep(experiment, progress=progress, **setup.options)
    for out in outs:
        export(study, out)
    if as_json:
        print(to_json(report(study), indent=2))
    else:
        printer = Printer(sys.stdout, given["plain"])
        _print_heading(printer, experiment, study.results[0].runs)
        printer.rows(all_settings_rows(study, printer.width))
        _print_charts(printer, [study_chart(study, bands=False)], 20)
    return 0


def _prepare(given: dict[str, Any], outs: list[Path], pulls: Path | None = None) -> tuple[Setup, Opened]:
    for out in outs:
        check_export(out)
    collect_garbage_from_now()
    setup = Setup.of(given)
    opened = resolve(given.get("experiment"), given)
    inputs = [Path(data.file)] if (data := opened.experiment.scenario.data) else []
    inputs += [Path(given["experiment"])] if "experiment" in given else []
    for out in filter(None, [*outs, pulls]):
        if out.exists() and any(each.exists() and each.samefile(out) for each in inputs):
            raise InputError(f"{out} is an input of this run, and would be lost. Choose another name.")
    return setup, opened


def _print_heading(printer: Printer, experiment: Experiment, runs: int) -> None:
    if experiment.title:
        printer.paragraph(experiment.title, "strong")
    scored = f", scored from step {experiment.score_from:,}" * (experiment.score_from > 1)
    size = f"{count_of(runs, 'run')} of {count_of(experiment.steps, 'step')}{scored}, seed {experiment.seed}"
    printer.paragraph(f"{experiment.scenario.summary()}. {size}.{' 95% intervals.' * (runs > 1)}", "dim")
    printer.line()
    if observed := experiment.scenario.observed:
        printer.rows([*observation_rows(observed, printer.width), []])


def _print_results(printer: Printer, results: Results) -> None:
    _print_heading(printer, results.experiment, results.runs)
    printer.rows([*ranking_rows(results, printer.width), []])
    for sentence in verdict(results):
        printer.paragraph(sentence)
    names: tuple[ChartName, ...] = ("reward", "optimal", "regret")
    charts = [curve_chart(results.experiment, results.curves, name, bands=name == "regret") for name in names]
    _print_charts(printer, charts, CHART_HEIGHT)


def _print_charts(printer: Printer, charts: list[Chart], height: int) -> None:
    for chart in charts:
        plot = Plot(chart, printer.width, height)
        printer.line()
        printer.line(f"{chart.title} by {chart.x_label.lower()}{f' ({plot.note})' * bool(plot.note)}", "strong")
        printer.rows([*plot.rows(), *flowed(legend(chart), printer.width)])
