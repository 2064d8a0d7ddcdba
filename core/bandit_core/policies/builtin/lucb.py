from math import inf

from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.divergence import divergence, kl_bound
from bandit_core.policies.statistics.evidence import leader, threshold


class LUCB(IndexPolicy):
    """Pulls the leader and its most hopeful rival in pairs, until their bounds part.

    Rule: each arm once. Then the leader, and the other arm with the highest KL bound at level β/n. It stops when the
    leader's lower bound reaches that upper bound.
    Use: to name the best arm at a given risk, by a rule that is easy to explain.
    Fails: two separate bounds ask for about twice the pulls that the sequential test does.
    Source: Kaufmann & Kalyanakrishnan 2013 (KL-LUCB).
    """

    name = "lucb"
    title = "LUCB"
    score_name = "bound"
    seeks_best_arm = True
    run_state = ("rival", "rival_is_due")

    def index(self, arm: Arm, run: Run) -> float:
        return kl_bound(run, arm.mean, threshold(run) / arm.n)

    def choose(self, run: Run, winner: int) -> int:
        if run.arms[winner].n == 0:
            return winner
        if run.rival_is_due:
            run.rival_is_due = False
            return int(run.rival)
        first = leader(run)
        run.rival = winner if winner != first.number else self.runner_up(run, first)
        run.rival_is_due = True
        return first.number

    def runner_up(self, run: Run, first: Arm) -> int:
        best = first.number
        top = -inf
        ties = 0
        for arm in run.arms:
            if arm.number != first.number and arm.score >= top:
                ties = ties + 1 if arm.score == top else 1
                top = arm.score
                if ties == 1 or run.random() * ties < 1:
                    best = arm.number
        return best

    def clearance(self, run: Run, first: Arm, other: Arm) -> float:
        """It passes β just when the leader's lower bound passes the other's upper one."""
        bound = self.index(other, run) if other.n else inf
        return first.n * divergence(run, first.mean, bound) if bound < first.mean else 0.0

    def should_stop(self, run: Run) -> bool:
        first = leader(run)
        rival = run.arms[int(run.rival)]
        if rival.number != first.number and self.clearance(run, first, rival) < threshold(run):
            return False  # as nearly always, which spares the other arms' bounds
        return self.progress(run) >= threshold(run)

    def progress(self, run: Run) -> float:
        first = leader(run)
        least = inf
        for arm in run.arms:
            if arm.number != first.number:
                least = min(least, self.clearance(run, first, arm))
        return least

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if arm.n == 0:
            return super().explain_choice(arm, run, words)
        if run.rival_is_due:
            return f"{words.name(arm)} leads, so it is the first of this pair."
        return f"{words.name(arm)} is the second of this pair: of the leader's rivals, its bound reached furthest."

    def explain_stop(self, arm: Arm, run: Run, words: Words) -> str:
        return f"{words.name(arm)} is clear of every other arm's bound, even at its own worst."
