from math import ceil, log2

from bandit_core.policies.builtin.racing import Race
from bandit_core.policies.state import Arm, Run


class SequentialHalving(Race):
    """A knock-out: each round gets the same share of a fixed budget, and the worse half leaves.

    Rule: ⌈log₂K⌉ rounds. With L alive, each gets max(1, ⌊T/(L⌈log₂K⌉)⌋) pulls, and the ⌈L/2⌉ best of that round stay.
    Use: to pick a good arm from very many with a fixed budget.
    Fails: each round forgets the earlier ones, which wastes pulls when there are few arms.
    Source: Karnin, Koren & Somekh 2013.
    """

    name = "sequential-halving"
    title = "Halving"
    arm_state = (*Race.arm_state, "earlier_n", "earlier_total")

    def set_goal(self, arm: Arm, run: Run) -> None:
        rounds = max(1, ceil(log2(run.k)))
        arm.earlier_n = arm.n
        arm.earlier_total = arm.total
        arm.goal = arm.n + max(1, run.horizon // (int(run.live) * rounds))

    def form_of(self, arm: Arm) -> float:
        return (arm.total - arm.earlier_total) / (arm.n - arm.earlier_n)

    def end_round(self, run: Run) -> None:
        self.drop_worst(run, int(run.live) // 2)
