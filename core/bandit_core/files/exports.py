"""Results to files, in the format that the file's name asks for."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from bandit_core.analysis.charts import Chart, ChartName, results_chart, study_chart, usual_chart
from bandit_core.analysis.print_tables import table_of
from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.analysis.styling import Styling
from bandit_core.analysis.tables import columns_for_a_page, method_of
from bandit_core.analysis.traces import Traces, trace_charts
from bandit_core.analysis.verdicts import headline, table_verdict
from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_RESULTS_BYTES
from bandit_core.experiment.model import Experiment
from bandit_core.files.disk import Reporter, check_writable, inert, too_large, write_csv, write_text
from bandit_core.files.documents import full_report, json_pieces, likely_bytes
from bandit_core.files.experiments import inputs_of
from bandit_core.files.reports import markdown_report
from bandit_core.running.replay import Pull, Replay

FIGURES = (".png", ".svg", ".pdf")
TABLES = (".md", ".tex")
SMALLER_JSON = "Use fewer runs or policies, or export a .csv or a figure."
Item = TypeVar("Item")


def check_export(path: Path, experiment: Experiment, is_study: bool = False, inputs: Iterable[Path] = ()) -> None:
    """Refuse an export that cannot work, which is known before anything is simulated."""
    check_writable(path, (".csv", ".json", *TABLES, *FIGURES), [*inputs, *inputs_of(experiment)])
    if path.suffix.lower() == ".json" and likely_bytes(experiment, is_study) > MAX_RESULTS_BYTES:
        raise too_large(path, MAX_RESULTS_BYTES, SMALLER_JSON)
    if path.suffix.lower() in FIGURES:
        check_matplotlib()


def check_matplotlib() -> None:
    if not find_spec("matplotlib"):
        raise InputError('Figures need matplotlib. In the project\'s folder, run: pip install ".[plot]"', "out")


def export(
    found: Results | Study,
    file: str | Path,
    charts: Sequence[ChartName | Chart] | None = None,
    *,
    keep_amounts: bool = False,
    progress: Reporter = None,
    **options: Any,
) -> None:
    """Write tidy CSV, JSON that opens again, a table in LaTeX or Markdown, or a figure with a panel for each chart.

    With `keep_amounts`, JSON holds every amount that a table listed. `options` are the keys of `Styling`.
    """
    path = Path(file)
    styling = Styling(**options)
    is_study = isinstance(found, Study)
    done = found.experiment if found.complete else found.experiment.edit(runs=found.runs)
    check_export(path, done, is_study)
    suffix = path.suffix.lower()
    if suffix == ".json":
        pieces = json_pieces(full_report(found, keep_amounts))
        pieces = _reported(pieces, likely_bytes(done, is_study), progress, size=len)
        write_text(path, pieces, MAX_RESULTS_BYTES, SMALLER_JSON)
    elif suffix == ".md":
        write_text(path, [markdown_report(found, styling)])
    elif suffix == ".tex":
        _export_latex(found, path, styling)
    elif suffix == ".csv":
        _export_records(found, path, progress)
    else:
        named: Any = [charts] if charts is None or isinstance(charts, str) else charts
        panels = [chart_of(found, chart, styling) for chart in named]
        sentences = headline(found) if isinstance(found, Results) else table_verdict(found.experiment.scenario)[:1]
        export_figure(panels, _caption(found, panels), path, sentences, progress=progress, **options)


def _export_latex(found: Results | Study, path: Path, styling: Styling) -> None:
    from bandit_core.files.latex import latex_table  # its list of symbols takes a while to load

    usual = columns_for_a_page(found.experiment) if isinstance(found, Results) else None
    write_text(path, [latex_table(table_of(found, styling.columns or usual), method_of(found), styling)])


def export_figure(
    charts: Sequence[Chart],
    about: str,
    path: Path,
    sentences: Sequence[str] = (),
    *,
    progress: Reporter = None,
    **options: Any,
) -> None:
    check_writable(path, FIGURES)
    check_matplotlib()
    if not charts:
        raise InputError("A figure needs a chart: regret, reward or optimal.", "chart")
    _import_matplotlib()
    from bandit_core.files.figures import save_figure

    save_figure(charts, about, path, sentences, Styling(**options), progress)


def _import_matplotlib() -> None:
    """A shell opened from Jupyter names a backend that may not be installed here, which fails the import."""
    if "matplotlib" in sys.modules or not (backend := os.environ.pop("MPLBACKEND", None)):
        return
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend


def _export_records(found: Results | Study, path: Path, progress: Reporter) -> None:
    if isinstance(found, Study):
        records = iter(found.records())
    else:
        records = _reported(found.curve_records(), len(found.labels) * len(found.steps), progress)
    _write_records(path, records)


def _write_records(path: Path, records: Iterator[dict[str, Any]]) -> None:
    first = next(records)
    write_csv(path, first, (map(inert, record.values()) for record in chain([first], records)))


def _reported(
    items: Iterable[Item], total: int, progress: Reporter, size: Callable[[Item], int] | None = None
) -> Iterator[Item]:
    done = reported = 0
    for item in items:
        yield item
        done += size(item) if size else 1
        if progress and done - reported >= 1000:
            reported = done
            progress(min(done / total, 1.0))


def _caption(found: Results | Study, charts: list[Chart]) -> str:
    parts = [found.experiment.title] if found.experiment.title else []
    parts += dict.fromkeys(_what_is_drawn(chart, found.runs) for chart in charts)
    if any(line.starred is not None for chart in charts for line in chart.lines):
        parts.append("Rings mark the best settings")
    return " ".join(part if part.endswith((".", "?", "!")) else f"{part}." for part in parts)


def _what_is_drawn(chart: Chart, runs: int) -> str:
    if runs == 1:
        return "One run"
    has_bands = any(line.band for line in chart.lines)
    if chart.middle:
        return f"Median of {runs:,} runs" + (f", with the middle {chart.middle:g}% shaded" if has_bands else "")
    return f"Mean of {runs:,} runs" + (", with 95% bands" if has_bands else "")


def chart_of(found: Results | Study, chart: ChartName | Chart | None, styling: Styling) -> Chart:
    if isinstance(chart, Chart):
        return chart
    if isinstance(found, Study):
        return study_chart(found)
    return results_chart(found, usual_chart(found.experiment) if chart is None else chart, styling.band)


def check_replay(results: Results, policy: int | str = 0) -> None:
    """Refuse to pass the pulls of other code off as a run of these results."""
    place = results.experiment.place(policy)
    if reason := results.outdated.get(place):
        problem = f"The pulls of {results.labels[place]} may not be those of the saved results: {reason}."
        raise InputError(f"{problem} Run the experiment again, with --rerun or x in the app.")


def export_pulls(
    experiment: Experiment, file: str | Path, policy: int | str = 0, run: int = 0, *, progress: Reporter = None
) -> None:
    """Write every pull of one run as CSV."""
    check_writable(Path(file), [".csv"], inputs_of(experiment))
    names = [inert(name) for name in experiment.scenario.arm_names]
    replay = Replay(experiment, policy, run)
    context = experiment.scenario.context

    def row_of(pull: Pull) -> list[Any]:
        move = "exploit" if pull.exploit else "explore"
        row = [pull.step, names[pull.arm], pull.reward, move, pull.optimal, pull.regret]
        if context and (visitor := replay.visitor_at(pull.step)):
            row += map(inert, context.record(visitor))
        return row

    header = ["step", "arm", "reward", "move", "optimal", "regret", *(context.headings() if context else ())]
    write_csv(Path(file), header, map(row_of, _reported(replay.pulls(), experiment.steps, progress)))


def check_trace_export(path: Path, experiment: Experiment, inputs: Iterable[Path] = ()) -> None:
    check_writable(path, (".csv", *FIGURES), [*inputs, *inputs_of(experiment)])
    if path.suffix.lower() in FIGURES:
        check_matplotlib()


def export_traces(
    traces: Traces, file: str | Path, charts: Sequence[Chart] = (), *, progress: Reporter = None, **options: Any
) -> None:
    """Write tidy CSV, or a figure with a panel for each policy."""
    path = Path(file)
    check_trace_export(path, traces.experiment)
    if path.suffix.lower() == ".csv":
        _write_records(path, _reported(traces.records(), traces.estimates.size, progress))
        return
    charts = charts or trace_charts(traces)
    truth = ", with its true mean dashed" if any(line.is_truth for line in charts[0].lines) else ""
    restarts = ", and × where it was restarted" if traces.restarts.any() else ""
    whom = f" for {traces.visitor}" if traces.visitor else ""
    run = traces.experiment.run_number(traces.run)
    caption = f"Run {run:,}. Each arm's estimate{whom}{truth}. Below: when it was pulled{restarts}."
    export_figure(charts, caption, path, progress=progress, **options)
