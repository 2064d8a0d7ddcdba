"""The keys that every policy takes, whoever wrote it."""

from typing import Literal

from bandit_core.common.limits import MAX_STEPS
from bandit_core.common.settings import Settings
from bandit_core.hooks.hooked import parameter

StopRule = Literal["never", "sequential", "z-test", "own"]


class CommonKeys(Settings):
    stop: StopRule | None = parameter(None, "When to name a winner, and pull only that. Empty: the policy's way.")
    risk: float = parameter(0.05, "The accepted chance of naming a winner between equal arms.", ge=1e-15, lt=1)
    look: int = parameter(1, "The test is made at the end of every this many steps.", ge=1, le=MAX_STEPS)
    last_look: int | None = parameter(None, "No test is made after this step.", symbol="until", ge=1, le=MAX_STEPS)
    floor: float = parameter(0.0, "Each arm gets at least this share of the pulls, at random.", ge=0, le=1)
    per_segment: bool = parameter(False, "Each segment gets a copy of the policy, of its own.", symbol="per segment")


OF_A_TEST = ("risk", "look", "last_look")  # which have no effect without a rule to stop by
