"""Posterior quantiles that follow a slowly changing posterior.

An exact Beta or Gamma tail costs as much as forty pulls. So each arm keeps an anchor: a point near the quantile, with
its exact tail and density. New rewards update both by recurrence, and a short series reaches the quantile from there,
to 3e-4 of the posterior's sd. The anchor moves only when the quantile has left it behind.

Shapes (a, b) mean Beta(a, b), and (a, 0) means Gamma(a). `side` is 1 for the upper tail and -1 for the lower.
"""

from math import erfc, exp, inf, log, log1p, pi, sqrt

from bandit_core.maths.special import lgamma
from bandit_core.policies.state import Arm, Run
from bandit_core.policies.statistics.posterior import beta_shapes, with_prior
from bandit_core.worlds.reward_model import BOUNDED, GAUSSIAN, POISSON

RUN_STATE = ("z", "z_tail")
ARM_STATE = (
    "anchor",
    "anchor_a",
    "anchor_b",
    "anchor_tail",
    "anchor_density",
    # The series around it.
    "log_tail",
    "first_term",
    "second_term",
    "third_term",
    "fourth_term",
    "reach",
)
REACH = 0.2  # how far the series is trusted, in posterior sds
LONGEST_CATCH_UP = 40
NEARLY_NORMAL = 1e6  # from this shape on, a skew-corrected normal quantile is as accurate as the series


def posterior_quantile(arm: Arm, run: Run, tail: float) -> float:
    """The mean that the arm exceeds with chance `tail`. The policy must declare ARM_STATE and RUN_STATE."""
    if run.family == BOUNDED:
        a, b = beta_shapes(run, arm.n, arm.total)
        return run.width * _quantile(arm, run, a, b, 1.0, tail)
    count, total = with_prior(run, arm.n, arm.total)
    if run.family == GAUSSIAN:
        return total / count + _normal_quantile(run, tail) * run.width * 0.5 / sqrt(count)
    if run.family == POISSON:
        return _quantile(arm, run, total, 0.0, 1.0, tail) / count
    return total / _quantile(arm, run, count, 0.0, -1.0, tail)


def _normal_quantile(run: Run, tail: float) -> float:
    """The z that has `tail` above it, by Newton's method from the last one."""
    step = 0.0 if run.z_tail == tail else 1.0
    while abs(step) > 1e-4:
        above = erfc(run.z / sqrt(2)) / 2
        step = min(log(above / tail) * above * sqrt(2 * pi) * exp(run.z**2 / 2), 2.0)
        run.z = run.z + step
        run.z_tail = tail
    return run.z


def _quantile(arm: Arm, run: Run, a: float, b: float, side: float, tail: float) -> float:
    if a > NEARLY_NORMAL and not 0 < b <= NEARLY_NORMAL:
        (mean, sd) = _moments(a, b)
        z = _normal_quantile(run, tail)
        return mean + side * z * sd + (z * z - 1) / 3 * ((1 - 2 * mean) / (a + b) if b else 1.0)
    log_tail = log(tail)
    if a != arm.anchor_a or b != arm.anchor_b:
        if not _catch_up(arm, a, b, side):
            _drop_anchor(arm, _first_guess(arm.anchor, a, b, side, _normal_quantile(run, tail)), a, b, side)
        _expand(arm, a, b, side)
    for _ in range(50):
        step = (arm.log_tail - log_tail) * arm.first_term  # Newton's, on the log of the tail
        move = step * (1 + step * (arm.second_term + step * (arm.third_term + step * arm.fourth_term)))
        if abs(step) < arm.reach:
            return arm.anchor + side * move
        x = arm.anchor
        limit = 2 * _moments(a, b)[1]
        end = 1.0 if b else inf
        move = move if abs(step) < 3 * arm.reach else min(max(step, -limit), limit)
        _drop_anchor(arm, min(max(x + side * move, 0.1 * x), 0.1 * x + 0.9 * end, end - 1e-15), a, b, side)
        _expand(arm, a, b, side)
    return arm.anchor


def _moments(a: float, b: float) -> tuple[float, float]:
    """The mean and the sd."""
    return (a / (a + b), sqrt(a * b / (a + b + 1)) / (a + b)) if b else (a, sqrt(a))


def _first_guess(old: float, a: float, b: float, side: float, z: float) -> float:
    mean, sd = _moments(a, b)
    if old and 0 < side * (old - mean) < (z + 2) * sd:
        return old
    room_above = 1 - mean if b else inf
    room = mean if side < 0 else room_above
    return mean + side * min(z * sd, 0.5 * room)


def _expand(arm: Arm, a: float, b: float, side: float) -> None:
    """The series of -ln(tail) around the anchor, inverted. It follows from the derivatives of ln(density)."""
    x = arm.anchor
    hazard = arm.anchor_density / arm.anchor_tail
    near = 1 / x
    far = 1 / (1 - x) if b else 0.0
    c0 = side * ((a - 1) * near - ((b - 1) * far if b else 1.0)) + hazard  # the slope of ln(hazard), and its own two
    c1 = hazard * c0 - (a - 1) * near**2 - (b - 1) * far**2
    c2 = hazard * (c0**2 + c1) + 2 * side * ((a - 1) * near**3 - (b - 1) * far**3)
    second = c0 / 2
    third = (c0**2 + c1) * (1 / 6)
    fourth = (c0**3 + 3 * c0 * c1 + c2) * (1 / 24)
    arm.log_tail = log(arm.anchor_tail)
    arm.first_term = 1 / hazard
    arm.second_term = -second
    arm.third_term = 2 * second**2 - third
    arm.fourth_term = 5 * second * (third - second**2) - fourth
    arm.reach = REACH * min(_moments(a, b)[1], 0.5 * x, 1 - x if b else inf)


def _catch_up(arm: Arm, a: float, b: float, side: float) -> bool:
    """Carry the anchor's tail and density over to new shapes, if they have grown by a few whole numbers."""
    x = arm.anchor
    tail = arm.anchor_tail
    density = arm.anchor_density
    old_a = arm.anchor_a
    old_b = arm.anchor_b
    more_a = int(a - old_a)
    more_b = int(b - old_b)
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
    arm.anchor_tail = tail
    arm.anchor_density = density
    arm.anchor_a = a
    arm.anchor_b = b
    return True


def _drop_anchor(arm: Arm, x: float, a: float, b: float, side: float) -> None:
    """Work out the exact density and tail at the anchor. Each expansion is used on the side where it converges."""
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
    arm.anchor = x
    arm.anchor_a = a
    arm.anchor_b = b


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete Beta function (DLMF 8.17.22), by Lentz's method."""
    c = 1.0
    d = 1 / (1 - (a + b) * x / (a + 1))
    value = d
    for m in range(1, 10_000):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        c = 1 + even / c
        d = 1 / (1 + even * d)
        value *= c * d
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        c = 1 + odd / c
        d = 1 / (1 + odd * d)
        value *= c * d
        if abs(c * d - 1) < 1e-9:
            break
    return value / a


def _upper_gamma_fraction(a: float, x: float) -> float:
    c = inf
    d = 1 / (x + 1 - a)
    value = d
    for m in range(1, 10_000):
        numerator = m * (a - m)
        denominator = x + 2 * m + 1 - a
        c = denominator + numerator / c
        d = 1 / (denominator + numerator * d)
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
