"""The mistakes that published bandit code makes, one test for each."""

import tracemalloc
from math import log, sqrt
from types import SimpleNamespace

import numpy as np
import pytest

from bandit_core import Experiment, Replay, divergence, kl_bound, load, run
from bandit_core.worlds.reward_model import BOUNDED, EXPONENTIAL, POISSON


def steady(policy, means, **keys):
    """Arms without noise, whose every figure can be worked out by hand."""
    return Experiment(scenario={"means": means, "sd": 0}, policy=policy, **keys)


def forced(experiment, arms):
    replay = Replay(experiment)
    replay.step()
    for arm in arms:
        replay.step(arm)
    return replay


def model(family):
    return SimpleNamespace(family=family, width=1.0, trials=1.0)


def test_kl_ucb_solves_for_the_bound():
    results = run(load("rare-clicks").edit(runs=64))
    assert results.estimate("regret", "KL-UCB").mean == pytest.approx(57, abs=7)
    assert results.estimate("regret", "UCB1").mean == pytest.approx(601, abs=16)
    assert results.per_run("final_optimal", "KL-UCB").min() > 0.9


@pytest.mark.parametrize(
    ("mean", "level", "bounds"),
    [(0.1, 0.2, (0.3783915, 0.4505241, 0.2027413)), (0.5, 0.9, (0.9568099, 2.1229852, 2.7954420))],
)
def test_the_kl_solver_is_tight(mean, level, bounds):
    found = [kl_bound(model(family), mean, level) for family in (BOUNDED, POISSON, EXPONENTIAL)]
    assert found == pytest.approx(bounds, abs=6e-8)


def test_the_kl_solver_is_not_clamped():
    assert divergence(model(BOUNDED), 0.0, 0.001) == pytest.approx(0.0010005, abs=1e-9)
    moment = Replay(Experiment(scenario={"means": [0, 1]}, policy="kl-ucb")).at(50)
    assert moment.scores == pytest.approx([1 - 1 / 49, 1])


def test_the_reward_curve_shows_rewards_and_not_estimates():
    assert run(load("optimistic").edit(steps=1)).curve("reward", 0)[0] == pytest.approx(0, abs=0.12)


def test_an_idle_arms_estimate_stays_put():
    replay = Replay(load("testbed").edit(policy="epsilon-greedy epsilon=0.3 alpha=0.1"))
    before = replay.at(100)
    for _ in range(30):
        after = replay.step()
        assert list(np.flatnonzero(after.estimates != before.estimates)) == [after.recent[-1].arm]
        before = after


@pytest.mark.parametrize("policy", ["epsilon-greedy epsilon=0", "ucb1", "bayes-ucb"])
def test_ties_are_broken_uniformly(policy):
    results = run(Experiment(scenario={"means": [0.1, 0.2, 0.3, 0.4]}, policy=policy, runs=8000, steps=1))
    assert results.pulls[0] == pytest.approx([0.25] * 4, abs=0.02)


def score_with_ten_pulls(policy, pulls_so_far):
    """The score of an arm that has paid 0.5 ten times."""
    replay = Replay(steady(policy, [0.5, 0.0]))
    first = replay.step().recent[-1].arm
    for arm in [0] * (9 + first) + [1] * (pulls_so_far - 10 - first):
        replay.step(arm)
    return replay.step().scores[0]


def test_t_and_n_are_not_swapped_and_c_is_outside_the_root():
    assert score_with_ten_pulls("ucb1 scale=1", 100) == pytest.approx(1.4597, abs=5e-5)
    assert score_with_ten_pulls("ucb c=2", 99) - 0.5 == pytest.approx(1.3572, abs=5e-5)


def test_an_idle_arms_index_rises():
    assert score_with_ten_pulls("ucb1 scale=1", 200) > score_with_ten_pulls("ucb1 scale=1", 100)


def test_softmax_does_not_overflow():
    assert list(forced(steady("softmax tau=1", [800, 1, 1]), [0, 1, 2]).step().scores) == [1, 0, 0]


def test_idle_arms_are_discounted_too():
    replay = Replay(steady("discounted-ucb gamma=0.9 scale=1", [0.5, 0.5]))
    first = replay.step().recent[-1].arm
    for _ in range(10):
        replay.step(1 - first)
    all_counts = sum(0.9**age for age in range(11))
    assert replay.step().scores[first] == pytest.approx(0.5 + 2 * sqrt(0.5 * log(all_counts) / 0.349), rel=1e-3)


@pytest.mark.parametrize("policy", ["sliding-window-ucb window=100", "glr-kl-ucb"])
def test_memory_follows_the_window_and_not_the_steps(policy):
    def peak(steps):
        experiment = Experiment(scenario={"means": [0.4, 0.6]}, policy=policy, runs=1, steps=steps)
        run(experiment.edit(steps=1))
        tracemalloc.start()
        run(experiment)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(1_500_000) < 1.2 * peak(150_000)


def test_regret_follows_the_best_arm_after_a_change():
    scenario = {"means": [1, 0], "change": [{"step": 11, "means": [0, 1]}]}
    pulls = list(Replay(Experiment(scenario=scenario, policy="uniform", steps=40)).pulls())
    added = np.diff([0, *(pull.regret for pull in pulls)])
    assert list(added) == [pull.arm if pull.step <= 10 else 1 - pull.arm for pull in pulls]


def test_workers_neither_share_nor_repeat_seeds():
    experiment = load("testbed").edit(runs=3000, steps=20)
    one, two = run(experiment, workers=1), run(experiment, workers=2)
    assert len(set(one.per_run("reward"))) == 3000
    assert np.array_equal(one.totals, two.totals) and np.array_equal(one.curves.moments, two.curves.moments)
