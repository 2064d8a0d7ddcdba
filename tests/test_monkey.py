"""Random keys, clicks and resizes on every screen. Set MONKEY_ACTIONS and MONKEY_SEED for a longer or another walk."""

import asyncio
import os
import random
from collections import Counter

import pytest
from driving import make_app, press, synchronous
from textual.events import MouseDown, MouseScrollDown, MouseScrollUp, MouseUp

KEYS = [
    *"1234123411.,+-frgn<>#sidvaclbh[]xzwpoeyut?jk55kkj0mdLw",
    *[
        "space",
        "tab",
        "tab",
        "shift+tab",
        "enter",
        "enter",
        "escape",
        "escape",
        "escape",
        "up",
        "down",
        "left",
        "right",
    ],
    *["pageup", "pagedown", "home", "end", "backspace", "delete", "ctrl+s", "ctrl+p", "shift+left", "ctrl+z", "ctrl+y"],
]
TEXTS = [
    "",
    "0",
    "1",
    "2",
    "7",
    "30",
    "0.5",
    "-1",
    "0.1, 0.9",
    "1e99",
    "nan",
    "[/x]",
    "界",
    "a, b",
    "5: 1, 0",
    "0..1:3",
    "out.csv",
]
SIZES = [(120, 40), (120, 40), (80, 24), (80, 24), (10, 4), (33, 9), (200, 12), (160, 45), (40, 60), (1, 1)]


async def act(pilot, chance):
    app = pilot.app
    kind = chance.random()
    if kind < 0.02:
        await pilot.resize_terminal(*chance.choice(SIZES))
    elif kind < 0.2:
        x, y = chance.randrange(app.size.width), chance.randrange(app.size.height)
        for event in chance.choice([(MouseDown, MouseUp)] * 3 + [(MouseScrollUp,), (MouseScrollDown,)]):
            app.post_message(event(None, x, y, 0, 0, 1, False, False, False))
    elif kind < 0.4 and hasattr(app.focused, "placeholder"):
        app.focused.value = chance.choice(TEXTS)
        press(app, "enter")
    else:
        press(app, chance.choice(KEYS))
    if chance.random() < 0.15:
        await pilot.pause(0)
    else:
        await asyncio.sleep(0.002)


@pytest.mark.parametrize("preset", ["testbed", "associative"])
@synchronous
async def test_no_sequence_of_actions_ends_the_app(monkeypatch, preset):
    chance = random.Random(int(os.environ.get("MONKEY_SEED", 0)))
    visited = Counter()
    app = make_app(preset, paused=False, runs=16, steps=200)
    shorten = lambda opened: opened._replace(experiment=opened.experiment.cut_to(200, runs=16), results=None)  # noqa: E731
    monkeypatch.setattr(app, "open", lambda opened, preset, real=app.open: real(shorten(opened), preset))
    monkeypatch.setattr(app, "exit", lambda *arguments, **options: None)  # the footer and the palette offer Quit
    async with app.run_test(size=SIZES[0], notifications=True) as pilot:
        for _ in range(int(os.environ.get("MONKEY_ACTIONS", 500))):
            await act(pilot, chance)
            visited[type(app.screen).__name__] += 1
            assert app.is_running and not app.lab.error
        await pilot.pause()  # the last keys must land before the test takes the screens away
    assert {"LiveScreen", "ResultsScreen", "SweepScreen", "PlayScreen", "TraceScreen"} <= set(visited)
