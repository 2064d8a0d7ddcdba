"""Following policies through one run, in memory that does not grow with its length."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bandit_core.analysis.traces import Traces
from bandit_core.common.errors import Cancelled, InputError
from bandit_core.experiment.model import Experiment
from bandit_core.running.lone_runs import estimates_in, lone_run, trial_of

if TYPE_CHECKING:
    from bandit_core.engine.block import Block

POINTS = 1000
MOST_ARMS = 100
MOST_POLICIES = 12
REPORT_SECONDS = 0.5


def trace_run(
    experiment: Experiment,
    policies: Sequence[int | str] | None = None,
    run: int = 0,
    *,
    window: tuple[int, int] | None = None,
    log_steps: bool = False,
    progress: Callable[[Traces], object] | None = None,
    stopped: Callable[[], bool] = bool,
) -> Traces:
    """Trace policies, by default all, at up to 1,000 points of a run. `progress` gets the traces so far."""
    places = tuple(map(experiment.place, policies or experiment.labels))
    check_traceable(len(places))
    start, end = window or (0, experiment.steps)
    if not 0 <= start < end <= experiment.steps:
        raise InputError(f"The window must be two rising steps from 0 to {experiment.steps:,}.", "window")

    arms = np.arange(experiment.scenario.size)
    if len(arms) > MOST_ARMS:
        arms = _busiest_arms(lone_run(experiment, places, run), end, stopped)
    traces = _empty(experiment, run, places, (start, end), arms, _points(start, end, log_steps))
    block = lone_run(experiment, places, run)
    _play(block, start, stopped)
    pulls = _pulls_so_far(block, arms)
    reported_at = time.monotonic()
    for point, step in enumerate(traces.steps.tolist()):
        _play(block, step, stopped)
        _note_point(traces, point, block)
        before, pulls = pulls, _pulls_so_far(block, arms)
        traces.pulls[:, point] = pulls - before
        if progress and time.monotonic() - reported_at > REPORT_SECONDS:
            reported_at = time.monotonic()
            progress(traces.first(point + 1))
    return traces


def check_traceable(policies: int) -> None:
    if policies > MOST_POLICIES:
        raise InputError(f"A trace can hold {MOST_POLICIES} policies, but there are {policies}. Choose fewer.")


def _points(start: int, end: int, log_steps: bool) -> NDArray[np.int64]:
    spaced = np.geomspace(start + 1, end, POINTS) if log_steps else np.linspace(start, end, POINTS + 1)
    steps = np.unique(spaced.round().astype(np.int64))
    return steps[steps > start]


def _empty(
    experiment: Experiment, run: int, places: tuple[int, ...], window: tuple[int, int], arms: Any, steps: Any
) -> Traces:
    by_arm = (len(steps), len(arms))
    estimates, pulls, restarts = np.zeros((3, len(places), *by_arm))
    regret, evidence, threshold = np.full((3, len(places), len(steps)), np.nan)
    return Traces(
        experiment=experiment,
        run=run,
        places=places,
        window=window,
        arms=arms,
        steps=steps,
        truth=np.zeros(by_arm),
        is_best=np.zeros(by_arm, bool),
        estimates=estimates,
        pulls=pulls,
        restarts=restarts,
        regret=regret,
        evidence=evidence,
        threshold=threshold,
        stop_steps=[0] * len(places),
    )


def _play(block: "Block", step: int, stopped: Callable[[], bool]) -> None:
    if not block.play_until(step, stopped):
        raise Cancelled


def _pulls_so_far(block: "Block", arms: Any) -> Any:
    return np.array([player.pulls[arms, 0] for player in block.players])


def _busiest_arms(block: "Block", step: int, stopped: Callable[[], bool]) -> NDArray[np.int64]:
    """Those pulled most by this step, and the best ones there. It takes a run of its own to know."""
    _play(block, step, stopped)
    merits = block.luck.merits()[:, 0]
    pulls = _pulls_so_far(block, slice(None)).max(axis=0)
    busiest = np.lexsort((merits, pulls))[-(MOST_ARMS - 3) :]
    return np.union1d(busiest, np.argsort(merits)[-3:])


def _note_point(traces: Traces, point: int, block: "Block") -> None:
    model = traces.experiment.scenario.reward_model
    merits = block.luck.merits()
    traces.truth[point] = model.sign * merits[traces.arms, 0] + 0.0
    traces.is_best[point] = block.luck.are_best(merits)[traces.arms, 0]
    for order, player in enumerate(block.players):
        traces.estimates[order, point] = estimates_in(player.state, player.policy, model)[traces.arms]
        traces.regret[order, point] = player.score.regret[0]
        if "restarted_at" in player.state.layout.arm_fields:
            traces.restarts[order, point] = player.state.arm_field("restarted_at")[traces.arms, 0]
        if not traces.stop_steps[order] and (trial := trial_of(player, model)):
            traces.evidence[order, point] = trial.evidence
            traces.threshold[order, point] = trial.threshold
            traces.stop_steps[order] = trial.stop_step
