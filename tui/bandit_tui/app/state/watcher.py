"""Replays the watched run to the playhead, off the interface's thread."""

import time
from collections.abc import Callable
from typing import NamedTuple

from textual.app import App

from bandit_core.experiment.model import Experiment
from bandit_core.running.replay import Moment, Replay
from bandit_tui.app.state.jobs import failure_text

JUMP_SECONDS = 0.15  # a longer jump shows where it has got to, and carries on
STUCK_SECONDS = 1


class Spot(NamedTuple):
    experiment: Experiment
    policy: int
    run: int
    step: int

    def same_run(self, other: "Spot | None") -> bool:
        if other is None:
            return False
        return other.experiment is self.experiment and other.policy == self.policy and other.run == self.run


class Watcher:
    def __init__(self, app: App[None], on_arrival: Callable[[], None]) -> None:
        self._app = app
        self._on_arrival = on_arrival
        self._replay: Replay | None = None
        self.spot: Spot | None = None  # where `moment` is
        self.moment: Moment | None = None
        self.error = ""
        self._errand: Spot | None = None  # where a worker is heading
        self._left_at = 0.0

    def is_at(self, wanted: Spot) -> bool:
        if self.spot is None or not wanted.same_run(self.spot):
            return False
        return self.spot.step == wanted.step or bool(self.error)  # a failed replay gets no further

    def go_to(self, wanted: Spot) -> None:
        """While busy this does nothing. The caller asks again on arrival, so steps in between are dropped."""
        if self.is_at(wanted):
            return
        if self._errand:
            is_stuck = time.monotonic() - self._left_at > STUCK_SECONDS
            if wanted.same_run(self._errand) or not is_stuck:
                return
            self._replay = None  # a plug-in holds up its thread, and may for ever
        self._errand = wanted
        self._left_at = time.monotonic()
        replay = self._replay if wanted.same_run(self.spot) else None
        self._app.run_worker(lambda: self._replay_to(wanted, replay), thread=True, group="replay")

    def _replay_to(self, wanted: Spot, replay: Replay | None) -> None:
        moment = None
        problem = ""
        try:
            replay = replay or Replay(wanted.experiment, wanted.policy, wanted.run)
            deadline = time.monotonic() + JUMP_SECONDS
            moment = replay.at(wanted.step, stopped=lambda: time.monotonic() > deadline)
        except Exception as error:
            problem = failure_text(error)
        self._app.call_later(self._arrive, wanted, replay, moment, problem)

    def _arrive(self, wanted: Spot, replay: Replay | None, moment: Moment | None, error: str) -> None:
        if wanted is not self._errand:
            return
        self._errand = None
        self._replay = replay
        self.spot = wanted._replace(step=moment.step) if moment else wanted
        self.moment = moment
        self.error = error
        self._on_arrival()
