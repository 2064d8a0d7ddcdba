"""Draws from each reward model's posterior of an arm's mean."""

from math import sqrt

from bandit_core.maths.elementary import quick_exp, quick_log
from bandit_core.policies.state import Run
from bandit_core.worlds.reward_model import BOUNDED, GAUSSIAN, POISSON


def beta_shapes(run: Run, n: float, total: float) -> tuple[float, float]:
    """1 + successes and 1 + failures, for n bounded rewards that sum to `total`."""
    successes = total * run.trials / run.width
    return 1 + successes, 1 + max(n * run.trials - successes, 0.0)


def posterior_draw(run: Run, n: float, total: float) -> float:
    """One draw of the mean of an arm whose n rewards sum to `total`."""
    if run.family == BOUNDED:
        a, b = beta_shapes(run, n, total)
        wins = _gamma(run, a)
        return run.width * wins / (wins + _gamma(run, b))
    if run.family == GAUSSIAN:
        return total / n + run.width * 0.5 / sqrt(n) * run.normal()
    if run.family == POISSON:
        return _small_gamma(run, 0.5 + total) / n
    return total / max(_small_gamma(run, n), 1e-200)


def _gamma(run: Run, shape: float) -> float:
    """Marsaglia and Tsang's sampler, for shape ≥ 1.

    Its retry loop stops the work from vectorising. So where an index is a plain formula, and repeating it is the same
    as repeating its draws, this makes one try and the engine repeats the few indices that were rejected.
    """
    d = shape - 1 / 3
    while True:
        z, log_u = run.normal(), quick_log(run.random())
        root = max(1 + z / sqrt(9 * d), 0.0)
        v = root * root * root
        # Shape 1 is common, is rejected most often, and is simply exponential.
        rejected = (shape != 1) & (log_u > z * z * 0.5 + d * (1 - v + quick_log(v)))
        if run.defers_rejections:
            run.rejected += rejected
        if run.defers_rejections or not rejected:
            return -log_u if shape == 1 else d * v


def _small_gamma(run: Run, shape: float) -> float:
    """For any shape > 0."""
    return _gamma(run, shape + 1) * quick_exp(quick_log(run.random()) / shape)
