"""Samplers and solvers, against SciPy."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import optimize, special, stats

from bandit_core import Experiment, IndexPolicy, Replay, kl_bound, posterior_draw, run
from bandit_core.maths.elementary import quick_exp, quick_log
from bandit_core.worlds.reward_model import BOUNDED, EXPONENTIAL, POISSON

DIVERGENCES = {
    BOUNDED: lambda m, q: special.rel_entr(m, q) + special.rel_entr(1 - m, 1 - q),
    POISSON: special.kl_div,
    EXPONENTIAL: lambda m, q: m / q - 1 - np.log(m / q),
}


def test_exp_and_log_have_full_precision():
    values = np.random.default_rng(0).uniform(-700, 700, 500)
    assert [quick_exp(x) for x in values] == pytest.approx(np.exp(values), rel=1e-15, abs=0)
    assert [quick_log(x) for x in np.exp(values)] == pytest.approx(values, rel=1e-15)
    assert np.isnan(quick_exp(np.nan))


@pytest.mark.parametrize("family", DIVERGENCES)
@pytest.mark.parametrize("mean", [1e-6, 5e-4, 0.03, 0.5, 0.9, 0.9999])
def test_kl_bounds_match_a_bracketing_solver(family, mean):
    ceiling, model = 1 - 1e-16 if family == BOUNDED else 1e12, SimpleNamespace(family=family, width=1.0, trials=1.0)
    for level in np.geomspace(1e-7, 20, 15):
        excess = lambda q, level=level: DIVERGENCES[family](mean, q) - level  # noqa: E731
        exact = optimize.brentq(excess, mean, ceiling, xtol=1e-300, maxiter=999) if excess(ceiling) > 0 else 1
        assert kl_bound(model, mean, level) - mean == pytest.approx(exact - mean, rel=1e-7)


@pytest.mark.parametrize(
    ("scenario", "law"),
    [
        ({"rewards": "gaussian", "means": [3], "sd": 2}, stats.norm(3, 2)),
        ({"rewards": "exponential", "means": [3]}, stats.expon(scale=3)),
        ({"rewards": "bernoulli", "means": [0.3]}, stats.bernoulli(0.3)),
        *(({"rewards": "poisson", "means": [m]}, stats.poisson(m)) for m in (0.2, 11, 13, 4000, 1e11)),
        *(
            ({"means": [p], "trials": n}, stats.binom(n, p))
            for n, p in ((10, 0.1), (10, 0.9), (30, 0.5), (1000, 0.97), (10**6, 0.2))
        ),
    ],
)
def test_rewards_follow_their_law(scenario, law):
    rewards = run(Experiment(scenario=scenario, policy="uniform", runs=60_000, steps=1)).per_run("reward")
    points = np.unique(np.quantile(rewards, np.linspace(0.001, 0.999, 60), method="lower"))
    below = np.searchsorted(np.sort(rewards), points, "right") / len(rewards)
    assert np.abs(below - law.cdf(points)).max() < 1.95 / np.sqrt(len(rewards))  # Kolmogorov's 99.9% point


def posterior(scenario, n, mean):
    trials = scenario.get("trials", 1) / scenario.get("payouts", [1])[0]
    return {
        "bernoulli": lambda: stats.beta(1 + n * mean * trials, 1 + n - n * mean * trials, scale=1 / trials),
        "binomial": lambda: stats.beta(1 + n * mean, 1 + n * (trials - mean), scale=trials),
        "gaussian": lambda: stats.norm(mean, 1 / np.sqrt(n)),
        "poisson": lambda: stats.gamma(0.5 + n * mean, scale=1 / n),
        "exponential": lambda: stats.invgamma(n, scale=n * mean),
    }[scenario["rewards"]]()


@pytest.mark.parametrize(
    "scenario",
    [
        {"rewards": "bernoulli", "means": [0, 0.0005, 0.3]},
        {"rewards": "bernoulli", "means": [1, 0.9, 0.5], "batch": 150},
        {"rewards": "bernoulli", "means": [0.2, 0.5, 0.5], "payouts": [7, 3, 2]},
        {"rewards": "binomial", "means": [0.02, 0.1], "trials": 10},
        {"rewards": "binomial", "means": [0.5, 0.5001], "trials": 100_000},
        {"rewards": "gaussian", "means": [0, 0.2]},
        {"rewards": "poisson", "means": [0, 2, 2.1]},
        {"rewards": "poisson", "means": [5000, 5001]},
        {"rewards": "exponential", "means": [1, 3]},
    ],
)
def test_bayes_ucb_tracks_the_posterior_quantile(scenario):
    replay = Replay(Experiment(scenario=scenario, policy="bayes-ucb", steps=50_000))
    for step in np.unique(np.geomspace(5, 49_999, 40).astype(int)):
        before, after = replay.at(step), replay.step()
        for n, mean, score in zip(before.seen, np.nan_to_num(before.means), after.scores, strict=True):
            law = posterior(scenario, n, mean)
            assert score == pytest.approx(law.isf(1 / after.step), abs=3e-4 * (law.isf(0.16) - law.median()))


@pytest.mark.parametrize("rewards", ["bernoulli", "gaussian", "poisson", "exponential"])
def test_posterior_draws_follow_their_law(rewards):
    class Threshold(IndexPolicy):
        """Pulls the best arm exactly when a draw falls below `point`."""

        name = "threshold"
        point: float = 0.0
        total: float = 0.0

        def index(self, arm, run):
            return posterior_draw(run, 3.0, self.total) if arm.number == 0 else self.point

    scenario = {"rewards": rewards, "means": [0.1, 0.9]}
    cases = [(total, share) for total in (1e-9 if rewards == "exponential" else 0.0, 2.0) for share in (0.02, 0.5, 0.9)]
    lineup = [Threshold(point=posterior(scenario, 3, total / 3).ppf(share), total=total) for total, share in cases]
    results = run(Experiment(scenario=scenario, policy=lineup, runs=200, steps=502, score_from=3))
    for place, (_, share) in enumerate(cases):
        assert results.estimate("optimal", place).mean == pytest.approx(
            share, abs=4 * np.sqrt(share * (1 - share) / 1e5)
        )
