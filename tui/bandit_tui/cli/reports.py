"""What `run` and `sweep` print for a reader."""

from bandit_core.analysis.charts import Chart, ChartName, results_chart, study_chart
from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.analysis.table_verdicts import cut_notice
from bandit_core.analysis.tables import method_of
from bandit_core.analysis.verdicts import notices, simulation_verdict
from bandit_core.experiment.model import Experiment
from bandit_tui.cli.printer import Printer
from bandit_tui.drawing.evidence import reading_rows
from bandit_tui.drawing.findings import all_settings_rows, ranking_rows
from bandit_tui.drawing.legend import legend
from bandit_tui.drawing.plot import Plot
from bandit_tui.drawing.rows import flowed, paragraphs, wrapped

CHART_HEIGHT = 14
STUDY_CHART_HEIGHT = 20
MOST_ARMS = 40


def print_study(printer: Printer, study: Study) -> None:
    _print_heading(printer, study.experiment)
    printer.paragraph(method_of(study), "dim")
    printer.line()
    printer.rows(all_settings_rows(study, printer.width))
    for sentence in notices(study.results[0]):
        printer.paragraph(sentence)
    _print_charts(printer, [study_chart(study, bands=False)], STUDY_CHART_HEIGHT)


def _print_heading(printer: Printer, experiment: Experiment) -> None:
    if experiment.title:
        printer.paragraph(experiment.title, "strong")
    for sentence in cut_notice(experiment):
        printer.paragraph(sentence, "notice")
    if experiment.scenario.data:
        printer.rows([*reading_rows(experiment.scenario, printer.width, MOST_ARMS), []])


def print_results(printer: Printer, results: Results, columns: tuple[str, ...] | None = None) -> None:
    _print_heading(printer, results.experiment)
    method = wrapped(method_of(results), printer.width, "dim")
    ranking = ranking_rows(results, printer.table_width, names=columns)
    sentences = paragraphs(simulation_verdict(results), printer.width)
    if results.experiment.scenario.data:  # its owner wants the answer before the figures behind it
        printer.rows([*sentences, [], *method, *ranking])
    else:
        printer.rows([*method, [], *ranking, [], *sentences])
    names: tuple[ChartName, ...] = ("reward", "optimal", "regret")
    if results.experiment.setting.can_stop:
        names = ("stopped", "regret")
    charts = [results_chart(results, name, bands=name == "regret") for name in names]
    _print_charts(printer, charts, CHART_HEIGHT)


def _print_charts(printer: Printer, charts: list[Chart], height: int) -> None:
    for chart in charts:
        plot = Plot(chart, printer.width, height)
        title = f"{chart.title} by {chart.x_label.lower()}"
        if plot.note:
            title += f" ({plot.note})"
        printer.line()
        printer.line(title, "strong")
        printer.rows([*plot.rows(), *flowed(legend(chart), printer.width)])
