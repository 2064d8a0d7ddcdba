"""Each reward model's posterior of an arm's mean, and draws from it."""

from math import inf, sqrt

from bandit_core.maths.elementary import quick_exp, quick_log
from bandit_core.policies.state import Run
from bandit_core.worlds.reward_model import BOUNDED, GAUSSIAN, POISSON


def beta_shapes(run: Run, n: float, total: float) -> tuple[float, float]:
    """The prior's successes and failures, plus those of n bounded rewards that sum to `total`."""
    successes = total * run.trials / run.width
    failures = max(n * run.trials - successes, 0.0)
    return run._prior_total + successes, (run._prior_weight - run._prior_total) + failures


def with_prior(run: Run, n: float, total: float) -> tuple[float, float]:
    """The count and the sum of unbounded rewards, with those that the prior is worth."""
    return n + run._prior_weight, total + run._prior_total


def posterior_draw(run: Run, n: float, total: float) -> float:
    """One draw of the mean of an arm whose n rewards sum to `total`."""
    if run.family == BOUNDED:
        a, b = beta_shapes(run, n, total)
        if run._has_weak_prior:
            return run.width * run.beta(a, b)
        wins = _gamma(run, a)
        return run.width * wins / (wins + _gamma(run, b))
    count, all_rewards = with_prior(run, n, total)
    if run.family == GAUSSIAN:
        draw = all_rewards / count + run.width * 0.5 / sqrt(count) * run.normal()
    elif run.family == POISSON:
        draw = _small_gamma(run, all_rewards) / count
    else:
        draw = all_rewards / max(_small_gamma(run, count), 1e-200)
    return draw if count > 0 else inf  # with neither a reward nor a prior, the arm goes first


def _gamma(run: Run, shape: float) -> float:
    """Marsaglia and Tsang's sampler, for shape ≥ 1, in a form that can vectorise.

    A retry loop cannot. So where repeating an index is the same as repeating its draws, this makes one try and the
    engine repeats the few indices that were rejected.
    """
    d = shape - 1 / 3
    while True:
        z = run.normal()
        log_u = quick_log(run.random())
        root = max(1 + z / sqrt(9 * d), 0.0)
        v = root * root * root
        # Shape 1 is common, is rejected most often, and is simply exponential.
        rejected = (shape != 1) & (log_u > z * z * 0.5 + d * (1 - v + quick_log(v)))
        if run._defers_rejections:
            run._rejected += rejected
        if run._defers_rejections or not rejected:
            return -log_u if shape == 1 else d * v


def _small_gamma(run: Run, shape: float) -> float:
    """For any shape > 0."""
    return _gamma(run, shape + 1) * quick_exp(quick_log(run.random()) / shape)
