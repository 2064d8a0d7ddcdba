"""The curves that are kept over the steps of an experiment."""

from typing import Literal

Series = Literal["reward", "optimal", "best", "running_reward", "running_optimal", "regret"]
SERIES: tuple[Series, ...] = ("reward", "optimal", "best", "running_reward", "running_optimal", "regret")
REWARD, OPTIMAL, BEST, RUNNING_REWARD, RUNNING_OPTIMAL, REGRET = range(len(SERIES))  # for compiled code
SHARES = ("optimal", "running_optimal")
