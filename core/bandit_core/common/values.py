"""Values as people type them in a form or an option, and back."""

import re
import shlex
from contextlib import suppress
from typing import Any

import numpy as np

from bandit_core.common.errors import InputError
from bandit_core.common.limits import MAX_SWEEP_VALUES
from bandit_core.common.text import brief

# Never lists, so a comma in them groups thousands.
COUNTS = ("runs", "steps", "seed", "first_run", "score_from", "step", "run")
LISTS = re.compile(r"\[\s*(\[[^][]*\]\s*,?\s*)+\]")  # such as [[1, 2], [3, 4]]
RANGE = re.compile(r"(?P<first>.+?)\.\.(?P<last>[^:]+):(?P<count>\d{1,3})(?P<log>:log)?")
# An = or a comma with spaces around it, where what follows holds only whole quotes: so it is outside any.
SPACED_SIGN = re.compile(r"""\s*([=,])\s*(?=(?:[^"']|"[^"]*"|'[^']*')*$)""")


def split_words(text: str) -> list[str]:
    """Of such as "ucb c = 1, 2 label='my own'", as a shell would. An unclosed quote raises ValueError."""
    return shlex.split(SPACED_SIGN.sub(r"\1", text))


def parse_values(text: str, key: str) -> Any:
    """What was typed in a form or an option: a number, true or false, a word, a list with commas, or a range."""
    if LISTS.fullmatch(text.strip()):
        return [parse_values(inner, key) for inner in re.findall(r"\[[^][]*\]", text)]
    is_list = "[" in text or "," in text
    text = text.strip().removeprefix("[").removesuffix("]")
    if ".." in text:
        return _parse_range(text, key)
    if key in COUNTS and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
        return _parse_word(text.replace(",", ""))
    if is_list:
        return [_parse_word(item.strip()) for item in text.rstrip(", ").split(",") if text]
    return _parse_word(text) if text else None


def as_list(values: Any) -> list[Any]:
    """For keys that hold a list even when one value, or none, was typed."""
    if values is None:
        return []
    return values if isinstance(values, list) else [values]


def _parse_word(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    if text.endswith("%"):
        with suppress(ValueError):
            return float(f"{text[:-1].strip()}e-2")
    with suppress(ValueError, ArithmeticError):
        top, bottom = text.split("/")
        return float(top) / float(bottom)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def _parse_range(text: str, key: str) -> list[float]:
    """`0..1:5` is five evenly spaced values, and `1..100:3:log` is 1, 10, 100."""
    if parts := RANGE.fullmatch(text.replace(" ", "")):
        first, last = _parse_word(parts["first"]), _parse_word(parts["last"])
        count = int(parts["count"])
        is_log = bool(parts["log"])
        if _can_end_a_range(first, is_log) and _can_end_a_range(last, is_log) and 2 <= count <= MAX_SWEEP_VALUES:
            spaced = np.geomspace if is_log else np.linspace
            return [float(f"{value:.7g}") for value in spaced(float(first), float(last), count)]
    raise InputError(
        f"{key} is {brief(text)}, but a range looks like 0..1:5 or 0.01..10:4:log, "
        f"with 2 to {MAX_SWEEP_VALUES} values and, for log, ends above 0.",
        key,
    )


def _can_end_a_range(end: Any, is_log: bool) -> bool:
    if type(end) not in (int, float) or not abs(end) < 1e19:
        return False
    return bool(end > 0 or not is_log)


def spell_value(value: Any) -> str:
    """The text that `parse_values` reads back."""
    if isinstance(value, list | tuple) and any(isinstance(item, list | tuple) for item in value):
        return "[" + ", ".join(f"[{spell_value(item)}]" for item in value) + "]"
    if isinstance(value, list | tuple):
        return ", ".join(map(spell_value, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
