"""Results as JSON, and the way back. docs/exports.md describes the format."""

import json
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.analysis.context_verdicts import worth_of_context
from bandit_core.analysis.gains import gains
from bandit_core.analysis.provenance import fingerprints_of_format_1
from bandit_core.analysis.quantiles import RegretSample
from bandit_core.analysis.results import Curves, Results
from bandit_core.analysis.studies import Study
from bandit_core.analysis.verdicts import verdict
from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_RESULTS_BYTES
from bandit_core.data.inference.evidence import ArmEvidence
from bandit_core.data.saving import as_plain_data
from bandit_core.experiment.model import FORMAT, Experiment, check_format
from bandit_core.experiment.scenario import Scenario
from bandit_core.experiment.sizing import SAMPLED_RUNS, SAMPLED_STEPS, bin_ends, sampled_points
from bandit_core.experiment.variants import variants
from bandit_core.files.disk import read_text
from bandit_core.files.experiments import build_experiment, locate, read_experiment
from bandit_core.measures.catalogue import MEASURES, kept_measures
from bandit_core.measures.series import SERIES

MISMATCH = "its results do not match its experiment. Export it again."
ALWAYS_SAVED = ("regret", "reward", "found_best", "best_with_context", "best_without_context")  # which a verdict needs
PIECE = 10_000
# Of text for each policy, as measured on the testbed.
MEASURE_BYTES = 11
POINT_BYTES = 200
MOST_TALLY_BYTES = 6000
OLD_FOUND_BEST = "Found best was saved by an earlier version, which scored the best observed mean and not the answer."


class Opened(NamedTuple):
    experiment: Experiment
    results: Results | None = None
    study: Study | None = None  # of a sweep's keys. A study of the line-up's lists is in `results`.
    tables: tuple[Path, ...] = ()  # that its file named, though options may have replaced them
    earlier: Results | Study | None = None  # what its file held, where options have changed the experiment


def report(found: Results | Study) -> dict[str, Any]:
    """The experiment and its headline figures."""
    experiment = found.experiment
    scenario = experiment.scenario
    means = experiment.scenario.mean_rewards
    names = [arm.name for arm in scenario.observed.arms] if scenario.observed else scenario.names or scenario.arm_names
    document: dict[str, Any] = {"format": FORMAT, "version": version("bandit-tui")}
    document |= {"partial": not found.complete, "experiment": experiment.table()}
    document["arms"] = means and [{"name": name, "mean": mean} for name, mean in zip(names, means, strict=True)]
    if scenario.data:
        document["experiment"]["scenario"]["data"]["file"] = Path(scenario.data.file).name  # its folder is private
        document["data"] = _data(scenario)
    if isinstance(found, Results):
        return document | _headlines(found)
    if not experiment.sweep.axes:
        return document | _headlines(found.results[0]) | {"sweep": found.records()}
    return document | {"seconds": sum(results.seconds for results in found.results), "sweep": found.records()}


def _data(scenario: Scenario, **detail: bool) -> dict[str, Any]:
    assert scenario.observed
    data = as_plain_data(scenario.observed, **detail)
    if not (evidence := scenario.evidence):
        return data
    for arm, weighed in zip(data["arms"], evidence.arms, strict=True):
        arm |= _evidence(weighed)
    ship = evidence.leader.arm.name if evidence.ship else None
    data["more_visitors"] = evidence.outlook._asdict() if evidence.outlook else None
    return data | {"control": evidence.control.arm.name, "ship": ship, "uneven_split": evidence.uneven_split}


def _evidence(arm: ArmEvidence) -> dict[str, Any]:
    figures: dict[str, Any] = {"p_best": arm.p_best, "next_share": arm.next_share}
    for key, ends in (("lift", arm.lift or (None, None, None)), ("difference", arm.difference)):
        figures |= dict(zip((key, f"{key}_low", f"{key}_high"), ends, strict=True))
    return figures


def _gains(results: Results) -> list[dict[str, Any]]:
    lineup = results.experiment.lineup
    return [
        {"policy": lineup[gain.bandit].label, "against": lineup[gain.rival].policy.name}
        | {"against_label": lineup[gain.rival].label, "mean": gain.mean, "low": gain.low, "high": gain.high}
        for gain in gains(results)
    ]


def _headlines(results: Results) -> dict[str, Any]:
    headlines: dict[str, Any] = {
        "runs": results.runs,
        "seconds": results.seconds,
        "policies": results.summary(),
        "verdict": verdict(results),
    }
    scenario = results.experiment.scenario
    if scenario.has_a_test:
        headlines["gains"] = _gains(results)
    if scenario.context:
        headlines["context"] = {"features": scenario.feature_count, **worth_of_context(results)._asdict()}
    return headlines


def full_report(found: Results | Study, keep_amounts: bool = False) -> dict[str, Any]:
    """All that is needed to open the results again, without the data file or a new run."""
    document = report(found)
    if found.experiment.scenario.data:
        document["data"] = _data(found.experiment.scenario, sketches=True, amounts=keep_amounts)
    if isinstance(found, Study) and found.experiment.sweep.axes:
        return document | {"variants": [_headlines(results) | _details(results) for results in found.results]}
    return document | _details(found if isinstance(found, Results) else found.results[0])


def _details(results: Results) -> dict[str, Any]:
    curves = results.curves
    sample = results.sample
    places = range(len(results.labels))
    return {
        "code": results.code,
        "notes": results.notes,
        "steps": results.steps,
        "curves": [
            {series: curves.mean(series, place) for series in SERIES}
            | {f"{series}_se": curves.error(series, place) for series in SERIES}
            for place in places
        ],
        "totals": [{measure: results.per_run(measure, place) for measure in results.measures} for place in places],
        "pulls": list(results.pulls),
        "regret_sample": sample and {"steps": sample.steps, "policies": list(map(sample.tallies, places))},
    }


def to_json(document: Any, indent: int | None = None) -> str:
    return json.dumps(document, allow_nan=False, indent=indent)


def json_pieces(value: Any) -> Iterator[str]:
    """JSON a little at a time. The text of millions of runs would take several times their memory."""
    if isinstance(value, np.ndarray):
        yield "["
        for start in range(0, len(value), PIECE):
            numbers = to_json(value[start : start + PIECE].tolist())[1:-1].replace(" ", "")
            yield f",{numbers}" if start else numbers
        yield "]"
    elif isinstance(value, dict) and not _holds_arrays(value):
        yield to_json(value)
    elif isinstance(value, dict):
        for place, (key, item) in enumerate(value.items()):
            yield f"{', ' if place else '{'}{to_json(key)}: "
            yield from json_pieces(item)
        yield "}"
    elif _holds_arrays(value):
        for place, item in enumerate(value):
            yield ", " if place else "["
            yield from json_pieces(item)
        yield "]"
    else:
        yield to_json(value)


def _holds_arrays(value: Any) -> bool:
    """The items of a list are all alike."""
    if isinstance(value, dict):
        return any(map(_holds_arrays, value.values()))
    return isinstance(value, np.ndarray) or (isinstance(value, list) and bool(value) and _holds_arrays(value[0]))


def likely_bytes(experiment: Experiment, is_study: bool) -> int:
    """About how large the JSON of its results will be."""
    if is_study and experiment.sweep.axes:
        return sum(map(_bytes_without_sample, variants(experiment)))
    sample = min(experiment.steps, SAMPLED_STEPS) * min(experiment.runs * 3, MOST_TALLY_BYTES)
    return _bytes_without_sample(experiment) + len(experiment.lineup) * sample


def _bytes_without_sample(experiment: Experiment) -> int:
    totals = experiment.runs * MEASURE_BYTES * len(kept_measures(experiment.setting))
    curves = len(bin_ends(experiment.steps)) * POINT_BYTES
    return len(experiment.lineup) * (totals + curves + experiment.scenario.size * 8)


def load(source: str | Path) -> Experiment:
    """The experiment of a preset, a TOML file or exported results."""
    return open_any(source).experiment


def load_results(file: str | Path) -> Results | Study:
    """What `export` wrote as JSON: results, or the study of a sweep's keys."""
    opened = open_any(file)
    if found := opened.results or opened.study:
        return found
    raise InputError(f"{file} holds an experiment but no results. Load it and run it.")


def open_any(source: str | Path) -> Opened:
    """A preset, an experiment file, or exported results."""
    path = locate(source)
    if path.suffix.lower() != ".json":
        return Opened(read_experiment(path))
    text = read_text(path, MAX_RESULTS_BYTES)
    try:
        return _restore(json.loads(text), path.parent)
    except InputError as error:
        raise InputError(f"{path.name}: {error}", error.field) from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path.name} is cut off or damaged at line {error.lineno:,}. Export it again.") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise InputError(f"{path.name} is not a results file of bandit-tui. Export it again.") from None


def _restore(document: dict[str, Any], folder: Path) -> Opened:
    check_format(document.get("format"))
    table = document["experiment"]
    if data := table["scenario"].get("data"):
        if document["data"]["arms"][0].keys() & {"sketch", "values"}:  # what --json prints has neither
            data["observed"] = document["data"]
        if document.get("format") == 1:
            data["truth"] = "observed"
    experiment = build_experiment(table, folder)
    if "variants" in document:
        expected = variants(experiment) if experiment.sweep.axes else []
        if not 1 <= len(document["variants"]) <= len(expected):
            raise InputError(MISMATCH)
        pairs = zip(expected, document["variants"], strict=False)
        return Opened(experiment, study=Study(experiment, tuple(_results(*pair) for pair in pairs)))
    return Opened(experiment, _results(experiment, document) if "curves" in document else None)


def _results(experiment: Experiment, document: dict[str, Any]) -> Results:
    runs = document["runs"]
    steps = np.array(document["steps"], np.int64)
    policies = len(experiment.lineup)
    pairs = [[[each[series], each[f"{series}_se"]] for series in SERIES] for each in document["curves"]]
    moments = np.array(pairs, float).transpose(0, 3, 1, 2)
    moments[..., 1] = moments[..., 1] ** 2 * (runs * (runs - 1))
    needed = [name for name in ALWAYS_SAVED if MEASURES[name].exists_in(experiment.setting)]
    measures = tuple(name for name in MEASURES if name in document["totals"][0] or name in needed)
    totals = np.array([[each[measure] for each in document["totals"]] for measure in measures], float)
    pulls = np.array(document["pulls"], float)
    shapes = (moments.shape[:2], totals.shape[1:], pulls.shape, steps[-1])
    expected = ((policies, len(steps)), (policies, runs), (policies, experiment.scenario.size), experiment.steps)
    sound = all((np.abs(array) < 1e100).all() for array in (moments, totals, pulls, document["seconds"]))
    if shapes != expected or not sound or not 1 <= runs <= experiment.runs:
        raise InputError(MISMATCH)
    if "code" in document:
        code = tuple(map(str, document["code"]))
        notes = tuple(map(str, document["notes"]))
    else:
        code = fingerprints_of_format_1(experiment)
        notes = (OLD_FOUND_BEST,) if any(each.policy.has_own_answer() for each in experiment.lineup) else ()
    if len(code) != policies or (np.diff(steps, prepend=0) <= 0).any():
        raise InputError(MISMATCH)
    curves = Curves(steps, runs, moments)
    sample = _sample(document.get("regret_sample"), steps, policies, runs)
    return Results(experiment, curves, totals, measures, pulls, float(document["seconds"]), code, notes, sample)


def _sample(saved: dict[str, Any] | None, steps: NDArray[np.int64], policies: int, runs: int) -> RegretSample | None:
    if not saved:
        return None
    sampled_steps = steps[sampled_points(steps)]
    regrets = np.empty((policies, len(sampled_steps), min(runs, SAMPLED_RUNS)), np.float32)
    for rows, tallies in zip(regrets, saved["policies"], strict=True):
        for row, tally in zip(rows, tallies, strict=True):
            if sum(tally["counts"]) != len(row) or not all(0 <= value < 1e38 for value in tally["values"]):
                raise InputError(MISMATCH)
            row[:] = np.repeat(tally["values"], tally["counts"])
    return RegretSample(sampled_steps, regrets)


def is_partial(path: Path) -> bool:
    """Whether this is a file of results that lack some runs. Only its start is read."""
    with suppress(OSError), path.open("rb") as file:
        return b'"partial": true' in file.read(100)
    return False
