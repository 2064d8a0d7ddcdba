"""From a preset or file and the options that override it, to an experiment; and back again."""

import json
import os
import shlex
import sys
import tomllib
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bandit_core.ab_test import ab_test
from bandit_core.data.source import DataSource
from bandit_core.errors import InputError
from bandit_core.experiment import Experiment, Sweep
from bandit_core.files.documents import Opened, open_any
from bandit_core.files.experiments import PRESETS, inputs_of, without_blanks
from bandit_core.lineup import Entry
from bandit_core.policies.catalogue import canonical, policy_names
from bandit_core.policies.plugins import load_plugin
from bandit_core.scenario import Scenario
from bandit_core.settings import as_list, parse_values, spell_value
from bandit_core.simulation import check_workers
from bandit_core.text import brief, printable

DEFAULT_PRESET = "testbed"


@dataclass(frozen=True)
class Setup:
    """How to run. None of it changes a result."""

    workers: int | None = None
    cluster: str | None = None
    debug: bool = False
    plugins: Sequence[Path] = ()

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Setup":
        """From the options that were given, with the plug-ins loaded."""
        check_workers(given.get("workers"))
        # Whole paths, so that a printed command works from any folder.
        plugins = [Path(os.path.expanduser(path)).absolute() for path in given.get("plugin", ())]
        setup = cls(given.get("workers"), given.get("cluster"), given.get("debug", False), plugins)
        setup.load_plugins()
        with redirect_stdout(sys.stderr):
            policy_names()  # so that a broken installed plug-in is reported now, and not by a form
        return setup

    def load_plugins(self) -> None:
        with redirect_stdout(sys.stderr):  # what a plug-in prints is no part of our output
            for path in self.plugins:
                load_plugin(path)

    @property
    def options(self) -> dict[str, Any]:
        return {"workers": self.workers, "cluster": self.cluster, "debug": self.debug}


def preset_named(source: str | None) -> str | None:
    return name if (name := canonical(source or DEFAULT_PRESET)) in PRESETS else None


def resolve(source: str | None, given: dict[str, Any]) -> Opened:
    """`given` holds the options that were used, by name."""
    if len(whole := [key for key in ("data", "means", "scenario") if key in given]) > 1:
        raise InputError(f"--{whole[0]} and --{whole[1]} each replace the whole scenario. Give only one.")
    changes: dict[str, Any] = {
        key: parse_values(given[key], key) for key in ("runs", "steps", "seed", "score_from") if key in given
    }
    brings_only_a_table = "data" in given and not source
    if brings_only_a_table:
        opened = Opened(ab_test(_scenario(None, given), changes.get("steps")))
        changes = {key: value for key, value in changes.items() if key != "steps"}
    else:
        opened = open_any(source or DEFAULT_PRESET)
        changes["scenario"] = _scenario(opened.experiment.scenario, given)
        if whole or {"policy", "rewards"} & set(given):  # its words were about something else
            changes |= {"description": None, "title": None if whole else opened.experiment.title}
    base = opened.experiment
    experiment = base.edit(**changes, policy=given.get("policy") or base.policy, sweep=_sweep(base.sweep, given))
    is_unchanged = experiment.table() == base.table() and experiment.scenario.observed is base.scenario.observed
    if is_unchanged and not given.get("rerun"):
        return opened
    return Opened(experiment, tables=tuple(inputs_of(base)))


def _scenario(base: Scenario | None, given: dict[str, Any]) -> Scenario:
    edits = {
        key: parse_values(given[key], key) for key in ("rewards", "delay", "batch", "drift", "goal") if key in given
    }
    data_options = {key: given[key] for key in DataSource.model_fields if key in given}
    if "data" in given:
        if len(given["data"]) > 1:
            raise InputError("--data takes one table. Paste the tables into one file: a repeated header is fine.")
        return Scenario(data=DataSource(file=given["data"][0], **data_options), **edits)
    if "means" in given:
        scenario = Scenario(means=as_list(parse_values(given["means"], "means")), **edits)
    elif "scenario" in given:
        scenario = Scenario(**_inline_table(given["scenario"]) | edits)
    else:
        assert base
        scenario = base.edit(**edits)
    if not data_options:
        return scenario
    if not scenario.data:
        raise InputError(f"--{next(iter(data_options))} is about a table. Give the table with --data FILE.")
    return scenario.edit(data=scenario.data.edit(**data_options))


def _inline_table(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(f"keys = {{{text}}}")["keys"]  # type: ignore[no-any-return]
    except (ValueError, RecursionError):
        example = "'arms = 5, sd = 2, goal = \"minimize\"'"
        raise InputError(f"Cannot read --scenario {brief(text)}. Write it like {example}.") from None


def _sweep(base: Sweep, given: dict[str, Any]) -> Sweep:
    measure = given.get("measure", base.measure).lower().replace("-", "_")
    if "over" not in given:
        return base.edit(measure=measure)
    key, _, text = given["over"].partition("=")
    values = parse_values(text, key := key.strip())
    if values is None:
        raise InputError(f"--over is {brief(given['over'])}, but it needs a key and values, such as delay=0,10,100.")
    return Sweep(**{"measure": measure, key: as_list(values)})


def command_for(experiment: Experiment, preset: str | None, setup: Setup, verb: str = "run") -> str:
    """The shell command that gives this experiment's results."""
    base = open_any(preset or DEFAULT_PRESET).experiment
    words = ["bandit-tui", verb, *filter(None, [preset])]
    for key in ("runs", "steps", "seed", "score_from"):
        if getattr(experiment, key) != getattr(base, key) or (
            key == "score_from" and base.score_from > experiment.steps
        ):
            words += [f"--{key.replace('_', '-')}", str(getattr(experiment, key))]
    if (scenario := experiment.table()["scenario"]) != base.table()["scenario"]:
        defaults = {key: field.default for key, field in Scenario.model_fields.items()}
        keys = {key: value for key, value in without_blanks(scenario).items() if value != defaults[key]}
        words += ["--scenario", _inline(keys)[1:-1]]
    if experiment.table()["policy"] != base.table()["policy"]:
        words += [word for entry in experiment.policy for word in ("--policy", _spell_entry(entry))]
    if verb == "sweep":
        words += ["--measure", experiment.sweep.measure]
        if key := experiment.sweep.key or "":
            words += ["--over", f"{key}={spell_value(experiment.sweep.values).replace(' ', '')}"]
    return shlex.join(words + _plugin_options(setup))


def command_for_file(path: Path, setup: Setup, verb: str | None = None) -> str:
    return shlex.join(["bandit-tui", *filter(None, [verb]), str(path), *_plugin_options(setup)])


def _plugin_options(setup: Setup) -> list[str]:
    return [word for path in setup.plugins for word in ("--plugin", str(path))]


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
        words.append(f"{key}=[{text}]" if isinstance(value, tuple) and len(value) == 1 else f"{key}={text}")
    return " ".join(words + ([f"label={shlex.quote(printable(entry.label))}"] if entry.label else []))
