from math import ceil

from bandit_core.policies.builtin.racing import Race
from bandit_core.policies.state import Arm, Run


class SuccessiveRejects(Race):
    """Spends a fixed budget in phases, and drops the worst arm after each.

    Rule: the live arms in turn. With L alive, the worst is dropped once each has ⌈(T-K)/(cL)⌉ rewards, where
    c = ½ + Σ 1/i for i = 2..K.
    Use: to pick the best arm when the number of pulls is fixed, with nothing to tune.
    Fails: it uses the whole budget however clear the winner, and says nothing of how sure it is.
    Source: Audibert, Bubeck & Munos 2010.
    """

    name = "successive-rejects"
    title = "Successive rejects"
    run_state = (*Race.run_state, "c")

    def set_goal(self, arm: Arm, run: Run) -> None:
        if not run.c:
            run.c = 0.5
            for i in range(2, run.k + 1):
                run.c += 1 / i
        arm.goal = max(1, ceil((run.horizon - run.k) / (run.c * run.live)))

    def end_round(self, run: Run) -> None:
        self.drop_worst(run, 1)
