"""What a column's name and a sample of its cells say about it."""

import re
from functools import cached_property
from itertools import pairwise

from bandit_core.data.cells import DATE, MISSING, NO, YES, is_reward, is_total


def _words(text: str) -> set[str]:
    return set(text.split())


ARM_WORDS = _words("""arm action variant variation version group treatment condition bucket option choice headline
    campaign ad creative banner item machine""")
ARM_QUALIFIERS = _words("id name label no number index test ab experiment chosen")
REWARD_WORDS = _words("""reward rewards payoff payout outcome success successes win wins won click clicks clicked
    conversion conversions converted purchase purchases purchased orders signups opens retention retained revenue""")
COUNT_WORDS = _words("""n count total trials pulls plays samples attempts impressions views pageviews visitors visits
    users sessions sent shown exposures reach""")
RATIO_WORDS = _words("rate ratio per percent pct")
INDEX_WORDS = _words("""id index idx unnamed column row no number t step round trial pull period date datetime time
    timestamp hour day week month year user userid visitor customer session note notes comment comments""")


class Column:
    def __init__(self, place: int, name: str, sample: list[str]) -> None:
        self.place, self.name, self.sample = place, name, sample
        self.words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        self.cells = [cell for cell in sample if cell.lower() not in MISSING]
        self.distinct = {cell.lower() for cell in self.cells}

        words = set(self.words)
        self.names_arm = bool(words & ARM_WORDS) and words <= ARM_WORDS | ARM_QUALIFIERS
        self.names_reward = bool(words & REWARD_WORDS) and not words & RATIO_WORDS
        self.names_count = bool(words & COUNT_WORDS) and not words & (REWARD_WORDS | RATIO_WORDS)

    @cached_property
    def numeric(self) -> bool:
        if not self.cells or (self.names_arm and self.yes_no):
            return False
        # Half is enough: a stray word should be reported at its line, not turn rewards into labels.
        return self.binary or 2 * sum(map(is_reward, self.cells)) >= len(self.cells)

    @cached_property
    def yes_no(self) -> bool:
        return bool(self.distinct & {*YES, *NO})

    @cached_property
    def binary(self) -> bool:
        return all(cell in YES + NO or re.fullmatch(r"[01]([.,]0+)?", cell) for cell in self.distinct)

    @cached_property
    def integers(self) -> list[int | None]:
        """The sample as counts, with None for any other cell."""
        found = (re.fullmatch(r"([1-9]\d{0,2}(?:[.,' ]\d{3}){1,5}|\d{1,18})(?:[.,]0+)?", cell) for cell in self.sample)
        return [int(re.sub(r"\D", "", match[1])) if match else None for match in found]

    @property
    def whole(self) -> bool:
        return sum(number is not None for number in self.integers) == len(self.cells)

    @property
    def repeats(self) -> bool:
        return len(set(self.cells)) < len(self.cells)

    @property
    def running(self) -> bool:
        """Whether the cells number the rows: by ones, or upwards for too long to be chance."""
        steps = [b - a for a, b in pairwise(number for number in self.integers if number is not None)]
        return self.whole and len(steps) > 1 and min(steps) > 0 and (max(steps) == 1 or len(steps) > 10)

    @cached_property
    def bookkeeping(self) -> bool:
        """Whether this is an id, a date or a note, and so neither an arm nor a reward unless the user says so."""
        if self.names_arm:
            return False
        # "Day 1" may well be an arm, but "Unnamed: 0" and "column 1" stand in for a missing name.
        words = self.words[:1] if self.words[:1] in (["unnamed"], ["column"]) else self.words
        dates = sum(bool(re.fullmatch(DATE, cell)) for cell in self.cells)
        return set(words) <= INDEX_WORDS or words[-1] == "id" or 2 * dates > len(self.cells)

    def could_count(self, successes: "Column") -> bool:
        pairs = zip(self.integers, successes.integers, strict=True)
        return self.whole and all(a is None or b is None or a >= b for a, b in pairs)


def arm_columns(columns: list[Column]) -> list[Column]:
    """The arms, if the table has one column for each. Otherwise nothing."""
    useful = [column for column in columns if not column.bookkeeping and not is_total(column.name)]
    arms = [column for column in useful if column.numeric or not column.cells]
    if any(len(column.distinct) > 1 for column in useful if column not in arms):
        return []
    if len(arms) > 2 and arms[0].running and not arms[1].running and not _named_alike(arms):
        arms = arms[1:]
    # Beside "control", a column named "treatment" holds rewards.
    has_control = any({"control", "baseline", "original"} & set(column.words) for column in arms)
    if len(arms) < 2 or any(column.names_arm and not (has_control and column in arms) for column in useful):
        return []
    if any(column.names_count for column in arms) and any(column.names_reward for column in arms):
        return []
    if has_control or _named_alike(arms):
        return arms
    others = [column for column in arms if not column.binary]
    numbered_log = len(others) == 1 and others[0].whole and others[0].repeats
    return [] if numbered_log or any(column.names_reward or column.names_count for column in arms) else arms


def _named_alike(columns: list[Column]) -> bool:
    """Such as "Ad 1" and "Ad 2", "red button" and "blue button", or "A" and "B"."""
    lettered = all(len(column.name) == 1 for column in columns) and any(column.words == ["a"] for column in columns)
    return lettered or bool(set.intersection(*(set(column.words) for column in columns)))
