"""Sweeps of any number, and of two."""

from pathlib import Path

import pytest
from driving import make_app, synchronous, using

from bandit_core import Experiment, InputError, export, load, load_results, run, save_experiment, sweep
from bandit_tui.options.spelling import command_for

SMALL = {"runs": 20, "steps": 60}
ARMS = {"means": [0.3, 0.5, 0.4]}
SEGMENTS = [{"share": 1, "means": [0.2, 0.6]}, {"share": 1, "means": [0.7, 0.1]}]
OPTIONS = ("--means", "0.3,0.5,0.4", "--runs", 20, "--steps", 60, "--policy", "ucb", "--policy", "thompson")


def experiment(scenario=ARMS, policy="ucb1", **keys):
    return Experiment(scenario=scenario, policy=policy, **SMALL | keys)


@pytest.mark.parametrize(
    ("scenario", "key", "value", "by_hand"),
    [
        (ARMS, "steps", 35, {"steps": 35}),
        (ARMS, "seed", 7, {"seed": 7}),
        (ARMS, "means.2", 0.9, {"scenario": {"means": [0.3, 0.9, 0.4]}}),
        (ARMS | {"sd": 2}, "sd.3", 5, {"scenario": ARMS | {"sd": [2, 2, 5]}}),
        ({"arms": 3, "features": 2}, "features", 4, {"scenario": {"arms": 3, "features": 4}}),
        (
            {"segment": SEGMENTS},
            "segment.2.share",
            9,
            {"scenario": {"segment": [SEGMENTS[0], SEGMENTS[1] | {"share": 9}]}},
        ),
        (
            ARMS | {"change": {"step": 9, "means": [0.9, 0, 0]}},
            "change.1.step",
            40,
            {"scenario": ARMS | {"change": {"step": 40, "means": [0.9, 0, 0]}}},
        ),
    ],
)
def test_a_point_is_the_run_that_sets_its_value(scenario, key, value, by_hand):
    (record,) = sweep(experiment(scenario, sweep={key: [value]})).records()
    expected = run(experiment(**{"scenario": scenario} | by_hand))
    assert (record["mean"], record["median"]) == (expected.estimate("regret").mean, expected.quantile("regret", 0.5))
    assert (record[key], record["best"]) == (value, False)


def test_a_second_key_gives_a_curve_for_each_value_and_no_star(cli):
    over = ("--over", "means.2=0.1..0.5:3", "--over", "delay=0,20")
    rows = cli("sweep", *OPTIONS, *over, "--json").json["sweep"]
    labels = [f"{policy}, delay {delay}" for policy in ("UCB", "Thompson") for delay in (0, 20)]
    assert [(row["policy"], row["value"]) for row in rows] == [(each, x) for each in labels for x in (0.1, 0.3, 0.5)]
    alone = cli("run", *OPTIONS, "--delay", 20, "--json").json["policies"][1]
    assert (rows[-1]["mean"], rows[-1]["name"], rows[-1]["delay"]) == (alone["regret"], "thompson", 20)
    assert "★" not in cli("sweep", *OPTIONS, *over).out


def test_a_policys_parameter_has_a_best_value_in_each_curve(cli):
    rows = cli("sweep", *OPTIONS, "--over", "ucb.c=0.01,9", "--over", "steps=200,400", "--json").json["sweep"]
    assert [(row["policy"], row["c"], row["best"]) for row in rows[:4]] == [
        (f"UCB (c), steps {steps}", c, c == 0.01) for steps in (200, 400) for c in (0.01, 9)
    ]
    assert [(row["policy"], row["value"]) for row in rows[4:]] == [(f"Thompson, steps {n}", None) for n in (200, 400)]


def test_two_parameters_or_two_arms_at_once():
    study = sweep(experiment(policy="epsilon-greedy", sweep={"alpha": [0.1, 0.5], "epsilon": [0, 0.1, 0.2]}))
    assert [(curve.key, len(curve.points)) for curve in study.curves] == [("alpha", 2)] * 3
    (results,) = sweep(experiment(sweep={"means.1": [0.8], "means.3": [0.7]})).results
    assert results.experiment.scenario.means == (0.8, 0.5, 0.7)


def test_a_range_of_a_count_is_rounded_and_commas_separate(cli):
    for values, expected in (("10..100:3:log", [10, 32, 100]), ("100,200", [100, 200])):
        rows = cli("sweep", "--runs", 5, "--policy", "ucb", "--over", f"steps={values}", "--json").json["sweep"]
        assert [row["value"] for row in rows] == expected


def test_the_steps_of_a_tables_experiment_leave_its_line_up_alone(cli):
    Path("t.csv").write_text("ad,views,clicks\nA,900,90\nB,900,120\n")
    labels = [each["label"] for each in cli("run", "--data", "t.csv", "--runs", 9, "--json").json["policies"]]
    rows = cli("sweep", "--data", "t.csv", "--runs", 9, "--over", "steps=50,9000", "--json").json["sweep"]
    assert [row["policy"] for row in rows[::2]] == labels


@pytest.mark.parametrize(
    ("overs", "words"),
    [
        (["means=0.1,0.2"], "such as means.2"),
        (["means.4=0.1"], "means.1 to means.3"),
        (["means.0=0.1"], "means.1 to means.3"),
        (["means.2=0.1,7"], "7"),
        (["delay.1=3"], "Sweep delay itself"),
        (["stesp=5"], "Did you mean 'steps'"),
        (["thompson.c=1"], "No policy here"),
        (["features=2"], "no number features"),
        (["steps=0,5"], "at least 1"),
        (["steps=2.5"], "whole number"),
        (["steps=a"], "list of numbers"),
        (["delay=1", "delay=2"], "twice"),
        (["c=1", "ucb.c=2"], "twice"),
        (["delay=1", "batch=2", "steps=3"], "only two"),
        (["delay=1..200:200", "batch=1..200:200"], "limit is 1,000"),
    ],
)
def test_a_bad_sweep_is_refused(cli, overs, words):
    cli("sweep", *OPTIONS, *(word for over in overs for word in ("--over", over))).assert_refused(words)


def test_the_keys_keep_their_order_in_files():
    study = sweep(experiment(sweep={"means.2": [0.1, 0.2], "delay": [0, 3]}))
    save_experiment(study.experiment, "e.toml")
    export(study, "s.json")
    assert load_results("s.json").records() == sweep(load("e.toml")).records() == study.records()
    Path("e.toml").write_text(Path("e.toml").read_text().replace('"means.2"', "means.2"))
    assert load("e.toml").sweep.varied == ["means.2", "delay"]


def test_an_edit_drops_a_key_that_it_leaves_without_a_use():
    swept = experiment(policy="ucb", sweep={"c": [1, 2], "delay": [0, 3]})
    assert swept.edit(policy="thompson").sweep.varied == ["delay"]
    with pytest.raises(InputError, match="No value of delay is best"):
        sweep(swept).adopted()


@synchronous
async def test_the_app_sweeps_two_keys_and_adopts_only_a_parameter():
    async with using(make_app(runs=40, steps=300, policy="ucb")) as user:
        await user.press("3")
        await user.edit("values", "50, 1")
        await user.edit("and_by", "steps")
        await user.edit("its_values", "100, 200")
        assert user.sees("UCB (c), steps 100", "UCB (c), steps 200")
        command = command_for(user.app.screen.sweep.experiment, "testbed", user.lab.run_options, "sweep")
        assert "--over ucb.c=50,1 --over steps=100,200" in command
        await user.press("a")
        assert user.app.current_mode == "sweep"
        await user.edit("and_by", "nothing")
        await user.press("a")
        assert (user.app.current_mode, user.lab.experiment.lineup[0].policy.c) == ("results", 1)
        assert not user.lab.experiment.sweep.axes and user.lab.results.complete


@pytest.mark.parametrize(("key", "heading"), [("ucb.c", "c"), ("means.2", "means.2")])
def test_the_column_of_values_is_headed_without_the_policys_name(cli, key, heading):
    lines = cli("sweep", *OPTIONS, "--over", f"{key}=0.1,0.2").out.splitlines()
    assert [heading, "Regret"] in [line.split()[:2] for line in lines]
