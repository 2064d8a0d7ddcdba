"""What a policy knew as it chose a pull."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bandit_core.common.errors import PolicyError
from bandit_core.hooks.locating import located, source_file
from bandit_core.hooks.state import Floats
from bandit_core.policies.beliefs import Belief, chances_of_highest, checked
from bandit_core.policies.contract import Policy
from bandit_core.policies.state import Run
from bandit_core.worlds.reward_model import RewardModel

MOST_ARMS = 200  # beyond this, asking the policy about each arm would hold up the picture


@contextmanager
def blaming(policy: Policy) -> Iterator[None]:
    """For the uncompiled methods of a policy, which may be a user's."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Exception as error:
        raise PolicyError(located(error, source_file(type(policy)))) from error


@dataclass(frozen=True, eq=False)
class Decision:
    """All of it is from just before the pull. Arrays are by arm, in the user's sign and units."""

    pulls: Floats
    late: Floats  # those of the pulls whose rewards it had not yet seen
    estimates: Floats  # NaN where the policy has none yet
    scores: Floats  # chances sum to 1. NaN before the first step.
    _policy: Policy
    _run: Run
    _model: RewardModel

    @cached_property
    def _own_beliefs(self) -> list[Belief | None]:
        if self._policy.decides_by() != "belief" or len(self.pulls) > MOST_ARMS:
            return []
        with blaming(self._policy):
            return [checked(self._policy.belief(arm, self._run)) for arm in self._run.arms]

    @cached_property
    def beliefs(self) -> list[Belief | None]:
        """Empty for a policy that has none."""
        return [belief and belief.in_user_units(self._model) for belief in self._own_beliefs]

    @cached_property
    def chances_of_best(self) -> Floats:
        """By those beliefs. NaN until there is one for every arm."""
        beliefs = [belief for belief in self._own_beliefs if belief]
        if len(beliefs) < len(self.pulls):
            return np.full(len(self.pulls), np.nan)
        with blaming(self._policy):
            return chances_of_highest(beliefs)

    @cached_property
    def details(self) -> dict[str, Floats]:
        """The policy's further figures, by their headings."""
        if len(self.pulls) > MOST_ARMS:
            return {}
        with blaming(self._policy):
            rows = [self._policy.details(arm, self._run) for arm in self._run.arms]
            return {str(heading): np.array([row[heading] for row in rows], float) for heading in rows[0]}

    @cached_property
    def out(self) -> list[bool]:
        """Whether each arm has been dropped. Empty for a policy that drops none."""
        if not self._policy.overrides("is_out") or len(self.pulls) > MOST_ARMS:
            return []
        with blaming(self._policy):
            return [bool(self._policy.is_out(arm, self._run)) for arm in self._run.arms]

    def work_out(self) -> None:
        """Do now, off the interface's thread, what is otherwise done when first asked for."""
        _ = self.beliefs, self.chances_of_best, self.details, self.out
