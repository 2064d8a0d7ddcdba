"""The proportions of pulls that make the leader's least evidence grow fastest (Garivier & Kaufmann 2016).

Let x be an arm's pulls for each of the leader's. At the optimum, every arm's evidence for a pull of the leader is the
same y, and Σ d(leader, pooled) / d(arm, pooled) = 1. For Gaussian rewards those read c·x/(1+x) = y and Σ x² = 1, which
take no logarithm to solve. Other rewards follow the same form with a slowly changing c, and a skew that multiplies x².
So each round fits both at the current x, and solves that form.
"""

from math import inf, sqrt

from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.divergence import divergence

ARM_STATE = ("share", "ratio", "gap", "skew")  # w*, x, c and the skew


def update_proportions(run: Run, best: Arm, rounds: int) -> float:
    """Leave w* in each arm's `share`, starting from the last ratios. Returns the least evidence for each pull."""
    evidence = 0.0
    for _ in range(rounds):
        least_gap = inf
        its_skew = 1.0
        for arm in run.arms:
            if arm.number != best.number:
                _fit(run, best, arm)
                if arm.gap < least_gap:
                    least_gap = arm.gap
                    its_skew = arm.skew
        evidence = least_gap * _solve(run, best, least_gap, start=1 / (1 + sqrt(its_skew)))
    best.ratio = 1.0
    total = 0.0
    for arm in run.arms:
        total += arm.ratio
    for arm in run.arms:
        arm.share = arm.ratio / total
    return evidence / total


def _fit(run: Run, best: Arm, arm: Arm) -> None:
    x = min(max(arm.ratio, 1e-3), 1e3)
    pooled = best.mean + (arm.mean - best.mean) * (x / (1 + x))
    of_best = max(divergence(run, best.mean, pooled), 1e-30)
    of_arm = max(divergence(run, arm.mean, pooled), 1e-30)
    arm.gap = (of_best + x * of_arm) * (1 + x) / x
    arm.skew = min(max(of_best / (of_arm * x * x), 1e-3), 1e3)


def _solve(run: Run, best: Arm, least_gap: float, start: float) -> float:
    """y as a share of the least gap. Newton's method on the root of the sum closes in on it from above."""
    y = start
    for _ in range(4):
        total = 0.0
        slope = 0.0
        for arm in run.arms:
            if arm.number != best.number:
                inverse = 1 / (arm.gap / least_gap - y)
                x = y * inverse
                arm.ratio = x
                total += arm.skew * x * x
                slope += arm.skew * x * (1 + x) * inverse
        y -= (total - sqrt(total)) / max(slope, 1e-300)
    return y
