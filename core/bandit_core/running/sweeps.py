"""A parameter study: one measure against a key of the scenario, or against the lists in the line-up."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study, varied_key
from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_MEMORY
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.sizing import results_bytes
from bandit_core.running.simulation import Progress, run


def has_sweep(experiment: Experiment) -> bool:
    return bool(experiment.sweep.key) or any(map(varied_key, experiment.policy))


def variants(experiment: Experiment) -> Sequence[Experiment]:
    """The experiments that a study runs, all checked before any starts."""
    if not has_sweep(experiment):
        raise InputError(
            "There is nothing to sweep. Give a policy a list of numbers, as in --policy 'ucb c=0.5,1,2', "
            "or vary the scenario, as in --over delay=0,10,100."
        )
    if not (key := experiment.sweep.key):
        return [experiment]
    values = experiment.sweep.values
    if (size := len(values) * results_bytes(len(experiment.lineup), experiment.runs, experiment.setting)) > MAX_MEMORY:
        limit = f"the limit is {MAX_MEMORY / 1e9:g} GB. Use fewer values, policies or runs"
        raise InputError(f"This sweep needs {size / 1e9:,.1f} GB of memory, but {limit}.", key)
    if key == "arms" and not experiment.scenario.arms:
        raise InputError("arms can be swept only where they are drawn per run. Replace means with arms.", key)
    return [experiment.edit(scenario=experiment.scenario.edit(**{key: value})) for value in values]


def sweep(
    experiment: Experiment, *, progress: Callable[[Progress, Study | None], object] | None = None, **options: Any
) -> Study:
    """Run a parameter study. `progress` also gets the study so far, and the other options are those of `run`."""
    queue = variants(experiment)
    done: list[Results] = []

    def report(latest: Progress) -> None:
        assert progress
        results = (*done, latest.results) if latest.results else tuple(done)
        progress(_overall(latest, done, len(queue)), Study(experiment, results) if results else None)

    for variant in queue:
        done.append(run(variant, progress=report if progress else None, **options))
    return Study(experiment, tuple(done))


def _overall(latest: Progress, done: Sequence[Results], count: int) -> Progress:
    """The progress of a study of `count` experiments, from that of the one being run."""
    left = latest.seconds_left
    if left is not None:
        seconds_each = done[-1].seconds if done else left / max(1 - latest.fraction, 1e-3)
        left += (count - len(done) - 1) * seconds_each
    return replace(latest, fraction=(len(done) + latest.fraction) / count, seconds_left=left)
