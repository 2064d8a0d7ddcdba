from math import inf

from bandit_core.hooks.hooked import parameter
from bandit_core.policies.contract import PosteriorPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.evidence import evidence
from bandit_core.policies.statistics.posterior import posterior_draw


class TopTwoThompson(PosteriorPolicy):
    """Thompson sampling that also pulls the closest rival, to become sure sooner.

    Rule: Thompson's winner with chance β. Otherwise the arm against which that winner has the least evidence.
    Use: to find the best arm quickly, with a budget or with `stop`.
    Fails: until it stops, a share 1-β of its pulls goes to arms that it believes are worse.
    Source: Shang, de Heide, Ménard, Kaufmann & Valko 2020 (T3C).
    """

    name = "top-two-thompson"
    title = "Top-two"
    score_name = "draw"
    seeks_best_arm = True
    run_state = ("favourite",)

    beta: float = parameter(0.5, "The chance of pulling Thompson's own winner.", symbol="β", gt=0, le=1)

    def index(self, arm: Arm, run: Run) -> float:
        return posterior_draw(run, arm.n, arm.total)

    def choose(self, run: Run, winner: int) -> int:
        run.favourite = winner
        favourite = run.arms[winner]
        if favourite.score == inf or run.random() < self.beta:
            return winner
        rival = winner
        least = inf
        ties = 0
        for arm in run.arms:
            if arm.number == winner or (least == 0 and arm.n and arm.mean < favourite.mean and favourite.n):
                continue  # the second spares the logarithms of an arm that can no longer be the closest
            z = evidence(run, favourite, arm)
            if z <= least:
                ties = ties + 1 if z == least else 1
                least = z
                if ties == 1 or run.random() * ties < 1:
                    rival = arm.number
        return rival

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        favourite = run.arms[int(run.favourite)]
        if arm is favourite:
            return super().explain_choice(arm, run, words)
        return f"{words.name(favourite)} won the draw, but it is the turn of its closest rival, {words.name(arm)}."
