"""The Kullback-Leibler divergence of each reward model, and its inverse."""

from math import sqrt

from bandit_core.maths.elementary import quick_exp, quick_log
from bandit_core.policies.state import Run
from bandit_core.worlds.reward_model import BOUNDED, GAUSSIAN, POISSON

TINY = 1e-200


def divergence(run: Run, m: float, q: float) -> float:
    """d(m, q): how well one reward tells an arm of mean m from an arm of mean q."""
    if run.family == BOUNDED:
        m = min(m / run.width, 1.0)
        q = q / run.width
        return run.trials * (m * quick_log(m / max(q, TINY)) + (1 - m) * quick_log((1 - m) / max(1 - q, TINY)))
    if run.family == GAUSSIAN:
        return 2 * ((m - q) / run.width) ** 2
    ratio = m / max(q, TINY)
    if run.family == POISSON:
        return q - m + m * quick_log(ratio)
    return ratio - 1 - quick_log(ratio)


def flatness(run: Run, q: float, lowest: float) -> float:
    """A v with d(m, q) ≤ (m - q)² / v for every m from `lowest` up: a ceiling that takes no logarithm."""
    if run.family == BOUNDED:
        return q * (run.width - q) / run.trials
    if run.family == GAUSSIAN:
        return run.width**2 / 2
    return q if run.family == POISSON else q * lowest


def kl_bound(run: Run, m: float, level: float) -> float:
    """The largest q with d(m, q) ≤ level."""
    # Two Halley steps from a close start give nine digits. Without a loop, the work vectorises across runs.
    positive = max(level, 1e-14)
    if run.family == BOUNDED:
        q = run.width * _bernoulli_bound(min(m * (1 / run.width), 1 - 1e-15), positive * (1 / run.trials))
    elif run.family == GAUSSIAN:
        q = m + run.width * sqrt(positive / 2)
    elif run.family == POISSON:
        start = m + positive * (2 / 3) + sqrt(2 * m * positive)
        q = start if positive < 1e-7 * m else _poisson_step(_poisson_step(start, m, positive), m, positive)
    else:
        y = min(1 + positive, sqrt(2 * positive) + positive * 0.4)
        q = m * quick_exp(_exponential_step(_exponential_step(y, positive), positive))
    return q if level > 0 else m


def _bernoulli_bound(m: float, level: float) -> float:
    """Solved for y = -ln(1 - q), in which the divergence is nearly straight as q nears 1."""
    m_log_m = m * quick_log(m)
    y_of_m = -quick_log(1 - m)
    stretch = 1 / (1 - m)
    w = level * stretch
    target = level - m_log_m + (1 - m) * y_of_m
    y = y_of_m + min(sqrt(2 * m * w) + w * (2 - m) * (1 / 3), w - m_log_m * stretch)
    return 1 - quick_exp(-_bernoulli_step(_bernoulli_step(y, m, target), m, target))


def _bernoulli_step(y: float, m: float, target: float) -> float:
    q = 1 - quick_exp(-y)
    excess = (1 - m) * y - m * quick_log(q) - target
    return y - excess * q * (q - m) / max((q - m) ** 2 - excess * m * (1 - q) * 0.5, TINY)


def _poisson_step(q: float, m: float, level: float) -> float:
    excess = q - m + m * quick_log(m / q) - level
    return q - excess * q * (q - m) / ((q - m) ** 2 - excess * m * 0.5)


def _exponential_step(y: float, level: float) -> float:
    """Solved for y = ln(q / m)."""
    ratio = quick_exp(-y)
    excess = ratio - 1 + y - level
    return y - excess * (1 - ratio) / ((1 - ratio) ** 2 - excess * ratio * 0.5)
