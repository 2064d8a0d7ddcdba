"""Results, Sweep and Play, and keeping work."""

import shlex
import threading
from pathlib import Path

import pandas as pd
import pytest
from driving import User, at_both_sizes, make_app, screen_text, synchronous, until, using
from test_plugins import PLUGIN

from bandit_core import Replay, ab_test, load, load_results
from bandit_core.files.documents import open_any
from bandit_tui.app.lab_app import BanditApp
from bandit_tui.options.resolving import resolve
from bandit_tui.options.running import RunOptions


@at_both_sizes
@synchronous
async def test_one_key_opens_the_worst_run(size):
    async with using(make_app(runs=100), size) as user:
        await user.press("2", "up")
        assert user.sees("ε-greedy 0.1 beats", "Pulls: greedy")
        await user.press("w")
        assert user.app.current_mode == "live"
        assert user.lab.watcher.moment.recent[-1].regret == user.lab.results.per_run("regret", "greedy").max()


@synchronous
async def test_results_fill_in_and_can_be_cancelled():
    async with make_app(runs=5_000_000).run_test(size=(120, 40)) as pilot:
        await pilot.press("2")
        await until(pilot, lambda: pilot.app.lab.results and "left" in screen_text(pilot.app))
        await User(pilot).press("x")
        assert User(pilot).sees("Cancelled", "of 5,000,000 runs", "beats")
        assert not pilot.app.lab.results.complete


@at_both_sizes
@synchronous
async def test_a_sweep_finds_and_adopts_the_best_setting(size):
    async with using(make_app(runs=300), size) as user:
        before = user.lab.experiment
        await user.press("3")
        await user.edit("values", "0..2:3")
        assert user.sees("epsilon is 2")
        await user.edit("values", "0, 1/16, 0.5")
        assert user.sees("1/16", "★ best", "+") and user.lab.experiment is before
        await user.press("a")
        assert user.lab.experiment.labels == ["ε-greedy 1/16"]


@at_both_sizes
@synchronous
async def test_a_sweep_of_the_scenario_matches_its_command(size, cli):
    async with using(make_app(runs=40, policy="thompson"), size) as user:
        await user.press("3")
        await user.edit("vary", "delay")
        await user.edit("measure", "reward")
        shown = user.app.front.subject()[1].records()
        await user.press("y")
        command = user.app.clipboard
    assert [row["value"] for row in shown] == [0, 10, 30, 100, 300]
    assert cli(*shlex.split(command)[1:], "--json").json["sweep"] == shown


@at_both_sizes
@synchronous
async def test_exports_are_written_and_open_again(size):
    async with using(make_app(runs=20, steps=30), size) as user:
        await user.press("2", "e", "enter", "e", "down", "enter", "e", "down", "down", "enter")
        await user.press("e", *["up"] * 4, "enter")
        assert Path("testbed.pdf").read_bytes().startswith(b"%PDF")
        assert (len(pd.read_csv("testbed.csv")), len(pd.read_csv("testbed-pulls.csv"))) == (90, 30)
        summary = user.lab.results.summary()
        await user.press("1", "n", "o")
        await user.enter("testbed.json")
        assert user.lab.results.summary() == summary == load_results("testbed.json").summary()
        assert user.lab.results.seconds == load_results("testbed.json").seconds


@synchronous
async def test_saving_asks_before_it_overwrites():
    Path("mine.toml").write_text("precious")
    async with using(make_app(runs=20)) as user:
        await user.press("n", "ctrl+s")
        await user.enter("absent/mine.toml")
        assert user.sees("does not exist")
        await user.enter("mine.toml")
        await user.press("n")
        assert Path("mine.toml").read_text() == "precious"
        await user.press("enter", "y")
        assert load("mine.toml").seed == 1 and user.app.parting_notes() == []


@pytest.mark.parametrize("leave", [["q"], ["p", "enter"]])
@synchronous
async def test_leaving_keeps_an_edited_experiment(leave):
    async with using(make_app(runs=20)) as user:
        await user.edit("delay", "7")
        await user.pilot.press(*leave)
    (note,) = user.app.parting_notes()
    assert load(shlex.split(note)[-1]).scenario.delay == 7


@at_both_sizes
@synchronous
async def test_a_table_is_picked_and_its_columns_chosen(size):
    Path("tables").mkdir()
    Path("tables/t.csv").write_text("version,day_1,day_7\n" + "a,1,0\nb,1,1\na,0,0\nb,1,0\n" * 20)
    Path("bad.csv").write_text("ad,views,clicks\nA,1,5\n")
    async with using(make_app(runs=20), size) as user:
        await user.press("o", "enter")
        assert user.sees("Line 2: more") and user.lab.preset == "testbed"
        await user.press("o", "down", "enter", "enter")
        assert user.sees("Which column is the reward?", "version  day_1  day_7", "reward: day_7", "1.000")
        await user.press("down")
        assert user.sees("0.5000")
        await user.press("enter")
        assert user.sees("Read 80 rows", "reward = day_7", "Ship b")
        await user.press("escape", "2")
        assert user.sees("P(best)", "Ship b", "more conversions")
        sizes = user.lab.experiment.labels[2:]
        await user.press("1")
        await user.edit("steps", "8000")
        assert sizes != user.lab.experiment.labels[2:] == ab_test(user.lab.experiment.scenario, 8000).labels[2:]


@synchronous
async def test_saving_a_sweep_does_not_count_as_saving_the_experiment():
    async with using(make_app(runs=20)) as user:
        await user.edit("epsilon", "0.37")
        await user.press("3", "ctrl+s", "enter")
        assert load("testbed.toml").sweep.varied == ["epsilon-greedy.epsilon"]
    (note,) = user.app.parting_notes()
    assert "ε-greedy 0.37" in load(shlex.split(note)[-1]).labels


@synchronous
async def test_the_app_never_exports_over_a_table_that_it_opened():
    Path("t.csv").write_text("A,B\n1,0\n0,1\n")
    async with using(BanditApp(resolve(None, {"data": ["t.csv"], "runs": "9"}), paused=True)) as user:
        for keys in (["escape", "e"], ["escape", "p", "enter", "e"]):  # also after moving on to a preset
            await user.press(*keys)
            await user.enter("t.csv")
            assert user.sees("would be lost")


@synchronous
async def test_a_long_export_shows_progress_and_can_be_cancelled():
    async with make_app(runs=1, steps=10**10).run_test(size=(80, 24), notifications=True) as pilot:
        await until(pilot, lambda: pilot.app.lab.watcher.moment)
        await pilot.press("x", "e", "down", "enter")
        await until(pilot, lambda: "0%" in screen_text(pilot.app) and "x cancels" in screen_text(pilot.app))
        await pilot.press("x")
        await until(pilot, lambda: "Did not write" in screen_text(pilot.app))
    assert not list(Path().glob("*.csv")) and not list(Path().glob(".*.part"))


@pytest.mark.parametrize("arms", ["a table that is gone", "many"])
@synchronous
async def test_printed_commands_work_from_anywhere(cli, monkeypatch, arms):
    Path("mine.py").write_text(PLUGIN)
    Path("t.csv").write_text("A,B\n1.5,2.5\n3.5,0.5\n1,4\n")
    given = {"means": ",".join(["0.5"] * 3000)} if arms == "many" else {"data": ["t.csv"]}
    given |= {"plugin": [Path("mine.py")], "policy": ["mine"], "runs": "3", "steps": "20"}
    run_options = RunOptions.of(given)
    async with using(BanditApp(resolve(None, given), run_options=run_options, paused=True)) as user:
        Path("t.csv").unlink()
        await user.press("escape", "n", "y")
        expected = user.lab.results.summary()
    monkeypatch.chdir("state")
    for note in user.app.parting_notes():
        options = shlex.split(note[note.index("bandit-tui ") :].replace("bandit-tui run ", "bandit-tui "))[1:]
        assert len(note) < 500 and "--plugin" in options
        assert cli("run", *options, "--json").json["policies"] == expected
    assert len(user.app.parting_notes()) == 2


@synchronous
async def test_a_new_replay_is_not_passed_off_as_a_saved_run():
    async with using(
        BanditApp(open_any(Path(__file__).parent / "fixtures/format-1/corrected.json"), paused=True)
    ) as user:
        assert user.sees("Arms: UCB, run 1")
        await user.press("[", "[")
        assert user.sees("GLR-KL-UCB, not a saved run", "bandit-tui has since", "corrected it. x reruns.")
        await user.press("2", "w")
        assert user.app.current_mode == "results" and user.sees("cannot be replayed")
        await user.press("x", "1")
        assert user.sees("GLR-KL-UCB, run 1")


@synchronous
async def test_live_recovers_from_a_plug_in_that_never_returns(monkeypatch):
    release = threading.Event()
    real_at = Replay.at
    monkeypatch.setattr(
        Replay,
        "at",
        lambda replay, *rest, **more: (replay.experiment.seed or release.wait(), real_at(replay, *rest, **more))[1],
    )
    try:
        async with make_app(runs=20).run_test(size=(120, 40)) as pilot:
            await until(pilot, lambda: pilot.app.lab.results and pilot.app.workers)
            await pilot.press("n")
            await until(pilot, lambda: "Arms: ε-greedy" in screen_text(pilot.app))
            release.set()
    finally:
        release.set()
