from bandit_core.common.text import brief
from bandit_core.hooks.hooked import parameter
from bandit_core.worlds.contract import Motion, Size
from bandit_core.worlds.state import TrueArm, WorldRun


class Drift(Motion):
    """A random walk.

    Rule: from step 2, each mean takes an independent Gaussian step, and is reflected to stay in its range.
    """

    name = "drift"
    luck_stream = 1

    drift: Size = parameter(0.0, "The sd of each mean's random step at every pull.")

    def move(self, arm: TrueArm, run: WorldRun) -> float:
        return arm.mean + self.drift * run.normal()

    def is_active(self) -> bool:
        return self.drift > 0

    def summary(self) -> str:
        return f"drift {brief(self.drift)}"
