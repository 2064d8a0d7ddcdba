"""The unit of work: a block of runs, played by the whole line-up on the same luck."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.engine.luck import Luck
from bandit_core.engine.plan import Plan
from bandit_core.engine.player import Player
from bandit_core.engine.scoring import Sums
from bandit_core.experiment.sizing import lane_count
from bandit_core.hooks.state import Floats
from bandit_core.measures.catalogue import kept_measures
from bandit_core.measures.record import RunRecord, Stretch
from bandit_core.measures.series import SERIES


class Outcome(NamedTuple):
    """What one block hands back."""

    runs: int
    moments: Floats  # by policy, point and series: the mean over runs, and the sum of squared deviations from it
    totals: Floats  # by measure, policy and run
    pulls: Floats  # by policy and arm, summed over runs
    regrets: NDArray[np.float32]  # by policy, sampled point and run


class Block:
    def __init__(self, plan: Plan, runs: range) -> None:
        self.experiment = plan.experiment
        self.runs = len(runs)
        self.step = 0
        self.luck = Luck(plan, plan.experiment.first_run + runs.start, lane_count(len(runs)))
        self.moments = np.zeros((len(plan.players), len(plan.bin_ends), len(SERIES), 2))
        pairs = zip(plan.players, self.moments, strict=True)
        self.players = [Player(plan, part, self.luck, len(runs), moments) for part, moments in pairs]

    def finish(self, stopped: Callable[[], bool] = bool) -> Outcome | None:
        """Play to the end, in slices short enough to notice being stopped."""
        steps = self.experiment.steps
        before_scoring = self.experiment.score_from - 1
        before_last_tenth = steps * 9 // 10
        sums_at = {}
        ceilings_at = {}
        for mark in sorted({before_scoring, before_last_tenth, steps}):
            if not self.play_until(mark, stopped):
                return None
            sums_at[mark] = [Sums(*np.array(player.score.sums)) for player in self.players]
            ceilings_at[mark] = self.luck.ceilings(mark)

        model = self.experiment.scenario.reward_model
        merits = self.luck.merits()
        gaps = merits.max(axis=0) - merits
        is_best = self.luck.are_best(merits)
        regret_of_arms = self.luck.regret_of_arms()
        ceilings = model.sign * (ceilings_at[steps] - ceilings_at[before_scoring]) / (steps - before_scoring)
        by_rank = self._cells_by_rank(merits)
        measures = kept_measures(self.experiment.setting)
        totals = np.empty((len(measures), len(self.players), self.runs))
        pulls = np.empty((len(self.players), self.experiment.scenario.size))
        for place, player in enumerate(self.players):
            end = sums_at[steps][place]
            merits_at_answer = player.stopper.merits_at_answer() if player.stopper else merits
            last_look = min(player.policy.common.last_look or steps, steps)
            answer = player.answer()
            error = model.sign * player.error_of(answer, merits_at_answer, model.offset)
            record = RunRecord(
                regret=end.regret,
                scored=_stretch(sums_at[before_scoring][place], end, steps - before_scoring),
                last_tenth=_stretch(sums_at[before_last_tenth][place], end, steps - before_last_tenth),
                pulls=player.pulls,
                answer=answer,
                merits=merits,
                gaps=gaps,
                is_best=is_best,
                regret_of_arms=regret_of_arms,
                stop_step=np.where(player.stop_step > 0, player.stop_step, last_look),
                has_stopped=player.stop_step > 0,
                was_best=self.luck.are_best(merits_at_answer) if player.stopper else is_best,
                answer_error=error,
                ceilings=ceilings,
            )
            totals[:, place] = [measure.of(record)[: self.runs] for measure in measures]
            in_order = record.pulls[:, : self.runs] if by_rank is None else record.pulls.take(by_rank)
            pulls[place] = in_order.sum(axis=1)
        regrets = np.array([player.score.regrets for player in self.players])
        return Outcome(self.runs, self.moments, totals, pulls, regrets)

    def play_until(self, step: int, stopped: Callable[[], bool]) -> bool:
        """Returns whether it got there."""
        while self.step < step:
            stop = self.luck.draw(self.step, step)
            for player in self.players:
                if stopped():
                    return False
                player.play(self.step, stop)
            self.step = stop
        return True

    def _cells_by_rank(self, merits: Floats) -> NDArray[np.intp] | None:
        """Drawn arms have no identity across runs, so their pulls are summed by rank, best first."""
        if not self.experiment.scenario.draws_means:
            return None
        ranks = np.argsort(-merits[:, : self.runs], axis=0, kind="stable")
        return ranks * self.luck.lanes + np.arange(self.runs)


def _stretch(start: Sums, end: Sums, steps: int) -> Stretch:
    """At the end every bin is closed."""
    reward = end.closed_reward - start.closed_reward - start.bin_reward
    return Stretch(steps, reward, end.closed_optimal - start.closed_optimal - start.bin_optimal)
