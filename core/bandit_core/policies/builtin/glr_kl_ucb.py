from math import inf, log, sqrt

from bandit_core.hooks.hooked import parameter
from bandit_core.maths.elementary import quick_log
from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.divergence import divergence, flatness, kl_bound


def splits_kept(steps: int) -> int:
    """Two for each power of two: the latest odd multiples of it. So splits thin out with age, and memory stays flat."""
    count = 0
    while steps:
        count = count + 2
        steps = steps >> 1
    return count


class GLRKLUCB(IndexPolicy):
    """KL-UCB that detects a change in an arm, and then starts that arm afresh.

    Rule: KL-UCB on each arm's rewards and steps since its restart, with a share of forced pulls in turn. An arm
    restarts when a split j of its n rewards has j·d(first mean, m) + (n-j)·d(second mean, m) ≥ ln(3n^1.5/δ).
    Use: on arms that switch abruptly, at unknown times.
    Fails: slow drift is noticed late, and so is a change in an arm that is seldom pulled.
    Source: Besson, Kaufmann, Maillard & Seznec 2022.
    """

    name = "glr-kl-ucb"
    title = "GLR-KL-UCB"
    score_name = "bound"
    arm_state = ("count", "sum", "estimate", "restarted_at")

    delta: float | None = parameter(None, "The chance of a false alarm. Empty: 1/√T.", symbol="δ", gt=0, le=1)
    explore: float = parameter(0.01, "The share of pulls that go to the arms in turn.", ge=0, le=1)

    def revision(self) -> int:
        return 2

    def memory_size(self, arms: int, steps: int) -> int:
        return 2 * splits_kept(steps) * arms

    def index(self, arm: Arm, run: Run) -> float:
        steps = max(run.t - arm.restarted_at, 1.0)
        return kl_bound(run, arm.estimate, quick_log(steps) / arm.count) if arm.count else inf

    def forced(self, run: Run) -> bool:
        return int(run.s * self.explore) > int(run.t * self.explore)

    def choose(self, run: Run, winner: int) -> int:
        return int(run.t * self.explore) % run.k if self.forced(run) else winner

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        arm.count += 1
        arm.sum += reward
        arm.estimate = arm.sum / arm.count
        first = 2 * splits_kept(run.horizon) * arm.number
        splits = range(first, first + 2 * splits_kept(int(arm.count)), 2)
        if self.changed(arm, run, splits):
            arm.count = arm.sum = 0
            arm.restarted_at = run.s
            for slot in splits:
                run.memory[slot] = 0
        else:
            slot = first
            n = int(arm.count)
            while not n & 1:
                slot = slot + 4
                n = n >> 1
            slot += n & 2
            run.memory[slot] = arm.count
            run.memory[slot + 1] = arm.sum

    def changed(self, arm: Arm, run: Run, splits: range) -> bool:
        n = arm.count
        m = arm.estimate
        threshold = log(3 * n * sqrt(n)) + (log(run.horizon) / 2 if self.delta is None else -log(self.delta))
        for slot in splits:
            j = run.memory[slot]
            first_sum = run.memory[slot + 1]
            if j == 0:
                continue
            early = first_sum / j
            late = (arm.sum - first_sum) / (n - j)
            # A cheap ceiling on the statistic rules out nearly every split.
            possible = n * (first_sum - j * m) ** 2 > threshold * flatness(run, m, min(early, late)) * j * (n - j)
            if possible and j * divergence(run, early, m) + (n - j) * divergence(run, late, m) >= threshold:
                return True
        return False

    def answer_score(self, arm: Arm, run: Run) -> float:
        return arm.estimate if arm.count else -inf

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if self.forced(run):
            return f"It is the turn of {words.name(arm)} for a forced check."
        if arm.n and not arm.count:
            return f"{words.name(arm)} has just restarted, so it goes first."
        return super().explain_choice(arm, run, words)

    def explain_update(self, before: Arm, after: Arm, run: Run, reward: float, words: Words) -> str:
        if after.count == 0:
            return f"A change is detected: the arm forgets its {before.count + 1:,.0f} rewards."
        return words.update(before.estimate, reward, f"/ {after.count:.0f}", after.estimate)
