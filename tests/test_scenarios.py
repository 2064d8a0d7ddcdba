import numpy as np
import pytest
from scipy import stats

from bandit_core import Experiment, Replay, Scenario, run, verdict
from bandit_core.analysis.theory import lai_robbins


def experiment(policy="uniform", runs=200, steps=100, **scenario):
    return Experiment(scenario=scenario, policy=policy, runs=runs, steps=steps)


@pytest.mark.parametrize(("delay", "batch"), [(0, 1), (3, 1), (0, 4), (5, 4), (100, 1), (2, 100)])
def test_rewards_arrive_when_they_are_due(delay, batch):
    replay = Replay(experiment(means=[0.5, 0.5], delay=delay, batch=batch, steps=30))
    for step in range(1, 31):
        moment = replay.step()
        assert (moment.pulls.sum(), moment.seen.sum()) == (step, max(0, step // batch * batch - delay))


def test_drift_starts_at_step_two_and_has_its_size():
    drifting = experiment(means=[0.0] * 400, sd=1, drift=0.1, steps=101)
    assert not Replay(drifting).at(1).truth.any()
    assert Replay(drifting).at(101).truth.std() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(("rewards", "ceiling"), [("bernoulli", 1), ("poisson", np.inf), ("exponential", np.inf)])
def test_drift_is_reflected_into_the_legal_range(rewards, ceiling):
    truth = Replay(experiment(rewards=rewards, means=[0.5] * 200, drift=3)).at(50).truth
    assert ((truth > 0) & (truth < ceiling)).all()


def test_payouts_scale_rewards_and_equal_products_tie():
    results = run(experiment(means=[0.1, 0.3, 0.2], payouts=[3, 1, 1], runs=2000))
    assert results.estimate("optimal").mean == pytest.approx(2 / 3, abs=0.01)
    assert results.estimate("reward").mean == pytest.approx(0.8 / 3, abs=0.005)


@pytest.mark.parametrize("rewards", ["gaussian", "bernoulli", "binomial", "poisson", "exponential"])
def test_minimising_seeks_the_lowest_and_keeps_the_users_sign(rewards):
    costs = experiment("thompson", 50, 1500, rewards=rewards, means=[0.9, 0.1], goal="minimize")
    results, moment = run(costs), Replay(costs).at(1500)
    assert results.estimate("final_optimal").mean > 0.95
    assert results.curve("best")[0] == pytest.approx(moment.truth[1])
    assert moment.estimates[1] == pytest.approx(moment.truth[1], abs=0.1) and "lowest" in moment.reason


def test_odd_experiments_have_the_obvious_results():
    assert run(experiment(means=[0.3])).summary()[0]["optimal"] == 1
    assert not run(experiment(means=[2, 2, 2])).per_run("regret").any()
    assert set(run(experiment("ucb1", means=[1, 2, 4], sd=0)).per_run("regret")) == {5}
    blind = run(experiment("thompson", means=[0, 1], delay=1000)).summary()[0]
    assert blind["found_best"] == 0.5 and blind["optimal"] == pytest.approx(0.5, abs=0.02)


def test_huge_means_keep_their_gaps_and_intervals():
    near, far = (run(experiment("ucb1", means=[offset, offset + 1], sd=1)) for offset in (0, 1e12))
    assert far.estimate("regret").mean == pytest.approx(near.estimate("regret").mean, rel=0.02)
    assert far.curves.error("reward").mean() == pytest.approx(near.curves.error("reward").mean(), rel=0.02)


def test_the_lai_robbins_constant():
    assert lai_robbins(Scenario(means=[0.02, 0.06, 0.1])) == pytest.approx(5.472, abs=5e-4)
    assert lai_robbins(Scenario(means=[0, 2], sd=[3, 1])) == pytest.approx(9)
    assert lai_robbins(Scenario(arms=3)) is lai_robbins(Scenario(means=[0.1, 0.2], drift=0.1)) is None


def test_intervals_cover_the_truth_95_times_in_100():
    even = experiment(means=[0.2, 0.5, 0.6], runs=8, steps=30)
    outcomes = [run(even.edit(seed=seed), workers=1) for seed in range(1000)]
    truth = 30 * (0.6 - 1.3 / 3)
    covered = [abs(each.estimate("regret").mean - truth) <= each.estimate("regret").margin for each in outcomes]
    banded = [abs(each.curve("regret")[14] - truth / 2) <= each.curves.margin("regret")[14] for each in outcomes]
    assert (np.mean(covered), np.mean(banded)) == pytest.approx((0.95, 0.95), abs=0.02)


def test_policies_of_equal_merit_are_seldom_told_apart():
    # With feedback that never comes, each of these pulls every arm equally often on average, in its own way.
    blind = experiment(
        ["uniform", "thompson", "ucb1", "epsilon-greedy epsilon=0.5"], 30, 30, means=[0.2, 0.5, 0.6], delay=99
    )
    called = []
    for seed in range(400):
        results = run(blind.edit(seed=seed), workers=1)
        best, *others = (results.per_run("regret", place) for place in results.ranking())
        differing = [other for other in others if not np.allclose(best, other)]
        beaten = sum(stats.ttest_rel(best, other).pvalue < 0.05 / 6 for other in differing)
        text = " ".join(verdict(results))
        assert (text.count(" by "), text.count("too close to call")) == (beaten, len(differing) - beaten)
        called.append(beaten > 0)
    assert 0 < np.mean(called) < 0.06


def test_a_real_lead_is_called_but_not_from_one_run():
    contest = experiment(["ucb1", "kl-ucb"], 50, 3000, means=[0.02, 0.06, 0.1])
    results = run(contest)
    gap = results.difference("regret", "UCB1", "KL-UCB")
    assert verdict(results) == [f"In regret, KL-UCB beats UCB1 by {gap.mean:.1f} ± {gap.margin:.1f}."]
    assert "one run cannot tell" in verdict(run(contest.edit(runs=1)))[0]
