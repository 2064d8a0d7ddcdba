import threading
from pathlib import Path

import numpy as np
import pytest
from driving import at_both_sizes, make_app, press, screen_text, settle, synchronous, until, using
from test_plugins import PLUGIN

from bandit_core import Replay, load, run
from bandit_core.engine.plan import Plan
from bandit_core.files.documents import Opened
from bandit_tui.app.lab_app import BanditApp
from bandit_tui.app.state import lab
from bandit_tui.app.widgets.canvas import Canvas
from bandit_tui.options.running import RunOptions


@at_both_sizes
@synchronous
async def test_the_playhead_follows_the_keys(size):
    async with using(make_app(runs=50), size) as user:
        await user.press(".", ".", ".", ",")
        assert user.step == 2 and user.sees("2 / 1,000", user.lab.watcher.moment.update[:20])
        await user.press("g")
        await user.enter("2000")
        assert user.sees("not a whole number")
        await user.enter("800")
        assert user.step == 800
        await user.press("+", "+", "-")
        assert user.sees("100/s")
        await user.press("f")
        assert user.step == 1000 and user.sees("done")
        await user.press(*"+" * 9, "r")
        assert user.step == 0
        await user.press("space")
        assert user.step == 1000 and user.sees("flat out")


@synchronous
async def test_it_starts_playing_and_space_pauses():
    async with make_app(paused=False, runs=50, steps=10_000).run_test() as pilot:
        await until(pilot, lambda: (moment := pilot.app.lab.watcher.moment) and moment.step >= 3)
        await pilot.press("space")
        await settle(pilot)
        assert 3 <= pilot.app.lab.watcher.moment.step == pilot.app.lab.playhead.step < 10_000


@synchronous
async def test_any_policy_and_run_can_be_watched():
    async with using(make_app(runs=50)) as user:
        await user.press("f", "[", ">", ">", "<", "#")
        assert user.lab.run == 1
        await user.enter("17")
        assert user.sees("Arms: ε-greedy 0.01, run 17")
        assert user.lab.watcher.moment.recent[-1].regret == user.lab.results.per_run("regret", 1)[16]
        await user.press("n")
        assert (user.lab.experiment.seed, user.step) == (1, 1000)


@at_both_sizes
@synchronous
async def test_a_valid_edit_reruns_and_keeps_the_playhead(size):
    async with using(make_app(runs=50), size) as user:
        await user.press(".", ".")
        await user.edit("epsilon", "0.3")
        await user.edit("rewards", "bernoulli")
        await user.edit("change", "500: " + ", ".join(["0.5"] * 10))
        assert user.step == 2 and user.sees("ε-greedy 0.3", "┊")
        expected = load("testbed").edit(
            runs=50, scenario=user.lab.experiment.scenario, policy="epsilon-greedy epsilon=0.3"
        )
        assert np.array_equal(user.lab.results.per_run("regret", 2), run(expected).per_run("regret"))
        assert user.lab.experiment.scenario.rewards == "bernoulli" and not user.app.screen.query(".key-sd")


@at_both_sizes
@synchronous
async def test_an_invalid_edit_is_flagged_and_kept_until_it_fits(size):
    async with using(make_app("casino", runs=20), size) as user:
        results = user.lab.results
        await user.edit("means", "0.1, 0.2")
        assert user.sees("names has 5 values", "0.1, 0.2") and user.lab.results is results
        await user.edit("names", "[/x], 界")
        await user.edit("payouts", "")
        assert user.lab.experiment.scenario.names == ("[/x]", "界") and not user.app.screen.query(".flagged")
        await user.edit("runs", "many")
        assert user.sees("runs is 'many'")


@synchronous
async def test_policies_are_added_changed_and_removed():
    async with using(make_app(runs=20)) as user:
        await user.click("+ Add")
        await user.enter("ucb")
        await user.edit("c", "1, 2, 3")
        await user.press("delete")
        assert user.lab.experiment.labels[3:] == ["UCB c=2", "UCB c=3"]
        await user.click("● greedy")
        await user.edit("name", "exp3")
        assert user.sees("needs bounded")
        await user.edit("name", "thompson")
        await user.edit("label", "[b]mine")
        assert user.sees("Arms: [b]mine")
        await user.press(*["delete"] * 5)
        assert len(user.lab.experiment.labels) == 1 and user.sees("needs at least one")


@at_both_sizes
@synchronous
async def test_charts_can_be_read(size):
    async with using(make_app(runs=50), size) as user:
        await user.press("f", "c", "left")
        step = int(user.app.focused.cursor)
        assert user.sees(f"step {step}", f"greedy {user.lab.results.curve('reward', 0)[step - 1]:.4g}")
        await user.press("z")
        assert "Pulls" not in screen_text(user.app) and user.sees("best possible")
        await user.press("escape", "escape", "a", "l", "h")
        assert user.sees("Running average reward", " 10 ", "(ε-greedy 0.1)") and "▲" not in screen_text(user.app)[-900:]
        await user.click("(ε-greedy 0.1)")
        assert not user.lab.hidden


@synchronous
async def test_many_arms_scroll():
    async with using(make_app(runs=2, scenario={"arms": 5000})) as user:
        await user.click("q*(a)")
        await user.press("end")
        assert user.sees(" 5000", "q*(a)")


@synchronous
async def test_presets_are_searched_and_the_palette_has_the_actions():
    async with using(make_app(runs=20)) as user:
        await user.press("p")
        await user.enter("slot machines")
        assert user.sees("Casino", "Horseshoe")
        await user.press("ctrl+p")
        await user.enter("finish")
        assert user.step == 2000


@synchronous
async def test_the_palette_takes_keys_in_a_burst():
    async with using(make_app(runs=20)) as user:
        await user.press("ctrl+p")
        for key in (*"finish", "enter"):
            press(user.app, key)
        await settle(user.pilot)
        assert user.step == 1000
        for burst in (["escape", "escape"], [*"zzz", "escape"]):
            await user.press("ctrl+p")
            for key in burst:
                press(user.app, key)
            await settle(user.pilot)
            assert user.app.screen is user.app.front


@synchronous
async def test_a_click_chooses_in_a_list_and_a_second_confirms():
    async with using(make_app(runs=20)) as user:
        await user.press("ctrl+s")
        await user.click("Every pull")
        assert user.sees("testbed-pulls.csv") and not Path("testbed-pulls.csv").exists()
        await user.click("Every pull")
        assert Path("testbed-pulls.csv").exists()


@synchronous
async def test_a_long_line_up_follows_the_watched_policy():
    async with using(make_app(runs=2, steps=10, policy="ucb c=1..30:30", view={})) as user:
        await user.press("[")
        assert user.sees("▶● UCB c=30")
        await user.click("▶● UCB c=30")
        await user.press("home", "down")
        assert user.sees("▶■ UCB c=2 ", "Arms: UCB c=2,")
        await user.press("backspace")
        assert user.sees("▶▲ UCB c=3 ")


@synchronous
async def test_help_starts_with_the_focused_pane():
    async with using(make_app(runs=20)) as user:
        await user.click("No pull yet")
        await user.press("?")
        text = screen_text(user.app)
        assert text.index("latest pulls") < text.index("One step back")


@synchronous
async def test_an_error_in_the_worker_is_shown_and_the_app_lives_on(monkeypatch):
    async with using(make_app(runs=20)) as user:
        with monkeypatch.context() as patch:
            patch.setattr(lab, "run", lambda *arguments, **options: 1 / 0)
            await user.press("n")
            assert user.sees("ZeroDivisionError")
        await user.press("n", ".")
        assert user.sees("Arms: ε-greedy") and user.lab.results.complete


@synchronous
@pytest.mark.parametrize("rerun", ["r", "x"])
async def test_a_plug_in_gets_a_form_and_is_read_again_on_a_rerun(rerun):
    Path("mine.py").write_text(PLUGIN)
    run_options = RunOptions.of({"plugin": [Path("mine.py")]})
    experiment = load("testbed").edit(runs=20, steps=50, policy=["mine", "ucb c=3"], view={})
    async with using(BanditApp(Opened(experiment), None, run_options, paused=True)) as user:
        assert user.app.screen.query_one(".key-c").text == "1"
        for bonus, words in (("(", "SyntaxError"), ("3", "Arms: mine")):
            Path("mine.py").write_text(PLUGIN.replace("BONUS = 2", f"BONUS = {bonus}"))
            await user.press(rerun)
            assert user.sees(words)
        await user.press("f")
        assert user.lab.watcher.moment.recent == Replay(experiment, 1).at(50).recent


@synchronous
async def test_pulls_move_while_the_compiler_is_at_work(monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(Plan, "compile", lambda plan, has_a_spare_core: compiled.wait())
    async with make_app(paused=False, runs=9).run_test() as pilot:
        lab = pilot.app.lab
        try:
            await until(pilot, lambda: lab.watcher.moment and lab.watcher.moment.step >= 10)
            early = lab.watcher.moment
            assert not lab.results
        finally:
            compiled.set()
        await pilot.press("space")
        await settle(pilot)
        assert (
            not lab.watcher.spot.uncompiled
            and early.recent == Replay(lab.experiment, lab.policy).at(early.step, 80).recent
        )


@synchronous
async def test_a_pane_is_drawn_for_its_size_without_being_told_of_it(monkeypatch):
    async with using(make_app(runs=9)) as user:
        monkeypatch.setattr(Canvas, "on_resize", lambda canvas: None)
        monkeypatch.setattr(user.app.front, "update", lambda: None)
        await user.pilot.resize_terminal(60, 24)
        await settle(user.pilot)
        assert "q Quit" in screen_text(user.app).splitlines()[-1]


@synchronous
async def test_a_run_is_chosen_by_the_number_that_its_title_has():
    async with using(make_app(runs=9, first_run=100)) as user:
        await user.press("#")
        await user.enter("103")
        assert user.sees("run 103") and user.lab.run == 2


@synchronous
async def test_a_small_window_keeps_the_names_of_its_tabs_while_simulating():
    async with make_app(runs=10**6).run_test(size=(80, 24)) as pilot:
        await until(pilot, lambda: "% done" in screen_text(pilot.app))
        assert "2 Results" in screen_text(pilot.app).splitlines()[0]
