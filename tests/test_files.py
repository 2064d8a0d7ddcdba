import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bandit_core import Experiment, InputError, export, load, load_results, run, save_experiment
from bandit_core.files import exports
from bandit_core.files.experiments import PRESETS

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"
QUICK = ("--runs", 20, "--steps", 50)


@pytest.mark.parametrize("name", PRESETS)
def test_a_saved_experiment_opens_unchanged(name):
    save_experiment(load(name), "saved.toml")
    assert "format = 2" in Path("saved.toml").read_text(encoding="utf-8")
    assert load("saved.toml").table() == load(name).table()


def test_a_data_path_is_relative_to_its_experiment(tmp_path):
    Path("old/tables").mkdir(parents=True)
    Path("old/tables/t.csv").write_text("ad,views,clicks\nA,10,1\nB,10,2\n")
    save_experiment(Experiment(scenario={"data": {"file": Path("old/tables/t.csv")}}, policy="ucb1"), "old/e.toml")
    shutil.move("old", "new")
    assert load("new/e.toml").scenario.mean_rewards == [0.1, 0.2]


def test_exported_results_open_without_a_new_run_or_their_table(cli):
    Path("t.csv").write_text("A,B\n1.5,10.5\n2.5,20.5\n")
    first = cli("run", "--data", "t.csv", *QUICK, "--out", "r.json", "--out", "first.csv", "--json").json
    Path("t.csv").unlink()
    assert cli("run", "r.json", "--out", "second.csv", "--json").json == first
    pd.testing.assert_frame_equal(pd.read_csv("first.csv"), pd.read_csv("second.csv"))
    assert cli("run", "r.json", "--seed", 1, "--json").json["policies"] != first["policies"]


@pytest.mark.parametrize("varied", [("--over", "delay=0,9"), ("--policy", "ucb c=1,2")])
def test_an_exported_sweep_opens_again(cli, varied):
    first = cli("sweep", *QUICK, *varied, "--out", "s.json", "--out", "s.csv", "--out", "s.png", "--json").json
    assert cli("sweep", "s.json", "--json").json == first
    assert list(pd.read_csv("s.csv")["mean"]) == pytest.approx([row["mean"] for row in first["sweep"]])


def test_csv_is_tidy_and_inert(cli):
    options = ("--scenario", 'means=[0.5], names=["@home"]', "--policy", "ucb1 label==1+1", "--policy", "ucb")
    report = cli("run", *QUICK, *options, "--out", "c.csv", "--pulls", "p.csv", "--json").json
    curves = pd.read_csv("c.csv")
    assert len(curves) == 100 and set(curves.policy) == {"'=1+1", "UCB"}
    assert curves.running_reward[49] == pytest.approx(report["policies"][0]["reward"])
    assert set(pd.read_csv("p.csv").arm) == {"'@home"}


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_figures_are_written_with_labels_as_typed(cli, suffix, start):
    assert cli("run", *QUICK, "--policy", r"ucb1 label='_$\x$'", "--out", f"f.{suffix}").status == 0
    assert Path(f"f.{suffix}").read_bytes().startswith(start)
    assert suffix != "svg" or r"_$\x$" in Path("f.svg").read_text()


def test_a_figure_without_matplotlib_says_what_to_install(cli, monkeypatch):
    monkeypatch.setattr(exports, "find_spec", lambda name: None)
    cli("run", "--steps", "1e12", "--out", "f.png").assert_refused("matplotlib", ".[plot]")


def test_an_interrupted_write_leaves_the_old_file(monkeypatch):
    def interrupted(self):
        yield {"policy": "a"}
        raise KeyboardInterrupt

    results = run(load("testbed").edit(runs=2, steps=2))
    Path("c.csv").write_text("old")
    monkeypatch.setattr(type(results), "curve_records", interrupted)
    with pytest.raises(KeyboardInterrupt):
        export(results, "c.csv")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("c.csv", "old")]


def test_an_export_never_replaces_the_table_it_came_from(cli):
    Path("t.csv").write_text("A,B\n1,0\n0,1\n")
    cli("run", "--data", "t.csv", "--out", "t.csv").assert_refused("would be lost")


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:900],
        lambda text: "[]",
        lambda text: text.replace('"runs": 3', '"runs": 4'),
        lambda text: text.replace('"format": 1', '"format": 3'),
    ],
)
def test_damaged_results_are_refused(damage):
    Path("bad.json").write_text(damage((FORMAT_1 / "results.json").read_text()))
    with pytest.raises(InputError, match=r"bad\.json.*(Export it again|Upgrade)"):
        load_results("bad.json")


def test_format_1_experiments_keep_opening():
    experiment = load(FORMAT_1 / "experiment.toml")
    assert experiment.labels == ["ε-greedy 0.01 α=0.1", "ε-greedy 0.1 α=0.1", "mine"]
    assert (experiment.scenario.change[0].step, experiment.sweep.values, experiment.view.pace) == (4, (0, 2), 5)
    assert load(FORMAT_1 / "data.toml").scenario.mean_rewards == [2, 15.5]


@pytest.mark.parametrize("name", ["results", "sweep", "data-results"])
def test_format_1_results_keep_opening_whole(name):
    def assert_holds(new, old):
        if isinstance(old, dict | list):
            for key in (
                set(old) - {"version", "verdict", "format", "file"} if isinstance(old, dict) else range(len(old))
            ):
                assert_holds(new[key], old[key])
        else:
            assert new == old or np.isclose(new, old)

    export(load_results(FORMAT_1 / f"{name}.json"), "again.json", keep_amounts=True)
    assert_holds(json.loads(Path("again.json").read_text()), json.loads((FORMAT_1 / f"{name}.json").read_text()))


def test_format_1_results_took_the_observed_means_as_true_and_say_so(cli):
    report = cli("run", FORMAT_1 / "data-results.json", "--json").json
    assert report["experiment"]["scenario"]["data"]["truth"] == "observed" and report["policies"][0]["regret"] == 13.5
    assert 'truth = "observed"' in cli("run", FORMAT_1 / "data-results.json").out
    assert (
        cli("run", FORMAT_1 / "data-results.json", "--truth", "drawn", "--json").json["policies"] != report["policies"]
    )


def test_an_experiment_whose_table_is_gone_is_saved_with_its_arms():
    Path("t.csv").write_text("A,B\n1.5,10.5\n2.5,20.5\n")
    experiment = Experiment(scenario={"data": {"file": "t.csv"}}, policy="ucb1", runs=5, steps=20)
    Path("t.csv").unlink()
    save_experiment(experiment, "e.toml")
    assert run(load("e.toml")).summary() == run(experiment).summary()
