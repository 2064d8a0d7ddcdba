"""What a column's name and a sample of its cells say about it."""

import difflib
import re
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

from bandit_core.common.errors import InputError, suggestion
from bandit_core.data.cells import CURRENCIES, MISSING, NO, YES, folded, is_date, is_reward, is_total, key_of
from bandit_core.data.load.table import MAX_LABELS, Labels, Table
from bandit_core.data.questions import Answer
from bandit_core.data.vocabulary import Meaning, meaning_of, words_of

MOST_CODES = 12  # whole numbers with more distinct values than this measure something, rather than name it
MAY_HAVE_CURRENCY = (Meaning.ARM, Meaning.ASIDE, Meaning.MEAN, Meaning.SD, Meaning.STANDARD_ERROR)


class Column:
    def __init__(self, table: Table, place: int, sample: list[str]) -> None:
        self.table = table
        self.place = place
        self.name = table.names[place]
        self.words = words_of(self.name)
        self.sample = sample
        self.cells = [cell for cell in sample if cell.lower() not in MISSING]
        self.distinct = {folded(cell) for cell in self.cells}

    @cached_property
    def meaning(self) -> Meaning:
        """That of its name, unless its cells show otherwise."""
        named = meaning_of(self.name)
        if self._mostly(is_date) and named not in (Meaning.ARM, Meaning.OFFER):  # 1.2.3 may be a version
            return Meaning.DATE
        if self.numeric and any(set(cell) & set(CURRENCIES) for cell in self.distinct):
            return named if named in MAY_HAVE_CURRENCY else Meaning.MONEY
        if self.has_percent_signs and named in (Meaning.SUCCESS, Meaning.UNKNOWN, Meaning.MEAN):
            return Meaning.RATE
        return named

    def _mostly(self, test: Callable[[str], bool]) -> bool:
        some = self.cells[:200]
        return bool(some) and 2 * sum(map(test, some)) >= len(some)

    @cached_property
    def numeric(self) -> bool:
        # Half is enough: a stray word should be reported at its line, not turn rewards into labels.
        return self.binary or self._mostly(is_reward)

    @cached_property
    def binary(self) -> bool:
        flags = (cell in YES + NO or re.fullmatch(r"[01]([.,]0+)?", cell) for cell in self.distinct)
        return bool(self.distinct) and all(flags)

    @property
    def yes_no(self) -> bool:
        return self.binary and bool(self.distinct & {*YES, *NO})

    @property
    def has_percent_signs(self) -> bool:
        return self.numeric and any(cell.endswith("%") for cell in self.distinct)

    @cached_property
    def integers(self) -> list[int | None]:
        """The sample as counts, with None for any other cell."""
        found = (re.fullmatch(r"([1-9]\d{0,2}(?:[.,' ]\d{3}){1,5}|\d{1,18})(?:[.,]0+)?", cell) for cell in self.sample)
        return [int(re.sub(r"\D", "", match[1])) if match else None for match in found]

    @property
    def whole(self) -> bool:
        return bool(self.cells) and sum(number is not None for number in self.integers) == len(self.cells)

    @property
    def varies(self) -> bool:
        return len(self.distinct) > 1

    @property
    def repeats(self) -> bool:
        return len(self.distinct) < len(self.cells)

    @property
    def coded(self) -> bool:
        """Whether its numbers could be names, such as promotions 1, 2 and 3."""
        few = 1 < len(self.distinct) <= min(MOST_CODES, len(self.cells) / 1.5)
        return few and (self.whole or self.binary)

    @property
    def numbers_rows(self) -> bool:
        """Whether the cells go up by ones, or go up for too long to be chance."""
        steps = [b - a for a, b in pairwise(number for number in self.integers if number is not None)]
        return self.whole and len(steps) > 1 and min(steps) > 0 and (max(steps) == 1 or len(steps) > 10)

    def could_count(self, successes: "Column") -> bool:
        pairs = zip(self.integers, successes.integers, strict=True)
        return self.whole and all(a is None or b is None or a >= b for a, b in pairs)

    @cached_property
    def labels(self) -> Labels:
        """The whole column as names."""
        return labels_of(self.table, self.place)


def columns_of(table: Table) -> list[Column]:
    sample = table.sample()
    sample = [row for row in sample if not any(map(is_total, row))] or sample
    return [Column(table, place, [row[place] for row in sample]) for place in range(len(table.names))]


def labels_of(table: Table, place: int) -> Labels:
    labels = table.labels(f"c{place}")
    if labels is None:
        raise InputError(f"'{table.names[place]}' has over {MAX_LABELS:,} values. Choose another column.", "data")
    return labels


def find_place(table: Table, option: str, name: str) -> int:
    """The place of the column that an option names, whatever its letter case."""
    wanted = key_of(name)
    known = [folded(each) for each in table.names]
    if wanted in known:
        return known.index(wanted)
    nearest = [key for key in known if wanted in key] or difflib.get_close_matches(wanted, known, n=1)
    advice = f"Did you mean '{table.names[known.index(nearest[0])]}'?" if nearest else suggestion(name, table.names)
    raise InputError(f"--{option}: there is no column '{name.strip()}'. {advice}", "data")


def check_named_once(columns: list[Column]) -> None:
    """Of two columns with one name, nothing says which is meant."""
    for column in columns:
        table = column.table
        if sum(folded(name) == folded(column.name) for name in table.names) > 1:
            raise table.error(table.header_row, f"two columns are named '{column.name}'. Rename one.")


def rows_are_distinct(columns: list[Column]) -> bool:
    """Whether these columns tell all sampled rows apart, as the keys of a summary do."""
    rows = [tuple(folded(cell) for cell in row) for row in zip(*(column.sample for column in columns), strict=True)]
    return len(set(rows)) == len(rows)


def with_meaning(columns: list[Column], *meanings: Meaning) -> list[Column]:
    return [column for column in columns if column.meaning in meanings]


def lists_users(columns: list[Column]) -> bool:
    return any(column.varies for column in with_meaning(columns, Meaning.USER))


def answers_naming(role: str, columns: list[Column]) -> list[Answer]:
    return [Answer({role: column.name}) for column in columns]
