from math import ceil, floor, log, log1p, sqrt

from bandit_core.hooks.hooked import parameter
from bandit_core.maths.elementary import quick_log
from bandit_core.policies.contract import ScaledPolicy
from bandit_core.policies.narration import Words
from bandit_core.policies.state import Arm, Run


class UCB2(ScaledPolicy):
    """UCB in epochs of growing length.

    Rule: τ(r) = ⌈(1+α)^r⌉, for an arm that has had r epochs. The largest m + b·√((1+α) ln(e·t/τ(r)) / 2τ(r)) is pulled
    τ(r+1) - τ(r) times. An empty epoch costs no pull.
    Use: for less regret than UCB1, or when switching arms has a cost.
    Fails: with a large α, a long epoch on a poor arm cannot be cut short.
    Source: Auer, Cesa-Bianchi & Fischer 2002.
    """

    name = "ucb2"
    title = "UCB2"
    arm_state = ("tau",)
    run_state = ("current", "left", "length")

    alpha: float = parameter(0.1, "How fast the epochs grow.", symbol="α", ge=1e-6, le=1)

    def start(self, arm: Arm, run: Run) -> None:
        arm.tau = 1

    def index(self, arm: Arm, run: Run) -> float:
        return arm.mean + run.width * sqrt((1 + self.alpha) * (1 + quick_log(run.t / arm.tau)) / (2 * arm.tau))

    def choose(self, run: Run, winner: int) -> int:
        if run.left == 0:
            arm = run.arms[winner]
            run.length = self.next_tau(arm.tau) - arm.tau if arm.n else 1.0
            arm.tau += run.length if arm.n else 0.0
            run.current = winner
            run.left = run.length
        run.left -= 1
        return int(run.current)

    def next_tau(self, tau: float) -> float:
        """The next τ that is larger, which skips the empty epochs."""
        r = float(floor(log(tau) / log1p(self.alpha)))
        while (1 + self.alpha) ** r <= tau:
            r += 1
        return float(ceil((1 + self.alpha) ** r))

    def explain_choice(self, arm: Arm, run: Run, words: Words) -> str:
        if run.left + 1 < run.length:
            return f"{words.name(arm)} is at pull {run.length - run.left:,.0f} of an epoch of {run.length:,.0f}."
        return super().explain_choice(arm, run, words)
