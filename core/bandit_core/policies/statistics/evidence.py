"""How surely one arm beats another, and how sure is sure enough."""

from math import inf, log

from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.divergence import divergence


def evidence(run: Run, a: Arm, b: Arm) -> float:
    """Z(a, b): the log of how much likelier their rewards are if a beats b. It is 0 unless a is ahead."""
    return evidence_between(run, a.n, a.mean, b.n, b.mean)


def evidence_between(run: Run, n_a: float, mean_a: float, n_b: float, mean_b: float) -> float:
    pooled = mean_b + (mean_a - mean_b) * (n_a / max(n_a + n_b, 1.0))  # in a form that keeps the digits of large means
    z = n_a * divergence(run, mean_a, pooled) + n_b * divergence(run, mean_b, pooled)
    return max(z, 0.0) if (n_a > 0) & (n_b > 0) & (mean_a > mean_b) else 0.0


def threshold(run: Run) -> float:
    """β: Garivier and Kaufmann's working threshold, at δ = risk/2."""
    return log(2 * (1 + log(max(run.learnt, 1))) / run._risk)


def leader(run: Run) -> Arm:
    """The arm with the best observed mean. Ties are broken at random."""
    best = 0
    top = -inf
    ties = 0
    for arm in run.arms:
        if arm.n and arm.mean >= top:
            ties = ties + 1 if arm.mean == top else 1
            top = arm.mean
            if ties == 1 or run.random() * ties < 1:
                best = arm.number
    return run.arms[best]
