"""From a preset or file and the options that override it, to an experiment."""

import tomllib
from pathlib import Path
from typing import Any

from bandit_core.common.errors import InputError
from bandit_core.common.text import brief
from bandit_core.common.values import as_list, parse_values
from bandit_core.data.source import DataSource
from bandit_core.experiment.ab_test import ab_test
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.presets import PRESETS
from bandit_core.experiment.scenario import Scenario
from bandit_core.experiment.variants import with_sweep
from bandit_core.files.documents import Opened, open_any
from bandit_core.files.experiments import inputs_of
from bandit_core.hooks.registry import canonical

DEFAULT_PRESET = "testbed"
COUNT_OPTIONS = ("runs", "steps", "seed", "first_run", "score_from")


def preset_named(source: str | None) -> str | None:
    return name if (name := canonical(source or DEFAULT_PRESET)) in PRESETS else None


def resolve(source: str | None, given: dict[str, Any]) -> Opened:
    """`given` holds the options that were used, by name."""
    if len(whole := [key for key in ("data", "means", "scenario") if key in given]) > 1:
        raise InputError(f"--{whole[0]} and --{whole[1]} each replace the whole scenario. Give only one.")
    changes: dict[str, Any] = {key: parse_values(given[key], key) for key in COUNT_OPTIONS if key in given}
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
    measure = given.get("measure", base.sweep.measure).lower().replace("-", "_")
    experiment = base.edit(**changes, policy=given.get("policy") or base.policy, sweep={"measure": measure})
    experiment = _swept(experiment, base, given.get("over"))
    is_same_sweep = experiment.sweep.axes == base.sweep.axes  # whose order a table does not compare
    is_unchanged = (
        experiment.table() == base.table() and is_same_sweep and experiment.scenario.observed is base.scenario.observed
    )
    redirected = _redirected_tables(given)
    if is_unchanged and not given.get("rerun") and not redirected:
        return opened
    earlier = None if given.get("rerun") else opened.results or opened.study
    return Opened(experiment, tables=(*inputs_of(base), *redirected), earlier=earlier)


def _redirected_tables(given: dict[str, Any]) -> list[Path]:
    """The file behind `--data - < table.csv`, which no export may replace."""
    names = [str(name) for name in given.get("data", ())]
    return [Path("/dev/stdin").resolve()] if "-" in names else []


def _scenario(base: Scenario | None, given: dict[str, Any]) -> Scenario:
    edits: dict[str, Any] = {
        key: parse_values(given[key], key) for key in ("rewards", "delay", "batch", "drift", "goal") if key in given
    }
    data_options = {key: given[key] for key in DataSource.model_fields if key in given}
    if "data" in given:
        if len(given["data"]) > 1:
            raise InputError("--data takes one table. Paste the tables into one file: a repeated header is fine.")
        return Scenario(data=DataSource(file=given["data"][0], **data_options), **edits)
    if data_options.get("features", "").strip().isdecimal() and not (base and base.data):
        edits["features"] = parse_values(data_options.pop("features"), "features")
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
        raise InputError(f"Cannot read --scenario {brief(text)}. Write it like {example}, and .5 as 0.5.") from None


def _swept(experiment: Experiment, base: Experiment, over: list[str] | None) -> Experiment:
    measure = experiment.sweep.measure
    if not over:
        return experiment.with_usable_keys(base.sweep.edit(measure=measure)) if base.sweep.axes else experiment
    typed = []
    for text in over:
        key, _, values = text.partition("=")
        if not values.strip():
            raise InputError(f"--over is {brief(text)}, but it needs a key and values, such as delay=0,10,100.")
        typed.append((key.strip(), values))
    return with_sweep(experiment, typed, measure)
