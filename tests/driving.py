"""Driving the app without a terminal."""

import asyncio
import functools
from contextlib import asynccontextmanager

import pytest
from textual.events import Key
from textual.keys import _character_to_key

from bandit_core.files.documents import Opened, open_any
from bandit_tui.app.lab_app import BanditApp

SIZES = [(120, 40), (80, 24)]
at_both_sizes = pytest.mark.parametrize("size", SIZES, ids=lambda size: "{}x{}".format(*size))


def make_app(preset="testbed", paused=True, **changes):
    return BanditApp(Opened(open_any(preset).experiment.edit(**changes)), preset, paused=paused)


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def settle(pilot):
    """Wait for states, never for a time: until all work is done and shown, twice in a row."""
    app = pilot.app
    calm = 0
    async with asyncio.timeout(180):
        while calm < 2:
            await pilot.pause()
            app.tick()
            calm = calm + 1 if app.settled else 0
    await pilot.pause()


async def until(pilot, condition):
    async with asyncio.timeout(180):
        while not condition():
            await pilot.pause(0.02)


def press(app, key):
    """Without waiting for the app to fall idle, as Pilot does: hurried keys are where races show."""
    if len(key) == 1:
        app.post_message(Key(_character_to_key(key), key))
    else:
        app.post_message(Key(key, " " if key == "space" else None))


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.lab = pilot.app.lab

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await settle(self.pilot)

    async def enter(self, text):
        """Replace what the focused field holds."""
        self.app.focused.value = text
        await self.press("enter")

    async def edit(self, key, text):
        if self.app.current_mode == "live" and not self.app.screen.has_class("setting-up"):
            await self.press("s")
        editor = self.app.screen.query_one(f".key-{key}").editor
        editor.focus()
        await self.pilot.pause()
        editor.value = text
        if hasattr(editor, "placeholder"):  # a text box, and not a list
            await self.press("enter")
        self.app.screen.set_focus(None)
        await settle(self.pilot)

    async def click(self, words):
        y, line = next((y, line) for y, line in enumerate(screen_text(self.app).splitlines()) if words in line)
        await self.pilot.click(offset=(line.index(words), y))
        await settle(self.pilot)

    def sees(self, *words):
        text = screen_text(self.app)
        return all(word in text for word in words) or pytest.fail(f"{words} not all in:\n{text}")

    @property
    def step(self):
        return self.lab.watcher.moment.step


@asynccontextmanager
async def using(app, size=SIZES[0]):
    async with app.run_test(size=size, notifications=True) as pilot:
        await settle(pilot)
        yield User(pilot)


def synchronous(test):
    @functools.wraps(test)
    def call(*arguments, **options):
        asyncio.run(test(*arguments, **options))

    return call
