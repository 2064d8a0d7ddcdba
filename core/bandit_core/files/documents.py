"""Results as JSON, and the way back. docs/exports.md describes the format."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter

from bandit_core.data.observations import Observations
from bandit_core.errors import InputError
from bandit_core.experiment import FORMAT, Experiment, check_format
from bandit_core.files.disk import read_text
from bandit_core.files.experiments import locate, read_experiment
from bandit_core.limits import MAX_RESULTS_BYTES
from bandit_core.results import MEASURES, SERIES, Curves, Results
from bandit_core.sweeps import Study, variants
from bandit_core.verdicts import verdict


class Opened(NamedTuple):
    experiment: Experiment
    results: Results | None = None
    study: Study | None = None  # of a scenario key. A study of the line-up's lists is in `results`.


def report(found: Results | Study) -> dict[str, Any]:
    """The experiment and its headline figures."""
    experiment = found.experiment
    scenario, means = experiment.scenario, experiment.scenario.mean_rewards
    names = [arm.name for arm in scenario.observed.arms] if scenario.observed else scenario.names or scenario.arm_names
    document = {"format": FORMAT, "version": version("bandit-tui"), "experiment": experiment.table()}
    document["arms"] = means and [{"name": name, "mean": mean} for name, mean in zip(names, means, strict=True)]
    if observed := scenario.observed:
        arms = [{"name": arm.name, "count": arm.count, "mean": arm.mean} for arm in observed.arms]
        document["data"] = vars(observed) | {"arms": arms}
    if isinstance(found, Results):
        return document | _headlines(found)
    if not experiment.sweep.key:
        return document | _headlines(found.results[0]) | {"sweep": found.records()}
    return document | {"seconds": sum(results.seconds for results in found.results), "sweep": found.records()}


def _headlines(results: Results) -> dict[str, Any]:
    return {
        "runs": results.runs,
        "seconds": results.seconds,
        "policies": results.summary(),
        "verdict": verdict(results),
    }


def full_report(found: Results | Study) -> dict[str, Any]:
    """All that is needed to open the results again, without the data file or a new run."""
    document = report(found)
    if observed := found.experiment.scenario.observed:
        document["data"]["arms"] = [vars(arm) for arm in observed.arms]
    if isinstance(found, Study) and found.experiment.sweep.key:
        return document | {"variants": [_headlines(results) | _details(results) for results in found.results]}
    return document | _details(found if isinstance(found, Results) else found.results[0])


def _details(results: Results) -> dict[str, Any]:
    curves, places = results.curves, range(len(results.labels))
    return {
        "steps": results.steps.tolist(),
        "curves": [
            {series: curves.mean(series, place).tolist() for series in SERIES}
            | {f"{series}_se": curves.error(series, place).tolist() for series in SERIES}
            for place in places
        ],
        "totals": [{measure: results.per_run(measure, place).tolist() for measure in MEASURES} for place in places],
        "pulls": results.pulls.tolist(),
    }


def to_json(document: dict[str, Any], indent: int | None = None) -> str:
    return json.dumps(document, allow_nan=False, indent=indent)


def load(source: str | Path) -> Experiment:
    """The experiment of a preset, a TOML file or exported results."""
    return open_any(source).experiment


def load_results(file: str | Path) -> Results | Study:
    """What `export` wrote as JSON: results, or the study of a scenario key."""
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
        return _restore(json.loads(text))
    except InputError as error:
        raise InputError(f"{path.name}: {error}", error.field) from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path.name} is cut off or damaged at line {error.lineno:,}. Export it again.") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise InputError(f"{path.name} is not a results file of bandit-tui. Export it again.") from None


def _restore(document: dict[str, Any]) -> Opened:
    check_format(document.get("format"))
    table = document["experiment"]
    if (data := table["scenario"].get("data")) and "values" in document["data"]["arms"][0]:
        data["observed"] = TypeAdapter(Observations).validate_python(document["data"])
    experiment = Experiment(**table)
    if "variants" in document:
        pairs = zip(variants(experiment), document["variants"], strict=False)
        return Opened(experiment, study=Study(experiment, tuple(_results(*pair) for pair in pairs)))
    return Opened(experiment, _results(experiment, document) if "curves" in document else None)


def _results(experiment: Experiment, document: dict[str, Any]) -> Results:
    runs, steps, policies = document["runs"], np.array(document["steps"], np.int64), len(experiment.lineup)
    pairs = [[[each[series], each[f"{series}_se"]] for series in SERIES] for each in document["curves"]]
    moments = np.array(pairs, float).transpose(0, 3, 1, 2)
    moments[..., 1] = moments[..., 1] ** 2 * (runs * (runs - 1))
    totals = np.array([[each[measure] for each in document["totals"]] for measure in MEASURES], float)
    pulls = np.array(document["pulls"], float)
    shapes = (moments.shape[:2], totals.shape[1:], pulls.shape, steps[-1])
    expected = ((policies, len(steps)), (policies, runs), (policies, experiment.scenario.size), experiment.steps)
    sound = all((np.abs(array) < 1e100).all() for array in (moments, totals, pulls, document["seconds"]))
    if shapes != expected or not sound or not 1 <= runs <= experiment.runs:
        raise InputError("its results do not match its experiment. Export it again.")
    return Results(experiment, Curves(steps, runs, moments), totals, pulls, float(document["seconds"]))
