from math import inf, sqrt
from typing import Literal

from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.proportions import ARM_STATE, update_proportions

STALE_SHARE = 1 / 250  # proportions are kept while the leader stays, until the rewards have grown by this share


class TrackAndStop(IndexPolicy):
    """Pulls the arms in the proportions that prove the leader soonest.

    Rule: each arm once. If any arm has at most √t - K/2 pulls, the least pulled. If leaders tie, one of them. Else
    the largest w* - pulls/t, w* being the proportions that make the leader's least evidence largest. It stops by the
    sequential test.
    Use: to name the best arm at a given risk. As the risk shrinks, no policy needs fewer pulls.
    Fails: early on its proportions follow noisy means, and between equal arms it seldom stops.
    Source: Garivier & Kaufmann 2016 (D-tracking).
    """

    name = "track-and-stop"
    title = "Track-and-Stop"
    score_name = "shortfall"
    score_is_reward = False
    usual_stop = "sequential"
    seeks_best_arm = True
    counts_pulls = True
    arm_state = ARM_STATE
    run_state = ("best", "leaders", "fewest", "solved_for", "solved_at")

    def prepare(self, run: Run) -> None:
        first = 0
        best = -inf
        leaders = 0
        fewest = inf
        for arm in run.arms:
            fewest = min(fewest, arm.pulls if arm.n else 0.0)
            if arm.mean > best:
                first = arm.number
                best = arm.mean
                leaders = 0
            leaders += arm.mean == best
        run.best = best
        run.leaders = leaders
        run.fewest = fewest
        is_stale = run.solved_for != first + 1 or run.learnt > run.solved_at * (1 + STALE_SHARE)
        if is_stale and leaders == 1 and fewest and run.k > 1 and not self.is_forced(run):
            update_proportions(run, run.arms[first], rounds=1 if run.solved_for == first + 1 else 2)
            run.solved_for = first + 1
            run.solved_at = run.learnt

    def start(self, arm: Arm, run: Run) -> None:
        arm.ratio = 1 / sqrt(run.k)

    def is_forced(self, run: Run) -> bool:
        return run.fewest <= sqrt(run.t) - run.k / 2

    def index(self, arm: Arm, run: Run) -> float:
        if self.is_forced(run):
            return -arm.pulls
        if run.leaders > 1:
            return 1.0 if arm.mean == run.best else 0.0
        return arm.share - arm.pulls / run.t

    def decides_by(self) -> Literal["estimate"]:
        return "estimate"

    def details(self, arm: Arm, run: Run) -> dict[str, float]:
        return {"w*": arm.share}

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if arm.n == 0:
            return super().explain_choice(arm, run, words)
        if self.is_forced(run):
            return f"{words.name(arm)} has had too few pulls to trust its mean."
        if run.leaders > 1:
            return f"{words.name(arm)} is one of {run.leaders:.0f} that tie for the lead."
        had = (arm.pulls - 1) / run.t
        return f"{words.name(arm)} is furthest behind its share: it should have {arm.share:.0%}, and has {had:.0%}."
