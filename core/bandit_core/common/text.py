"""Numbers and users' words, made fit to show."""

import math
import re
import unicodedata
from collections.abc import Sequence


def printable(text: str) -> str:
    """One line with no control characters, so that a name cannot move the cursor or break a layout."""
    if text.isprintable():
        return text
    return "".join(map(_printable_glyph, text))


def _printable_glyph(glyph: str) -> str:
    # Joiners spell Persian words and emoji, and tags spell flags. Other format characters can reorder a line.
    spells = glyph in "\u200c\u200d" or "\U000e0020" <= glyph <= "\U000e007f"
    if spells or unicodedata.category(glyph) not in ("Cc", "Cf", "Cs", "Zl", "Zp"):
        return glyph
    return " " if glyph.isspace() else "?"


def brief(value: object) -> str:
    """A value to quote in a message."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        if abs(value) < 1e13 and value == int(value):
            return f"{int(value):,}"
        if isinstance(value, int) and abs(value) >= 1e308:  # too large to be formatted as a float
            return "a huge number"
        return f"{value:.12g}"
    text = repr(list(value) if isinstance(value, tuple) else value)
    return text if len(text) <= 60 else text[:59] + "…"


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, with an exponent only for the very large and the very small."""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if math.isnan(value):
        return "-"
    if value == 0:
        return "0"
    if not 1e-5 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}"
    whole_digits = math.floor(math.log10(abs(value))) + 1
    decimals = max(0, digits - whole_digits)
    return f"{value:,.{decimals}f}"


def signed(value: float) -> str:
    return f"+{number(value)}" if value > 0 else number(value)


def with_margin(value: float, margin: float | None) -> str:
    """'544 ± 3': both rounded to where the margin makes further digits meaningless."""
    if margin is None:
        return number(value, 4)
    if margin < 1e-15 * abs(value):  # only the rounding of a figure that is the same in every run
        margin = 0.0
    if not 1e-7 < margin < 1e9:
        return f"{number(value, 4)} ± {number(margin, 2)}"
    decimals = max(0, -math.floor(math.log10(margin / 3)))
    if round(value, decimals) == round(margin, decimals):
        decimals += 1  # to show which of the two is larger
    return f"{value:z,.{decimals}f} ± {margin:,.{decimals}f}"


def fraction(value: float, below: float = 1.0) -> str:
    """A parameter's value. Parameter studies halve their way down, and 1/128 says that better than 0.0078125."""
    if 1e-6 < value < below and math.log2(value).is_integer():
        return f"1/{1 / value:.0f}"
    return f"{value:.7g}"


def percent(share: float) -> str:
    return f"{share:.1%}"


def arm_title(name: str) -> str:
    """A bare number would get lost in a sentence."""
    return f"arm {name}" if name.isdecimal() else printable(name)


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int | None = None) -> str:
    """Such as "a, b and c" or, past `most` items, "a, b and 5 more"."""
    if most and len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    if len(items) < 2:
        return "".join(items)
    *others, last = items
    return f"{', '.join(others)} and {last}"


def split_math(text: str, math: bool) -> list[tuple[str, bool]]:
    """Its parts, each with whether it is mathematics between two $. Without `math`, none is."""
    parts = re.split(r"(\$[^$]+\$)", text) if math else [text]
    return [(part, place % 2 == 1) for place, part in enumerate(parts)]
