"""Reward columns that hold words: an outcome such as "bought", or an event such as "view" or "click"."""

import numpy as np

from bandit_core.common.errors import InputError, suggestion
from bandit_core.data.cells import NO, YES, folded, key_of
from bandit_core.data.load.table import Mask
from bandit_core.data.options import ReadingOptions
from bandit_core.data.questions import Answer
from bandit_core.data.shape.columns import Column
from bandit_core.data.vocabulary import Meaning, is_success_event, meaning_of

MOST_OUTCOMES = 30


def outcome_columns(columns: list[Column], has_named_reward: bool, has_numbers: bool) -> list[Column]:
    """The columns that may hold outcomes. The less else there is to read, the less it takes."""
    never = (Meaning.ARM, Meaning.DATE, Meaning.USER, Meaning.AUDIENCE)
    worded = [column for column in columns if not column.numeric and column.meaning not in never]
    worded = [column for column in worded if len(column.distinct) <= MOST_OUTCOMES]
    named = [column for column in worded if column.meaning in (Meaning.EVENT, Meaning.SUCCESS)]
    named += [column for column in worded if "action" in column.words and not has_numbers]
    evident = [column for column in worded if column.varies and any(map(is_success_event, column.distinct))]
    if evident or has_named_reward:
        return evident
    if named or has_numbers:
        return named
    return [column for column in worded if column.varies and column.meaning is not Meaning.OFFER]


def outcome_answers(column: Column, columns: list[Column], options: ReadingOptions) -> list[Answer]:
    """A whole reading for each value that may be the success."""
    values = _values(column)
    trials = [value for value in values if meaning_of(value) is Meaning.COUNT]
    users = [other.name for other in columns if other.meaning is Meaning.USER and other.varies]
    rest = {}
    if trials and not options.user:
        rest = {"user": users[0]} if users else {"trial": trials[0]}
    successes = [value for value in values if meaning_of(value) not in (Meaning.COUNT, Meaning.FAILURE)] or values
    successes.sort(key=lambda value: not is_success_event(value))
    return [Answer({"reward": column.name, "success": value} | rest) for value in successes[:MOST_OUTCOMES]]


def _values(column: Column) -> list[str]:
    names, codes = column.labels
    present = np.flatnonzero(np.bincount(codes[column.table.kept]))
    return [names[code] for code in present if names[code]]


def column_with_value(columns: list[Column], value: str) -> Column:
    few_valued = [column for column in columns if len(column.distinct) <= MOST_OUTCOMES]
    possible = [column for column in few_valued if column.binary or not column.numeric]
    holding = [column for column in possible if _spellings(value) & set(map(key_of, _values(column)))]
    if len(holding) != 1:
        problem = "several columns hold" if holding else "no column holds"
        raise InputError(f"--success: {problem} '{value}'. Name the column of outcomes with --reward.", "data")
    return holding[0]


def rows_with(column: Column, option: str, value: str) -> Mask:
    spellings = _spellings(value)
    rows = column.labels.where(lambda name: folded(name) in spellings)
    if not (rows & column.table.kept).any():
        advice = suggestion(value, _values(column))
        raise InputError(f"--{option}: '{column.name}' is never '{value}'. {advice}", "data")
    return rows


def _spellings(value: str) -> set[str]:
    for same in ({"1", "1.0", *YES}, {"0", "0.0", *NO}):
        if key_of(value) in same:
            return same
    return {key_of(value)}
