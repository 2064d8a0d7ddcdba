"""Values as people type them in a form or an option, and back."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_SWEEP_VALUES
from bandit_core.common.text import brief

COUNTS = ("runs", "steps", "seed", "score_from", "step", "run")  # never lists, so a comma in them groups thousands


def parse_values(text: str, key: str) -> Any:
    """What was typed in a form or an option: a number, true or false, a word, a list with commas, or a range."""
    listed, text = "[" in text or "," in text, text.strip().removeprefix("[").removesuffix("]")
    if ".." in text:
        return _parse_range(text, key)
    if key in COUNTS and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
        return _parse_word(text.replace(",", ""))
    if listed:
        return [_parse_word(item.strip()) for item in text.rstrip(", ").split(",") if text]
    return _parse_word(text) if text else None


def as_list(values: Any) -> list[Any]:
    """For keys that hold a list even when one value, or none, was typed."""
    return values if isinstance(values, list) else [] if values is None else [values]


def _parse_word(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    with suppress(ValueError, ArithmeticError):
        top, bottom = text.split("/")
        return float(top) / float(bottom)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def _parse_range(text: str, key: str) -> list[float]:
    """`0..1:5` is five evenly spaced values, and `1..100:3:log` is 1, 10, 100."""
    match = re.fullmatch(r"(.+?)\.\.([^:]+):(\d{1,3})(:log)?", text.replace(" ", ""))
    ends = [_parse_word(end) for end in match.group(1, 2)] if match else []
    usable = match and all(type(end) in (int, float) and abs(end) < 1e19 and (end > 0 or not match[4]) for end in ends)
    if match and usable and 2 <= int(match[3]) <= MAX_SWEEP_VALUES:
        values = (np.geomspace if match[4] else np.linspace)(float(ends[0]), float(ends[1]), int(match[3]))
        return [float(f"{value:.7g}") for value in values]
    raise InputError(
        f"{key} is {brief(text)}, but a range looks like 0..1:5 or 0.01..10:4:log, "
        f"with 2 to {MAX_SWEEP_VALUES} values and, for log, ends above 0.",
        key,
    )


def spell_value(value: Any) -> str:
    """The text that `parse_values` reads back."""
    if isinstance(value, list | tuple):
        return ", ".join(map(spell_value, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
