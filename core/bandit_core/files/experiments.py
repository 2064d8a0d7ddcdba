"""Experiments as TOML: users' files and presets alike."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from bandit_core.common.errors import InputError, suggestion
from bandit_core.common.limits import MAX_EXPERIMENT_BYTES
from bandit_core.common.text import brief
from bandit_core.data.options import NO_COLUMN
from bandit_core.data.questions import Answer, Question
from bandit_core.data.saving import as_plain_data
from bandit_core.data.source import DataSource
from bandit_core.experiment.model import Experiment
from bandit_core.experiment.presets import PRESETS, preset_path
from bandit_core.files.disk import check_writable, read_text, write_text
from bandit_core.hooks.registry import canonical

NUMBER_LIST = re.compile(r"= \[\n([-+\de., \n]+)\]")
MOST_KEPT_AMOUNTS = 100_000


def locate(source: str | Path) -> Path:
    """The file that a preset's name or a path stands for."""
    if isinstance(source, str) and canonical(source) in PRESETS:
        return preset_path(canonical(source))
    if not os.path.exists(path := Path(os.path.expanduser(source))):
        advice = (
            "Check the path." if path.suffix else suggestion(str(source), [*PRESETS, "run", "sweep", "list", "show"])
        )
        raise InputError(f"There is no preset or file {brief(str(source))}. {advice}")
    return path


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, MAX_EXPERIMENT_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError, OverflowError) as error:
        advice = " For a table of data, use --data." if path.suffix.lower() in (".csv", ".tsv") else ""
        raise InputError(f"{path.name} is not valid TOML: {error}.{advice}") from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{path.name} holds a number with too many digits.") from None


def read_experiment(path: Path) -> Experiment:
    table = read_toml(path)
    try:
        return build_experiment(table, path.parent)
    except InputError as error:
        raise InputError(f"{path.name}: {error}", error.field) from None


def build_experiment(table: dict[str, Any], folder: Path) -> Experiment:
    """From the contents of a file in `folder`."""
    scenario = table.get("scenario")
    data = scenario.get("data") if isinstance(scenario, dict) else None
    if isinstance(data, dict) and isinstance(data.get("file"), str):
        data["file"] = os.path.abspath(folder / os.path.expanduser(data["file"]))  # noqa: PTH100
        if table.get("format") == 1:
            table["scenario"]["data"] = _read_as_format_1(data)
    try:
        return Experiment(**table)
    except Question as question:
        raise InputError(f"{question.worded(Answer.as_keys)} It goes under [scenario.data].", "data") from None


def _read_as_format_1(data: dict[str, Any]) -> DataSource:
    """Format 1 had no keys to answer most questions with. Its files get the answers that it took for granted."""
    data = {"blank": "skip", "user": NO_COLUMN, "cumulative": False, **data}
    while True:
        try:
            return DataSource(**data)
        except Question as question:
            answer = question.answers[0].options
            if any(data.get(key) for key in answer):
                raise
            data |= {"within": NO_COLUMN} if "within" in answer else answer


def without_blanks(value: Any) -> Any:
    """TOML has no null, and an empty list or text says nothing."""
    if isinstance(value, dict):
        return {key: without_blanks(item) for key, item in value.items() if item not in (None, "", [])}
    return [without_blanks(item) for item in value] if isinstance(value, list | tuple) else value


def save_experiment(experiment: Experiment, file: str | Path, *, with_arms: bool = False) -> None:
    """Write an experiment as TOML. With `with_arms`, or if its table is gone, it holds what was read from that."""
    path = Path(file)
    table = experiment.table()
    check_writable(path, [path.suffix.lower()], inputs_of(experiment))
    if source := experiment.scenario.data:
        data = table["scenario"]["data"]
        on_disk = source.is_on_disk
        data["file"] = _relative(source.file, path.resolve().parent) if on_disk else source.name
        if with_arms or not on_disk:
            exact = with_arms and source.truth == "observed" and source.observations.size <= MOST_KEPT_AMOUNTS
            data["observed"] = as_plain_data(source.observations, sketches=True, amounts=exact)
    text = tomli_w.dumps(without_blanks(table))
    text = NUMBER_LIST.sub(_on_one_line, text)
    write_text(path, [text], MAX_EXPERIMENT_BYTES, "Use fewer arms or changes.")


def inputs_of(experiment: Experiment) -> list[Path]:
    return [Path(experiment.scenario.data.file)] if experiment.scenario.data else []


def _relative(file: str, folder: Path) -> str:
    try:
        return os.path.relpath(file, folder)
    except ValueError:  # on another Windows drive
        return file


def _on_one_line(numbers: re.Match[str]) -> str:
    """A line for each number would double the size of a file with many arms."""
    items = [item.removesuffix(",").removesuffix(".0") for item in numbers[1].split()]
    return "= [" + (", " if len(items) < 100 else ",").join(items) + "]"
