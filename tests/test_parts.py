"""Going on from saved runs, and merging parts: each gives what one long run gives."""

import json
import re
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from driving import make_app, synchronous, using
from terminals import PROGRAM, Terminal, wait_until
from test_plugins import PLUGIN

from bandit_core import Cancelled, Replay, export, load, load_results, merge, run, sweep
from bandit_core.engine.block import Block

QUICK = ("--steps", 50, "--policy", "ucb", "--policy", "thompson")
MOVING_SEGMENTS = {"segment": [{"share": n + 1, "means": [0.1 * n, 0.3]} for n in range(10)], "drift": 0.01}


@pytest.fixture
def simulated(monkeypatch):
    """The number of runs in each block that is played."""
    counts, finish = [], Block.finish
    monkeypatch.setattr(Block, "finish", lambda block, stopped: counts.append(block.runs) or finish(block, stopped))
    return counts


def assert_same(found, whole):
    assert found.complete and np.array_equal(found.totals, whole.totals)
    assert np.allclose(found.curves.moments, whole.curves.moments) and np.allclose(found.pulls, whole.pulls)
    assert np.array_equal(found.quantile_curves([0.1, 0.5])[1], whole.quantile_curves([0.1, 0.5])[1])


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("testbed", {}),
        ("switching", {"steps": 2500, "policy": "ucb1"}),
        ("drift-constant", {}),
        ("peeking", {}),
        ("personalise", {"score_from": 77}),
        ("personalise", {"scenario": MOVING_SEGMENTS}),
        ("linear", {"scenario": {"rewards": "bernoulli", "arms": 3, "features": 20}, "policy": "linucb"}),
    ],
)
def test_parts_that_were_saved_merge_into_one_long_run(preset, changes):
    experiment = load(preset).cut_to(700, runs=300).edit(**changes)
    for first, runs in ((0, 1), (1, 36), (37, 263)):
        export(run(experiment.edit(first_run=first, runs=runs)), f"{first}.json")
    whole = run(experiment)
    assert_same(merge([load_results(f"{first}.json") for first in (37, 0, 1)]), whole)
    assert_same(run(experiment, earlier=load_results("0.json")), whole)


def test_a_part_numbers_and_replays_its_own_runs():
    part = run(load("testbed").edit(runs=3, steps=50, first_run=40))
    assert [record["run"] for record in part.run_records()][:3] == [40, 41, 42]
    assert Replay(part.experiment, 1, run=2).at(50).recent[-1].regret == part.per_run("regret", 1)[2]


@pytest.mark.parametrize("source", [QUICK, ("--data", "t.csv", "--steps", 50)])
def test_more_runs_simulate_only_those_missing_even_into_the_same_file(cli, simulated, source):
    Path("t.csv").write_text("A,B\n1.5,2.5\n3.5,0.5\n1,4\n")
    whole = cli("run", *source, "--runs", 90, "--json").json
    cli("run", *source, "--runs", 60, "--out", "a.json")
    Path("t.csv").unlink()
    simulated.clear()
    report = cli("run", "a.json", "--runs", 90, "--out", "a.json", "--json").json
    assert (sum(simulated), report["policies"], report["partial"]) == (30, whole["policies"], False)
    assert load_results("a.json").runs == 90
    for options in (("--runs", 20), ("--runs", 99, "--seed", 1), ("--runs", 99, "--rerun")):
        cli("run", "a.json", *options, "--out", "a.json").assert_refused("would be lost")


def test_runs_of_other_code_are_not_built_on(cli, simulated):
    Path("mine.py").write_text(PLUGIN)
    options = ("--plugin", "mine.py", "--policy", "mine", "--steps", 50)
    cli("run", *options, "--runs", 10, "--out", "a.json")
    Path("mine.py").write_text(PLUGIN.replace("return ", "return 2 * "))
    cli("run", *options, "--runs", 10, "--first-run", 10, "--out", "b.json")
    cli("merge", "a.json", "b.json", "--plugin", "mine.py").assert_refused("different code")
    simulated.clear()
    assert "its code" in cli("run", "a.json", "--plugin", "mine.py", "--runs", 30).err and sum(simulated) == 30


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--first-run", 5), "overlap in runs 5 to 9"),
        (("--first-run", 12), "--first-run 10 --runs 2"),
        (("--first-run", 10, "--seed", 3), "seed, 0 against 3"),
        (("--first-run", 10, "--delay", 3), "scenario.delay"),
        (("--first-run", 10, "--policy", "ucb1"), "policy"),
    ],
)
def test_parts_that_do_not_fit_are_refused(cli, options, words):
    cli("run", *QUICK, "--runs", 10, "--out", "a.json")
    cli("run", *QUICK, "--runs", 10, *options, "--out", "b.json")
    cli("merge", "a.json", "b.json", "--out", "all.json").assert_refused("a.json and b.json", words)
    assert not Path("all.json").exists()


def test_sweeps_merge_and_go_on_too(cli, simulated):
    options = ("sweep", *QUICK, "--over", "delay=0,9")
    whole = cli(*options, "--runs", 30, "--json").json["sweep"]
    cli(*options, "--runs", 10, "--out", "a.json")
    cli(*options, "--runs", 20, "--first-run", 10, "--out", "b.json")
    assert cli("merge", "a.json", "b.json", "--out", "all.json", "--json").json["sweep"] == whole
    simulated.clear()
    assert cli("sweep", "a.json", "--runs", 30, "--json").json["sweep"] == whole and sum(simulated) == 40
    simulated.clear()
    assert cli("sweep", "all.json", "--over", "delay=9,4,0").status == 0 and sum(simulated) == 30


def test_a_cancelled_sweep_is_finished_by_the_same_command(cli, simulated):
    experiment = load("testbed").edit(runs=20, steps=50, sweep={"delay": [0, 1, 2]})
    whole = sweep(experiment)
    export(type(whole)(experiment, whole.results[:2]), "s.json")
    simulated.clear()
    report = cli("sweep", "--runs", 20, "--steps", 50, "--over", "delay=0,1,2", "--out", "s.json", "--json").json
    assert report["sweep"] == whole.records() and sum(simulated) == 20 and load_results("s.json").complete


def test_a_partial_file_of_another_experiment_is_neither_built_on_nor_lost(cli):
    cancel = Event()
    with pytest.raises(Cancelled) as stopped:
        run(load("testbed").edit(runs=10**6), cancel=cancel, progress=lambda now: now.results and cancel.set())
    export(stopped.value.results, "r.json")
    cli("run", *QUICK, "--runs", 5, "--out", "r.json").assert_refused("another job", "differ in", "--rerun")
    assert not load_results("r.json").complete
    assert cli("run", *QUICK, "--runs", 5, "--out", "r.json", "--rerun").status == 0 and load_results("r.json").complete


@pytest.mark.parametrize("partial", ["r.json", "r.partial.json"])
def test_an_interrupted_run_is_saved_and_the_same_command_finishes_it(cli, simulated, partial):
    if partial != "r.json":
        Path("r.json").write_text("whole results")
    command = ("run", "--runs", "30000", "--steps", "10000", "--policy", "ucb1", "--out", "r.json")
    with Terminal(PROGRAM, *command, "--workers", "1") as terminal:
        wait_until(lambda: terminal.read() and re.search(r"\d\d% done", terminal.text))
        terminal.child.sendintr()
        terminal.wait_for("The same command")
        assert terminal.finish() == 130
    saved = json.loads(Path(partial).read_text())
    assert saved["partial"] and 0 < saved["runs"] < 30_000
    assert partial == "r.json" or Path("r.json").read_text() == "whole results"
    assert cli(*command).status == 0 and sum(simulated) == 30_000 - saved["runs"]
    results = load_results("r.json")
    around_the_cut = run(results.experiment.edit(first_run=saved["runs"] - 8, runs=16))
    assert np.array_equal(results.totals[..., saved["runs"] - 8 :][..., :16], around_the_cut.totals)
    assert results.complete and [path.name for path in Path().glob("*.json")] == ["r.json"]


@synchronous
async def test_the_app_keeps_its_runs_when_more_are_asked_for(simulated):
    async with using(make_app(runs=20, steps=50)) as user:
        await user.edit("runs", "50")
        assert sum(simulated) == 50
        assert_same(user.lab.results, run(user.lab.experiment))
