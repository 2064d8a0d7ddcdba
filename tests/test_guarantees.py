"""What holds for every policy on every scenario."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_core import Experiment, InputError, Replay, load, run
from bandit_core.experiment.presets import PRESETS
from bandit_core.policies.catalogue import BUILT_IN, policy_class

CHANCES = st.sampled_from([0, 0.0005, 0.1, 0.5, 0.5, 1])
MEANS = {
    "gaussian": st.sampled_from([-1000, -1000, 0, 0.3, 1e12]),
    "bernoulli": CHANCES,
    "binomial": CHANCES,
    "poisson": st.sampled_from([0, 0.01, 3, 50, 1e12]),
    "exponential": st.sampled_from([1e-6, 1, 1, 40, 1e12]),
    "beta": st.sampled_from([0.02, 0.5, 0.5, 0.9]),
    "lognormal": st.sampled_from([1e-6, 1, 1, 40, 1e12]),
}
TESTS = st.fixed_dictionaries(
    {"stop": st.sampled_from(["sequential", "z-test"])},
    optional={"risk": st.sampled_from([1e-6, 0.9]), "look": st.sampled_from([3, 500])},
)
FLOORED = ("ucb2", "exp3", "gradient", "sequential-halving")
COMMON_KEYS = st.just({}) | TESTS


@st.composite
def scenarios(draw, rewards):
    arms = draw(st.sampled_from([1, 2, 3, 12]))

    def each(values):
        return st.lists(values, min_size=arms, max_size=arms)

    options = {
        "goal": st.just("minimize"),
        "drift": st.sampled_from([0.001, 3]),
        "delay": st.sampled_from([1, 7, 500]),
        "batch": st.sampled_from([2, 25]),
        "change": st.builds(
            lambda step, means: [{"step": step, "means": means}], st.integers(1, 70), each(MEANS[rewards])
        ),
    } | {
        "gaussian": {"sd": st.just(0) | each(st.sampled_from([0, 0.1, 30]))},
        "bernoulli": {"payouts": each(st.sampled_from([0.1, 3, 50]))},
        "beta": {"sd": st.sampled_from([0, 0.01, 0.13])},
        "lognormal": {"sd": each(st.sampled_from([0, 0.1, 30])), "season": st.just(1)},
        "binomial": {"trials": st.sampled_from([1, 7, 5000])},
    }.get(rewards, {})
    arms_key = draw(st.just({"arms": arms}) | st.fixed_dictionaries({"means": each(MEANS[rewards])}))
    scenario = {"rewards": rewards, **arms_key, **draw(st.fixed_dictionaries({}, optional=options))}
    return scenario | {"period": 8} if "season" in scenario else scenario


def suited(rewards):
    return [
        name for name in BUILT_IN if rewards in ("bernoulli", "binomial", "beta") or not policy_class(name).bounded_only
    ]


@pytest.mark.parametrize("rewards", MEANS)
@settings(max_examples=25)
@given(data=st.data())
def test_figures_are_finite_and_do_not_depend_on_slicing_or_workers(rewards, data):
    runs, steps = data.draw(st.sampled_from([1, 3, 37])), data.draw(st.sampled_from([1, 2, 60, 200]))
    common = data.draw(COMMON_KEYS)
    # A floor is compiled into each policy, which would take minutes for them all.
    floor = data.draw(st.sampled_from([None, 0.08]))
    lineup = [{"name": name, **common, "floor": floor if name in FLOORED else None} for name in suited(rewards)]
    scenario = data.draw(scenarios(rewards))
    experiment = Experiment(scenario=scenario, policy=lineup, runs=runs, steps=1000).cut_to(steps)
    results, watched = run(experiment, workers=1), data.draw(st.integers(0, runs - 1))
    assert np.isfinite(results.totals).all() and np.isfinite(results.curves.moments).all()
    assert results.pulls.sum(axis=1) == pytest.approx(steps)
    assert np.array_equal(results.totals, run(experiment, workers=2).totals)
    stops = data.draw(st.lists(st.integers(0, steps), max_size=3))
    for place in range(len(experiment.lineup)):
        replay = Replay(experiment, place, watched)
        for stop in stops:
            replay.at(stop, history=2)
        end = replay.at(steps, history=2)
        assert end.recent[-1].regret == results.per_run("regret", place)[watched]
        assert results.per_run("stop_step", place)[watched] == (replay.stop_step or steps)
        assert end.pulls.sum() == steps and end.pulls.min() >= 0
        assert end.reason and end.update and "nan" not in end.reason + end.update
        assert (np.diff([0, *(pull.regret for pull in replay.pulls())]) >= 0).all()


# Those with a clock, a memory, a start or chances of their own. Each is compiled again for its copies.
COPIED = ("thompson", "ucb1", "epsilon-greedy", "gradient", "sliding-window-ucb", "explore-then-commit", "linucb")
LINEAR = ("linucb", "linear-thompson", "linear-epsilon-greedy", "squarecb")
MANY = 17  # features, past those that are compiled for their very number


@st.composite
def contexts(draw, kind):
    arms = draw(st.sampled_from([1, 2, 5]))
    options = {"goal": st.just("minimize"), "delay": st.sampled_from([1, 7, 500]), "batch": st.sampled_from([2, 25])}
    if kind == "features":
        rewards = draw(st.sampled_from(["gaussian", "bernoulli"]))
        keys = {"rewards": rewards, "arms": arms, "features": draw(st.sampled_from([2, MANY]))}
        options |= {"center": st.sampled_from([-30, 1e6]), "spread": st.sampled_from([0, 50])}
    elif kind == "labels":
        rows = [f"{row % (arms + 1)},{row % 7},v{row % MANY},1,{'' if row % 3 else row}" for row in range(60)]
        Path("rows.csv").write_text("\n".join(["class,number,word,constant,sparse", *rows]))
        keys = {"data": {"file": "rows.csv", "label": "class"}}
    else:
        rewards = draw(st.sampled_from(list(MEANS)))
        means = st.lists(MEANS[rewards], min_size=arms, max_size=arms)
        count = draw(st.sampled_from([2, MANY]))
        segments = [{"share": [1, 0, 1e-3, 5][place % 4], "means": draw(means)} for place in range(count)]
        keys = {"rewards": rewards, "segment": segments}
        change = st.fixed_dictionaries({"step": st.integers(1, 70), "means": means}, optional={"segment": st.just("1")})
        options |= {"drift": st.sampled_from([0.001, 3]), "change": change}
    return keys | draw(st.fixed_dictionaries({}, optional=options))


@pytest.mark.parametrize(("kind", "examples"), [("segments", 20), ("features", 12), ("labels", 4)])
def test_the_same_holds_with_a_context(kind, examples):
    @settings(max_examples=examples)
    @given(data=st.data())
    def holds(data):
        lineup = [*LINEAR, "uniform", "ucb1"]
        if kind == "segments":
            lineup += [f"{name} per_segment=true" for name in COPIED]
        runs, steps = data.draw(st.sampled_from([1, 3, 37])), data.draw(st.sampled_from([1, 60, 300]))
        experiment = Experiment(scenario=data.draw(contexts(kind)), policy=lineup, runs=runs, steps=steps)
        results, watched = run(experiment, workers=1), data.draw(st.integers(0, runs - 1))
        assert np.isfinite(results.totals).all() and np.isfinite(results.curves.moments).all()
        assert results.pulls.sum(axis=1) == pytest.approx(steps)
        assert np.array_equal(results.totals, run(experiment, workers=2).totals)
        alone = run(experiment.edit(policy="linucb", runs=runs + 9))
        assert np.array_equal(alone.per_run("regret")[:runs], results.per_run("regret"))
        stops = data.draw(st.lists(st.integers(0, steps), max_size=3))
        visitors = set()
        for place in range(len(lineup)):
            replay = Replay(experiment, place, watched)
            for stop in stops:
                replay.at(stop, history=2)
                replay.survey()
            end = replay.at(steps, history=2)
            visitors.add((*end.visitor.x, *end.truth))
            assert end.recent[-1].regret == results.per_run("regret", place)[watched]
            assert end.pulls.sum() == steps and end.pulls.min() >= 0 and end.decision.late.min() >= 0
            assert end.reason and end.update and "nan" not in end.reason + end.update
            assert (np.diff([0, *(pull.regret for pull in replay.pulls())]) >= 0).all()
        assert len(visitors) == 1

    holds()


def test_uncompiled_policies_give_the_same_results_with_a_context():
    segments = [{"means": [0.2, 0.5, 0.6]}, {"means": [0.7, 0.5, 0.1]}]
    lineup = [*LINEAR, *(f"{name} per_segment=true" for name in COPIED)]
    experiment = Experiment(scenario={"segment": segments, "delay": 1, "batch": 2}, policy=lineup, runs=2, steps=40)
    assert np.array_equal(run(experiment, debug=True).totals, run(experiment).totals)


@pytest.mark.parametrize("name", BUILT_IN)
def test_uncompiled_policies_give_the_same_results(name):
    lineup = [name, f"{name} stop=z-test risk=0.5"]
    experiment = Experiment(
        scenario={"means": [0.2, 0.5, 0.6], "delay": 1, "batch": 2}, policy=lineup, runs=2, steps=40
    )
    assert np.array_equal(run(experiment, debug=True).totals, run(experiment).totals)


@pytest.mark.parametrize(
    "name", [name for name in BUILT_IN if name != "uniform" and not policy_class(name).seeks_best_arm]
)
def test_every_policy_learns_by_name_alone(name):
    results = run(Experiment(scenario={"means": [0.2, 0.8, 0.4]}, policy=[name, "uniform"], runs=40, steps=2000))
    assert results.estimate("regret", 0).mean < 0.6 * results.estimate("regret", 1).mean


@pytest.mark.parametrize("name", ["exp3", "tsallis-inf"])
def test_an_unsuitable_pairing_is_refused_with_an_alternative(name):
    with pytest.raises(InputError, match=rf"{name} needs bounded rewards.*Use thompson"):
        load("testbed").edit(policy=name)


@pytest.mark.parametrize("rewards", MEANS)
def test_policies_meet_the_same_luck(rewards):
    experiment = Experiment(
        scenario={"rewards": rewards, "arms": 3, "drift": 0.02}, policy=["uniform", "ucb1"], steps=200
    )
    replays = [Replay(experiment, place, run=5) for place in range(2)]
    shared = [(a, b) for a, b in zip(*(replay.pulls() for replay in replays), strict=True) if a.arm == b.arm]
    assert len(shared) > 30 and all(a.reward == b.reward for a, b in shared)
    assert np.array_equal(replays[0].at(150).truth, replays[1].at(150).truth)


def test_a_result_depends_on_the_seed_and_not_on_the_company_or_the_label():
    alone = load("drift-constant").edit(runs=50, steps=300, policy="thompson stop=z-test")
    crowded = alone.edit(policy=["gradient", "thompson stop=z-test label=other", "softmax"], runs=90)
    assert np.array_equal(run(alone).per_run("reward"), run(crowded).per_run("reward", "other")[:50])
    assert not set(run(alone).per_run("reward")) & set(run(alone.edit(seed=1)).per_run("reward"))


def test_the_charts_average_the_runs_that_can_be_watched():
    experiment = load("testbed").edit(runs=5, steps=50)
    rewards = [[pull.reward for pull in Replay(experiment, 2, index).pulls()] for index in range(5)]
    results = run(experiment)
    assert results.curve("reward", 2) == pytest.approx(np.mean(rewards, axis=0))
    assert results.curves.error("reward", 2) == pytest.approx(np.std(rewards, axis=0, ddof=1) / np.sqrt(5))


def test_long_runs_get_bins_and_exact_totals():
    experiment = Experiment(scenario={"arms": 3}, policy="ucb", runs=1, steps=54_321, score_from=1234)
    results, pulls = run(experiment), list(Replay(experiment).pulls())
    rewards, optimal = np.array([[pull.reward, pull.optimal] for pull in pulls]).T
    assert len(results.steps) < 2000 and list(results.steps[:20]) == list(range(1, 21))
    assert results.curve("running_reward") == pytest.approx(np.cumsum(rewards)[results.steps - 1] / results.steps)
    assert results.curve("reward")[-1] == pytest.approx(rewards[results.steps[-2] :].mean())
    assert results.estimate("reward").mean == pytest.approx(rewards[1233:].mean())
    assert results.estimate("final_optimal").mean == pytest.approx(optimal[-5433:].mean())
    assert len(run(experiment.edit(steps=10_000)).steps) == 10_000


@pytest.mark.parametrize("preset", PRESETS)
def test_a_run_is_the_same_while_it_waits_for_the_compiler(preset):
    experiment = load(preset)
    for place in {contender.policy.name: place for place, contender in enumerate(experiment.lineup)}.values():
        plain, compiled = (Replay(experiment, place, uncompiled=flag).at(60) for flag in (True, False))
        assert (plain.recent, plain.reason, plain.update) == (compiled.recent, compiled.reason, compiled.update)
