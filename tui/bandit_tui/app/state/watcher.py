"""Replays the watched run to the playhead, off the interface's thread."""

import time
from collections.abc import Callable
from typing import NamedTuple

from textual.app import App

from bandit_core.experiment.model import Experiment
from bandit_core.running.replay import Moment, Pull, Replay
from bandit_core.running.surveys import Survey, has_map
from bandit_tui.app.state.jobs import failure_text

JUMP_SECONDS = 0.15  # a longer jump shows where it has got to, and carries on
STUCK_SECONDS = 1
UNCOMPILED_STRIDE = 40  # steps in a frame. More would take the compiler's time.
MOST_UNCOMPILED_CELLS = 2000  # of arms, or of their matrices
LISTED = 80  # pulls, which fill the tallest pane


class Spot(NamedTuple):
    experiment: Experiment
    policy: int
    run: int
    step: int
    listed_until: int | None = None  # an earlier step, up to which pulls are wanted too
    uncompiled: bool = False  # while the compiler is at work

    def same_run(self, other: "Spot | None") -> bool:
        if other is None:
            return False
        return other.experiment is self.experiment and other.policy == self.policy and other.run == self.run


def can_play_uncompiled(experiment: Experiment, policy: int) -> bool:
    """A plug-in waits for the compiler, which is what finds its mistakes and guards its loops."""
    scenario = experiment.scenario
    is_ours = experiment.lineup[policy].policy.is_built_in() and not scenario.world.users_classes
    return is_ours and scenario.size * (scenario.feature_count + 1) ** 2 <= MOST_UNCOMPILED_CELLS


class Watcher:
    def __init__(self, app: App[None], on_arrival: Callable[[], None]) -> None:
        self._app = app
        self._on_arrival = on_arrival
        self._replay: Replay | None = None
        self.spot: Spot | None = None  # where `moment` is
        self.moment: Moment | None = None
        self.pulls: tuple[Pull, ...] = ()  # up to the step that is listed
        self.survey: Survey | None = None  # at that moment
        self.error = ""
        self._errand: Spot | None = None  # where a worker is heading
        self._left_at = 0.0

    def is_at(self, wanted: Spot) -> bool:
        if self.spot is None or not wanted.same_run(self.spot):
            return False
        has_arrived = self.spot == wanted
        return has_arrived or bool(self.error)  # a failed replay gets no further

    def go_to(self, wanted: Spot) -> None:
        """While busy this does nothing. The caller asks again on arrival, so steps in between are dropped."""
        if self.is_at(wanted):
            return
        if self._errand:
            is_stuck = time.monotonic() - self._left_at > STUCK_SECONDS
            if wanted.same_run(self._errand) or not is_stuck:
                return
            self._replay = None  # a plug-in holds up its thread, and may for ever
        self._left_at = time.monotonic()
        is_alike = self.spot and wanted.same_run(self.spot) and wanted.uncompiled == self.spot.uncompiled
        replay = self._replay if is_alike else None
        if wanted.uncompiled:
            reached = self.spot.step if self.spot and replay else 0
            wanted = wanted._replace(step=min(wanted.step, reached + UNCOMPILED_STRIDE), listed_until=None)
        self._errand = wanted
        is_same_list = replay and self.spot and wanted.listed_until and wanted.listed_until == self.spot.listed_until
        pulls = self.pulls if is_same_list else ()
        self._app.run_worker(lambda: self._replay_to(wanted, replay, pulls), thread=True, group="replay")

    def _replay_to(self, wanted: Spot, replay: Replay | None, pulls: tuple[Pull, ...]) -> None:
        moment = survey = None
        problem = ""
        try:
            replay = replay or Replay(wanted.experiment, wanted.policy, wanted.run, uncompiled=wanted.uncompiled)
            deadline = time.monotonic() + JUMP_SECONDS
            if wanted.listed_until and not pulls:
                pulls = replay.at(wanted.listed_until, LISTED).recent
            moment = replay.at(wanted.step, LISTED, stopped=lambda: time.monotonic() > deadline)
            moment.decision.work_out()
            is_too_slow = wanted.uncompiled and has_map(wanted.experiment.scenario)
            survey = None if is_too_slow else replay.survey()
        except Exception as error:
            moment = None
            problem = failure_text(error)
        self._app.call_later(self._arrive, wanted, replay, moment, survey, pulls, problem)

    def _arrive(
        self,
        wanted: Spot,
        replay: Replay | None,
        moment: Moment | None,
        survey: Survey | None,
        pulls: tuple[Pull, ...],
        error: str,
    ) -> None:
        if wanted is not self._errand:
            return
        self._errand = None
        self._replay = replay
        self.spot = wanted._replace(step=moment.step) if moment else wanted
        self.moment = moment
        self.survey = survey
        self.pulls = pulls or (moment.recent if moment else ())
        self.error = error
        self._on_arrival()
