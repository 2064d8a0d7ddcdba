"""Pace. The simulation runs flat out, and the playhead says how much of it to show."""

from math import inf, log

from bandit_core.experiment.model import Experiment

PACES = (1, 2, 5, 10, 30, 100, 300, 1000, 3000, 10**4, 3 * 10**4, 10**5, 10**6, inf)
WATCHABLE_PACE = 30
SLOW_PACE = 100  # the most that an uncompiled run keeps up with
SHOW_SECONDS = 40  # about how long a long experiment takes to play


class Playhead:
    def __init__(self, experiment: Experiment, paused: bool) -> None:
        self.steps = experiment.steps
        self.paused = paused
        self.until: int | None = None  # a step at which to pause
        self._position = 0.0
        suited = min(PACES, key=lambda pace: abs(log(pace * SHOW_SECONDS / experiment.steps)))
        self.pace: float = experiment.view.pace or max(suited, WATCHABLE_PACE)

    @property
    def step(self) -> int:
        return int(min(self._position, self.steps))

    @property
    def playing(self) -> bool:
        return not self.paused and self.step < self.steps

    def advance(self, seconds: float, is_slow: bool = False) -> None:
        if not self.playing:
            return
        pace = min(self.pace, SLOW_PACE) if is_slow else self.pace
        position = inf if pace == inf else self._position + seconds * pace
        if self.until and self._position < self.until <= position:
            position = self.until
            self.paused = True
        self.go_to(position)

    def go_to(self, step: float) -> None:
        self._position = min(max(step, 0), self.steps)

    def change_pace(self, direction: int) -> None:
        if direction > 0:
            self.pace = min((pace for pace in PACES if pace > self.pace), default=self.pace)
        else:
            self.pace = max((pace for pace in PACES if pace < self.pace), default=self.pace)

    def describe_pace(self) -> str:
        return "flat out" if self.pace == inf else f"{self.pace:,.10g}/s"
