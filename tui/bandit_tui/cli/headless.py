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
from bandit_core.table_verdicts import cut_notice
from bandit_core.tables import method_line
from bandit_core.text import brief
from bandit_core.verdicts import simulation_verdict
from bandit_tui.cli import collect_garbage_from_now
from bandit_tui.cli.printer import Printer
from bandit_tui.cli.request import Setup, resolve
from bandit_tui.drawing.evidence import reading_rows
from bandit_tui.drawing.findings import all_settings_rows, ranking_rows
from bandit_tui.drawing.plot import Plot, legend
from bandit_tui.drawing.rows import flowed, wrapped

CHART_HEIGHT = 14
MOST_ARMS = 40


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
        export(results, out, charts or ["regret"], keep_amounts=given["keep_amounts"])
    if pulls:
        export_pulls(experiment, pulls)
    if as_json:
        print(to_json(report(results), indent=2))
    else:
        _print_results(Printer(sys.stdout, given["plain"]), results)
    return 0


def sweep_command(given: dict[str, Any], as_json: bool, outs: list[Path]) -> int:
    setup, (experiment, results, study) = _prepare(given, outs, is_study=True)
    variants(experiment)
    study = study or (Study(experiment, (results,)) if results and not experiment.sweep.key else None)
    if not study:
        with Printer(sys.stderr, given["plain"]).progress() as show:
            progress = (lambda latest, _: show(latest)) if show and not setup.debug else None
            study = sweep(experiment, progress=progress, **setup.options)
    for out in outs:
        export(study, out, keep_amounts=given["keep_amounts"])
    if as_json:
        print(to_json(report(study), indent=2))
    else:
        printer = Printer(sys.stdout, given["plain"])
        _print_heading(printer, experiment)
        printer.paragraph(method_line(experiment, study.results[0].runs), "dim")
        printer.line()
        printer.rows(all_settings_rows(study, printer.width))
        _print_charts(printer, [study_chart(study, bands=False)], 20)
    return 0


def _prepare(
    given: dict[str, Any], outs: list[Path], pulls: Path | None = None, is_study: bool = False
) -> tuple[Setup, Opened]:
    for out in outs:
        check_export(out, is_study)
    collect_garbage_from_now()
    setup = Setup.of(given)
    opened = resolve(given.get("experiment"), given)
    inputs = [Path(data.file)] if (data := opened.experiment.scenario.data) else []
    inputs += [Path(given["experiment"])] if "experiment" in given else []
    for out in filter(None, [*outs, pulls]):
        if out.exists() and any(each.exists() and each.samefile(out) for each in inputs):
            raise InputError(f"{out} is an input of this run, and would be lost. Choose another name.")
    return setup, opened


def _print_heading(printer: Printer, experiment: Experiment) -> None:
    if experiment.title:
        printer.paragraph(experiment.title, "strong")
    for sentence in cut_notice(experiment):
        printer.paragraph(sentence, "notice")
    if experiment.scenario.data:
        printer.rows([*reading_rows(experiment.scenario, printer.width, MOST_ARMS), []])


def _print_results(printer: Printer, results: Results) -> None:
    _print_heading(printer, results.experiment)
    method = wrapped(method_line(results.experiment, results.runs), printer.width, "dim")
    ranking = ranking_rows(results, printer.width)
    sentences = [row for sentence in simulation_verdict(results) for row in wrapped(sentence, printer.width)]
    if results.experiment.scenario.data:  # its owner wants the answer before the figures behind it
        printer.rows([*sentences, [], *method, *ranking])
    else:
        printer.rows([*method, [], *ranking, [], *sentences])
    names: tuple[ChartName, ...] = ("reward", "optimal", "regret")
    charts = [curve_chart(results.experiment, results.curves, name, bands=name == "regret") for name in names]
    _print_charts(printer, charts, CHART_HEIGHT)


def _print_charts(printer: Printer, charts: list[Chart], height: int) -> None:
    for chart in charts:
        plot = Plot(chart, printer.width, height)
        printer.line()
        printer.line(f"{chart.title} by {chart.x_label.lower()}{f' ({plot.note})' * bool(plot.note)}", "strong")
        printer.rows([*plot.rows(), *flowed(legend(chart), printer.width)])
