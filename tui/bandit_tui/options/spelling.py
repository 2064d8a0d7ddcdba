"""From an experiment to the command that gives it."""

import json
import re
import shlex
from pathlib import Path
from typing import Any

from bandit_core.common.text import printable
from bandit_core.common.values import spell_value
from bandit_core.experiment.lineup import Entry
from bandit_core.experiment.model import Experiment
from bandit_core.files.documents import open_any
from bandit_core.files.experiments import without_blanks
from bandit_tui.options.resolving import COUNT_OPTIONS, DEFAULT_PRESET
from bandit_tui.options.running import RunOptions


def command_for(experiment: Experiment, preset: str | None, run_options: RunOptions, verb: str = "run") -> str:
    """The shell command that gives this experiment's results."""
    base = open_any(preset or DEFAULT_PRESET).experiment
    words = ["bandit-tui", verb, *filter(None, [preset])]
    for key in COUNT_OPTIONS:
        would_follow_steps = key == "score_from" and base.score_from > experiment.steps
        if getattr(experiment, key) != getattr(base, key) or would_follow_steps:
            words += [f"--{key.replace('_', '-')}", str(getattr(experiment, key))]
    if (scenario := experiment.scenario.table()) != base.scenario.table():
        declared = experiment.scenario.declared()
        keys = without_blanks(scenario).items()
        given = {key: value for key, value in keys if key in declared and value != declared[key].default}
        words += ["--scenario", _inline(given)[1:-1]]
    if experiment.table()["policy"] != base.table()["policy"]:
        words += [word for entry in experiment.policy for word in ("--policy", _spell_entry(entry))]
    if verb == "sweep":
        words += ["--measure", experiment.sweep.measure]
        for key, values in experiment.sweep.axes:
            words += ["--over", f"{key}={spell_value(values).replace(' ', '')}"]
    return shlex.join(words + _plugin_options(run_options))


def command_for_file(path: Path, run_options: RunOptions, verb: str | None = None) -> str:
    return shlex.join(["bandit-tui", *filter(None, [verb]), str(path), *_plugin_options(run_options)])


def _plugin_options(run_options: RunOptions) -> list[str]:
    return [word for path in run_options.plugins for word in ("--plugin", str(path))]


def _inline(value: Any) -> str:
    """TOML on one line, with any control characters escaped."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}={_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_inline, value)) + "]"
    if isinstance(value, str):
        quoted = json.dumps(value, ensure_ascii=False)
        return "".join(glyph if glyph.isprintable() else f"\\U{ord(glyph):08x}" for glyph in quoted)
    return spell_value(value)


def _spell_entry(entry: Entry) -> str:
    words = [entry.name]
    for key, value in entry.settings.items():
        text = spell_value(value).replace(" ", "")
        looks_like_a_number = isinstance(value, tuple) and "," not in text and "[" not in text
        words.append(f"{key}=[{text}]" if looks_like_a_number else f"{key}={text}")
    if entry.label:
        label = printable(entry.label)
        is_plain = re.fullmatch(r"[\w ]+", label)  # double quotes then spare the shell's own quoting a tangle
        words.append(f'label="{label}"' if is_plain else f"label={shlex.quote(label)}")
    return " ".join(words)
