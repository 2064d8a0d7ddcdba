"""Redraw the screenshots and the tour from the real app. It needs rsvg-convert and the Fira Code font."""

import asyncio
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from bandit_core.files.documents import open_any
from bandit_tui.app.lab_app import BanditApp

HERE = Path(__file__).parent
GAME = [*"asdfg" * 4, *"dgdg" * 3]
# A script's items are keys to press, or steps to go to.
SCREENSHOTS = {
    "live": ("beliefs", (144, 42), ["s", ">", "k", "k", 190]),
    "testbed": ("testbed", (120, 40), [620]),
    "trace": ("drift-tracking", (120, 40), [">", ">", 10_000]),
    "lesson": ("testbed", (80, 24), ["L", *"thompson", "enter", "enter"]),
    "live-small": ("ucb-testbed", (80, 24), [412]),
    "results": ("ucb-family", (120, 40), ["2", "l"]),
    "segments": ("personalise", (120, 40), ["s", 30_000]),
    "map": ("choice-map", (120, 40), ["s", 120]),
    "sweep": ("parameter-study", (120, 40), []),
    "play": ("casino", (120, 40), ["4", "i", *GAME]),
    "presets": ("testbed", (120, 40), [300, "p", "down"]),
    "help": ("testbed", (120, 40), ["?"]),
}
TOUR = [*range(1, 7), 12, 25, 50, *range(100, 1001, 100), "5", "2", "3", "4", *"adgs"]


async def record(preset: str, size: tuple[int, int], script: list[str | int]) -> list[str]:
    """A picture of the app at the start and after each item."""
    app = BanditApp(open_any(preset), preset, paused=True)
    pictures = []
    async with app.run_test(size=size) as pilot:
        for item in [0, *script]:
            if isinstance(item, str):
                await pilot.press(item)
            else:
                app.lab.playhead.go_to(item)
            await pilot.pause(0.2)
            while not app.settled:
                await pilot.pause(0.1)
            await pilot.pause(0.1)
            pictures.append(app.export_screenshot())
    return pictures


def as_image(svg: str) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "frame.svg")
        target = Path(folder, "frame.png")
        source.write_text(svg, encoding="utf-8")
        subprocess.run([sys.executable, HERE / "svg2png.py", source, target], check=True)
        return Image.open(target).convert("RGB")


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    for name, scene in SCREENSHOTS.items():
        as_image(asyncio.run(record(*scene))[-1]).save(HERE / f"{name}.png", optimize=True)
    images = map(as_image, asyncio.run(record("beliefs", (120, 40), TOUR))[1:])
    frames = [image.quantize(96, Image.Quantize.FASTOCTREE) for image in images]
    pauses = [350 if isinstance(item, int) or item in "adgs" else 2200 for item in TOUR]
    frames[0].save(HERE / "tour.gif", save_all=True, append_images=frames[1:], duration=pauses, loop=0, optimize=True)
