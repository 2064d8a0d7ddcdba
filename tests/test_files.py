import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from test_plugins import bandit_tui

from bandit_core import Experiment, InputError, Replay, export, load, load_results, run, save_experiment
from bandit_core.experiment.presets import PRESETS
from bandit_core.files import exports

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
    Path("e.toml").write_text('policy = [{name = "ucb1"}]\n[scenario.data]\nfile = "t.csv"')
    Path("link.csv").symlink_to("t.csv")
    cli("run", "--data", "t.csv", "--out", "t.csv").assert_refused("would be lost")
    cli("run", "e.toml", "--means", "0.1,0.2", "--out", "t.csv").assert_refused("would be lost")
    cli("run", "e.toml", "--means", "0.1,0.2", "--pulls", "link.csv").assert_refused("would be lost")
    with pytest.raises(InputError, match="would be lost"):
        export(run(load("e.toml").edit(runs=2)), "t.csv")


def test_a_read_only_file_is_not_replaced(cli):
    Path("c.csv").write_text("precious")
    Path("c.csv").chmod(0o444)
    cli("run", "--out", "c.csv").assert_refused("read-only")
    assert Path("c.csv").read_text() == "precious"


def test_a_file_is_on_the_disk_before_it_takes_its_name(monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_size, Path("e.toml").exists())))
    save_experiment(load("testbed"), "e.toml")
    assert synced[0] == (Path("e.toml").stat().st_size, False)


def test_a_table_on_another_drive_is_saved_by_its_whole_path(monkeypatch):
    def on_another_drive(*paths):
        raise ValueError

    Path("t.csv").write_text("A,B\n1,0\n0,1\n")
    monkeypatch.setattr(os.path, "relpath", on_another_drive)
    save_experiment(Experiment(scenario={"data": {"file": "t.csv"}}, policy="ucb1"), "e.toml")
    assert str(Path("t.csv").resolve()) in Path("e.toml").read_text()


def test_a_large_experiment_is_saved_no_larger_than_it_came():
    means = ",".join(f"0.{arm % 89 + 11}" for arm in range(20_000))
    changes = "".join(f"[[scenario.change]]\nstep={step}\nmeans=[{means}]\n" for step in (5, 9))
    Path("in.toml").write_text(f'policy=[{{name="ucb1"}}]\n[scenario]\nmeans=[{means}]\n{changes}')
    save_experiment(load("in.toml"), "out.toml")
    assert Path("out.toml").stat().st_size < Path("in.toml").stat().st_size + 1000
    assert load("out.toml").table() == load("in.toml").table()


def test_a_failed_export_costs_neither_the_table_nor_the_other_files(cli, monkeypatch):
    monkeypatch.setattr(exports, "likely_bytes", lambda *arguments: 1)
    monkeypatch.setattr(exports, "MAX_RESULTS_BYTES", 1000)
    status, out, err = cli("run", *QUICK, "--out", "r.json", "--out", "c.csv")
    assert status == 2 and "Found best" in out and "opened again" in err
    assert [path.name for path in Path().iterdir()] == ["c.csv"]


def test_many_runs_are_written_piece_by_piece_and_open_again():
    results, shares = run(load("testbed").edit(runs=25_000, steps=10)), []
    export(results, "r.json", progress=shares.append)
    assert np.array_equal(load_results("r.json").totals, results.totals)
    assert len(shares) > 10 and shares == sorted(shares)


def test_exported_curves_and_bands_are_those_of_the_runs():
    experiment = load("testbed").edit(runs=6, steps=30, policy="ucb")
    pulls = [list(Replay(experiment, 0, number).pulls()) for number in range(6)]
    export(run(experiment), "c.csv")
    curves = pd.read_csv("c.csv")
    for series in ("reward", "optimal", "regret"):
        values = np.array([[getattr(pull, series) for pull in each] for each in pulls], float)
        mean, margin = values.mean(axis=0), stats.t(5).ppf(0.975) * stats.sem(values)
        exported = curves[[f"{series}_low", series, f"{series}_high"]].to_numpy().T
        assert exported == pytest.approx(np.array([mean - margin, mean, mean + margin]), abs=1e-7)


def test_a_figure_draws_the_curves_the_right_way_up(monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, path, **options: (figures.append(figure), path.touch()))
    results = run(load("testbed").edit(runs=20, steps=50))
    export(results, "f.png")
    (axes,) = figures[0].axes
    assert not axes.yaxis_inverted()
    for place, (line, band) in enumerate(zip(axes.lines, axes.collections, strict=True)):
        curve, margin = results.curve("regret", place), results.curves.margin("regret", place)
        assert line.get_ydata() == pytest.approx(curve)
        assert band.get_paths()[0].vertices[:, 1].max() == pytest.approx((curve + margin).max())


def test_a_figure_ignores_the_settings_of_a_notebook_or_a_paper():
    Path("matplotlibrc").write_text("text.usetex: True")
    variables = os.environ | {"MPLBACKEND": "inline_of_another_environment", "PATH": ""}
    done = bandit_tui("run", "--runs", "9", "--out", "f.pdf", env=variables)
    assert (done.returncode, done.stderr) == (0, "") and Path("f.pdf").exists()


def test_a_sweep_without_its_variants_is_refused():
    Path("bad.json").write_text(json.dumps(json.loads((FORMAT_1 / "sweep.json").read_text()) | {"variants": []}))
    with pytest.raises(InputError, match="Export it again"):
        load_results("bad.json")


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
    assert (experiment.scenario.change[0].step, experiment.sweep.delay, experiment.view.pace) == (4, (0, 2), 5)
    assert load(FORMAT_1 / "data.toml").scenario.mean_rewards == [2, 15.5]


@pytest.mark.parametrize("name", ["results", "sweep", "data-results", "corrected"])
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
    saved = json.loads((FORMAT_1 / f"{name}.json").read_text())
    for row in saved.get("sweep", ()):
        row["best"] = False  # no value of a scenario's key is
    assert_holds(json.loads(Path("again.json").read_text()), saved)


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
