from math import sqrt

from bandit_core.hooks.hooked import parameter
from bandit_core.policies.builtin.regression import Regression
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run


class SquareCB(Regression, IndexPolicy):
    """Explores an arm less the further its estimate for this visitor lies below the best.

    Rule: each arm but the best has the chance 1/(K + γ·√s·gap/b), the gap being in the x·θ̂ of linucb. The best has the
    rest.
    Use: when every pull needs a known chance, so that its log can be used to judge other policies.
    Fails: it ignores how well each arm is known, so it explores more than linucb.
    Source: Foster & Rakhlin 2020.
    """

    name = "squarecb"
    title = "SquareCB"
    score_name = "estimate"
    run_state = (*Regression.run_state, "favourite")

    gamma: float = parameter(10.0, "How soon it comes to exploit.", symbol="γ", ge=0, le=1e12)

    def index(self, arm: Arm, run: Run) -> float:
        return arm.estimate

    def chance_of_other(self, arm: Arm, run: Run) -> float:
        gap = run.arms[int(run.favourite)].estimate - arm.estimate
        return 1 / (run.k + self.gamma * sqrt(run.s) / run.width * gap)

    def choose(self, run: Run, winner: int) -> int:
        run.favourite = winner
        mark = run.random()
        for arm in run.arms:
            if arm.number != winner:
                mark -= self.chance_of_other(arm, run)
                if mark < 0:
                    return arm.number
        return winner

    def chance_of(self, arm: Arm, run: Run) -> float:
        if arm.number != run.favourite:
            return self.chance_of_other(arm, run)
        return 1 - sum(self.chance_of_other(other, run) for other in run.arms if other is not arm)

    def details(self, arm: Arm, run: Run) -> dict[str, float]:
        return super().details(arm, run) | {"chance": self.chance_of(arm, run)}

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        favourite = run.arms[int(run.favourite)]
        standing = f"has the {words.best} estimate" if arm is favourite else f"trails {words.name(favourite)}"
        return f"{words.name(arm)} {standing}, and was drawn with a chance of {self.chance_of(arm, run):.1%}."
