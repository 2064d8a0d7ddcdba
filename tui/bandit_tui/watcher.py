"""Replays the watched run to the playhead, off the interface's thread."""

import time
from collections.abc import Callable
from typing import NamedTuple

from textual.app import App

from bandit_core.experiment import Experiment
from bandit_core.replay import Moment, Replay
from bandit_tui.jobs import failure_text

JUMP_SECONDS = 0.15  # a longer jump shows where it has got to, and carries on


class Spot(NamedTuple):
    experiment: Experiment
    policy: int
    run: int
    step: int

    def same_run(self, other: "Spot | None") -> bool:
        return other is not None and other.experiment is self.experiment and other[1:3] == self[1:3]


class Watcher:
    def __init__(self, app: App[None], on_arrival: Callable[[], None]) -> None:
        self._app, self._on_arrival = app, on_arrival
        self._replay: Replay | None = None
        self.spot: Spot | None = None  # where `moment` is
        self.moment: Moment | None = None
        self.busy, self.error = False, ""

    def is_at(self, wanted: Spot) -> bool:
        return (
            wanted.same_run(self.spot) and self.spot is not None and (self.spot.step == wanted.step or bool(self.error))
        )

    def go_to(self, wanted: Spot) -> None:
        """While busy this does nothing. The caller asks again on arrival, so steps in between are dropped."""
        if not self.busy and not self.is_at(wanted):
            self.busy = True
            self._app.run_worker(lambda: self._replay_to(wanted), thread=True, group="replay")

    def _replay_to(self, wanted: Spot) -> None:
        moment, problem = None, ""
        try:
            if not self._replay or not wanted.same_run(self.spot):
                self._replay = Replay(*wanted[:3])
            deadline = time.monotonic() + JUMP_SECONDS
            moment = self._replay.at(wanted.step, stopped=lambda: time.monotonic() > deadline)
        except Exception as error:
            problem = failure_text(error)
        self._app.call_later(self._arrive, wanted._replace(step=moment.step) if moment else wanted, moment, problem)

    def _arrive(self, spot: Spot, moment: Moment | None, error: str) -> None:
        self.spot, self.moment, self.error, self.busy = spot, moment, error, False
        self._on_arrival()
