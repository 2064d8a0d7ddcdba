"""Following policies through one run, in memory that does not grow with its length."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bandit_core.analysis.traces import Traces
from bandit_core.common.errors import Cancelled, InputError
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.state import Floats
from bandit_core.running.lone_runs import estimates_for, lone_run, trial_of
from bandit_core.worlds.contexts.base import Crowd, Visitor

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
    visitor: int = 0,
    progress: Callable[[Traces], object] | None = None,
    stopped: Callable[[], bool] = bool,
) -> Traces:
    """Trace policies, by default all, at up to 1,000 points of a run. `progress` gets the traces so far.

    With a context, estimates and the truth are for one `visitor`, counted from 0: a segment, or else who came then.
    """
    places = tuple(map(experiment.place, policies or experiment.labels))
    check_traceable(len(places))
    start, end = window or (0, experiment.steps)
    if not 0 <= start < end <= experiment.steps:
        raise InputError(f"The window must be two rising steps from 0 to {experiment.steps:,}.", "window")

    if not 0 <= visitor < visitors_to_trace(experiment):
        raise InputError(f"visitor must be from 0 to {visitors_to_trace(experiment) - 1:,}.", "visitor")
    arms = np.arange(experiment.scenario.size)
    if len(arms) > MOST_ARMS:
        arms = _busiest_arms(lone_run(experiment, places, run), visitor, end, stopped)
    block = lone_run(experiment, places, run)
    whom = _visitor_in(block, visitor)
    traces = _empty(experiment, run, places, (start, end), arms, _points(start, end, log_steps))
    if segments := experiment.scenario.segments:
        traces = replace(traces, visitor=segments.title(visitor), share=float(segments.shares[visitor]))
    elif whom:
        traces = replace(traces, visitor=f"the visitor of step {visitor + 1:,}")
    _play(block, start, stopped)
    pulls = _pulls_so_far(block, whom)[:, arms]
    reported_at = time.monotonic()
    for point, step in enumerate(traces.steps.tolist()):
        _play(block, step, stopped)
        _note_point(traces, point, block, whom)
        before, pulls = pulls, _pulls_so_far(block, whom)[:, arms]
        traces.pulls[:, point] = pulls - before
        if progress and time.monotonic() - reported_at > REPORT_SECONDS:
            reported_at = time.monotonic()
            progress(traces.first(point + 1))
    return traces


def visitors_to_trace(experiment: Experiment) -> int:
    scenario = experiment.scenario
    return experiment.steps if scenario.context and not scenario.segments else scenario.segment_count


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


def _visitor_in(block: "Block", number: int) -> Visitor | None:
    if segments := block.experiment.scenario.segments:
        return Visitor(number, segments.crowd([number]).x[0])
    return block.luck.arrivals.visitor_at(number) if block.luck.arrivals else None


def _merits(block: "Block", visitor: Visitor | None) -> Floats:
    return block.luck.merits(block.luck.means_for(Crowd.of(visitor)) if visitor else None)


def _pulls_so_far(block: "Block", visitor: Visitor | None) -> Floats:
    """By policy and arm. With segments, those for the visitor's."""
    if visitor and block.experiment.scenario.segments:
        return np.array([player.tally[visitor.number] for player in block.players])
    return np.array([player.pulls[:, 0] for player in block.players])


def _busiest_arms(block: "Block", visitor: int, step: int, stopped: Callable[[], bool]) -> NDArray[np.int64]:
    """Those pulled most by this step, and the best ones there. It takes a run of its own to know."""
    _play(block, step, stopped)
    whom = _visitor_in(block, visitor)
    merits = _merits(block, whom)[:, 0]
    pulls = _pulls_so_far(block, whom).max(axis=0)
    busiest = np.lexsort((merits, pulls))[-(MOST_ARMS - 3) :]
    return np.union1d(busiest, np.argsort(merits)[-3:])


def _note_point(traces: Traces, point: int, block: "Block", visitor: Visitor | None) -> None:
    model = traces.experiment.scenario.reward_model
    merits = _merits(block, visitor)
    traces.truth[point] = model.sign * merits[traces.arms, 0] + 0.0
    traces.is_best[point] = block.luck.are_best(merits)[traces.arms, 0]
    for order, player in enumerate(block.players):
        traces.estimates[order, point] = estimates_for(player, visitor, block.step, model)[traces.arms]
        traces.regret[order, point] = player.score.sums.regret[0]
        counts_all_steps = not player.policy.common.per_segment
        if counts_all_steps and "restarted_at" in player.state.layout.arm_fields:
            traces.restarts[order, point] = player.state.arm_field("restarted_at")[traces.arms, 0]
        if not traces.stop_steps[order] and (trial := trial_of(player, model)):
            traces.evidence[order, point] = trial.evidence
            traces.threshold[order, point] = trial.threshold
            traces.stop_steps[order] = trial.stop_step
