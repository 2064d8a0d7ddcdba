"""Kinds of reward, ways that arms move, priors, and worlds of a user's own."""

from math import exp, pi, sin
from pathlib import Path

import numpy as np
import pytest
from driving import make_app, synchronous, using
from scipy import stats
from test_docs import blocks

from bandit_core import Experiment, InputError, Motion, Replay, Rewards, Scenario, load_plugin, parameter, run

WORLD = "\n".join(blocks("your-world.md", "python"))
QUICK = ("--runs", 20, "--steps", 60)


def rewards_paid(scenario, steps=20_000):
    return np.array(
        [pull.reward for pull in Replay(Experiment(scenario=scenario, policy="uniform", steps=steps)).pulls()]
    )


def truth_at(scenario, *steps):
    replay = Replay(Experiment(scenario=scenario, policy="uniform", steps=max(steps)))
    return np.array([replay.at(step).truth for step in steps])


@pytest.mark.parametrize(
    ("scenario", "law"),
    [
        ({"rewards": "beta", "means": [0.25], "sd": 0.25}, stats.beta(0.5, 1.5)),
        ({"rewards": "beta", "means": [0.5], "sd": 0.05}, stats.beta(49.5, 49.5)),
        ({"rewards": "lognormal", "means": [10], "sd": 10}, stats.lognorm(np.sqrt(np.log(2)), scale=10 / np.sqrt(2))),
    ],
)
def test_rewards_have_the_given_mean_and_sd(scenario, law):
    assert (law.mean(), law.std()) == pytest.approx((scenario["means"][0], scenario["sd"]))
    assert stats.kstest(rewards_paid(scenario), law.cdf).pvalue > 0.001


@pytest.mark.parametrize("rewards", ["gaussian", "bernoulli", "poisson", "exponential", "beta", "lognormal"])
def test_drawn_means_lie_evenly_from_low_to_high(rewards):
    (means,) = truth_at({"rewards": rewards, "arms": 3000, "low": 0.2, "high": 0.5}, 1)
    assert stats.kstest(means, stats.uniform(0.2, 0.3).cdf).pvalue > 0.001


def test_a_season_multiplies_every_mean_and_combines_with_changes_and_tables():
    scenario = {"means": [0.2, 0.4], "season": 0.5, "period": 40, "change": {"step": 25, "means": [0.6, 0.1]}}
    factors = [1 + 0.5 * sin(2 * pi * step / 40) for step in (30, 1)]
    expected = [[0.3, 0.6], np.multiply([0.6, 0.1], factors[0]), np.multiply([0.2, 0.4], factors[1])]
    assert truth_at(scenario, 10, 30, 1) == pytest.approx(np.array(expected))
    Path("t.csv").write_text("ad,views,clicks\nA,100,10\nB,100,20\n")
    of_table = {"data": {"file": "t.csv", "truth": "observed"}, "season": 0.5, "period": 40}
    assert truth_at(of_table, 10)[0] == pytest.approx([0.15, 0.3])


def test_a_table_of_amounts_from_0_to_1_is_bounded(cli):
    Path("t.csv").write_text("A,B\n" + "".join(f"{row / 50},{(row / 50) ** 3}\n" for row in range(51)))
    assert cli("run", "--data", "t.csv", "--policy", "exp3", *QUICK).status == 0
    paid = rewards_paid({"data": {"file": "t.csv"}}, steps=2000)
    assert 0 <= paid.min() < 0.05 and 0.95 < paid.max() <= 1
    Path("t.csv").write_text("A,B\n0.5,0.25\n0.75,1.5\n")
    cli("run", "--data", "t.csv", "--policy", "exp3", *QUICK).assert_refused("bounded")


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ({"rewards": "beta", "means": [0.1], "sd": 0.4}, "below 0.3"),
        ({"rewards": "lognormal", "means": [0]}, "above 0"),
        ({"arms": 3, "low": 1}, "both low and high"),
        ({"arms": 3, "low": 2, "high": 1}, "at most high"),
        ({"rewards": "bernoulli", "arms": 3, "high": 2}, "from 0 to 1"),
        ({"means": [0.1], "low": 0}, "drawn per run"),
        ({"means": [0.1], "season": 0.5}, "needs a period"),
        ({"means": [0.9], "season": 0.5, "period": 10}, "peak"),
        ({"rewards": "bernoulli", "arms": 2, "high": 0.9, "season": 0.5, "period": 10}, "peak"),
        ({"means": [0.1], "change": {"step": 5, "means": [0.9]}, "season": 0.5, "period": 10}, "peak"),
        ({"rewards": "beta", "arms": 2, "sd": 2}, "below 0.5"),
        ({"means": [0.1], "motion": "drift"}, "give drift instead"),
    ],
)
def test_a_world_that_cannot_be_is_refused(scenario, words):
    with pytest.raises(InputError, match=words):
        Scenario(**scenario)


@pytest.mark.parametrize(
    ("scenario", "mean", "weight", "law"),
    [
        ({"means": [0.1, 0.2]}, 0.07, 70, lambda n, total: stats.beta(4.9 + total, 65.1 + n - total)),
        ({"means": [0.01, 0.2]}, 0.1, 1, lambda n, total: stats.beta(0.1 + total, 0.9 + n - total)),
        ({"means": [1, 2], "sd": 2}, 5, 3, lambda n, total: stats.norm((15 + total) / (3 + n), 2 / np.sqrt(3 + n))),
        ({"rewards": "poisson", "means": [1, 2]}, 5, 3, lambda n, total: stats.gamma(15 + total, scale=1 / (3 + n))),
        ({"rewards": "exponential", "means": [1, 2]}, 5, 3, lambda n, total: stats.invgamma(3 + n, scale=15 + total)),
    ],
)
def test_a_prior_is_worth_its_weight_in_rewards(scenario, mean, weight, law):
    policy = {"name": "bayes-ucb", "prior_mean": mean, "prior_weight": weight}
    replay = Replay(Experiment(scenario=scenario, policy=policy))
    for step in (1, 2, 3, 10, 50, 700):
        before, after = replay.at(step), replay.step()
        for n, observed, score in zip(before.seen, np.nan_to_num(before.means), after.scores, strict=True):
            posterior = law(n, n * observed)
            assert score == pytest.approx(posterior.isf(1 / after.step), abs=2e-3 * posterior.std())


def test_a_prior_keeps_the_users_sign_when_minimising():
    for scenario, mean in (({"means": [0.1, 0.2]}, 0.9), ({"means": [1, 2]}, 50)):
        policy = {"name": "thompson", "prior_mean": mean, "prior_weight": 1e8}
        moment = Replay(Experiment(scenario=scenario | {"goal": "minimize"}, policy=policy)).at(5)
        assert moment.scores == pytest.approx([mean, mean], abs=1e-3)


def test_regret_fixed_is_against_the_best_single_arm(cli):
    scenario = {"means": [1, 0], "change": {"step": 71, "means": [0, 1]}}
    results = run(Experiment(scenario=scenario, policy=["uniform", "sliding-window-ucb window=10"], runs=9, steps=100))
    for place in (0, 1):  # the first arm, the best single one, loses 30
        assert results.per_run("regret_fixed", place) == pytest.approx(results.per_run("regret", place) - 30)
    assert results.estimate("regret_fixed", 1).mean < 0
    steady = cli("run", *QUICK, "--json").json["policies"][0]
    assert steady["regret_fixed"] == steady["regret"]
    assert "Vs one arm" in cli("run", "switching", *QUICK).out and "Vs one arm" not in cli("run", *QUICK).out


def test_the_guides_worlds_pay_and_move_as_they_say():
    Path("world.py").write_text(WORLD)
    load_plugin("world.py")
    paid = rewards_paid({"rewards": "truncated", "means": [2], "cap": 3})
    assert paid.max() == 3 and (paid == 3).mean() == pytest.approx(exp(-1.5), abs=0.01)
    scenario = {"rewards": "truncated", "means": [4, 2], "cap": 3, "motion": "fading", "half_life": 10}
    means = np.array([1, 2])
    assert truth_at(scenario, 20)[0] == pytest.approx(means * (1 - np.exp(-3 / means)))


def test_a_users_world_is_the_same_uncompiled_in_a_sweep_and_from_a_file(cli):
    Path("world.py").write_text(WORLD)
    options = ("--plugin", "world.py", "--policy", "thompson", *QUICK, "--json")
    scenario = ("--scenario", 'rewards="truncated", means=[4, 2], motion="fading", half_life=10, drift=0.1')
    (compiled,) = cli("run", *options, *scenario, "--out", "r.json").json["policies"]
    assert cli("run", *options, *scenario, "--debug").json["policies"] == [pytest.approx(compiled)]
    swept = cli("sweep", *options, *scenario, "--over", "half_life=10,99").json["sweep"]
    assert swept[0]["mean"] == compiled["regret"] != swept[1]["mean"]
    Path("world.py").write_text(WORLD.replace("0.5 **", "0.25 **"))
    reopened = cli("run", "r.json", "--plugin", "world.py", "--json").json
    assert reopened["policies"] == [compiled] and "the code of its world" in reopened["verdict"][-1]


def test_a_users_world_can_equal_a_built_in_one():
    class Normal(Rewards):
        name = "normal"
        per_arm = ("noisiness",)
        noisiness: float | list[float] = parameter(1.0, "The sd.", ge=0)

        def reward(self, arm, run):
            return arm.mean + self.noisiness[arm.number] * run.normal()

        def largest_sd(self, means):
            return max(self.noisiness)

    class Rising(Motion):
        name = "rising"

        def move(self, arm, run):
            return arm.mean + arm.number

    paid = rewards_paid({"rewards": "normal", "means": [3], "noisiness": 2})
    assert stats.kstest(paid, stats.norm(3, 2).cdf).pvalue > 0.001
    scenario = {"rewards": "normal", "means": [3, 0], "noisiness": [1, 2], "motion": "rising"}
    assert truth_at(scenario, 1, 900, 2).tolist() == [[3, 0], [3, 899], [3, 1]]
    with pytest.raises(InputError, match="noisiness has -2, but it must be at least 0"):
        Scenario(rewards="normal", means=[3, 0], noisiness=[1, -2])


def test_a_heavy_tail_is_not_taken_for_a_wrong_mean():
    class Pareto(Rewards):
        name = "pareto"

        def reward(self, arm, run):
            return arm.mean * (0.15 / 1.15) * run.noise ** (-1 / 1.15)

        def largest_sd(self, means):
            return max(means)

    for seed in range(5):
        assert run(
            Experiment(scenario={"rewards": "pareto", "means": [1, 2]}, policy="ucb", runs=2, seed=seed)
        ).complete


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("def expected", "def unused", ["line 13", "on average", "expected(self, arm)"]),
        ("def ceiling", "def unused", ["scale of 'truncated'", "largest_sd"]),
        ("), self.cap)", "), 2 * self.cap)", ["line 13", "from 0 to its ceiling, 10"]),
        ("log(run.noise)", "log(run.nose)", ["line 14", "nose"]),
        ("0.5 ** (run.s / self.half_life)", "run.t / run.t", ["line 31", "mean_at", "finite"]),
        ("return self.cap", "return log(self.cap - 10)", ["line 20", "ValueError"]),
        ("return self.cap", "return 1 / (self.cap - 10)", ["line 20", "ZeroDivisionError"]),
        ('"truncated"', '"poisson"', ["built-in"]),
        ("half_life", "delay", ["cannot be called 'delay'"]),
    ],
)
def test_a_mistake_in_a_world_is_named(cli, old, new, words):
    Path("world.py").write_text(WORLD.replace(old, new))
    scenario = 'rewards="truncated", means=[9, 9], motion="fading"'
    cli("run", "--plugin", "world.py", "--scenario", scenario, *QUICK).assert_refused(*words)


@synchronous
async def test_the_form_offers_a_users_world_and_the_rarer_settings():
    Path("world.py").write_text(WORLD)
    load_plugin("world.py")
    async with using(make_app(runs=8, steps=200)) as user:
        await user.edit("more", "low and high")
        await user.edit("low", "0.5")
        await user.edit("rewards", "truncated")
        await user.edit("cap", "0.25")
        await user.edit("more", "fading")
        await user.edit("more", "season")
        await user.press("escape", "f", "v")
        user.sees("half life  500", "period     50", "high       1")
        assert max(pull.reward for pull in user.lab.watcher.moment.recent) == 0.25
        await user.edit("motion", "none")
        await user.edit("season", "0")
        assert user.lab.experiment.scenario.stationary
