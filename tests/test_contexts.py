"""Segments, features and the policies that use them."""

import csv
import subprocess
import sys
from math import log, sqrt
from pathlib import Path

import numpy as np
import pytest
from test_docs import blocks

from bandit_core import (
    Experiment,
    InputError,
    PolicyError,
    Replay,
    Scenario,
    export,
    export_pulls,
    load,
    load_results,
    run,
    save_experiment,
    sweep,
    trace_run,
    verdict,
    worth_of_context,
)

TWO = [{"name": "A", "share": 3, "means": [0.1, 0.4]}, {"name": "B", "means": [0.9, 0.2]}]


def learnt_by(step, delay, batch):
    """How many rewards are in when this step's choice is made."""
    return max((step - 1) // batch * batch - delay, 0)


@pytest.mark.parametrize(("features", "delay", "batch"), [(2, 0, 1), (2, 3, 5), (20, 2, 1)])
def test_linucb_chooses_as_a_textbook_loop_does(features, delay, batch):
    scenario = {"arms": 3, "features": features, "sd": 2, "delay": delay, "batch": batch}
    replay = Replay(Experiment(scenario=scenario, policy="linucb ridge=4 alpha=0.7", steps=150), run=3)
    history = []
    for step in range(1, 151):
        moment = replay.step()
        x = np.append(moment.visitor.x, 1)
        matrices = np.tile(4 * np.eye(features + 1), (3, 1, 1))
        sums = np.zeros((3, features + 1))
        for arm, earlier, reward in history[: learnt_by(step, delay, batch)]:
            matrices[arm] += np.outer(earlier, earlier)
            sums[arm] += reward * earlier
        pushed = np.linalg.solve(matrices, x)
        bounds = (pushed * sums).sum(axis=1) + 0.7 * 2 * np.sqrt(pushed @ x)
        (*_, pull) = moment.recent
        assert moment.scores == pytest.approx(bounds) and bounds[pull.arm] == pytest.approx(bounds.max())
        assert pull.optimal == (moment.truth[pull.arm] == moment.truth.max())
        history.append((pull.arm, x, pull.reward))


@pytest.mark.parametrize("delay", [0, 4])
def test_each_segments_copy_has_its_own_rewards_and_its_own_t(delay):
    replay = Replay(Experiment(scenario={"segment": TWO, "delay": delay}, policy="ucb1 per_segment=true", steps=200))
    pulls = list(replay.pulls())
    for pull in pulls[40:]:
        t = sum(earlier.segment == pull.segment for earlier in pulls[: pull.step - 1])
        seen = [each for each in pulls[: pull.step - 1 - delay] if each.segment == pull.segment]
        rewards = [[each.reward for each in seen if each.arm == arm] for arm in range(2)]
        bounds = [np.mean(own) + sqrt(2 * log(t) / len(own)) for own in rewards]
        assert replay.at(pull.step).scores == pytest.approx(bounds)


@pytest.mark.parametrize("ridge", [1, 1e-4])
def test_matrices_stay_accurate_over_a_million_steps_on_collinear_features(ridge):
    """One-hot features sum to the constant, and the same two vectors come again and again."""
    policy = {"name": "linucb", "ridge": ridge}
    replay = Replay(Experiment(scenario={"segment": TWO}, policy=policy, steps=1_000_001))
    *earlier, last = replay.pulls()
    arms, rewards, segments = np.array([(pull.arm, pull.reward, pull.segment) for pull in earlier]).T
    decision = replay.at(last.step).decision
    for arm in range(2):
        # With the constant's weight w, each segment's fit has a closed form that needs no matrix.
        own = arms == arm
        counts = np.bincount(segments[own].astype(int), minlength=2)
        sums = np.bincount(segments[own].astype(int), rewards[own], minlength=2)
        trust = counts / (counts + ridge)
        constant = (sums / (counts + ridge)).sum() / (1 + trust.sum())
        estimate = constant * (1 - trust) + sums / (counts + ridge)
        leverage = 1 / (counts + ridge) + (1 - trust) ** 2 / (ridge * (1 + trust.sum()))
        assert decision.estimates[arm] == pytest.approx(estimate[last.segment], rel=1e-6 / ridge**0.75)
        assert decision.details["doubt"][arm] == pytest.approx(sqrt(leverage[last.segment]) / 2, rel=1e-6 / ridge)


def test_the_guides_linucb_is_the_built_in_one_and_can_have_copies():
    exec(blocks("your-policy.md", "python")[3], {"__name__": "notebook"})
    lineup = ["my-linucb per_segment=false,true", "linucb per_segment=false,true"]
    results = run(Experiment(scenario={"segment": TWO}, policy=lineup, runs=20, steps=300))
    assert np.array_equal(results.totals[:, :2], results.totals[:, 2:])
    assert results.estimate("regret_fixed").mean < -30


def test_a_plain_matrix_given_to_a_helper_is_reported_at_its_line():
    source = blocks("your-policy.md", "python")[3].replace('symmetric("inverse", ', 'vector("inverse", ')
    exec(compile(source, "mine.py", "exec"), {"__name__": "notebook"})
    with pytest.raises(PolicyError, match=r"mine.py, line 17.*not declared as symmetric"):
        run(Experiment(scenario={"segment": TWO}, policy="my-linucb", runs=1, steps=5), debug=True)


def test_squarecb_draws_with_the_chances_of_its_formula():
    replay = Replay(Experiment(scenario={"arms": 3, "features": 2}, policy="squarecb gamma=0.5", steps=1500))
    expected = np.zeros(3)
    ranks = np.zeros(3)
    for step in range(1, 1501):
        moment = replay.step()
        order = np.argsort(-moment.decision.estimates)
        gaps = moment.decision.estimates.max() - moment.decision.estimates[order]
        others = 1 / (3 + 0.5 * sqrt(step) * gaps[1:] / 2)
        expected += [1 - others.sum(), *others]
        ranks += order == moment.recent[-1].arm
    assert moment.decision.details["chance"][order[1:]] == pytest.approx(others)
    assert np.abs(ranks - expected).max() < 3 * sqrt(expected[1])


def test_visitors_come_in_proportion_and_regret_is_against_their_own_best_arm():
    results = run(Experiment(scenario={"segment": TWO}, policy="uniform", runs=200))
    assert results.estimate("regret").mean == pytest.approx(1000 * (0.75 * 0.15 + 0.25 * 0.35), rel=0.01)
    assert worth_of_context(results)[:3] == pytest.approx((0.75 * 0.4 + 0.25 * 0.9, 0.75 * 0.4 + 0.25 * 0.2, 0.175))
    costs = run(Experiment(scenario={"segment": TWO, "goal": "minimize"}, policy="linucb", runs=20))
    assert worth_of_context(costs)[:3] == pytest.approx((0.125, 0.3, 0.175))
    assert costs.estimate("reward").mean < 0.15


def test_a_change_can_be_for_one_segment_or_for_all():
    changes = [{"step": 11, "segment": "B", "means": [0.0, 1.0]}, {"step": 21, "means": [0.5, 0.6]}]
    experiment = Experiment(scenario={"segment": TWO, "change": changes}, policy="uniform", runs=2, steps=30)
    replay = Replay(experiment)
    truths = [replay.at(step) and replay.survey().truth.T.tolist() for step in (10, 11, 21)]
    assert truths == [[[0.1, 0.4], [0.9, 0.2]], [[0.1, 0.4], [0.0, 1.0]], [[0.5, 0.6], [0.5, 0.6]]]
    assert worth_of_context(run(experiment)).gain == pytest.approx(0.175 / 3)
    assert worth_of_context(run(experiment.edit(score_from=11))).gain == 0


def test_each_segment_drifts_on_its_own():
    segments = [{"means": [0, 0]}] * 2
    replay = Replay(Experiment(scenario={"rewards": "gaussian", "segment": segments, "drift": 1}, policy="uniform"))
    replay.at(100)
    assert len(set(replay.survey().truth.ravel())) == 4


def test_the_best_without_drawn_features_is_that_of_the_best_single_arm():
    scenario = {"rewards": "bernoulli", "arms": 3, "features": 2, "center": -2, "spread": 3}
    results = run(Experiment(scenario=scenario, policy="uniform", runs=16, steps=50_000))
    in_hindsight = (results.per_run("regret") - results.per_run("regret_fixed")) / 50_000
    gains = results.per_run("best_with_context") - results.per_run("best_without_context")
    assert gains == pytest.approx(in_hindsight, abs=0.005)


def test_the_verdict_gives_both_bests_and_says_whether_personalising_paid(cli):
    report = cli("run", "associative", "--json").json
    assert report["verdict"][0] == (
        "The best possible reward is 0.5500 a step knowing the context, and 0.5000 with one arm for everyone."
    )
    assert report["context"]["gain"] == pytest.approx(0.05) and report["policies"][0]["found_best"] is None
    assert "personalising pays: Thompson per segment has 85.9 ± 0.7 less regret" in report["verdict"][1]
    early = load("personalise").edit(steps=5000)
    assert "personalising does not pay" in verdict(run(early))[1]
    assert "add per_segment=true" in verdict(run(early.edit(policy="thompson")))[1]


def test_a_map_comes_to_agree_with_the_truth_and_a_trace_follows_one_segment():
    replay = Replay(load("choice-map").edit(steps=5000))
    agreement = [replay.at(step) and np.mean(np.equal(*replay.survey())) for step in (0, 5000)]
    assert agreement[0] < 0.4 and agreement[1] > 0.9
    traces = trace_run(load("associative"), visitor=1)
    assert traces.visitor == "Case B" and traces.truth[-1].tolist() == [0.9, 0.8]
    assert traces.estimates[:2, -1, 0] == pytest.approx([0.5, 0.9], abs=0.05)
    assert traces.pulls[0].sum() == pytest.approx(1000, abs=70)


def test_experiments_and_results_with_contexts_are_saved_and_swept():
    segments = [TWO[0] | {"name": "=1+1"}, TWO[1]]
    scenario = {"segment": segments, "change": {"step": 5, "segment": "B", "means": [0, 1]}}
    experiment = Experiment(scenario=scenario, policy="thompson per_segment=true", runs=9, steps=50)
    save_experiment(experiment, "mine.toml")
    assert load("mine.toml").table() == experiment.table()
    export(results := run(experiment), "mine.json")
    assert verdict(load_results("mine.json")) == verdict(results)
    export_pulls(experiment, "pulls.csv")
    rows = csv.DictReader(Path("pulls.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["segment"] for row in rows] == [["'=1+1", "B"][pull.segment] for pull in Replay(experiment).pulls()]
    study = sweep(load("linear").edit(policy="linucb", runs=20, steps=300, sweep={"features": [2, 20]}))
    few, many = (record["mean"] for record in study.records())
    assert many > 1.5 * few


@pytest.mark.parametrize(
    ("scenario", "policy", "words"),
    [
        ("means=[0.1, 0.2]", "ucb1 per_segment=true", ["per_segment needs segments"]),
        ("arms=2, features=2", "ucb1 per_segment=true", ["use linucb"]),
        ("arms=2, features=2", "lucb", ["one best arm", "stop=never"]),
        ("arms=2, features=2, drift=0.1", "linucb", ["cannot also move", "drift 0.1"]),
        ('arms=2, features=2, rewards="poisson"', "linucb", ["poisson", "Use gaussian"]),
        ("means=[0.1, 0.2], features=2", "linucb", ["needs arms that are drawn"]),
        ("arms=2, features=2001", "linucb", ["at most 2,000"]),
        ("arms=5000, features=2000", "linucb", ["GB of memory", "fewer features"]),
        ("segment=[{means=[0.1, 0.2]}, {means=[0.1]}]", "ucb1", ["Segment '2' has 1 value", "2 arms"]),
        ("segment=[{means=[0.1], share=-1}]", "ucb1", ["In segment 1", "share"]),
        ("segment=[{means=[0.1], share=0}]", "ucb1", ["nobody would come"]),
        ('segment=[{means=[1], name="a"}, {means=[1], name="a"}]', "ucb1", ["Two segments are named 'a'"]),
        ('rewards="bernoulli", segment=[{means=[2]}]', "ucb1", ["Segment '1' has 2"]),
        ("means=[1], segment=[{means=[1]}]", "ucb1", ["means has no use"]),
        ('segment=[{means=[1], name="mobile"}], change={step=2, segment="mobil", means=[0]}', "ucb1", ["'mobile'?"]),
    ],
)
def test_a_context_that_cannot_work_is_refused_with_the_cause(cli, scenario, policy, words):
    cli("run", "--scenario", scenario, "--policy", policy).assert_refused(*words)


def test_a_thousand_segments_and_five_hundred_features_run():
    segments = [{"means": [0.1, 0.9] if place % 2 else [0.9, 0.1]} for place in range(1000)]
    results = run(Experiment(scenario={"segment": segments}, policy="thompson per_segment=true", runs=2, steps=50_000))
    assert results.estimate("final_optimal").mean > 0.95
    assert run(Experiment(scenario={"arms": 2, "features": 500}, policy="linucb", runs=2, steps=200)).complete
    with pytest.raises(InputError, match="limit is 10,000"):
        Scenario(segment=segments * 11)


def test_a_builds_name_does_not_depend_on_the_order_of_a_set():
    code = (
        "from bandit_core.hooks.reach import Reach; from bandit_core import Run; print(Reach([Run.quadratic]).digest())"
    )
    names = {subprocess.check_output([sys.executable, "-c", code], env={"PYTHONHASHSEED": seed}) for seed in "12"}
    assert len(names) == 1
