"""A person against the line-up, on the same run and the same luck."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_core.common.errors import PolicyError
from bandit_core.common.limits import COLOURS
from bandit_core.experiment.model import Experiment
from bandit_core.hooks.state import Floats
from bandit_core.running.replay import Moment, Pull, Replay
from bandit_core.worlds.contexts.base import Visitor

MOST_RIVALS = COLOURS - 1  # the person has one too


class Standing(NamedTuple):
    """What was won is what the best arms pay on average, less the regret, plus luck."""

    place: int | None  # in the line-up, or None for the person
    pulls: Sequence[Pull]
    won: float
    regret: float
    luck: float  # above 0 is good, also when minimising


class Game:
    """The arms sit on the table in a shuffled order, so that having seen the scenario is no help."""

    def __init__(self, experiment: Experiment, steps: int, run: int) -> None:
        self.experiment = experiment.cut_to(steps, runs=run + 1, score_from=1)
        shuffler = np.random.default_rng([experiment.seed, run])
        self.seats: list[int] = shuffler.permutation(experiment.scenario.size).tolist()
        places = range(min(len(experiment.lineup), MOST_RIVALS))
        self._rivals = [list(Replay(self.experiment, place, run).pulls()) for place in places]
        self._advisers = {place: Replay(self.experiment, place, run) for place in places}  # they learn from the person
        self._replay = Replay(self.experiment.edit(policy="uniform"), 0, run)  # keeps the counts, and never chooses
        self.moment: Moment = self._replay.at(0)
        self.visitors: list[Visitor] = []  # with a context: of each pull, and then of the next
        self.best_arms: list[NDArray[np.bool_]] = []  # by pull
        self._truths: list[Floats] = []  # by pull
        self._best_totals = [0.0]  # by step: what best arms pay on average
        self.hints: dict[int, int] = {}  # by place: the seat that it would pull next, knowing what the person knows
        self._consult(None)

    @property
    def over(self) -> bool:
        return self.moment.step == self.experiment.steps

    @property
    def pulls(self) -> tuple[Pull, ...]:
        return self.moment.recent

    @property
    def seen(self) -> tuple[Pull, ...]:
        """The pulls whose rewards have arrived."""
        return self.pulls if self.over else self.pulls[: int(self.moment.seen.sum())]

    @property
    def best_total(self) -> float:
        """What always pulling a best arm pays on average, over the pulls that have been seen."""
        return self._best_totals[len(self.seen)]

    def pull(self, seat: int) -> None:
        self.moment = self._replay.step(self.seats[seat])
        self._best_totals.append(self._best_totals[-1] + self.moment.truth[self.moment.best][0])
        self.best_arms.append(self.moment.best)
        self._truths.append(self.moment.truth)
        self._consult(self.seats[seat])

    @property
    def truth(self) -> Floats:
        """Each arm's mean reward now or, with a context, over the visitors so far."""
        return np.mean(self._truths, axis=0) if self.visitors and self._truths else self.moment.truth

    def _consult(self, pulled: int | None) -> None:
        self.hints = {}
        if self.over:
            return
        if visitor := self._replay.visitor_at(self.moment.step + 1):
            self.visitors.append(visitor)
        for place, adviser in list(self._advisers.items()):
            try:
                if pulled is not None and not adviser.stop_step:
                    adviser.step(pulled)
                self.hints[place] = self.seats.index(adviser.next_arm())
            except PolicyError:  # a policy need not cope with pulls that it would never make
                del self._advisers[place]

    def standings(self) -> list[Standing]:
        """Everyone after as many pulls as the person has seen, from the best winnings down."""
        sign = self.experiment.scenario.sign
        standings = []
        for place, all_pulls in [(None, self.pulls), *enumerate(self._rivals)]:
            pulls = all_pulls[: len(self.seen)]
            won = sum((pull.reward for pull in pulls), 0.0)
            regret = pulls[-1].regret if pulls else 0.0
            standings.append(Standing(place, pulls, won, regret, luck=sign * (won - self.best_total) + regret))
        return sorted(standings, key=lambda standing: -sign * standing.won)

    def regret_by_arm(self) -> dict[int, float]:
        lost: dict[int, float] = defaultdict(float)
        earlier = 0.0
        for pull in self.pulls:
            lost[pull.arm] += pull.regret - earlier
            earlier = pull.regret
        return lost
