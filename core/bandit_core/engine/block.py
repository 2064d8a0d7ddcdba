"""The unit of work: a block of runs, played by the whole line-up on the same luck."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bandit_core.compiler.programs import Program, program_for
from bandit_core.engine import loop
from bandit_core.engine.luck import Arms, Luck, compiled_luck
from bandit_core.engine.player import Player
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.sizing import bin_ends, lane_count
from bandit_core.policies.contract import Policy
from bandit_core.policies.state import Floats


class Outcome(NamedTuple):
    """What one block hands back."""

    runs: int
    moments: Floats  # by policy, point and series: the mean over runs, and the sum of squared deviations from it
    totals: Floats  # by measure, policy and run
    pulls: Floats  # by policy and arm, summed over runs


@dataclass(frozen=True, eq=False)
class Plan:
    """What every block of an experiment needs, worked out once. It is all that a cluster's workers are sent."""

    experiment: Experiment
    policies: list[Policy]
    arms: Arms
    ends: np.ndarray
    debug: bool

    @classmethod
    def of(cls, experiment: Experiment, debug: bool = False) -> "Plan":
        policies = [contender.policy for contender in experiment.lineup]
        return cls(experiment, policies, Arms.of(experiment.scenario), bin_ends(experiment.steps), debug)

    @cached_property
    def programs(self) -> list[Program]:
        return [program_for(policy, self.experiment.scenario.reward_model, self.debug) for policy in self.policies]

    def compile(self) -> None:
        """Do now what the first block would otherwise wait for."""
        compiled_luck()
        loop.compiled_loop()
        _ = self.programs


class Block:
    def __init__(self, plan: Plan, runs: range) -> None:
        self.experiment, self.runs, self.step = plan.experiment, len(runs), 0
        self.luck = Luck(plan.experiment, plan.arms, runs.start, lane_count(len(runs)), plan.experiment.steps)
        self.players = [
            Player(plan.experiment, policy, program, self.luck, len(runs), plan.ends)
            for policy, program in zip(plan.policies, plan.programs, strict=True)
        ]

    def finish(self, stopped: Callable[[], bool] = bool) -> Outcome | None:
        """Play to the end, in slices short enough to notice being stopped."""
        steps, unscored = self.experiment.steps, self.experiment.score_from - 1
        last_tenth, marks = -(-steps // 10), {}
        for mark in sorted({unscored, steps - last_tenth, steps}):
            while self.step < mark:
                stop = self.luck.draw(self.step, mark)
                for player in self.players:
                    if stopped():
                        return None
                    player.play(self.step, stop)
                self.step = stop
            marks[mark] = np.array([player.tally[:, : self.runs] for player in self.players]).transpose(1, 0, 2)

        def average_since(mark: int, in_bin: int, total: int) -> Floats:
            return (marks[steps][total] - marks[mark][total] - marks[mark][in_bin]) / (steps - mark)  # type: ignore[no-any-return]

        found, pulls = zip(*map(self._judge, self.players), strict=True)
        totals = [
            marks[steps][loop.REGRET],
            average_since(unscored, loop.REWARD, loop.TOTAL_REWARD),
            average_since(unscored, loop.OPTIMAL, loop.TOTAL_OPTIMAL),
            average_since(steps - last_tenth, loop.OPTIMAL, loop.TOTAL_OPTIMAL),
            np.array(found),
        ]
        return Outcome(self.runs, self.moments(), np.array(totals), np.array(pulls))

    def moments(self) -> Floats:
        return np.array([player.moments for player in self.players])

    def _judge(self, player: Player) -> tuple[Floats, Floats]:
        """Whether each run's answer is a best arm, and the pulls of each arm over all runs."""
        best = self.luck.best_arms()[:, : self.runs]
        scores = player.answer_scores()[:, : self.runs]
        leading = scores == scores.max(axis=0)
        pulls = player.pulls[:, : self.runs]
        if self.experiment.scenario.arms:  # drawn arms have no identity across runs, so they are ranked, best first
            merits = self.luck.arms.sign * self.luck.mean_rewards()[:, : self.runs]
            pulls = np.take_along_axis(pulls, np.argsort(-merits, axis=0, kind="stable"), axis=0)
        # A tie counts as the chance that a random tie-break would be right.
        return (leading & best).sum(axis=0) / leading.sum(axis=0), pulls.sum(axis=1)
