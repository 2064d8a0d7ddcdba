"""Parts of one experiment: whether results are such, and how they are joined."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, overload

from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.common.errors import InputError
from bandit_core.common.text import brief
from bandit_core.data.saving import as_plain_data
from bandit_core.experiment.model import Experiment
from bandit_core.measures.catalogue import kept_measures
from bandit_core.running.tally import Tally

WITHOUT_EFFECT_ON_A_RUN = ("title", "description", "view", "sweep", "runs", "first_run")


def essence(experiment: Experiment) -> dict[str, Any]:
    """All that decides what its runs give, as plain data."""
    table = {key: value for key, value in experiment.table().items() if key not in WITHOUT_EFFECT_ON_A_RUN}
    if source := experiment.scenario.data:  # what was read counts, and not where or how
        read = as_plain_data(source.observations, sketches=True)
        table["scenario"]["data"] = {key: read[key] for key in ("arms", "segments", "labelled")}
        table["scenario"]["truth"] = source.truth
    return table


def _differences(first: Any, second: Any, key: str = "") -> Iterator[str]:
    if first == second:
        return
    if isinstance(first, dict) and isinstance(second, dict):
        for inner in first | second:
            yield from _differences(first.get(inner), second.get(inner), f"{key}.{inner}")
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        for place, pair in enumerate(zip(first, second, strict=True), 1):
            yield from _differences(*pair, f"{key}.{place}")
    else:
        is_short = not isinstance(first, list | dict) and not isinstance(second, list | dict)
        yield f"they differ in {key[1:]}" + (f", {brief(first)} against {brief(second)}" if is_short else "")


def _difference(first: Experiment, second: Experiment) -> str:
    return next(_differences(essence(first), essence(second)), "")


def _lacks_figures(results: Results) -> bool:
    return bool(results.notes) or not all(results.has(each.name) for each in kept_measures(results.experiment.setting))


def why_not_a_start(earlier: Results, experiment: Experiment) -> str:
    """Why these results are not the first runs of the experiment, or nothing if they are."""
    if difference := _difference(earlier.experiment, experiment):
        return difference
    if earlier.experiment.first_run != experiment.first_run:
        return "they differ in first_run"
    if earlier.runs > experiment.runs:
        return "they have more runs than are asked for"
    if _lacks_figures(earlier):
        return "an earlier version saved them"
    return next(iter(replace(earlier, experiment=experiment).outdated.values()), "")


@overload
def merge(parts: Sequence[Results], names: Sequence[str] = ()) -> Results: ...


@overload
def merge(parts: Sequence[Results | Study], names: Sequence[str] = ()) -> Results | Study: ...


def merge(parts: Sequence[Results | Study], names: Sequence[str] = ()) -> Results | Study:
    """Join results that differ only in `first_run` and `runs`, given in any order. Errors call them by `names`."""
    if not parts:
        raise InputError("There is nothing to merge. Give two or more results.")
    names = names or [f"part {place}" for place in range(1, len(parts) + 1)]
    if not any(isinstance(part, Study) for part in parts):
        return _merge_results(list(zip(names, parts, strict=True)))  # type: ignore[arg-type]
    studies: list[Study] = []
    for name, part in zip(names, parts, strict=True):
        if not isinstance(part, Study) or (studies and part.experiment.sweep.axes != studies[0].experiment.sweep.axes):
            raise InputError(f"{name} is not of the same sweep as the others. Give each part the same options.")
        if not part.complete:
            raise InputError(f"{name} is a partial sweep. Finish it first, with the command that began it.")
        studies.append(part)
    first = min(studies, key=lambda study: study.experiment.first_run).experiment
    by_variant = zip(*(study.results for study in studies), strict=True)
    merged = tuple(_merge_results(list(zip(names, each, strict=True))) for each in by_variant)
    return Study(first.edit(runs=merged[0].runs), merged)


def _merge_results(parts: list[tuple[str, Results]]) -> Results:
    parts = sorted(parts, key=lambda part: part[1].experiment.first_run)
    for name, part in parts:
        if _lacks_figures(part):
            raise InputError(f"{name} was saved by an earlier version, with other figures. Run it again with --rerun.")
    for (name, part), (next_name, next_part) in pairwise(parts):
        _check_neighbours(part, next_part, f"{name} and {next_name}")
    first = parts[0][1]
    tally = Tally(first.experiment.edit(runs=sum(part.runs for _, part in parts)), first.code)
    for _, part in parts:
        tally.add_results(part)
    merged = tally.results()
    assert merged
    return merged


def _check_neighbours(first: Results, second: Results, both: str) -> None:
    if difference := _difference(first.experiment, second.experiment):
        raise InputError(f"{both} are not parts of one experiment: {difference}. Give each part the same options.")
    if first.code != second.code:
        raise InputError(f"{both} were simulated by different code, or versions of Python. Run one again.")
    end = first.experiment.first_run + first.runs
    start = second.experiment.first_run
    if start < end:
        shared = f"runs {start:,} to {min(end, start + second.runs) - 1:,}"
        raise InputError(f"{both} overlap in {shared}, counted from 0. Leave one out, or give --first-run {end}.")
    if start > end:
        missing = f"Runs {end:,} to {start - 1:,}, counted from 0, are missing between {both}"
        raise InputError(f"{missing}. Add a part with --first-run {end} --runs {start - end}.")
