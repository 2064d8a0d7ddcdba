from math import ceil, inf, log, sqrt

from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run


class UCB1Normal(IndexPolicy):
    """UCB for Gaussian rewards of unknown variance.

    Rule: while any n < max(2, ⌈8 ln s⌉), the least pulled arm. Else the largest m + √(16 v ln t / (n-1)).
    Use: when the noise is unknown and the horizon is long.
    Fails: its forced pulls dominate short runs, and an arm that has not yet paid looks free of noise.
    Source: Auer, Cesa-Bianchi & Fischer 2002.
    """

    name = "ucb1-normal"
    title = "UCB1-Normal"
    score_name = "bound"
    run_state = ("fewest",)

    def quota(self, run: Run) -> int:
        return max(2, ceil(8 * log(run.s)))

    def prepare(self, run: Run) -> None:
        fewest = inf
        for number in range(run.k):
            fewest = min(fewest, run.arms[number].n)
        run.fewest = fewest

    def index(self, arm: Arm, run: Run) -> float:
        if arm.n == run.fewest < self.quota(run):
            return inf
        return arm.mean + sqrt(16 * arm.variance * log(run.t) / max(arm.n - 1, 1))

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if arm.score == inf:
            return f"{words.name(arm)} has {arm.n:.0f} rewards, and by now every arm needs {self.quota(run)}."
        return super().explain_choice(arm, run, words)
