"""Results to files, in the format that the file's name asks for."""

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from bandit_core.charts import Chart, ChartName, curve_chart, study_chart
from bandit_core.errors import InputError
from bandit_core.experiment import Experiment
from bandit_core.files.disk import check_writable, inert, write_csv, write_text
from bandit_core.files.documents import full_report, to_json
from bandit_core.files.reports import markdown_report
from bandit_core.replay import Replay
from bandit_core.results import Results
from bandit_core.sweeps import Study
from bandit_core.verdicts import headline, table_verdict

FIGURES = (".png", ".svg", ".pdf")


def check_export(path: Path, is_study: bool = False) -> None:
    check_writable(path, (".csv", ".json", *FIGURES) if is_study else (".csv", ".json", ".md", *FIGURES))
    if path.suffix.lower() in FIGURES and not find_spec("matplotlib"):
        raise InputError('Figures need matplotlib. In the project\'s folder, run: pip install ".[plot]"', "out")


def export(
    found: Results | Study,
    file: str | Path,
    charts: Sequence[ChartName | Chart] = ("regret",),
    *,
    keep_amounts: bool = False,
) -> None:
    """Write tidy CSV, JSON that opens again, a report in Markdown, or a figure with one panel for each of `charts`.

    With `keep_amounts`, JSON holds every amount that a table listed.
    """
    path = Path(file)
    check_export(path, isinstance(found, Study))
    if path.suffix.lower() == ".json":
        write_text(path, to_json(full_report(found, keep_amounts)))
    elif path.suffix.lower() == ".md" and isinstance(found, Results):
        write_text(path, markdown_report(found))
    elif path.suffix.lower() == ".csv":
        records = iter(found.records()) if isinstance(found, Study) else found.curve_records()
        first = next(records)
        rows = ([inert(record.pop("policy")), *record.values()] for record in chain([dict(first)], records))
        write_csv(path, first, rows)
    else:
        from bandit_core.files.figures import save_figure

        panels = [chart if isinstance(chart, Chart) else _chart(found, chart) for chart in charts]
        message = headline(found) if isinstance(found, Results) else table_verdict(found.experiment.scenario)[:1]
        save_figure(panels, _caption(found, panels), path, message)


def _caption(found: Results | Study, charts: list[Chart]) -> str:
    runs = found.runs if isinstance(found, Results) else found.results[0].runs
    banded = runs > 1 and any(line.margin is not None for chart in charts for line in chart.lines)
    parts = [found.experiment.title, f"Mean of {runs:,} runs" + ", with 95% bands" * banded if runs > 1 else "One run"]
    return ". ".join(filter(None, [*parts, "Rings mark the best settings" * isinstance(found, Study)])) + "."


def _chart(found: Results | Study, name: ChartName) -> Chart:
    return study_chart(found) if isinstance(found, Study) else curve_chart(found.experiment, found.curves, name)


def export_pulls(experiment: Experiment, file: str | Path, policy: int | str = 0, run: int = 0) -> None:
    """Write every pull of one run as CSV."""
    check_writable(Path(file), [".csv"])
    names = [inert(name) for name in experiment.scenario.arm_names]
    rows = (
        (pull.step, names[pull.arm], pull.reward, "exploit" if pull.exploit else "explore", pull.optimal, pull.regret)
        for pull in Replay(experiment, policy, run).pulls()
    )
    write_csv(Path(file), ("step", "arm", "reward", "move", "optimal", "regret"), rows)
