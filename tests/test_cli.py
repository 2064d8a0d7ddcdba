import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from bandit_core import Experiment, load
from bandit_core.experiment.presets import PRESETS
from bandit_core.policies.catalogue import BUILT_IN
from bandit_tui.options.running import RunOptions
from bandit_tui.options.spelling import command_for

QUICK = ("--runs", 20, "--steps", 50)


def test_run_prints_a_table_a_verdict_and_charts(cli):
    status, out, err = cli("run", "--runs", 300)
    assert (status, err) == (0, "")
    for words in ("ε-greedy 0.1 beats", "Found best", "Average reward", "Optimal action", "Cumulative regret"):
        assert words in out


def test_json_has_the_promised_keys(cli):
    policy = "epsilon-greedy epsilon=0.01,0.1 alpha=0.1"
    report = cli("run", "--means", "0.1,0.2", "--policy", policy, "--runs", 1, "--steps", "1e2", "--json").json
    assert report["arms"] == [{"name": "1", "mean": 0.1}, {"name": "2", "mean": 0.2}]
    assert report["experiment"]["scenario"]["rewards"] == "bernoulli" and report["experiment"]["steps"] == 100
    assert report["experiment"]["policy"][0]["decay"] == 1 and report["seconds"] > 0
    assert [each["label"] for each in report["policies"]] == ["ε-greedy 0.01 α=0.1", "ε-greedy 0.1 α=0.1"]
    assert {"regret", "reward", "optimal", "final_optimal"} < set(report["policies"][0])
    assert report["policies"][0]["regret_se"] is None
    assert cli("run", *QUICK, "--json").json["arms"] is None


def test_options_change_single_keys_of_the_scenario(cli):
    scenario = cli("run", "pricing", *QUICK, "--rewards", "Poisson", "--delay", 3, "--json").json["experiment"][
        "scenario"
    ]
    assert (scenario["rewards"], scenario["delay"], scenario["payouts"], scenario["names"][0]) == (
        "poisson",
        3,
        None,
        "$9",
    )


def test_a_shortened_run_scores_the_same_share(cli):
    assert cli("sweep", "drift-study", *QUICK, "--json").json["experiment"]["score_from"] == 26


def test_sweeps_take_lists_and_ranges(cli):
    rows = cli("sweep", *QUICK, "--policy", "ucb c=1/4..4:3:log", "--policy", "thompson", "--json").json["sweep"]
    assert [(row["policy"], row["value"]) for row in rows] == [
        ("UCB (c)", 0.25),
        ("UCB (c)", 1),
        ("UCB (c)", 4),
        ("Thompson", None),
    ]
    rows = cli("sweep", *QUICK, "--policy", "thompson", "--over", "delay=0..40:3", "--json").json["sweep"]
    assert [row["value"] for row in rows] == [0, 20, 40] and not any(row["best"] for row in rows)
    assert (
        rows[1]["mean"]
        == cli("run", *QUICK, "--policy", "thompson", "--delay", 20, "--json").json["policies"][0]["regret"]
    )


def test_list_and_show(cli):
    assert all(f" {name} " in cli("list").out for name in (*PRESETS, *BUILT_IN))
    assert "n·d(m, q)" in cli("show", "KL_UCB").out
    Path("copy.toml").write_text(cli("show", "switching").out, encoding="utf-8")
    assert load("copy.toml").table() == load("switching").table()
    assert cli("--version").out.startswith("bandit-tui 0.")


@pytest.mark.parametrize("arguments", ["--help", "list", "show ucb1", "run --help"])
def test_light_commands_do_not_import_numba(arguments):
    code = (
        f"import sys; from bandit_tui.cli.commands import dispatch; dispatch({arguments.split()}); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "typer" in modules and not {"numba", "textual"} & set(modules)


def test_the_app_needs_a_terminal(cli):
    cli().assert_refused("ssh -t", "bandit-tui run")


def test_files_as_editors_write_them_give_the_same_result(cli):
    text = (
        'runs = 10\nsteps = 100\n[scenario]\nrewards = "bernoulli"\nmeans = [0.1, 0.5]\n[[policy]]\nname = "kl-ucb"\n'
    )
    Path("clean.toml").write_text(text)
    odd = text.replace("100", "1e2").replace("kl-ucb", "KL_UCB").replace("bernoulli", "Bernoulli").replace("\n", "\r\n")
    Path("odd.toml").write_bytes(odd.encode("utf-8-sig"))
    assert cli("run", "odd.toml", "--json").json["policies"] == cli("run", "clean.toml", "--json").json["policies"]


def test_names_stay_text(cli):
    scenario = r'means=[0.1,0.2], names=["[/x]", "\u001b[31m"]'
    out = cli("run", *QUICK, "--scenario", scenario, "--policy", "ucb1 label='[/x]\x1b[2J界\nb'").out
    assert "[/x]?[2J界 b" in out and "\x1b" not in out


def test_plain_output_is_ascii(cli):
    assert cli("run", *QUICK, "--plain").out.isascii()


@pytest.mark.parametrize(
    "scenario", ["means=[5]", "means=[1,1], sd=0", "means=[1e12,1000000000001]", "arms=2, delay=999", "arms=10000"]
)
@pytest.mark.parametrize("size", [("--runs", 1, "--steps", 1), QUICK])
def test_odd_experiments_can_be_drawn(cli, scenario, size):
    status, out, _ = cli("run", "--scenario", scenario, *size)
    assert status == 0 and out.count("┤") >= 6 and "nan" not in out


def test_the_reproducing_command_reproduces(cli):
    scenario = {
        "means": [3, 4],
        "sd": [1, 2],
        "names": ['it\'s "x"', "$(y), \n"],
        "change": [{"step": 9, "means": [4, 3]}],
    }
    policy = ["ucb c=1,2", {"name": "gradient", "baseline": False, "alpha": [0.2], "label": "a = 'b', \"c\""}]
    experiment = Experiment(scenario=scenario, policy=policy, runs=7, steps=30, seed=2, score_from=4)
    for preset in (None, "drift-study"):
        again = cli(*shlex.split(command_for(experiment, preset, RunOptions()))[1:], "--json").json["experiment"]
        for key in ("runs", "steps", "seed", "score_from", "scenario"):
            assert again[key] == experiment.table()[key]
        assert Experiment(**again).lineup == experiment.lineup
    assert command_for(load("ads").edit(seed=3), "ads", RunOptions()) == "bandit-tui run ads --seed 3"


def test_real_rewards_are_resampled_from_the_arms_own(cli):
    Path("mine.csv").write_text("A,B\n1.5,10.5\n2.5,20.5\n2.5,\n")
    cli(
        "run",
        "--data",
        "mine.csv",
        "--truth",
        "observed",
        "--policy",
        "uniform",
        "--steps",
        300,
        "--pulls",
        "pulls.csv",
    )
    pairs = {tuple(line.split(",")[1:3]) for line in Path("pulls.csv").read_text().splitlines()[1:]}
    assert pairs == {("A", "1.5"), ("A", "2.5"), ("B", "10.5"), ("B", "20.5")}
