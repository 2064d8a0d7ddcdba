"""One run of one policy, step by step, forward or back. It is the very run that the experiment averages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bandit_core.common.errors import InputError, PolicyError
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.plugins import located, source_file
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Floats, Frame

CHECKPOINT_BYTES = 2**26
MOST_CHECKPOINTS = 2000


class Pull(NamedTuple):
    step: int
    arm: int  # from 0
    reward: float
    exploit: bool  # the arm had the best estimate
    optimal: bool
    regret: float  # so far


@dataclass(frozen=True, eq=False)
class Moment:
    """A run just after a step. Arrays are by arm, in the user's sign and units."""

    step: int
    recent: tuple[Pull, ...]
    pulls: Floats
    seen: Floats  # rewards that have arrived
    means: Floats  # their mean, or NaN
    estimates: Floats  # NaN where the policy has none yet
    scores: Floats  # those that led to the latest pull, or NaN
    truth: Floats
    best: Any  # whether each arm is a best one
    reason: str = ""
    update: str = ""


class Replay:
    """`policy` is a label or a place in the line-up, and `run` counts from 0."""

    def __init__(self, experiment: Experiment, policy: int | str = 0, run: int = 0, *, debug: bool = False) -> None:
        from bandit_core.engine.block import Block, Plan

        if not 0 <= run < experiment.runs:
            raise InputError(f"There is no run {run}: the {experiment.runs:,} runs are counted from 0.", "run")
        self.experiment, self.policy = experiment, experiment.lineup[experiment.place(policy)].policy
        plan = replace(Plan.of(experiment, debug), policies=[self.policy], ends=np.empty(0, np.int64))
        self._block = block = Block(plan, range(run, run + 1))
        self._player = player = block.players[0]
        self._words = Words(experiment.scenario.reward_model, experiment.scenario.arm_names)
        self._arrays = (player.state, player.pending, player.tally, player.unseen, block.luck.current)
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
        del self._checkpoints[now // self._spacing + 1 :]
        self._recent += self._trace(now + 1, arm)
        return self._moment(None)

    def at(self, step: int, history: int = 60, stopped: Callable[[], bool] = bool) -> Moment:
        """Go to a step, with up to `history` pulls leading to it. Once `stopped`, a long jump ends early."""
        step = min(max(step, 0), self.experiment.steps)
        first = max(step - max(history, 1), 0)
        if not first <= self._block.step < step:
            self._seek(first, stopped)
            step -= first - self._block.step
        self._recent += self._trace(step - 1)
        chosen = self._player.next_choice(max(step - 1, 0))
        self._recent = [*self._recent, *self._trace(step)][-max(history, 1) :]
        return self._moment(chosen)

    def pulls(self) -> Iterator[Pull]:
        """Every pull of the run."""
        self._seek(0, bool)
        yield from self._trace(self.experiment.steps)

    def _copy(self) -> list[Floats]:
        return [array.copy() for array in self._arrays]

    def _seek(self, step: int, stopped: Callable[[], bool]) -> None:
        block, self._recent = self._block, []
        nearest = min(step // self._spacing, len(self._checkpoints) - 1)
        if not nearest * self._spacing <= block.step <= step:
            for array, saved in zip(self._arrays, self._checkpoints[nearest], strict=True):
                array[:] = saved
            block.step = nearest * self._spacing
        while block.step < step:
            self._play_slice(step, traced=False)
            if stopped():
                break

    def _play_slice(self, step: int, traced: bool, arm: int | None = None) -> Floats:
        block = self._block
        stop = block.luck.draw(block.step, min(step, (block.step // self._spacing + 1) * self._spacing))
        trace = np.empty((stop - block.step if traced else 0, 5))
        self._player.play(block.step, stop, trace, arm)
        block.step = stop
        if stop == len(self._checkpoints) * self._spacing:
            self._checkpoints.append(self._copy())
        return trace

    def _trace(self, step: int, arm: int | None = None) -> Iterator[Pull]:
        while (start := self._block.step) < step:
            for now, row in enumerate(self._play_slice(step, True, arm).tolist(), start + 1):
                yield Pull(now, int(row[0]), row[1], bool(row[2]), bool(row[3]), row[4])

    def _moment(self, chosen: Frame | None) -> Moment:
        block, model = self._block, self._words.model
        frame = self._player.frame() if block.step or not chosen else chosen  # only a choice sets the start values
        seen, scores = frame.arm_field("n")[:, 0].copy(), np.full(self.experiment.scenario.size, np.nan)
        means, estimates = (model.in_user_units(frame.arm_field(name)[:, 0]) for name in ("mean", "estimate"))
        reason = update = ""
        if chosen and block.step:
            scores, (reason, update) = chosen.arm_field("score")[:, 0], self._explain(chosen, frame)
        return Moment(
            block.step,
            tuple(self._recent),
            self._player.pulls[:, 0],
            seen,
            np.where(seen > 0, means, np.nan),
            np.where((seen > 0) | self.policy.starts_with_estimates, estimates, np.nan),
            model.in_user_units(scores) if self.policy.score_is_reward else scores,
            block.luck.mean_rewards()[:, 0],
            block.luck.best_arms()[:, 0],
            reason,
            update,
        )

    def _explain(self, chosen: Frame, learnt: Frame) -> tuple[str, str]:
        before, after, words = chosen.runs[0], learnt.runs[0], self._words
        for run in (before, after):
            vars(run)["defers_rejections"] = False  # nothing would repeat a rejected draw of an explanation
        arrived, scenario = after.learnt - before.learnt, self.experiment.scenario
        try:
            reason = self.policy.explain_choice(before.arms[int(before.choice)], before, words)
            if arrived == 1:
                pair = before.arms[int(after.pulled)], after.arms[int(after.pulled)]
                update = self.policy.explain_update(*pair, after, after.reward, words)
        except Exception as error:
            raise PolicyError(located(error, source_file(type(self.policy)))) from error
        due = -(-(before.s + scenario.delay) // scenario.batch) * scenario.batch
        if arrived == 0:
            update = f"Nothing is learnt yet: this reward arrives after step {due:,}."
        elif arrived > 1:
            update = f"The rewards of steps {before.learnt + 1:,} to {after.learnt:,} arrive together."
        elif after.learnt < before.s:
            update = f"Step {after.learnt:,}'s reward arrives. {words.name(pair[0])}: {update}"
        return reason, update
