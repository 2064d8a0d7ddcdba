"""Posterior quantiles that follow a slowly changing posterior.

An exact Beta or Gamma tail costs as much as forty pulls. So each arm keeps an anchor: a point near the quantile, with
its exact tail and density. New rewards update both by recurrence, and a short series reaches the quantile from there,
to 3e-4 of the posterior's sd. The anchor moves only when the quantile has left it behind.

Shapes (a, b) mean Beta(a, b), and (a, 0) means Gamma(a). `side` is 1 for the upper tail and -1 for the lower.
"""

from math import erfc, exp, inf, lgamma, log, log1p, pi, sqrt

from bandit_core.maths.elementary import quick_log
from bandit_core.maths.posterior import beta_shapes
from bandit_core.policies.state import Arm, Run
from bandit_core.rewards import BOUNDED, GAUSSIAN, POISSON

ANCHOR_STATE = ("anchor", "anchor_tail", "anchor_density", "anchor_a", "anchor_b")
REACH = 0.135  # how far the series is trusted, in posterior sds
LONGEST_CATCH_UP = 40
NEARLY_NORMAL = 1e6  # from this shape on, a skew-corrected normal quantile is as accurate as the series


def normal_quantile(tail: float, near: float) -> float:
    """The z that has `tail` above it, by Newton's method from `near`."""
    z, step = near, 1.0
    while abs(step) > 1e-4:
        above = erfc(z / sqrt(2)) / 2
        step = log(above / tail) * above * sqrt(2 * pi) * exp(z * z / 2)
        z += step
    return z


def posterior_quantile(arm: Arm, run: Run, tail: float, z: float) -> float:
    """The mean that the arm exceeds with chance `tail`. z is the normal quantile of that tail."""
    if run.family == BOUNDED:
        a, b = beta_shapes(run, arm.n, arm.total)
        return run.width * _quantile(arm, a, b, 1.0, tail, z)
    if run.family == GAUSSIAN:
        return arm.mean + z * run.width * 0.5 / sqrt(arm.n)
    if run.family == POISSON:
        return _quantile(arm, 0.5 + arm.total, 0.0, 1.0, tail, z) / arm.n
    return arm.total / _quantile(arm, arm.n, 0.0, -1.0, tail, z)


def _quantile(arm: Arm, a: float, b: float, side: float, tail: float, z: float) -> float:
    mean, variance, end = (a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1)), 1.0) if b else (a, a, inf)
    sd = sqrt(variance)
    if a > NEARLY_NORMAL and not 0 < b <= NEARLY_NORMAL:
        return mean + side * z * sd + (z * z - 1) / 3 * ((1 - 2 * mean) / (a + b) if b else 1.0)
    exact = (a == arm.anchor_a and b == arm.anchor_b) or _catch_up(arm, a, b, side)
    if not exact and not (arm.anchor and 0 < side * (arm.anchor - mean) < (z + 2) * sd):
        arm.anchor = mean + side * min(z * sd, 0.5 * (end - mean if side > 0 else mean))
    for _ in range(50):
        if not exact:
            _drop_anchor(arm, a, b, side)
        x = arm.anchor
        hazard = arm.anchor_density / arm.anchor_tail
        step = quick_log(arm.anchor_tail / tail) / hazard
        if abs(step) < REACH * min(sd, x, end - x):
            return x + side * _refine(step, hazard, x, a, b, side)
        arm.anchor = min(max(x + side * min(max(step, -2 * sd), 2 * sd), 0.1 * x), 0.1 * x + 0.9 * end, end - 1e-15)
        exact = False
    return x


def _refine(step: float, hazard: float, x: float, a: float, b: float, side: float) -> float:
    """Newton's step on the log of the tail, with the next two terms of its series."""
    near, far = 1 / x, 1 / (1 - x) if b else 0.0
    slope = side * ((a - 1) * near - ((b - 1) * far if b else 1.0)) + hazard
    bend = (a - 1) * near * near + (b - 1) * far * far
    return step * (1 - step * (slope * 0.5 - step * (2 * slope * slope + bend - hazard * slope) * (1 / 6)))


def _catch_up(arm: Arm, a: float, b: float, side: float) -> bool:
    """Carry the anchor's tail and density over to new shapes, if they have grown by a few whole numbers."""
    x, tail, density, old_a, old_b = arm.anchor, arm.anchor_tail, arm.anchor_density, arm.anchor_a, arm.anchor_b
    more_a, more_b = int(a - old_a), int(b - old_b)
    if old_a == 0 or more_a + more_b > LONGEST_CATCH_UP or old_a + more_a != a or old_b + more_b != b:
        return False
    for _ in range(more_a):
        tail += side * density * x * (1 - x if b else 1.0) / old_a
        density *= x * (old_a + old_b if b else 1.0) / old_a
        old_a += 1
    for _ in range(more_b):
        tail -= density * x * (1 - x) / old_b
        density *= (1 - x) * (old_a + old_b) / old_b
        old_b += 1
    if not 1e-3 * arm.anchor_tail < tail < 0.9:
        return False
    arm.anchor_tail, arm.anchor_density, arm.anchor_a, arm.anchor_b = tail, density, a, b
    return True


def _drop_anchor(arm: Arm, a: float, b: float, side: float) -> None:
    """Work out the exact density and tail at the anchor. Each expansion is used on the side where it converges."""
    x = arm.anchor
    if b:
        weight = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x))
        upper = x > (a + 1) / (a + b + 2)
        part = _beta_fraction(b, a, 1 - x) if upper else _beta_fraction(a, b, x)
    else:
        weight = exp(a * log(x) - x - lgamma(a))
        upper = x > a + 1
        part = _upper_gamma_fraction(a, x) if upper else _lower_gamma_series(a, x)
    arm.anchor_tail = weight * part if upper == (side > 0) else 1 - weight * part
    arm.anchor_density = weight / (x * (1 - x) if b else x)
    arm.anchor_a, arm.anchor_b = a, b


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete Beta function (DLMF 8.17.22), by Lentz's method."""
    c, d = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    value = d
    for m in range(1, 10_000):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        c, d = 1 + even / c, 1 / (1 + even * d)
        value *= c * d
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        c, d = 1 + odd / c, 1 / (1 + odd * d)
        value *= c * d
        if abs(c * d - 1) < 1e-9:
            break
    return value / a


def _upper_gamma_fraction(a: float, x: float) -> float:
    c, d = inf, 1 / (x + 1 - a)
    value = d
    for m in range(1, 10_000):
        numerator, denominator = m * (a - m), x + 2 * m + 1 - a
        c, d = denominator + numerator / c, 1 / (denominator + numerator * d)
        value *= c * d
        if abs(c * d - 1) < 1e-9:
            break
    return value


def _lower_gamma_series(a: float, x: float) -> float:
    term = total = 1 / a
    while term > 1e-11 * total:
        a += 1
        term *= x / a
        total += term
    return total
