"""A lesson's file, checked. docs/lessons.md describes it."""

import os
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field

from bandit_core.common.errors import InputError, suggestion
from bandit_core.common.settings import Settings
from bandit_core.common.text import brief, printable
from bandit_core.experiment.model import Experiment, Screen
from bandit_core.experiment.presets import PRESETS
from bandit_core.files.documents import load
from bandit_core.files.experiments import read_toml
from bandit_core.hooks.registry import canonical

LESSONS = (
    "greed",
    "exploring",
    "optimism",
    "thompson",
    "rare-clicks",
    "moving-world",
    "stopping",
    "context",
)  # in the order of a course
MOST_STOPS = 200
EXPERIMENT_KEYS = ("policy", "runs", "steps", "seed")


class StopKeys(Settings):
    say: str = Field(description="Give the stop a few sentences to say.", max_length=2000)
    ask: str = Field(default="", description="A question to put first, with the truth hidden.", max_length=2000)
    experiment: str | None = Field(default=None, description="A preset, or a file. Empty: that of the stop before.")
    policy: Any = Field(default=None, description="A line-up in place of the experiment's own.")
    runs: int | None = Field(default=None, description="In place of the experiment's own.")
    steps: int | None = Field(default=None, description="In place of the experiment's own.")
    seed: int | None = Field(default=None, description="In place of the experiment's own.")
    screen: Screen = Field(default="live", description="live, results, sweep, play or trace.")
    show: Literal["arms", "charts"] = Field(default="arms", description="Which half of Live a small window shows.")
    watch: int = Field(default=1, description="The policy to watch, counted from 1.", ge=1)
    run: int = Field(default=1, description="The run to watch, counted from 1.", ge=1)
    step: int = Field(default=0, description="Where the playhead stands.", ge=0)
    until: int | None = Field(default=None, description="Play on from there to this step.", ge=1)
    pace: float | None = Field(default=None, description="Steps a second. Empty: it takes ten seconds.", gt=0, le=1e12)
    window: tuple[int, ...] | None = Field(default=None, description="The steps that charts show, such as [0, 50].")
    hide_truth: bool = Field(default=False, description="Keep the truth hidden throughout the stop.")


class _LessonKeys(Settings):
    title: str = Field(description="Give the lesson a title.", max_length=200)
    summary: str = Field(default="", description="What it teaches.", max_length=2000)
    stop: tuple[dict[str, Any], ...] = Field(description="Add a [[stop]] table.", min_length=1, max_length=MOST_STOPS)


class Stop(NamedTuple):
    keys: StopKeys
    experiment: Experiment
    preset: str | None


class Lesson(NamedTuple):
    name: str
    title: str
    summary: str
    stops: list[Stop]


def lesson_path(source: str) -> Path:
    if canonical(source) in LESSONS:
        return Path(__file__).with_name(f"{canonical(source)}.toml")
    if not os.path.exists(path := Path(os.path.expanduser(source))):
        advice = "Check the path." if path.suffix else suggestion(source, LESSONS)
        raise InputError(f"There is no lesson or file {brief(source)}. {advice}")
    return path


def lesson_notes(name: str) -> tuple[str, str]:
    """A built-in lesson's title and summary, without the cost of building its experiments."""
    table = read_toml(lesson_path(name))
    return table["title"], table["summary"]


def paragraph(text: str) -> str:
    return printable(" ".join(text.split()))


def read_lesson(source: str) -> Lesson:
    path = lesson_path(source)
    table = read_toml(path)
    place = path.name
    stops: list[Stop] = []
    try:
        keys = _LessonKeys(**table)
        for number, stop in enumerate(keys.stop, 1):
            place = f"{path.name}, stop {number}"
            stops.append(_stop(StopKeys(**stop), stops[-1] if stops else None, path.parent))
    except InputError as error:
        raise InputError(f"{place}: {error}", error.field) from None
    return Lesson(source, paragraph(keys.title), paragraph(keys.summary), stops)


def _stop(keys: StopKeys, before: Stop | None, folder: Path) -> Stop:
    if keys.experiment:
        preset = canonical(keys.experiment) if canonical(keys.experiment) in PRESETS else None
        experiment = load(preset or folder / os.path.expanduser(keys.experiment))
    elif before:
        _, experiment, preset = before
    else:
        raise InputError('The first stop needs an experiment, such as experiment = "testbed".')
    if changes := {key: getattr(keys, key) for key in EXPERIMENT_KEYS if getattr(keys, key) is not None}:
        experiment = experiment.edit(**changes, description=None)
    _check_within(keys, experiment)
    return Stop(keys, experiment, preset)


def _check_within(keys: StopKeys, experiment: Experiment) -> None:
    limits = {
        "watch": len(experiment.lineup),
        "run": experiment.runs,
        "step": experiment.steps,
        "until": experiment.steps,
    }
    for key, limit in limits.items():
        if (value := getattr(keys, key) or 0) > limit:
            raise InputError(f"{key} is {brief(value)}, but in this experiment it can be at most {limit:,}.")
    if keys.until and keys.until <= keys.step:
        raise InputError(f"until is {keys.until:,}, but it must come after step, {keys.step:,}.")
    if keys.window is not None and not (
        len(keys.window) == 2 and 0 <= keys.window[0] < keys.window[1] <= experiment.steps
    ):
        raise InputError(
            f"window is {brief(keys.window)}, but it must be two rising steps from 0 to {experiment.steps:,}."
        )
