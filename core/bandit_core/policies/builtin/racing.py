"""What the policies share that pull arms in turn, and drop some after each round."""

from math import inf
from typing import ClassVar, Literal

from bandit_core.policies.contract import IndexPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run
from bandit_core.worlds.reward_model import RewardModel


class Race(IndexPolicy):
    """A round ends when each live arm has its `goal` of rewards. While those are late, the turns go on."""

    score_name = "turn"
    score_is_reward = False
    seeks_best_arm = True
    counts_pulls = True
    arm_state: ClassVar[tuple[str, ...]] = ("out", "goal", "form")  # `out` is the step at which it was dropped
    run_state: ClassVar[tuple[str, ...]] = ("live", "waiting")

    def set_goal(self, arm: Arm, run: Run) -> None:
        raise NotImplementedError

    def end_round(self, run: Run) -> None:
        raise NotImplementedError

    def form_of(self, arm: Arm) -> float:
        """What it is judged by."""
        return arm.mean

    def start(self, arm: Arm, run: Run) -> None:
        run.live = run.k
        run.waiting = run.k
        self.set_goal(arm, run)

    def index(self, arm: Arm, run: Run) -> float:
        return -inf if arm.out else arm.goal - arm.pulls

    def learn(self, arm: Arm, run: Run, reward: float) -> None:
        if not arm.out and arm.n == arm.goal:
            run.waiting -= 1
        while run.waiting == 0 and run.live > 1:
            self.end_round(run)
            for other in run.arms:
                if not other.out:
                    self.set_goal(other, run)
                    run.waiting += other.n < other.goal

    def drop_worst(self, run: Run, count: int) -> None:
        """Ties are broken at random."""
        for arm in run.arms:
            arm.form = inf if arm.out else self.form_of(arm)
        cut, below, level = _lowest_of_rank(run, count)
        to_drop = count - below  # of those that are level with the cut
        for arm in run.arms:
            if arm.form == cut:
                is_dropped = run.random() * level < to_drop
                arm.out = run.s if is_dropped else 0
                to_drop -= is_dropped
                level -= 1
            elif arm.form < cut:
                arm.out = run.s
        run.live -= count

    def answer_score(self, arm: Arm, run: Run) -> float:
        return arm.mean if arm.n and not arm.out else -inf

    def tries_each_arm(self, model: RewardModel) -> bool:
        return False

    def decides_by(self) -> Literal["estimate"]:
        return "estimate"

    def is_out(self, arm: Arm, run: Run) -> bool:
        return bool(arm.out)

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if run.live == 1:
            return f"{words.name(arm)} is the only one left."
        return f"It is the turn of {words.name(arm)}, one of {run.live:,.0f} still in the race."

    def explain_update(self, before: Arm, after: Arm, run: Run, reward: float, words: Words) -> str:
        update = super().explain_update(before, after, run, reward, words)
        dropped = [arm for arm in run.arms if arm.out == run.s] if run.live < run.k <= 1000 else []
        if len(dropped) == 1:
            return f"{words.name(dropped[0])} drops out. {update}"
        return f"{len(dropped)} arms drop out. {update}" if dropped else update


def _lowest_of_rank(run: Run, rank: int) -> tuple[float, int, int]:
    """The form of this rank from the bottom, how many arms are below it, and how many level. It is quickselect."""
    low = -inf
    high = inf
    pivot = inf
    for arm in run.arms:
        pivot = min(pivot, arm.form)
    while True:
        below = 0
        level = 0
        for arm in run.arms:
            below += arm.form < pivot
            level += arm.form == pivot
        if below < rank <= below + level:
            return pivot, below, level
        if below >= rank:
            high = pivot
        else:
            low = pivot
        candidates = 0
        for arm in run.arms:
            if low < arm.form < high:
                candidates += 1
                if run.random() * candidates < 1:
                    pivot = arm.form
