"""`run`, `sweep` and `merge`: results without the app. Each takes the options that were given, by name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.common.errors import InputError
from bandit_core.experiment.variants import variants
from bandit_core.files.disk import Reporter, check_writable
from bandit_core.files.documents import Opened, load_results
from bandit_core.files.experiments import inputs_of
from bandit_core.files.exports import check_replay, check_trace_export, export_pulls, export_traces
from bandit_core.running.parts import merge
from bandit_core.running.simulation import Progress, run
from bandit_core.running.sweeps import sweep
from bandit_core.running.tracing import check_traceable, trace_run
from bandit_tui.cli.delivery import Write, check_outputs, deliver, styling_options, working
from bandit_tui.cli.resuming import Resumer
from bandit_tui.garbage import collect_garbage_from_now
from bandit_tui.options.resolving import resolve
from bandit_tui.options.running import RunOptions


def run_command(given: dict[str, Any]) -> int:
    _check_apart(given)
    run_options, opened, resumer = _prepare(given, is_study=False)
    experiment = opened.experiment
    for path in given.get("trace", ()):
        check_trace_export(path, experiment, opened.tables)
        check_traceable(len(experiment.lineup))
    results = opened.results
    if not results or not results.complete:
        earlier = resumer.earlier()
        start = earlier if isinstance(earlier, Results) else None
        results = _simulate(partial(run, experiment, earlier=start, **run_options.keywords), given, resumer)
    writes: dict[Path, Write] = {}
    for path in given.get("pulls", ()):
        check_replay(results)
        writes[path] = partial(export_pulls, experiment, path)
    for path in given.get("trace", ()):
        writes[path] = partial(_write_traces, results, path, styling_options(given))
    status = deliver(results, given, writes)
    resumer.tidy_up()
    return status


def _check_apart(given: dict[str, Any]) -> None:
    owners: dict[Path, str] = {}
    for option in ("pulls", "trace", "out"):
        for path in given.get(option, ()):
            if (owner := owners.setdefault(path.resolve(), option)) != option:
                raise InputError(f"--{owner} and --{option} both name {path}. Give each a file of its own.")


def _write_traces(results: Results, path: Path, options: dict[str, Any], progress: Reporter) -> None:
    for label in results.labels:
        check_replay(results, label)
    export_traces(trace_run(results.experiment), path, progress=progress, **options)


def sweep_command(given: dict[str, Any]) -> int:
    run_options, opened, resumer = _prepare(given, is_study=True)
    experiment = opened.experiment
    variants(experiment)  # raises if there is nothing to sweep
    study = opened.study
    if opened.results and not experiment.sweep.axes:
        study = Study(experiment, (opened.results,))
    if not study or not study.complete:
        study = _simulate(partial(sweep, experiment, earlier=resumer.earlier(), **run_options.keywords), given, resumer)
    status = deliver(study, given)
    resumer.tidy_up()
    return status


def merge_command(files: list[Path], given: dict[str, Any]) -> int:
    collect_garbage_from_now()
    RunOptions.of(given)
    parts = [load_results(file) for file in files]
    merged = merge(parts, [str(file) for file in files])
    check_outputs(given, merged.experiment, isinstance(merged, Study), files)
    return deliver(merged, given)


def _prepare(given: dict[str, Any], is_study: bool) -> tuple[RunOptions, Opened, Resumer]:
    collect_garbage_from_now()
    run_options = RunOptions.of(given)
    opened = resolve(given.get("experiment"), given)
    resumer = Resumer(opened, given, given.get("out", ()), is_study)
    inputs = [*opened.tables, *inputs_of(opened.experiment)]
    if resumer.only_adds:
        observed = opened.experiment.scenario.observed
        was_saved_with_amounts = observed and "data" not in given and observed.arms[0].amounts is not None
        given["keep_amounts"] |= bool(was_saved_with_amounts) and _replaces_its_source(given)
    elif "experiment" in given:
        inputs.append(Path(given["experiment"]).expanduser())
    check_outputs(given, opened.experiment, is_study, inputs)
    for path in given.get("pulls", ()):
        check_writable(path, [".csv"], inputs)
    return run_options, opened, resumer


def _replaces_its_source(given: dict[str, Any]) -> bool:
    return Path(given["experiment"]).expanduser().resolve() in [out.resolve() for out in given.get("out", ())]


def _simulate(task: Callable[..., Any], given: dict[str, Any], resumer: Resumer) -> Any:
    try:
        with working(given) as show:

            def note(latest: Progress, *study: Study | None) -> None:
                resumer.latest = (study[0] if study else latest.results) or resumer.latest
                if show:
                    show(latest)

            return task(progress=note)
    except KeyboardInterrupt:
        resumer.save_partial()
        raise
