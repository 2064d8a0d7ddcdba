from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_core import Experiment, InputError, Scenario, export, load, run
from bandit_core.experiment.model import Sweep, View
from bandit_tui.options.resolving import resolve


def file(top="", scenario="means = [0.1, 0.2]", policy='name = "epsilon-greedy"'):
    return f"{top}\n[scenario]\n{scenario}\n[[policy]]\n{policy}\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (file("step = 5"), ["'step'", "Did you mean 'steps'?"]),
        (file(scenario="mean = [0.1]"), ["'mean'", "'means'"]),
        (file(scenario='arms = 3\nrewards = "gausian"'), ["'gausian'", "'gaussian'"]),
        (file(policy='name = "tompson"'), ["'tompson'", "'thompson'"]),
        (file(policy='name = "epsilon-greedy"\nepsilom = 0.1'), ["'epsilom'", "'epsilon'"]),
        (file(policy='name = "imed"\nc = 1'), ["'c'", "Choose from: stop"]),
        (file(policy='name = "epsilon-greedy"\nepsilon = [0.1, 1.5]'), ["epsilon", "1.5", "at least 0 and at most 1"]),
        (file(policy='name = "ucb"\nc = []'), ["c is an empty list"]),
        (file(policy="c = 1"), ["needs a name"]),
        (file('runs = "many"'), ["runs", "'many'", "whole number"]),
        (file("runs = true"), ["runs", "true", "whole number"]),
        (file("steps = 2.5"), ["steps", "2.5", "whole number"]),
        (file("steps = 0"), ["steps is 0", "at least 1"]),
        (file("score_from = 2000"), ["score_from", "2,000", "1,000"]),
        (file("format = 3\nnovelty = 1"), ["format is 3", "Upgrade"]),
        (file(scenario="means = [0.1, nan]"), ["means", "nan"]),
        (file(scenario="arms = 2\ndrift = inf"), ["drift", "inf"]),
        (file(scenario='rewards = "bernoulli"\nmeans = [0.1, 1.2]'), ["means", "1.2", "from 0 to 1"]),
        (file(scenario='rewards = "exponential"\nmeans = [0, 1]'), ["means", "above 0"]),
        (file(scenario="arms = 2\nsd = -1"), ["sd", "-1", "at least 0"]),
        (file(scenario="arms = 2\nsd = [1, -1]"), ["sd", "-1", "at least 0"]),
        (file(scenario="means = []"), ["means has 0 values"]),
        (file(scenario="arms = 2\nmeans = [1, 2]"), ["either means"]),
        (file(scenario='means = [1, 2]\nnames = ["a"]'), ["names has 1 value", "2 arms"]),
        (file(scenario="means = [1, 2]\nchange = [{step = 5, means = [1]}]"), ["change at step 5", "2 arms"]),
        (file(scenario='rewards = "bernoulli"\narms = 2\nsd = 1'), ["sd applies only to gaussian"]),
        (file() + "[view]\npase = 3", ["'pase'", "'pace'"]),
        (file(scenario="arms = 100001"), ["arms", "100,000"]),
        (file("runs = 1e9"), ["runs", "10,000,000"]),
        (file("runs = 1e7", policy=f'name = "ucb"\nc = {list(range(100))}'), ["GB", "fewer runs"]),
        (file("steps = 1e12", "arms = 2\ndelay = 1e11"), ["GB", "shorter delay"]),
        (
            file(policy=f'name = "epsilon-greedy"\ninitial = {list(range(999))}\ndecay = {[1] * 999}'),
            ["998,001", "500"],
        ),
        ("runs = 5", ["scenario is missing"]),
        (file()[:25], ["not valid TOML"]),
        ("\udcff\udcfe\x00", ["not UTF-8"]),
    ],
    ids=lambda value: "-".join(value)[:30] if isinstance(value, list) else "",
)
def test_a_bad_file_is_refused_with_the_cause(cli, text, words):
    Path("bad.toml").write_text(text, errors="surrogateescape")
    cli("run", "bad.toml").assert_refused("bad.toml", *words)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "testbedd"], ["'testbed'"]),
        (["run", "absent.toml"], ["absent.toml"]),
        (["run", "."], ["Cannot read"]),
        (["run", "--run", "5"], ["--runs"]),
        (["run", "--runs", "x"], ["runs", "whole number"]),
        (["run", "--workers", "0"], ["workers", "from 1"]),
        (["run", "--means", "0.1,x"], ["means", "'x'"]),
        (["run", "--policy", "ucb 2"], ["Write it like"]),
        (["run", "--policy", "ucb c=1 c=2"], ["each key once"]),
        (["run", "--means", "0.1,,0.2"], ["means has ''"]),
        (["run", "--data", "a.csv", "--data", "b.csv"], ["one table"]),
        (["run", "--pulls", "a.csv", "--out", "a.csv"], ["a file of its own"]),
        (["run", "--chart", "reward"], ["--out"]),
        (["run", "--policy", "ucb c=1..2"], ["range"]),
        (["run", "--policy", "exp3"], ["bounded", "thompson"]),
        (["run", "--scenario", "arms"], ["--scenario"]),
        (["run", "--arm", "x"], ["--data"]),
        (["run", "--data", "absent.csv"], ["absent.csv"]),
        (["run", "--plugin", "absent.py"], ["absent.py"]),
        (["run", "--chart", "regrets"], ["'regret'"]),
        (["run", "--steps", "1e12", "--out", "x.xlsx"], [".csv"]),
        (["run", "--steps", "1e12", "--out", "absent/x.csv"], ["folder"]),
        (["run", "--means", "1,2", "--means", "3,4"], ["--means is given 2 times"]),
        (["run", "--scenario", "arms=2", "--scenario", "sd=2"], ["--scenario is given 2 times"]),
        (["run", "--runs", "1e7", "--out", "r.json"], ["opened again", "fewer runs"]),
        (["sweep"], ["nothing to sweep"]),
        (["sweep", "--over", "dealy=1,2"], ["'delay'"]),
        (["sweep", "--over", "delay=1,-2"], ["delay", "-2"]),
        (["sweep", "--over", "delay=1,2", "--measure", "luck"], ["measure", "Choose from: regret"]),
        (["show", "kl"], ["'kl'"]),
    ],
)
def test_bad_options_are_refused_with_the_cause(cli, arguments, words):
    cli(*arguments).assert_refused(*words)


def test_an_unknown_name_in_python_is_refused_with_the_known_ones():
    results = run(load("testbed").edit(runs=2, steps=2))
    for call in (results.curve, results.per_run, results.estimate, lambda name: export(results, "f.png", [name])):
        with pytest.raises(InputError, match=r"Unknown \w+ 'foo'.*regret"):
            call("foo")


def test_the_limits_are_above_real_use():
    for keys in ({"scenario": {"arms": 10_000}}, {"runs": 10**6}, {"steps": 10**9}):
        assert load("testbed").edit(**keys).lineup


WORDS = st.sampled_from(["", "ucb", "gaussian", "bernoulli", "minimize", "1", "[/x]", "\0"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 4) | st.integers() | st.floats() | WORDS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["step", "means", "name", "file"]), inner)
    ),
    max_leaves=4,
)


def tables(keys):
    return st.dictionaries(st.sampled_from(list(keys)), VALUES, max_size=2)


@settings(max_examples=600)
@given(
    tables(Experiment.model_fields),
    tables(Scenario.model_fields),
    tables(["name", "label", "epsilon", "unbiased", "self"]),
    st.fixed_dictionaries({}, optional={"view": tables(View.model_fields), "sweep": tables(Sweep.model_fields)}),
)
def test_any_table_is_an_experiment_or_a_short_refusal(top, scenario, policy, more):
    table = {"scenario": {"arms": 2} | scenario, "policy": [{"name": "epsilon-greedy"} | policy]} | more | top
    try:
        experiment = Experiment(**table)
    except InputError as error:
        assert len(str(error)) < 300
    else:
        assert Experiment(**experiment.table()).table() == experiment.table()


TYPING = st.lists(
    st.sampled_from([*"0159.,:=-/e[]'\" {}", "..", "log", "nan", "ucb ", "c", "arms", "delay", "true"]), max_size=9
)
OPTIONS = [
    "runs",
    "steps",
    "seed",
    "score_from",
    "means",
    "scenario",
    "rewards",
    "drift",
    "delay",
    "over",
    "measure",
    "policy",
]


@settings(max_examples=800)
@given(st.sampled_from(OPTIONS), TYPING.map("".join))
def test_any_option_is_an_experiment_or_a_short_refusal(option, text):
    try:
        assert resolve(None, {option: [text] if option == "policy" else text}).experiment.lineup
    except InputError as error:
        assert len(str(error)) < 300
