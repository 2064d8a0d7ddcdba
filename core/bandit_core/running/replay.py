"""One run of one policy, step by step, forward or back. It is the very run that the experiment averages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.state import Floats, State
from bandit_core.policies.narration import Words
from bandit_core.running.decisions import Decision
from bandit_core.running.explanations import Timing, explain_pull, explain_stop
from bandit_core.running.lone_runs import Trial, estimates_for, estimates_in, lone_run, trial_of, view_of
from bandit_core.running.surveys import Survey, survey
from bandit_core.worlds.contexts.base import Visitor

CHECKPOINT_BYTES = 2**26
MOST_CHECKPOINTS = 2000


class Pull(NamedTuple):
    step: int
    arm: int  # from 0
    reward: float
    exploit: bool  # the arm had the best estimate
    optimal: bool
    regret: float  # so far
    segment: int = 0  # of its visitor, from 0


@dataclass(frozen=True, eq=False)
class Moment:
    """A run just after a step. Arrays are by arm, in the user's sign and units.

    With a context, estimates and the truth are for the step's visitor. Under `per_segment`, all but `pulls` is of
    their segment's copy.
    """

    step: int
    recent: tuple[Pull, ...]
    pulls: Floats
    seen: Floats  # rewards that have arrived
    means: Floats  # their mean, or NaN
    estimates: Floats  # NaN where the policy has none yet
    scores: Floats  # those that led to the latest pull, or NaN
    truth: Floats
    best: Any  # whether each arm is a best one
    settings: Floats  # each arm's value as `means` would give it, such as a chance
    decision: Decision  # what the policy knew just before the latest pull
    trial: Trial | None = None  # for a policy that can stop
    visitor: Visitor | None = None  # of this step or, before the first, of that
    reason: str = ""
    update: str = ""


class Replay:
    """`policy` is a label or a place in the line-up, and `run` counts from 0.

    If `uncompiled`, it gives the same run far more slowly, but never waits for the compiler.
    """

    def __init__(
        self,
        experiment: Experiment,
        policy: int | str = 0,
        run: int = 0,
        *,
        debug: bool = False,
        uncompiled: bool = False,
    ) -> None:
        self.experiment = experiment
        self._block = lone_run(experiment, [experiment.place(policy)], run, debug, uncompiled)
        (self._player,) = self._block.players
        self.policy = self._player.policy
        self._words = Words(experiment.scenario.reward_model, experiment.scenario.arm_names)
        self._arrays = [*self._player.arrays(), self._block.luck.current]
        room = min(MOST_CHECKPOINTS, CHECKPOINT_BYTES // sum(array.nbytes for array in self._arrays) + 1)
        self._spacing = max(256, -(-experiment.steps // room))
        self._checkpoints = [self._copy()]
        self._recent: list[Pull] = []

    def step(self, arm: int | None = None) -> Moment:
        """Play one more step. A given `arm` is pulled in place of the policy's choice."""
        now = self._block.step
        if now == self.experiment.steps:
            raise InputError(f"The run is over: it has {now:,} steps.")
        if arm is None:
            return self.at(now + 1)
        if not 0 <= arm < self.experiment.scenario.size:
            raise InputError(f"There is no arm {arm}: arms are counted from 0 to {self.experiment.scenario.size - 1}.")
        if self.stop_step:
            raise InputError(f"The run stopped at step {self.stop_step:,}, and pulls only its answer.")
        del self._checkpoints[now // self._spacing + 1 :]
        chosen = self._player.next_choice(now)
        self._recent += self._trace(now + 1, arm)
        return self._moment(chosen, is_own_choice=False)

    @property
    def stop_step(self) -> int:
        """The step at which the run has stopped, or 0."""
        return int(self._player.stop_step[0])

    def visitor_at(self, step: int) -> Visitor | None:
        """Who comes at a step, counted from 1."""
        arrivals = self._block.luck.arrivals
        return arrivals.visitor_at(step - 1) if arrivals else None

    def survey(self) -> Survey | None:
        """What the policy has learnt by now of each segment, or what it would choose across two features."""
        return survey(self._block, self.visitor_at(max(self._block.step, 1)))

    def next_arm(self) -> int:
        """The arm that the policy would pull at the next step."""
        if self._player.stopper and self.stop_step:
            return int(self._player.stopper.race.pulled[0])
        return int(self._player.next_choice(self._block.step).run_field("choice")[0])

    def at(self, step: int, history: int = 60, stopped: Callable[[], bool] = bool) -> Moment:
        """Go to a step, with up to `history` pulls leading to it. Once `stopped`, a long jump ends early."""
        step = min(max(step, 0), self.experiment.steps)
        history = max(history, 1)
        first = max(step - history, 0)
        if not first <= self._block.step < step:
            self._seek(first, stopped)
            step -= first - self._block.step
        self._recent += self._trace(step - 1)
        chosen = self._player.next_choice(max(step - 1, 0))
        self._recent += self._trace(step)
        del self._recent[:-history]
        return self._moment(chosen)

    def pulls(self) -> Iterator[Pull]:
        """Every pull of the run."""
        self._seek(0, bool)
        yield from self._trace(self.experiment.steps)

    def _copy(self) -> list[Any]:
        return [array.copy() for array in self._arrays]

    def _seek(self, step: int, stopped: Callable[[], bool]) -> None:
        block = self._block
        self._recent = []
        nearest = min(step // self._spacing, len(self._checkpoints) - 1)
        if not nearest * self._spacing <= block.step <= step:
            for array, saved in zip(self._arrays, self._checkpoints[nearest], strict=True):
                array[:] = saved
            block.step = nearest * self._spacing
            block.luck.forget_slice()
        while block.step < step:
            stop = self._draw_slice(step)
            self._player.play(block.step, stop)
            self._arrive_at(stop)
            if stopped():
                break

    def _draw_slice(self, step: int) -> int:
        next_checkpoint = (self._block.step // self._spacing + 1) * self._spacing
        return self._block.luck.draw(self._block.step, min(step, next_checkpoint))

    def _arrive_at(self, step: int) -> None:
        self._block.step = step
        if step == len(self._checkpoints) * self._spacing:
            self._checkpoints.append(self._copy())

    def _trace(self, step: int, arm: int | None = None) -> Iterator[Pull]:
        arrivals = self._block.luck.arrivals
        while (start := self._block.step) < step:
            stop = self._draw_slice(step)
            pulls = self._player.trace(start, stop, arm)
            self._arrive_at(stop)
            segments = arrivals.numbers[: stop - start, 0].astype(int).tolist() if arrivals else repeat(0)
            for now, pull, segment in zip(count(start + 1), pulls.tolist(), segments):
                yield Pull._make((now, *pull, segment))

    def _moment(self, chosen: State, is_own_choice: bool = True) -> Moment:
        """`chosen` is the state just after the policy's latest choice."""
        block = self._block
        scenario = self.experiment.scenario
        model = scenario.reward_model
        state = self._player.state if block.step else chosen  # only a choice sets the start values
        visitor = self.visitor_at(max(block.step, 1))
        pulls = self._player.pulls[:, 0]
        own_state = state
        own_pulls = pulls
        if visitor and self.policy.common.per_segment:
            own_state = self._player.state_for(visitor.number)
            own_pulls = self._player.tally[visitor.number]
        seen = own_state.arm_field("n")[:, 0].copy()
        scores = np.full(len(seen), np.nan)
        reason = update = ""
        trial = trial_of(self._player, model)
        if block.step and is_own_choice and not 0 < self.stop_step < block.step:
            scores = chosen.arm_field("score")[:, 0]
            timing = Timing(block.step, chosen.values()["learnt"], state.values()["learnt"])
            runs = self._view(chosen), self._view(state)
            reason, update = explain_pull(self.policy, *runs, timing, self._words, scenario)
        if trial and trial.stop_step:
            reason = reason or "The test is over, so every pull goes to its answer."
            update = explain_stop(self.policy, self._view(state.snapshot()), self._words, trial)
        if self.policy.score_is_reward:
            scores = model.in_user_units(scores)
        merits = block.luck.merits()
        if block.step:
            estimates = estimates_for(self._player, visitor, block.step, model)
        else:
            estimates = estimates_in(chosen, self.policy, model)
        return Moment(
            step=block.step,
            recent=tuple(self._recent),
            pulls=pulls,
            seen=seen,
            means=np.where(seen > 0, model.in_user_units(own_state.arm_field("mean")[:, 0]), np.nan),
            estimates=estimates,
            scores=scores,
            truth=model.sign * merits[:, 0] + 0.0,
            best=block.luck.are_best(merits)[:, 0],
            settings=block.luck.last_means()[:, 0].copy(),
            decision=self._decision(chosen, own_pulls.copy(), scores),
            trial=trial,
            visitor=visitor,
            reason=reason,
            update=update,
        )

    def _decision(self, chosen: State, pulls: Floats, scores: Floats) -> Decision:
        model = self._words.model
        if self._block.step:
            pulls[self._recent[-1].arm] -= 1
        if self.policy.decides_by() == "chance":
            scores = scores / scores.sum()
        late = pulls - chosen.arm_field("n")[:, 0] if not self.stop_step else np.zeros_like(pulls)
        estimates = estimates_in(chosen, self.policy, model)
        return Decision(pulls, late, estimates, scores, self.policy, self._view(chosen), model)

    def _view(self, state: State) -> Any:
        return view_of(self._player, state, self._words.model)
