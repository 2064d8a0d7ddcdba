"""The next round number up or down, for turning a field like a dial."""

from math import floor, log10
from typing import Literal

from bandit_core.common.values import parse_values, spell_value

Dial = Literal["", "count", "whole", "real", "share"]
ROUND = (1, 1.5, 2, 3, 5, 7)
SMALLEST = 0.001


def nudged(text: str, dial: Dial, direction: int) -> str | None:
    """None if the text is not one number. An empty field starts from a usual value."""
    value = None if ".." in text else parse_values(text, "")
    if not dial or (text and (type(value) not in (int, float) or not abs(value) < 1e15)):  # type: ignore[arg-type]
        return None
    if value is None:
        return "0.1" if dial in ("real", "share") else "10"
    if dial == "count" or (dial == "whole" and abs(value + direction) <= 10):
        return spell_value(value + direction)
    if dial == "share" and value + direction * 1e-9 > 0.7:  # near 1 it is the rest that matters, as with 0.99
        return spell_value(round(1 - _next(1 - value, -direction), 12))
    return spell_value(_next(value, direction))


def _next(value: float, direction: int) -> float:
    power = floor(log10(max(abs(value), SMALLEST)))
    sizes = [float(f"{factor}e{each}") for each in range(power - 1, power + 2) for factor in ROUND]
    sizes = [size for size in sizes if size >= SMALLEST]
    ladder = sorted([0.0, *sizes, *(-size for size in sizes)], reverse=direction < 0)
    return next(rung for rung in ladder if direction * (rung - value) > 1e-9 * abs(value))
