"""Editing quickly: nudges, undo, and colours that stay."""

import pytest
from driving import at_both_sizes, make_app, screen_text, settle, synchronous, using
from textual.events import MouseScrollUp

from bandit_core import load, run
from bandit_tui.app.widgets.nudges import nudged


@pytest.mark.parametrize(
    ("dial", "ladder"),
    [
        ("real", "-0.0015 -0.001 0 0.001 0.0015 0.002"),
        ("share", "0.07 0.1 0.15 0.2 0.3 0.5 0.7 0.8 0.85 0.9 0.93 0.95"),
        ("share", "0.998 0.9985 0.999 1"),
        ("whole", "8 9 10 15 20 30 50 70 100"),
        ("count", "99 100 101"),
    ],
)
def test_a_nudge_goes_to_the_next_round_number(dial, ladder):
    rungs = ladder.split()
    assert [nudged(rung, dial, 1) for rung in rungs[:-1]] == rungs[1:]
    assert [nudged(rung, dial, -1) for rung in rungs[1:]] == rungs[:-1]
    assert [nudged(text, dial, 1) for text in ("1, 2", "x", "0..1:3", "nan")] == [None] * 4


@at_both_sizes
@synchronous
async def test_one_key_reaches_the_dial_and_edits_are_undone(size):
    async with using(make_app(runs=20), size) as user:
        await user.press("d", "pageup", "shift+up")
        assert user.sees("epsilon    0.2", "Nudge", "esc Abandon") and "Help" not in screen_text(user.app)
        expected = run(load("testbed").edit(runs=20, policy="epsilon-greedy epsilon=0.2"))
        assert user.lab.results.estimate("regret", 2) == expected.estimate("regret")
        await user.press("down", *"0.5", "enter", "escape", "delete", "n")
        history = []
        for _ in range(5):
            await user.press("ctrl+z")
            history.append(user.lab.experiment.labels[-1])
        assert history == ["ε-greedy 0.01", "ε-greedy 0.2 α=0.5", "ε-greedy 0.2", "ε-greedy 0.15", "ε-greedy 0.1"]
        assert user.lab.experiment is user.lab.opened.experiment and user.lab.policy == 2
        await user.press("ctrl+z", "ctrl+y", "d")
        assert user.sees("nothing to undo") and user.app.focused.value == "0.15"


@synchronous
async def test_a_dial_turns_on_trace_too():
    async with using(make_app(runs=8)) as user:
        await user.press("5", "f", "pagedown")
        assert user.sees("ε-greedy 0.07: regret")


@synchronous
async def test_the_wheel_nudges_and_stops_at_the_limit():
    async with using(make_app(runs=8)) as user:
        for key, expected in (("decay", "1"), ("seed", "1")):
            row = user.app.screen.query_one(f".key-{key}")
            x, y = row.editor.region.offset
            user.app.post_message(MouseScrollUp(None, x, y, 0, 0, 0, False, False, False))
            await settle(user.pilot)
            assert row.text == expected and not row.problem
        assert user.lab.experiment.seed == 1


@synchronous
async def test_typing_replaces_a_clicked_value_and_escape_abandons_it():
    async with using(make_app(runs=8)) as user:
        before = screen_text(user.app).splitlines()
        await user.pilot.click(user.app.screen.query_one(".key-spread").editor, offset=(5, 0))
        await user.press(*"-3", "enter")
        assert user.sees("spread is -3")
        after = screen_text(user.app).splitlines()
        assert [line[1:9] for line in after[2:15]] == [line[1:9] for line in before[2:15]]
        await user.press("escape")
        assert user.sees("spread     1 ") and "spread is" not in screen_text(user.app) and not user.lab.edits.can_undo


@synchronous
async def test_arrows_go_through_every_field():
    async with using(make_app(runs=8)) as user:
        await user.press("tab")
        reached = []
        for _ in range(24):
            reached.append(user.app.screen.field and user.app.screen.field.field.key)
            await user.press("down")
        assert reached[:2] == ["rewards", "means"] and {"goal", "epsilon", "unbiased", "runs"} <= set(reached)
        assert not user.lab.edits.can_undo


@synchronous
async def test_a_policy_keeps_its_colour_and_name():
    async with using(make_app(runs=20, policy=["thompson", "ucb label=Mine", "epsilon-greedy"], view={})) as user:
        await user.press("]", "h", "[", "delete")
        assert user.sees("■ Mine", "▲ ε-greedy 0.1", "(Mine)")
        await user.press("h")
        await user.edit("name", "moss")
        await user.click("+ Add")
        await user.enter("ucb1")
        assert user.sees("■ Mine", "▲ ε-greedy 0.1", "● UCB1")
        await user.press("3")
        await user.edit("vary", "epsilon of epsilon-greedy")
        assert user.sees("■ Mine", "▲ ε-greedy (ε)", "● UCB1")
        await user.press("a")
        assert user.sees("■ Mine", "▲ ε-greedy", "● UCB1") and user.lab.experiment.colours == [1, 2, 0]
