from math import ceil, inf, pow

from bandit_core.common.limits import MAX_STEPS
from bandit_core.hooks.hooked import parameter
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run


class ExploreThenCommit(IndexPolicy):
    """Test every arm equally, then ship the winner: the classic A/B test.

    Rule: the arms in turn until each has shown `pulls` rewards, then the best mean, never revised.
    Use: when the test must have an end, or as the yardstick for a bandit.
    Fails: a short test ships the wrong arm for good, and a long one wastes pulls.
    Source: Lattimore & Szepesvári 2020.
    """

    name = "explore-then-commit"
    title = "A/B test"
    score_name = "estimate"
    run_state = ("tested", "committed", "shipped", "committed_mean")

    pulls: int | None = parameter(None, "Test pulls of each arm. Empty: (T/K)^⅔.", symbol="n", ge=1, le=MAX_STEPS)

    def test_size(self, run: Run) -> int:
        if self.pulls is None:
            return ceil(pow(run.horizon / run.k, 2 / 3))
        return self.pulls

    def index(self, arm: Arm, run: Run) -> float:
        return arm.mean

    def choose(self, run: Run, winner: int) -> int:
        if run.tested == run.k and not run.committed:
            run.committed = True
            run.shipped = winner
            run.committed_mean = run.arms[winner].mean
        return int(run.shipped) if run.committed else run.t % run.k

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        run.tested += arm.n == self.test_size(run)

    def answer_score(self, arm: Arm, run: Run) -> float:
        if run.committed:
            return 1.0 if arm.number == run.shipped else 0.0
        return arm.mean if arm.n else -inf

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if run.committed:
            return f"{words.name(arm)} won the test and is kept for good."
        return f"It is the turn of {words.name(arm)}: each arm is tested {self.test_size(run):,} times."
