"""What a plug-in can be written with, and what it is told when it uses something else."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from bandit_core import Experiment, IndexPolicy, Replay, load, matrix, parameter, posterior_draw, run, vector
from bandit_tui.options.running import RunOptions
from bandit_tui.options.spelling import command_for

QUICK = ("--runs", 8, "--steps", 30)
TEMPLATE = """\
import math, statistics
import numpy as np
from bandit_core import IndexPolicy, parameter
class Mine(IndexPolicy):
    name = "mine"
    weights: list[float] = parameter([1.0, 2.0], "Factors.")
    def index(self, arm, run):
        {}
"""


def same_regret(*policies, **options):
    results = run(load("testbed").edit(runs=9, steps=40, policy=policies), **options)
    return np.array_equal(results.per_run("regret", 0), results.per_run("regret", 1))


@pytest.mark.parametrize("debug", [False, True])
def test_arms_can_be_looped_over(debug):
    class Looping(IndexPolicy):
        name = "looping"

        def index(self, arm, run):
            return 0.0

        def choose(self, run, winner):
            if run.arms[winner].n == 0:
                return winner
            for number, other in enumerate(run.arms):
                if other is not run.arms[winner] and other.mean >= run.arms[winner].mean:
                    winner = number
                elif other == run.arms[winner] and number != winner:
                    return -1
            return winner + len(np.array([other.n for other in run.arms])) - len(run.arms)

    assert same_regret("looping", "ucb c=0", debug=debug)


@pytest.mark.parametrize("debug", [False, True])
def test_vectors_and_matrices_belong_to_each_arm_and_run(debug):
    class Shaped(IndexPolicy):
        """Greedy, by way of every kind of array."""

        name = "shaped"
        arm_state = (vector("pair", 2), matrix("products", "size", 2))
        run_state = (vector("rewards", "horizon"), matrix("counts", "k", "k"))
        size: int = 2

        def learn(self, arm, run, reward):
            arm.pair += np.array([1.0, reward])
            arm.products += np.outer(np.ones(2), np.array([1.0, reward]))
            run.counts[arm.number, 0] += 1
            run.rewards[run.t] = reward

        def index(self, arm, run):
            if not run.counts[arm.number].sum() == arm.n == arm.products[1, 0]:
                raise ValueError("wrong counts")
            if abs(run.rewards.sum() - sum([other.total for other in run.arms])) > 1e-9:
                raise ValueError("wrong rewards")
            return arm.pair[1] / arm.pair[0] + (arm.products[0, 1] - arm.total)

    assert same_regret("shaped", "ucb c=0", debug=debug)


def test_a_list_parameter_is_one_setting_and_a_list_of_lists_several():
    class Bonuses(IndexPolicy):
        name = "bonuses"
        extra: list[float] = parameter([0.0, 0.0], "Added to each arm.", ge=0)

        def index(self, arm, run):
            return self.extra[arm.number] + len(self.extra)

    lineup = ["bonuses extra=1,5", {"name": "bonuses", "extra": [[2, 1], [0, 0.5]]}]
    experiment = Experiment(scenario={"means": [1, 0]}, policy=lineup, runs=2, steps=10)
    results = run(experiment)
    assert results.labels == ["bonuses extra=1,5", "bonuses extra=2,1", "bonuses extra=0,0.5"]
    assert [row["regret"] for row in results.summary()] == [9, 1, 9]
    assert Replay(experiment).at(5).scores.tolist() == [3, 7]
    spelt = command_for(experiment, None, RunOptions.of({})).split("--policy ")[1:]
    assert experiment.edit(policy=[text.strip("' ") for text in spelt]).labels == results.labels


def test_draws_follow_their_laws():
    class Drawing(IndexPolicy):
        name = "drawing"

        def tries_each_arm(self, model):
            return False

        def index(self, arm, run):
            if arm.number % 3 == 0:
                return run.beta(0.3, 2)
            return run.gamma(0.5, 3) if arm.number % 3 == 1 else run.binomial(40, 0.3)

    scores = Replay(Experiment(scenario={"arms": 9000}, policy="drawing", runs=1)).at(1).scores
    assert stats.kstest(scores[0::3], stats.beta(0.3, 2).cdf).pvalue > 0.001
    assert stats.kstest(scores[1::3], stats.gamma(0.5, scale=3).cdf).pvalue > 0.001
    assert (scores[2::3].mean(), scores[2::3].var()) == pytest.approx((12, 8.4), rel=0.06)


@pytest.mark.parametrize("rewards", ["gaussian", "poisson", "exponential"])
def test_a_draw_without_a_reward_or_a_prior_is_infinite(rewards):
    class Blank(IndexPolicy):
        name = "blank"

        def index(self, arm, run):
            return posterior_draw(run, 0.0, 0.0)

    replay = Replay(Experiment(scenario={"rewards": rewards, "means": [1, 2]}, policy="blank"))
    assert replay.at(20).scores.tolist() == [np.inf, np.inf]


def test_a_policys_own_fields_outrank_the_draws_of_the_same_name():
    class Named(IndexPolicy):
        name = "named"
        run_state = ("beta", "gamma")

        def index(self, arm, run):
            run.beta = 1
            return arm.mean * run.beta + run.gamma

    assert same_regret("named", "ucb c=0")


@pytest.mark.parametrize(
    ("line", "construct"),
    [
        ("return sum(other.n for other in run.arms)", "a generator"),
        ("return len(f'{arm.mean:.2f}')", "an f-string"),
        ("import cmath; return 0.0", "an import"),
        ("return statistics.fmean([1.0])", "'fmean'"),
        ("return max(run.arms, key=lambda other: other.n).n", "max with these arguments"),
        ("x = 1.0 if arm.n > 2 else 'few'; return len(str(x))", "different types"),
        ("return float(np.mean([1.0, 2.0], dtype=float))", "mean with these arguments"),
        ("return math.fsum(self.weights)", "fsum"),
        ("first, *rest = 1.0, 2.0; return first", "unpacking"),
        ("return float(np.clip(arm.mean, 0, 1))", "clip with these arguments"),
    ],
)
def test_what_only_runs_uncompiled_is_named_with_its_line(cli, line, construct):
    Path("mine.py").write_text(TEMPLATE.format(line))
    options = ("run", "--plugin", "mine.py", "--policy", "mine", *QUICK)
    assert cli(*options, "--debug").status == 0
    refusal = cli(*options)
    refusal.assert_refused("mine.py, line 8", construct, line[:20])
    assert "nopython" not in refusal.err
