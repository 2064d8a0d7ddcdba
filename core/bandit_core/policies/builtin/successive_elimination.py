from math import inf

from bandit_core.policies.builtin.racing import Race
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.evidence import evidence, threshold


class SuccessiveElimination(Race):
    """An even split that drops an arm once it is surely beaten.

    Rule: the live arms in turn. After each round the worst is dropped if the leader's evidence against it passes β. It
    stops when one is left.
    Use: to name the best arm at a given risk, keeping the live arms' traffic even.
    Fails: a dropped arm never returns, even if the leader that beat it was only lucky.
    Source: Garivier & Kaufmann 2016 (Chernoff racing).
    """

    name = "successive-elimination"
    title = "Elimination"

    def set_goal(self, arm: Arm, run: Run) -> None:
        arm.goal += 1

    def end_round(self, run: Run) -> None:
        if self.progress(run) > threshold(run):
            self.drop_worst(run, 1)

    def progress(self, run: Run) -> float:
        """The leader's evidence against the worst live arm."""
        best = worst = 0
        top = -inf
        bottom = inf
        for arm in run.arms:
            if not arm.out and arm.mean > top:
                best = arm.number
                top = arm.mean
            if not arm.out and arm.mean < bottom:
                worst = arm.number
                bottom = arm.mean
        return evidence(run, run.arms[best], run.arms[worst])

    def should_stop(self, run: Run) -> bool:
        return run.live == 1

    def explain_stop(self, arm: Arm, run: Run, words: Words) -> str:
        return f"{words.name(arm)} is the last one in the race."
