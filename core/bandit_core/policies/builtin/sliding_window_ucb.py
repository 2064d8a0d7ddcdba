from math import inf, log, sqrt

from bandit_core.common.limits import MAX_STEPS
from bandit_core.hooks.hooked import parameter
from bandit_core.policies.contract import ScaledPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run


class SlidingWindowUCB(ScaledPolicy):
    """UCB on the latest rewards only.

    Rule: with n and m over the last `window` steps, the largest m + b·√(ξ ln min(t, window) / n).
    Use: on arms that switch, with a window shorter than the time between switches.
    Fails: on steady arms it pays to rediscover the poor ones in every window.
    Source: Garivier & Moulines 2011.
    """

    name = "sliding-window-ucb"
    title = "SW-UCB"
    arm_state = ("count", "sum", "estimate")

    window: int = parameter(500, "How many of the latest steps count.", ge=1, le=MAX_STEPS)
    xi: float = parameter(0.5, "How much to explore.", symbol="ξ", gt=0, le=1e6)

    def memory_size(self, arms: int, steps: int) -> int:
        return 2 * min(self.window, steps)

    def index(self, arm: Arm, run: Run) -> float:
        if arm.count == 0:
            return inf
        return arm.estimate + run.width * sqrt(self.xi * log(min(run.t, self.window)) / arm.count)

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        slot = 2 * ((run.learnt - 1) % self.window)
        if run.learnt > self.window:
            self.count_in(run.arms[int(run.memory[slot])], run.memory[slot + 1], -1)
        run.memory[slot] = arm.number
        run.memory[slot + 1] = reward
        self.count_in(arm, reward, 1)

    def count_in(self, arm: Arm, reward: float, times: int) -> None:
        arm.count += times
        arm.sum += times * reward
        if arm.count:
            arm.estimate = arm.sum / arm.count

    def answer_score(self, arm: Arm, run: Run) -> float:
        return arm.estimate if arm.count else -inf

    def details(self, arm: Arm, run: Run) -> dict[str, float]:
        return {"recent": arm.count}

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if arm.count == 0:
            return f"{words.name(arm)} has no reward in the window, so it goes first."
        return super().explain_choice(arm, run, words)

    def explain_update(self, before: Arm, after: Arm, run: Run, reward: float, words: Words) -> str:
        return f"Q = the mean of its {after.count:.0f} in the window = {words.value(after.estimate)}"
