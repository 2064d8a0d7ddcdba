"""The app in a 120x40 terminal with 256 colours."""

import os
import re
import sys
import time
from pathlib import Path
from statistics import median

import pexpect
from timing import HERE, PROGRAM, json_of, table

BARE_APP = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    BINDINGS = [("q", "quit")]

    def compose(self):
        yield Static("Hello")

Bare().run()
"""
LONG_JOB = ("drift-constant", "--runs", "20000")


def app() -> None:
    Path("bare.py").write_text(BARE_APP)
    commands = ([sys.executable, "bare.py"], [PROGRAM], ["env", "BANDIT_TUI_CACHE=cold-{}", PROGRAM])
    turns = [
        [
            json_of(sys.executable, HERE / "pty_meter.py", *(word.format(turn) for word in command))
            for command in commands
        ]
        for turn in range(3)
    ]
    bare, warm, cold = (min(side, key=lambda each: each["first_frame_seconds"]) for side in zip(*turns, strict=True))
    starts = {"second start": warm["first_frame_seconds"], "very first start": cold["first_frame_seconds"]}
    rows = [
        [f"First frame, {name}", f"{seconds:.2f} s, {seconds / bare['first_frame_seconds']:.1f} × a bare Textual app"]
        for name, seconds in starts.items()
    ]
    first, second = zip(*([_wait_for_pulls(f"cache-{turn}") for _ in range(2)] for turn in range(3)), strict=True)
    rows.append(["Pulls moving, very first start and second", f"{min(first):.1f} s, {min(second):.1f} s"])
    rows += [
        [state.title(), f"{warm[state]['bytes_per_second'] / 1000:.1f} kB/s, {warm[state]['cpu']:.0%} of a core"]
        for state in ("playing", "paused")
    ]
    tracing = json_of(sys.executable, HERE / "pty_meter.py", PROGRAM, "drift-tracking")["playing"]
    rows.append(["Playing on Trace", f"{tracing['bytes_per_second'] / 1000:.1f} kB/s, {tracing['cpu']:.0%} of a core"])
    table(["App", "Measured"], [*rows, ["Quitting", f"{warm['quit_seconds']:.2f} s"], *_frames(), *_under_load()])


def _start(*arguments: str) -> pexpect.spawn:
    environment = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8", "COLORTERM": ""}
    child = pexpect.spawn(PROGRAM, list(arguments), env=environment, dimensions=(40, 120), timeout=120, maxread=65536)
    child.delaybeforesend = child.delayafterread = None
    child.expect("Arms: ")
    return child


def _wait_for_pulls(cache: str) -> float:
    environment = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8", "BANDIT_TUI_CACHE": cache}
    started = time.perf_counter()
    with pexpect.spawn(PROGRAM, env=environment, dimensions=(40, 120), timeout=120) as child:
        child.expect("exploit|explore")
        seconds = time.perf_counter() - started
        child.expect("2,000 runs")  # by when the cache is filled
    return seconds


def _drain(child: pexpect.spawn, seconds: float) -> bytes:
    child.expect(pexpect.TIMEOUT, timeout=seconds)
    text, child.buffer = child.before, b""
    child._before = child.buffer_type()
    return text


def _frames() -> list[list[str]]:
    child = _start()
    _drain(child, 2)
    frames = len(set(re.findall(rb"(\d+) / 1,000", _drain(child, 5)))) / 5
    child.close(force=True)
    child = _start("rare-clicks", "--paused", "--runs", "2")
    child.send("f")
    child.expect("done 200,000")
    steps = [
        _answer(child, key, f"{step:,} / ")
        for key, steps in ((",", range(199_999, 199_984, -1)), (".", range(199_986, 200_001)))
        for step in steps
    ]
    child.close(force=True)
    back, forward = median(steps[:15]), median(steps[15:])
    return [
        ["Frames a second", f"{frames:.0f}"],
        ["A step back at step 200,000", f"{back * 1000:.0f} ms, {back / forward:.1f} × a step forward"],
    ]


def _answer(child: pexpect.spawn, key: str, words: str) -> float:
    _drain(child, 0.11)
    start = time.perf_counter()
    child.send(key)
    child.expect_exact(words)
    return time.perf_counter() - start


def _key_delay(child: pexpect.spawn) -> float:
    return median(
        _answer(child, key, words) for _ in range(8) for key, words in (("-", "1,000,000/s"), ("+", "flat out"))
    )


def _under_load() -> list[list[str]]:
    headless = json_of(PROGRAM, "run", *LONG_JOB, "--json")["seconds"]
    child = _start(*LONG_JOB)
    start = time.perf_counter()
    child.send("+" * 12)
    child.expect("flat out")
    busy = _key_delay(child)
    child.expect("─ 20,000 runs".encode())  # the charts no longer say "of"
    rate = headless / (time.perf_counter() - start)
    idle = _key_delay(child)
    child.close(force=True)
    return [
        ["Simulating flat out", f"{rate:.0%} of the headless rate"],
        ["A key, flat out", f"{busy * 1000:.0f} ms, {busy / idle:.1f} × its idle delay"],
    ]
