from math import inf

from bandit_core.common.text import number
from bandit_core.maths.elementary import quick_log
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.divergence import divergence


class IMED(IndexPolicy):
    """Pulls the arm with the least evidence against it.

    Rule: the smallest n·d(m, best m) + ln n.
    Use: for regret like KL-UCB+ with no equation to solve.
    Fails: it trusts the reward model, and assumes that the arms stay as they are.
    Source: Honda & Takemura 2015.
    """

    name = "imed"
    title = "IMED"
    score_name = "-evidence"
    score_is_reward = False
    run_state = ("best",)

    def prepare(self, run: Run) -> None:
        run.best = run.best_estimate()

    def index(self, arm: Arm, run: Run) -> float:
        return -(arm.n * divergence(run, arm.mean, run.best) + quick_log(arm.n))

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if arm.score == inf:
            return super().explain_choice(arm, run, words)
        return f"{words.name(arm)} has the least evidence against it: n·d + ln n = {number(-arm.score)}."
