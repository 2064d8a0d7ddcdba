"""A parameter study: one measure against some numbers of the experiment, or against the lists in the line-up."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bandit_core.analysis.results import Results
from bandit_core.analysis.studies import Study
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.variants import variants
from bandit_core.running.parts import essence
from bandit_core.running.simulation import Progress, run


def sweep(
    experiment: Experiment,
    *,
    earlier: Study | Results | None = None,
    progress: Callable[[Progress, Study | None], object] | None = None,
    **options: Any,
) -> Study:
    """Run a parameter study. `progress` also gets the study so far, and the other options are those of `run`."""
    queue = variants(experiment)
    known = earlier.results if isinstance(earlier, Study) else [earlier] if earlier else []
    starts = [(essence(results.experiment), results) for results in known]
    done: list[Results] = []

    def report(latest: Progress) -> None:
        assert progress
        results = (*done, latest.results) if latest.results else tuple(done)
        progress(_overall(latest, done, len(queue)), Study(experiment, results) if results else None)

    for variant in queue:
        wanted = essence(variant) if starts else None
        start = next((results for own, results in starts if own == wanted), None)
        results = run(variant, earlier=start, progress=report if progress else None, **options)
        done.append(replace(results, sample=None) if experiment.sweep.axes else results)  # which no study shows
    return Study(experiment, tuple(done))


def _overall(latest: Progress, done: Sequence[Results], count: int) -> Progress:
    """The progress of a study of `count` experiments, from that of the one being run."""
    left = latest.seconds_left
    if left is not None:
        seconds_each = done[-1].seconds if done else left / max(1 - latest.fraction, 1e-3)
        left += (count - len(done) - 1) * seconds_each
    return replace(latest, fraction=(len(done) + latest.fraction) / count, seconds_left=left)
