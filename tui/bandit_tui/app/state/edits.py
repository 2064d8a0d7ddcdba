"""Undo and redo."""

from collections import deque
from typing import NamedTuple

from bandit_core.experiment.model import Experiment

MOST_KEPT = 200


class Version(NamedTuple):
    experiment: Experiment
    policy: int  # that was being watched


class Edits:
    def __init__(self) -> None:
        self._earlier: deque[Version] = deque(maxlen=MOST_KEPT)
        self._later: deque[Version] = deque()

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def note(self, replaced: Version) -> None:
        self._earlier.append(replaced)
        self._later.clear()

    def travel(self, direction: int, present: Version) -> Version | None:
        """The version before the present one, or with a `direction` above 0 the one after."""
        source, keeper = (self._later, self._earlier) if direction > 0 else (self._earlier, self._later)
        if not source:
            return None
        keeper.append(present)
        return source.pop()
