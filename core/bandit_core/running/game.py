"""A person against the line-up, on the same run and the same luck."""

from collections import defaultdict

import numpy as np

from bandit_core.experiment.model import Experiment
from bandit_core.running.replay import Moment, Pull, Replay


class Game:
    """The arms sit on the table in a shuffled order, so that having seen the scenario is no help."""

    def __init__(self, experiment: Experiment, steps: int, run: int) -> None:
        self.experiment = experiment.edit(steps=steps, runs=run + 1, score_from=1)
        shuffler = np.random.default_rng([experiment.seed, run])
        self.seats: list[int] = shuffler.permutation(experiment.scenario.size).tolist()
        self.rivals = {label: list(Replay(self.experiment, label, run).pulls()) for label in self.experiment.labels}
        self._replay = Replay(self.experiment.edit(policy="uniform"), 0, run)  # keeps the counts, and never chooses
        self.moment: Moment = self._replay.at(0)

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

    def pull(self, seat: int) -> None:
        self.moment = self._replay.step(self.seats[seat])

    def regret_by_arm(self) -> dict[int, float]:
        lost: dict[int, float] = defaultdict(float)
        for pull, earlier in zip(self.pulls, (0.0, *(pull.regret for pull in self.pulls)), strict=False):
            lost[pull.arm] += pull.regret - earlier
        return lost
