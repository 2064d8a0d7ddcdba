"""What a world is: a kind of reward, and ways that arms move. docs/your-world.md is the guide to writing one."""

from collections.abc import Mapping, Sequence, Sized
from math import inf
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_MAGNITUDE
from bandit_core.common.text import brief, count_of
from bandit_core.hooks.hooked import Hooked, parameter
from bandit_core.hooks.state import Floats
from bandit_core.worlds.reward_model import GAUSSIAN
from bandit_core.worlds.state import StandInRun, TrueArm, WorldRun

Real = Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Size = Annotated[float, Field(ge=0, le=MAX_MAGNITUDE)]
if TYPE_CHECKING:
    Sizes = tuple[float, ...]
else:
    Sizes = Size | tuple[Size, ...]  # for a `per_arm` parameter, whose one number is written out before any hook runs
SAMPLES = 1000
DRAWN_ONLY = ("center", "spread", "low", "high")  # parameters that say how arms are drawn for each run


class Rewards(Hooked):
    """How an arm pays. Its parameters are keys of the scenario."""

    HOOKS = ("first_mean", "noise", "reward", "expected")
    NEEDED_HOOKS = ("reward",)

    lowest_mean: ClassVar[float] = -inf  # the range of an arm's value in `means`
    highest_mean: ClassVar[float] = inf
    mean_is: ClassVar[str] = "mean"  # what that value is called in messages
    family: ClassVar[int] = GAUSSIAN  # how policies treat rewards that have no ceiling
    per_arm: ClassVar[tuple[str, ...]] = ()  # parameters with a value for each arm. One number stands for all.

    low: Real | None = parameter(None, "Draw each arm's mean evenly from this to high.")
    high: Real | None = parameter(None, "Draw each arm's mean evenly from low to this.")

    # Compiled hooks.

    def first_mean(self, arm: TrueArm, run: WorldRun) -> float:
        """For arms that are drawn anew in each run."""
        low = 0.0 if self.low is None else self.low
        high = 1.0 if self.high is None else self.high
        return low + (high - low) * run.random()

    def noise(self, run: WorldRun) -> float:
        """Drawn once a step for the whole line-up, which is quicker than each policy's `reward` drawing it."""
        return run.random()

    def reward(self, arm: TrueArm, run: WorldRun) -> float:
        raise NotImplementedError

    def expected(self, arm: TrueArm) -> float:
        """The arm's mean reward, from which regret is counted."""
        return arm.mean

    # The rest runs as ordinary Python.

    def ceiling(self) -> float | None:
        """If rewards lie from 0 to some number, that number. Policies then treat them as they do clicks."""
        return None

    def largest_sd(self, means: Sequence[float]) -> float | None:
        """For rewards with no ceiling: the sd of the noisiest arm, among arms with these means."""
        return None

    def trials_in_a_pull(self) -> int:
        return 1

    def pays_whole_numbers(self) -> bool:
        return False

    def drawn_means(self) -> tuple[float, float]:
        """The range of the means of drawn arms, or where they centre."""
        return 0.0 if self.low is None else self.low, 1.0 if self.high is None else self.high

    def check(self, means: Sequence[float]) -> None:
        """Raise InputError if these means do not suit the parameters."""

    def information(self, arm: TrueArm, best: TrueArm) -> float | None:
        """The divergence of the arm's rewards from those of one as good as the best, for the Lai-Robbins bound."""
        return None

    def chance_below(self, arm: TrueArm, rewards: Floats) -> Floats:
        """The distribution function, for the app to draw. A sample will do where there is no formula."""
        run: Any = StandInRun()
        sample = []
        for _ in range(SAMPLES):
            run.noise = self.noise(run)
            sample.append(self.reward(arm, run))
        return np.searchsorted(np.sort(sample), rewards, "right") / SAMPLES

    def usual_rewards(self, least: float, most: float, width: float) -> tuple[float, float]:
        """Where nearly all rewards fall, given the least and the most that arms pay on average."""
        if ceiling := self.ceiling():
            return 0.0, ceiling
        return max(least - 1.5 * width, min(self.lowest_mean, 0.0)), most + 1.5 * width

    @classmethod
    def check_range(cls, means: Sequence[float], subject: str, key: str) -> None:
        for mean in means:
            if not cls.lowest_mean <= mean <= cls.highest_mean:
                raise InputError(f"{subject} has {brief(mean)}, but {cls._rule()}.", key)

    @classmethod
    def _rule(cls) -> str:
        subject = f"{'an' if cls.name[0] in 'aeiou' else 'a'} {cls.name} {cls.mean_is}"
        if cls.highest_mean < inf:
            return f"{subject} must be from {cls.lowest_mean:g} to {cls.highest_mean:g}"
        if 0 < cls.lowest_mean < 1e-50:
            return f"{subject} must be above 0 (at least {cls.lowest_mean:g})"
        return f"{subject} must be at least {cls.lowest_mean:g}"


class PositiveRewards(Rewards):
    """Rewards from 0 up, without a ceiling."""

    lowest_mean = 0.0

    spread: Size = parameter(1.0, "Drawn means lie evenly from 0 to this.")

    def first_mean(self, arm: TrueArm, run: WorldRun) -> float:
        low = 0.0 if self.low is None else self.low
        high = self.spread if self.high is None else self.high
        return low + (high - low) * run.random()

    def drawn_means(self) -> tuple[float, float]:
        return 0.0 if self.low is None else self.low, self.spread if self.high is None else self.high


class Motion(Hooked):
    """How arms change. Its parameters are keys of the scenario. Means are kept within the range of the rewards."""

    HOOKS = ("move", "mean_at")
    NEEDED_HOOKS = ("move", "mean_at", "jumps")

    luck_stream: ClassVar[int] = 4  # of `engine.luck`, so that one motion's draws do not depend on another's

    # Compiled hooks.

    def move(self, arm: TrueArm, run: WorldRun) -> float:
        """The arm's mean at this step, given that at the step before. It is first called at step 2."""
        return arm.mean

    def mean_at(self, arm: TrueArm, run: WorldRun) -> float:
        """The arm's mean at this step, given the one that it would otherwise have. Nothing carries over."""
        return arm.mean

    # The rest runs as ordinary Python.

    def jumps(self) -> Mapping[int, Sequence[float]]:
        """Steps from which the arms have new means."""
        return {}

    def is_active(self) -> bool:
        """Whether its parameters make the arms move at all."""
        return True

    def check(self, rewards: Rewards, means: Sequence[float], arms: int) -> None:
        """Raise InputError if it does not suit the scenario. `means` are those that arms may be set to."""
        for step, new_means in self.jumps().items():
            check_jump(step, new_means, rewards, arms)

    def summary(self) -> str:
        return self.name


def check_jump(step: int, means: Sequence[float], rewards: Rewards, arms: int) -> None:
    subject = f"The change at step {step:,}"
    check_one_for_each_arm(means, arms, subject, "change")
    rewards.check_range(means, subject, "change")
    rewards.check(means)


def check_one_for_each_arm(values: Sized, arms: int, subject: str, key: str) -> None:
    if len(values) != arms:
        needed = f"the scenario has {count_of(arms, 'arm')}. Give one for each"
        raise InputError(f"{subject} has {count_of(len(values), 'value')}, but {needed}.", key)
