from collections.abc import Sequence
from math import pi, sin

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_STEPS
from bandit_core.common.text import brief
from bandit_core.hooks.hooked import parameter
from bandit_core.worlds.contract import Motion, Rewards
from bandit_core.worlds.state import TrueArm, WorldRun


class Season(Motion):
    """All arms rise and fall together, as over a week.

    Rule: at step s, every mean is multiplied by 1 + season·sin(2πs / period).
    """

    name = "season"

    season: float = parameter(0.0, "How far all means swing, as a share of themselves.", ge=0, le=1)
    period: float | None = parameter(None, "The steps in one cycle of the season.", gt=0, le=MAX_STEPS)

    def mean_at(self, arm: TrueArm, run: WorldRun) -> float:
        period = 1.0 if self.period is None else self.period
        return arm.mean * (1 + self.season * sin(2 * pi * run.s / period))

    def is_active(self) -> bool:
        return self.season > 0

    def check(self, rewards: Rewards, means: Sequence[float], arms: int) -> None:
        if self.period is None:
            raise InputError("season needs a period: the steps in one cycle, such as 700.", "period")
        if max(means) * (1 + self.season) > rewards.highest_mean:
            problem = f"At the season's peak, a mean of {max(means):g} would pass {rewards.highest_mean:g}"
            raise InputError(f"{problem}. Lower season, or the means or high.", "season")

    def summary(self) -> str:
        return f"season {brief(self.season)} of period {brief(self.period)}"
