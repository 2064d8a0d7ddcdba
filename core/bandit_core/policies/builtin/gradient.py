from bandit_core.common.text import number
from bandit_core.hooks.hooked import parameter
from bandit_core.policies.contract import ChancePolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run

TEXTBOOK_ALPHA = 0.1


class Gradient(ChancePolicy):
    """Climbs the gradient of the expected reward, and learns preferences instead of values.

    Rule: π = softmax(H). For all arms, H += α(r - baseline)(1[pulled] - π). The baseline is the mean of all rewards,
    this one included, or 0.
    Use: as the bandit form of policy gradients.
    Fails: α must suit the size of the rewards. Without the baseline, rewards far from 0 lock it onto early arms.
    Source: Sutton & Barto 2018, section 2.8.
    """

    name = "gradient"
    arm_state = ("h",)
    run_state = ("average",)
    learns_from_scores = True

    alpha: float | None = parameter(
        None, "The step size. Empty: 0.2/b, so 0.1 on the testbed.", symbol="α", gt=0, le=1e15
    )
    baseline: bool = parameter(True, "Compare each reward with the average so far.")

    def step_size(self, run: Run) -> float:
        if self.alpha is None:
            return 2 * TEXTBOOK_ALPHA / run.width
        return self.alpha

    def preference(self, arm: Arm, run: Run) -> float:
        return arm.h

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        if self.baseline:
            run.average += (reward - run.average) / run.learnt

    def learn_all(self, arm: Arm, run: Run, reward: float, pulled: bool) -> None:
        arm.h += self.step_size(run) * (reward - run.average) * (pulled - arm.score)

    def explain_update(self, before: Arm, after: Arm, run: Run, reward: float, words: Words) -> str:
        gain = words.difference(reward, run.average) if words.model.sign > 0 else words.difference(run.average, reward)
        change = f"{self.step_size(run):.3g} × {gain} × (1 - {before.score:.3f})"
        return f"H = {number(before.h)} + {change} = {number(after.h)}"

    def tuned_keys(self) -> set[str]:
        return super().tuned_keys() - ({"alpha"} if self.alpha == TEXTBOOK_ALPHA else set())
